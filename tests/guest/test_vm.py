# SPDX-License-Identifier: 0BSD
"""The vm route, with real guests."""
import hashlib
import json
import os
import pty
import random
import select
import shutil
import signal
import socket
import subprocess
import termios
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import as_user, in_container, report, run, wait_until

VM = ["heptad", "run", "--isolation", "guest-kernel"]


@contextmanager
def running(script, *flags):
    """A launch whose script has printed its first line."""
    with subprocess.Popen([*VM, *flags, "--", "sh", "-c", script], text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as launch:
        try:
            assert launch.stdout.readline(), launch.stderr.read()
            yield launch
        finally:
            launch.kill()


def emulators(folder):
    """The QEMU processes that share `folder`."""
    found = run("grep", "-lsaF", f"path={folder}", *Path("/proc").glob("[0-9]*/cmdline")).stdout.split()
    return [Path(name).parent for name in found if "qemu" in run("cat", name).stdout]


def snapshots():
    return sorted(Path(os.environ["XDG_CACHE_HOME"], "heptad/snapshots").iterdir())


def image(guest_home):
    return next((guest_home / "kernels").glob("6.1.*/vmlinuz"))


def test_streams_are_whole_separate_and_binary():
    data = random.Random(1).randbytes(3 << 20)
    done = run(*VM, "--", "sh", "-c", "tee /dev/stderr | tr a b; exit 7", input=data)
    assert done.returncode == 7 and done.stderr == data and done.stdout == data.replace(b"a", b"b")


def test_twenty_runs_each_return_twenty_megabytes(scratch):
    data = random.Random(2).randbytes(20 << 20)
    (scratch / "data").write_bytes(data)
    for _ in range(20):
        done = run(*VM, "--ro", ".", "--", "cat", "data", input=b"")
        assert done.returncode == 0 and hashlib.sha1(done.stdout).digest() == hashlib.sha1(data).digest()


@pytest.mark.parametrize("argv, status", [(["no-such-program"], 127), (["/etc/passwd"], 126),
                                          (["sh", "-c", "kill -SEGV $$"], 139)])
def test_status(argv, status):
    assert run(*VM, "--", *argv).returncode == status


def test_a_signal_reaches_the_workload():
    with running("trap 'echo caught; exit 3' TERM; echo; sleep 60 & wait") as launch:
        launch.terminate()
        assert launch.stdout.read() == "caught\n" and launch.wait(60) == 3


def test_a_reader_that_leaves_ends_the_writer():
    with running("exec yes") as launch:
        launch.stdout.close()
        assert launch.wait(60) == 128 + signal.SIGPIPE


@pytest.mark.parametrize("flag, value, script", [
    ("timeout", "0.5", "trap '' TERM; sleep 60"), ("max-output", "100K", "yes"),
    # The least that still gets the default machine, and so its snapshot.
    ("memory", "212M", "dd if=/dev/zero of=/dev/null bs=230M count=1"),
    ("pids", "4", "for i in 1 2 3 4 5 6; do sleep 60 & done")])
def test_limit_fires(flag, value, script):
    done = run(*VM, f"--{flag}", value, "--report", "report.json", "--", "sh", "-c", script)
    assert done.returncode and len(done.stdout) <= 100 << 10
    assert json.loads(Path("report.json").read_text())["limit"] == flag


def test_the_default_is_no_privilege_and_few_files(scratch):
    done = run(*VM, "--deny-call", "uname", "--", "sh", "-c",
               "grep -E 'Cap(Eff|Bnd)|NoNew' /proc/self/status; ls /proc/self/fd /sys/class/net; "
               f"echo $SECRET; cat /etc/shadow; ls {scratch}; uname; touch /usr/x",
               env={**os.environ, "SECRET": "leak"})
    assert done.stdout.split() == ["CapEff:", "0" * 16, "CapBnd:", "0" * 16, "NoNewPrivs:", "1",
                                   "/proc/self/fd:", "0", "1", "2", "3", "/sys/class/net:", "lo"]
    assert [line.split(": ")[-1] for line in done.stderr.splitlines()] == [
        "Permission denied", "No such file or directory", "Operation not permitted", "Read-only file system"]


@pytest.mark.parametrize("who", ["root", "nobody"])
def test_guest_root_gains_nothing_by_remounting(who, scratch, guest_home, monkeypatch):
    prefix = as_user(who)
    if who == "nobody":
        monkeypatch.setenv("XDG_CACHE_HOME", str(scratch.parent / "cache"))
    run(*prefix, "sh", "-c", "mkdir -p ro rw,1/locked rw,1/hidden; echo s | tee rw,1/hidden/file one >two")
    done = run(*prefix, *VM, "--kernel", image(guest_home), "--user", "0", "--cap", "all", "--ro", "ro",
               "--rw", "rw,1", "--ro", "rw,1/locked", "--tmp", "rw,1/hidden", "--rw", "one", "--", "sh", "-c",
               f"""cd {scratch}; mount -o remount,rw ro && umount rw,1/locked rw,1/hidden && echo lifted
                   touch ro/x rw,1/locked/x rw,1/x; echo t >one; cat rw,1/hidden/file two /etc/shadow""")
    assert done.stdout == "lifted\n", done.stderr
    assert [str(path.relative_to(scratch)) for path in scratch.rglob("x")] == ["rw,1/x"]
    assert (scratch / "rw,1/x").stat().st_uid == (scratch / "ro").stat().st_uid
    assert (scratch / "one").read_text() == "t\n"


def test_the_whole_root_can_be_granted(scratch):
    (scratch / "file").write_text("seen\n")
    done = run(*VM, "--ro", "/", "--", "sh", "-c", "exec 2>&1; cat file /proc/1/comm /etc/shadow; touch x")
    assert [line.split(": ")[-1] for line in done.stdout.splitlines()] == [
        "seen", "heptad", "Permission denied", "Read-only file system"], done.stderr


def test_another_root_and_an_overlay(scratch):
    for folder in ("root/bin", "tree"):
        (scratch / folder).mkdir(parents=True)
    shutil.copy(shutil.which("busybox") or pytest.skip("needs busybox"), "root/bin")
    done = run(*VM, "--root", "root", "--overlay", "tree", "--save-changes", "changes", "--", "busybox", "sh",
               "-c", f"echo new >{scratch}/tree/file; busybox ls /")
    assert done.stdout.split() == ["bin", "dev", "home", "proc", "sys", "tmp", "var"], done.stderr
    assert not os.listdir("tree")
    assert [file.read_text() for file in Path("changes").rglob("file")] == ["new\n"]


def test_the_hosts_loopback_is_reached_only_with_net_host():
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"cat /etc/resolv.conf; cat </dev/tcp/10.0.2.2/{server.getsockname()[1]}"
        assert "Network is unreachable" in run(*VM, "--", "bash", "-c", script).stderr
        threading.Thread(target=lambda: server.accept()[0].sendall(b"hello"), daemon=True).start()
        assert run(*VM, "--net", "host", "--", "bash", "-c", script).stdout == "nameserver 10.0.2.3\nhello"


def test_an_interactive_shell():
    pid, terminal = pty.fork()
    if not pid:
        os.execvp("heptad", [*VM, "--env", "PS1=ready>", "--", "sh", "-i"])

    def expect(text, keys=b""):
        os.write(terminal, keys)
        seen = b""
        while text not in seen:
            assert select.select([terminal], [], [], 60)[0], seen
            seen += os.read(terminal, 4096)

    expect(b"ready>")
    termios.tcsetwinsize(terminal, (33, 99))
    expect(b"33 99", b"until stty size | grep 99; do :; done\n")
    expect(b"42", b"sh -c 'echo $((6*7)); exec sleep 99'\n")
    expect(b"Stopped", b"\x1a")
    expect(b"56", b"sh -c 'echo $((7*8)); exec sleep 99'\n")
    expect(b"ready>", b"\x03")
    os.write(terminal, b"exec sh -c 'exit 5'\n")
    assert wait_until(lambda: os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG), "the shell").si_status == 5
    os.close(terminal)


