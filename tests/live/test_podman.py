# SPDX-License-Identifier: 0BSD
"""Inside real Podman: heptad names it, and the flags that it suggests make the command work."""
import json
import shlex
from pathlib import Path

import pytest

from fixing import BIND_LOW_PORT, OPEN_80_FILES, fill, first_fixes, perl
from support import need, needs_root, report, run

pytestmark = needs_root
# Podman keeps its state in a mount namespace that ends with it, and sees no cgroup.
PODMAN = """
for folder in /run /dev/shm /var/lib /sys/fs/cgroup; do mount -t tmpfs none $folder; done
mkdir -p /run/root/etc /run/root/mnt /run/root/tmp
for link in bin sbin lib lib64; do ln -s usr/$link /run/root; done
tools=$(dirname "$(command -v heptad)")
exec podman --runtime crun --storage-driver vfs --cgroup-manager cgroupfs --events-backend none \\
    run --rm --cgroups disabled --network none --ulimit nofile=1024 --ulimit nproc=4096 \\
    --volume /usr:/usr:ro --volume "$tools:$tools:ro" --env PATH "$@"
"""


def podman(*flags):
    need("podman", "crun")
    return ["unshare", "--mount", "--net", "sh", "-ec", PODMAN, "sh", *flags, "--rootfs", "/run/root"]


def diagnose(flags, command, expected):
    """The fix that heptad puts first, for each wall that must go."""
    diagnosis = report(*podman(*flags), "heptad", "why", "--json", "--", *command)
    return [fix["snippet"] for fix in first_fixes(diagnosis, "podman", expected)]


# The cause, a flag that raises it, and a command that runs into it.
WALLS = {
    "mount": ("cap-missing", [], ["mount", "-t", "tmpfs", "none", "/mnt"]),
    "chroot for a user": ("cap-missing", ["--user", "65534"], ["chroot", "/", "true"]),
    "raw socket": ("cap-missing", [], perl('socket S, 2, 3, 1 or die "$!"')),
    "no execution": ("mount-noexec", ["--tmpfs", "/mnt:noexec"], ["sh", "-c", "cp /bin/true /mnt && /mnt/true"]),
    "device": ("device-absent", [], ["sh", "-c", ": </dev/fuse"]),
    "low port": ("port-privileged", ["--user", "65534"], BIND_LOW_PORT),
    "open files": ("rlimit", ["--ulimit", "nofile=64"], OPEN_80_FILES),
    "shared memory": ("disk-full", ["--shm-size", "64k"], fill("/dev/shm/file")),
    "small tmpfs": ("disk-full", ["--tmpfs", "/mnt:size=64k"], fill("/mnt/file")),
    "tunable": ("sysctl-limit", ["--sysctl", "kernel.shmmax=4096"], ["ipcmk", "--shmem", "65536"]),
}


@pytest.mark.parametrize("wall", WALLS)
def test_the_suggested_flags_work(wall):
    expected, flags, command = WALLS[wall]
    if "/dev/fuse" in command[-1] and not Path("/dev/fuse").exists():
        pytest.skip("needs /dev/fuse")
    fixes = shlex.split(" ".join(diagnose(flags, command, expected)))
    replaced = flags and any(fix.split("=")[0] == flags[0] for fix in fixes)
    done = run(*podman(*([] if replaced else flags), *fixes), *command)
    assert done.returncode == 0, (fixes, done.stderr)


def test_the_suggested_seccomp_rule_works(scratch):
    profile = json.loads(Path("/usr/share/containers/seccomp.json").read_text())
    for rule in profile["syscalls"]:
        rule["names"] = [name for name in rule["names"] if name != "chroot"]
    flags, command = ["--security-opt", f"seccomp={scratch}/profile.json"], ["chroot", "/", "true"]
    Path("profile.json").write_text(json.dumps(profile))
    profile["syscalls"] += map(json.loads, diagnose(flags, command, "seccomp-errno"))
    Path("profile.json").write_text(json.dumps(profile))
    done = run(*podman(*flags), *command)
    assert done.returncode == 0, done.stderr
