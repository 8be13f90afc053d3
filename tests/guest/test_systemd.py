# SPDX-License-Identifier: 0BSD
"""heptad under a real systemd: scopes for limits, units as intents, and fixes applied as printed."""
import json
import shlex
from itertools import count

import pytest

from fixing import BIND_LOW_PORT, OPEN_80_FILES, fill, first_fixes, perl
from guest.systemd import USER, boot_systemd, write
from support import need

pytestmark = pytest.mark.xdist_group("systemd")
AS_USER = (f"setpriv --reuid={USER} --regid={USER} --clear-groups --inh-caps=-all "
           f"env XDG_RUNTIME_DIR=/run/user/{USER} ")
numbers = count()


@pytest.fixture(scope="module")
def systemd(guest_home, tools):
    need("systemctl", "dbus-daemon")
    with boot_systemd(guest_home, tools, "6.1") as manager:
        yield manager


@pytest.mark.parametrize("caller", ["", AS_USER], ids=["root", "user"])
def test_limits_go_into_a_scope_that_is_gone_afterwards(systemd, caller):
    done = systemd.run(f"""{caller}heptad run --memory 24M --pids 9 -- dd if=/dev/zero of=/dev/null bs=48M count=1 ||
            echo $?
        {caller}heptad plan --json --pids 9 | grep -c 'new systemd scope'
        while find /sys/fs/cgroup -name 'heptad-*' 2>/dev/null | grep -q .; do :; done""")
    assert (done.returncode, done.stdout.split()) == (0, ["137", "1"]), done.stderr
    assert "--memory 24M was reached" in done.stderr


def test_no_route_is_offered_for_a_controller_that_is_not_delegated(systemd):
    plan = json.loads(systemd.run(AS_USER + "heptad plan --json --pids 9 --cpu 0.5").stdout)
    assert [offer["flags"] for offer in plan["alternatives"] if offer["route"] != "vm"] == ["--waive cpu"]
    done = systemd.run(AS_USER + "heptad run --cpu 0.5 -- echo ran")
    assert (done.returncode, done.stdout) == (125, "") and "cpu controller is not delegated" in done.stderr


def test_a_user_without_a_manager_is_refused(systemd):
    done = systemd.run(AS_USER + "XDG_RUNTIME_DIR=/run/none heptad run --memory 24M -- echo ran")
    assert (done.returncode, done.stdout) == (125, "") and "systemd gave no scope" in done.stderr


def start(systemd, settings, then=""):
    """Starts a new service, which `then` knows as $unit."""
    unit = f"unit{next(numbers)}.service"
    return systemd.run(write(f"/run/units/system/{unit}", f"[Service]\n{settings}\n") +
                       f"unit={unit}; status=0; systemctl start $unit || status=$?\n{then}\nexit $status")


HARDENED = """User=daemon NoNewPrivileges=yes CapabilityBoundingSet=CAP_NET_BIND_SERVICE
    AmbientCapabilities=CAP_NET_BIND_SERVICE PrivateTmp=yes PrivateDevices=yes PrivateNetwork=yes PrivateIPC=yes
    ProtectSystem=full ProtectHome=yes ProtectHostname=yes ProtectClock=yes ProtectKernelTunables=yes
    ProtectKernelModules=yes ProtectKernelLogs=yes ProtectControlGroups=yes SystemCallFilter=@system-service
    SystemCallFilter=~@privileged SystemCallArchitectures=native MemoryMax=64M TasksMax=20 CPUQuota=90%
    LimitNOFILE=512""".split()


@pytest.mark.parametrize("lifted, areas", [
    ([], set()),
    (["PrivateNetwork=yes", "ProtectHome=yes", "SystemCallFilter=~@privileged", "MemoryMax=64M"],
     {"namespaces", "mounts", "filter", "cgroup"})], ids=["faithful", "drifted"])