def test_qemu_is_jailed_inspected_and_dies_with_heptad(scratch):
    with running("echo; read x", "--ro", ".", "--pids", "9") as launch:
        qemu, = emulators(scratch)
        assert int((qemu / "status").read_text().split("Seccomp_filters:")[1].split()[0]) >= 2
        for name in ("user", "mnt", "pid", "net"):
            assert os.readlink(qemu / "ns" / name) != os.readlink(f"/proc/self/ns/{name}")
        shown = wait_until(lambda: (text := run("heptad", "inspect", launch.pid).stdout) and "read x" in text
                           and "own word" in text and text, "the guest's state", 120)
        assert "LOOSER" not in shown
    wait_until(lambda: not emulators(scratch), "QEMU to end")


def test_a_guest_that_panics_is_reported_with_its_console():
    boot_id = "/proc/sys/kernel/random/boot_id"
    with open(boot_id) as ours:
        crash = f'id=$(cat {boot_id}) && [ "$id" != {ours.read().strip()} ] && echo c >/proc/sysrq-trigger'
    done = run(*VM, "--user", "0", "--cap", "all", "--", "sh", "-c", crash)
    assert done.returncode == 125 and "sysrq triggered crash" in done.stderr


def test_a_container_needs_the_waiver(scratch, guest_home):
    launch = [*in_container(), *VM, "--kernel", image(guest_home)]
    refused = run(*launch, "--", "uname", "-r")
    assert (refused.returncode, refused.stdout) == (125, "") and "--waive vm-jail" in refused.stderr
    waived = run(*launch, "--waive", "vm-jail", "--rw", ".", "--", "sh", "-c", "uname -r >release")
    assert waived.returncode == 0, waived.stderr
    assert (scratch / "release").read_text().strip() == image(guest_home).parent.name


