# SPDX-License-Identifier: 0BSD
"""The suggested fixes, taken from the JSON and applied as printed, make the command work."""
import json
import shlex
from pathlib import Path

import pytest

from fixing import fill, walls
from support import in_container, need, needs_root, report, run

WHY = ["heptad", "why", "--json", "--"]
WRITE_96K = fill("/mnt/file")
AWKWARD = "a b'\"$(touch pwned);*"


def snippets(diagnosis, runtime, expected):
    """The first snippet for the runtime from each cause: every wall must go."""
    return [next(action["snippet"] for action in cause["actions"]
                 if action["runtime"] in runtime and action["snippet"])
            for cause in walls(diagnosis, expected)]


def python(code):
    return ["/usr/bin/python3", "-c", code]


def mount(target, kind, source, *options):
    return ".mounts += " + json.dumps([dict(destination=target, type=kind, source=source, options=options)])


def tmpfs(*options):
    return mount("/mnt", "tmpfs", "tmpfs", *options)


def rule(call, action):
    profile = {"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [{"names": [call], "action": action}]}
    return ".linux.seccomp = " + json.dumps(profile)


UNDER_RUNC = {
    "cap-missing": (".", ["mount", "-t", "tmpfs", "none", "/mnt"]),
    "seccomp-errno": (rule("chroot", "SCMP_ACT_ERRNO"), ["chroot", "/", "true"]),
    "seccomp-kill": (rule("chroot", "SCMP_ACT_KILL_PROCESS"), ["chroot", "/", "true"]),
    "mount-readonly": (".", ["touch", "/mnt/file"]),
    "mount-noexec": (tmpfs("noexec"), ["sh", "-c", "cp /bin/true /mnt && /mnt/true"]),
    "mount-nodev": (tmpfs("nodev"), ["sh", "-c", "mknod /mnt/null c 1 3 && cat /mnt/null"]),
    "device-absent": (".", ["sh", "-c", ": </dev/fuse"]),
    "device-cgroup": (mount("/dev/fuse", "bind", "/dev/fuse", "bind"), ["sh", "-c", ": </dev/fuse"]),
    "port-privileged": (".process.user = {uid: 65534, gid: 65534}",
                        python("import socket; socket.socket().bind(('127.0.0.1', 80))")),
    "rlimit": ('.process.rlimits = [{type: "RLIMIT_NOFILE", soft: 64, hard: 64}]',
               python("files = [open('/dev/null') for _ in range(80)]")),
    "cgroup-pids": (".linux.resources.pids.limit = 16",
                    python("import threading, time\nfor _ in range(20): "
                           "threading.Thread(target=time.sleep, args=(9,), daemon=True).start()")),
    "disk-full": (tmpfs("size=64k"), WRITE_96K),
    "inodes-full": (tmpfs("nr_inodes=8"), ["sh", "-c", "cd /mnt && touch $(seq 12)"]),
    "sysctl-limit": ('.linux.sysctl["kernel.shmmax"] = "4096"', ["ipcmk", "--shmem", "65536"]),
}


@pytest.mark.parametrize("cause", UNDER_RUNC)
def test_fix_under_runc(cause, scratch):
    wall, command = UNDER_RUNC[cause]
    if "/dev/fuse" in command[-1] and not Path("/dev/fuse").exists():
        pytest.skip("needs /dev/fuse")
    diagnosis = report(*in_container(wall), *WHY, *command)
    [config] = scratch.parent.glob("*/bundle/config.json")
    for snippet in snippets(diagnosis, ["oci"], cause):
        done = run("sh", "-c", snippet, cwd=config.parent)
        assert done.returncode == 0, done.stderr
        config.with_name("fixed.json").replace(config)
    fixed = f".process.args as $args | {config.read_text()} | .process.args = $args"
    done = run(*in_container(fixed), *command)
    assert done.returncode == 0, done.stderr


UNDER_BWRAP = {
    "mount-readonly": ([], ["touch", f"{AWKWARD}/file"]),
    "cap-missing": (["--cap-drop", "ALL"], ["chroot", "/", "true"]),
    "device-absent": ([], ["sh", "-c", ": </dev/fuse"]),
    "mount-nodev": (["--bind", "/dev/zero", "/dev/zero"], ["head", "-c", "1", "/dev/zero"]),
    "disk-full": (["--size", "65536", "--tmpfs", "/mnt"], WRITE_96K),
    "no-route": (["--unshare-net"], python("import socket; socket.socket(type=2).connect(('192.0.2.1', 9))")),
}


@needs_root
@pytest.mark.parametrize("cause", UNDER_BWRAP)
def test_fix_under_bwrap(cause):
    need("bwrap", "ip")
    wall, command = UNDER_BWRAP[cause]
    if "/dev/fuse" in command[-1] and not Path("/dev/fuse").exists():
        pytest.skip("needs /dev/fuse")
    Path(AWKWARD).mkdir()
    # The "host" network of these sandboxes is a namespace of the test's own.
    bwrap = "ip link set lo up && ip address add 192.0.2.1 dev lo && exec " + shlex.join(
        ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", *wall])
    diagnosis = report("unshare", "-n", "sh", "-c", f"{bwrap} -- {shlex.join(WHY + command)}")
    flags = " ".join(snippets(diagnosis, ["bwrap"], cause))
    done = run("unshare", "-n", "sh", "-c", f"{bwrap} {flags} -- {shlex.join(command)}")
    assert done.returncode == 0, done.stderr
    assert not Path("pwned").exists()


def test_fix_on_the_host_raises_a_soft_limit():
    command = python("files = [open('/dev/null') for _ in range(80)]")
    limited = ["prlimit", "--nofile=64:"]
    [snippet] = snippets(report(*limited, *WHY, *command), ["host"], "rlimit")
    done = run(*limited, "sh", "-c", snippet.replace("COMMAND", shlex.join(command)))
    assert done.returncode == 0, done.stderr


def test_fix_on_the_host_quotes_an_awkward_name():
    script = Path(AWKWARD).absolute()
    script.write_text("#!/bin/sh\n")
    [snippet] = snippets(report(*WHY, script), ["host", "any"], "file-mode")
    assert run("sh", "-c", snippet).returncode == 0
    assert run(script).returncode == 0 and not Path("pwned").exists()


def test_adding_a_capability_that_docker_already_gave_is_not_the_first_fix():
    user = in_container(".process.user = {uid: 65534, gid: 65534} | .process.capabilities |= {bounding}")
    diagnosis = report(*user, *WHY, "chroot", "/", "true")
    assert snippets(diagnosis, ["docker"], "cap-missing") == ["setcap cap_sys_chroot+ep PROGRAM"]