def test_inspect_compares_a_service_with_its_unit(systemd, lifted, areas):
    applied = [setting for setting in HARDENED if setting not in lifted]
    done = start(systemd, "\n".join(["Type=exec", "ExecStart=/bin/sleep 600", *applied]),
                 write("/run/intended", "\n".join(["[Service]", *HARDENED])) +
                 "heptad inspect --json --intent /run/intended $(systemctl show -P MainPID $unit) || true")
    [process] = json.loads(done.stdout)["processes"]
    assert {row["area"] for row in process["rows"] if row["verdict"] != "match"} == areas, process["rows"]


# The cause, the settings that raise it, and a command that runs into it.
WALLS = {
    "capability for a user": ("cap-missing", "User=daemon", ["chroot", "/", "true"]),
    "bounding set": ("cap-missing", "CapabilityBoundingSet=CAP_KILL", ["chroot", "/", "true"]),
    "filter that kills": ("seccomp-kill", "SystemCallFilter=@system-service @debug", ["chroot", "/", "true"]),
    "filter that answers": ("seccomp-errno", "SystemCallFilter=~@mount\nSystemCallErrorNumber=EPERM",
                            ["chroot", "/", "true"]),
    "address family": ("seccomp-errno", "RestrictAddressFamilies=AF_UNIX", perl('socket S, 2, 1, 0 or die "$!"')),
    "namespace type": ("seccomp-errno", "RestrictNamespaces=yes", ["unshare", "--uts", "true"]),
    "write and execute": ("seccomp-errno", "MemoryDenyWriteExecute=yes",
                          perl('syscall(9, 0, 4096, 7, 34, -1, 0) != -1 or die "$!"')),
    "read-only system": ("mount-readonly", "ProtectSystem=strict", ["touch", "/run/a folder/file"]),
    "no execution": ("mount-noexec", "NoExecPaths=/run", ["/run/a folder/true"]),
    "private devices": ("device-absent", "PrivateDevices=yes", ["sh", "-c", ": </dev/kmsg"]),
    "device policy": ("device-cgroup", "DevicePolicy=closed", ["sh", "-c", ": </dev/kmsg"]),
    "low port": ("port-privileged", "User=daemon", BIND_LOW_PORT),
    "open files": ("rlimit", "LimitNOFILE=64", OPEN_80_FILES),
    "tasks": ("cgroup-pids", "TasksMax=12", ["sh", "-c", "for i in $(seq 14); do sleep 60 & done"]),
    "memory": ("cgroup-memory", "MemoryMax=40M\nOOMPolicy=continue",
               ["dd", "if=/dev/zero", "of=/dev/null", "bs=48M", "count=1"]),
    "small tmpfs": ("disk-full", "TemporaryFileSystem=/opt:size=64k", fill("/opt/file")),
    "private users": ("id-unmapped", "PrivateUsers=yes", ["chown", "7", "/run/a folder/true"]),
}


def run_as_service(systemd, settings, command):
    script = systemd.bed.folder / f"command{next(numbers)}"
    script.write_text("exec " + shlex.join(map(str, command)))
    return start(systemd, f"Type=oneshot\nExecStart=/bin/sh {script}\nStandardOutput=truncate:/run/out\n"
                 f"StandardError=truncate:/run/err\n{settings}", "cat /run/out; cat /run/err >&2")


@pytest.fixture(scope="module")
def props(systemd):
    done = systemd.run("""mkdir '/run/a folder'; cp /bin/true '/run/a folder'
        mount -o remount,bind,rw /dev; mknod /dev/kmsg c 1 11""")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("wall", WALLS)
def test_the_first_fix_for_a_unit_works(systemd, props, tools, wall):
    expected, settings, command = WALLS[wall]
    done = run_as_service(systemd, settings, [tools / "heptad", "why", "--json", "--", *command])
    fixes = first_fixes(json.loads(done.stdout or pytest.fail(done.stderr)), "systemd", expected)
    kept = "" if "in place of" in fixes[0]["text"] else settings
    done = run_as_service(systemd, "\n".join([kept, *(fix["snippet"] for fix in fixes)]), command)
    assert done.returncode == 0, (fixes, done.stderr)