def test_a_boot_that_fails_says_why(scratch, guest_home):
    shutil.copytree(image(guest_home).parent, "kernel")
    Path("kernel/9p.ko").write_bytes(b"not a module")
    done = run(*VM, "--kernel", "kernel/vmlinuz", "--", "true")
    assert done.returncode == 125 and "modules are not this kernel's" in done.stderr
    assert "cannot load module" in done.stderr


def test_a_boot_that_hangs_is_ended(scratch, monkeypatch):
    monkeypatch.setenv("HEPTAD_VM_KERNEL_ARGS", "rdinit=/absent rootwait root=/dev/absent")
    monkeypatch.setenv("HEPTAD_VM_BOOT_SECONDS", "2")
    done = run(*VM, "--ro", ".", "--", "true")
    assert done.returncode == 125 and "no answer within 2 s" in done.stderr and not emulators(scratch)


def test_a_file_size_limit_is_named_or_only_costs_the_snapshot(scratch, guest_home, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(scratch.parent / "cache"))
    launch = [*VM, "--kernel", image(guest_home), "--", "echo", "ran"]
    assert "RLIMIT_FSIZE" in run("prlimit", f"--fsize={1 << 20}", *launch).stderr
    assert run("prlimit", f"--fsize={80 << 20}", *launch).stdout == "ran\n" and not snapshots()


def test_snapshots_are_shared_rebuilt_and_removed(scratch, guest_home, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(scratch.parent / "cache"))
    launch = [*VM, "--kernel", image(guest_home), "--", "true"]
    rivals = [subprocess.Popen(launch, stdin=subprocess.PIPE) for _ in range(2)]
    assert [rival.wait(300) for rival in rivals] == [0, 0]
    snapshot, = snapshots()
    inode = snapshot.stat().st_ino
    assert run(*launch).returncode == 0 and snapshot.stat().st_ino == inode

    with snapshot.open("r+b") as file:
        file.seek(30 << 20)
        file.write(b"damage")
    assert [row["damaged"] for row in report("heptad", "vm", "list", "--json")["snapshots"]] == [True]
    assert run(*launch).returncode == 0
    assert [row["damaged"] for row in report("heptad", "vm", "list", "--json")["snapshots"]] == [False]
    assert report("heptad", "vm", "remove", "--json", snapshot.stem)["removed"] == [snapshot.stem]
    assert not snapshots()


def test_a_fleet_of_eight(scratch):
    script = """echo $HEPTAD_MEMBER >>/tmp/mine; cat /tmp/mine /proc/sys/kernel/random/boot_id; date +%s
                od -An -N16 -tx8 /dev/urandom | tr -d ' '; exit $((HEPTAD_MEMBER - 1))"""
    run(*VM, "--", "true")
    before, start = snapshots(), int(time.time())
    done = run("heptad", "vm", "fleet", "8", "--json", "--ro", ".", "--", "sh", "-c", script)
    members = json.loads(done.stdout)["members"]
    numbers, boots, clocks, draws = zip(*(member["stdout"].split() for member in members))
    assert done.returncode == 1 and [member["status"] for member in members] == list(range(8))
    assert numbers == tuple("12345678") and len(set(boots)) == len(set(draws)) == 8
    assert all(start <= int(clock) <= time.time() for clock in clocks)
    assert "8 of 8 done, 0 running, 7 failed" in done.stderr
    assert snapshots() == before and not emulators(scratch)
