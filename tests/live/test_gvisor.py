# SPDX-License-Identifier: 0BSD
"""The gvisor route, and heptad inside gVisor."""
import json
import os
import random
import socket
import subprocess
import threading
from pathlib import Path

import pytest

from support import as_user, need, report, run, wait_until

GVISOR = ["heptad", "run", "--isolation", "application-kernel"]


@pytest.fixture(autouse=True)
def runsc():
    need("runsc")


@pytest.mark.parametrize("who", ["root", "nobody"])
def test_the_workload_gets_the_grants_and_no_more(who, scratch):
    run(*as_user(who), "sh", "-c", "mkdir -m 700 ro rw; echo seen >ro/file; echo unseen >other")
    done = run(*as_user(who), *GVISOR, "--ro", "ro", "--rw", "rw", "--env", "A=b", "--", "sh", "-c",
               f"""dmesg | grep -c 'Starting gVisor'; grep CapBnd /proc/self/status; echo $A $SECRET
                   cd {scratch}; cat ro/file other /etc/shadow; touch ro/x rw/x ~/x /tmp/x; exit 3""",
               env={**os.environ, "SECRET": "leak"})
    assert (done.returncode, done.stdout.split()) == (3, ["1", "CapBnd:", "0" * 16, "b", "seen"]), done.stderr
    assert [line.split(": ")[-1] for line in done.stderr.splitlines()] == [
        "No such file or directory", "Permission denied", "Read-only file system"]
    assert (scratch / "rw/x").stat().st_uid == (scratch / "rw").stat().st_uid


def test_streams_are_whole_and_the_callers_files_untouched(scratch):
    data = random.Random(1).randbytes(2 << 20)
    (scratch / "in").write_bytes(b"skip" + data)
    with open("in", "rb", buffering=0) as source, open("out", "wb", buffering=0) as sink:
        source.read(4)
        sink.write(b"kept")
        assert subprocess.run([*GVISOR, "--", "cat"], stdin=source, stdout=sink, timeout=60).returncode == 0
    assert (scratch / "out").read_bytes() == b"kept" + data
    assert (scratch / "out").stat().st_uid == os.geteuid()


@pytest.mark.parametrize("argv, status", [(["no-such-program"], 127), (["/etc/passwd"], 126),
                                          (["sh", "-c", "exit 128"], 128)])
def test_status(argv, status):
    assert run(*GVISOR, "--", *argv).returncode == status


@pytest.mark.parametrize("end, status", [("terminate", 3), ("kill", -9)])
def test_signals_arrive_and_nothing_is_left(end, status):
    with subprocess.Popen([*GVISOR, "--", "sh", "-c", "trap 'exit 3' TERM; echo; sleep 60 & wait"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launch:
        launch.stdout.readline()
        keeper = Path(f"/proc/{launch.pid}/task/{launch.pid}/children").read_text().split()[0]
        runsc = Path(f"/proc/{keeper}/task/{keeper}/children").read_text().split()[0]
        bundle = Path(os.readlink(f"/proc/{runsc}/cwd"))
        assert bundle.exists()
        getattr(launch, end)()
        assert launch.wait(60) == status
    wait_until(lambda: not bundle.exists() and not Path(f"/proc/{runsc}").exists(), "the bundle to go")


def test_ls_works_or_the_plan_says_that_it_fails():
    listed = run(*GVISOR, "--", "sh", "-c", "find /etc/passwd && ls /etc/passwd")
    assert listed.stdout.startswith("/etc/passwd\n")
    assert listed.returncode == 0 or "AT_NO_AUTOMOUNT" in run("heptad", "plan", *GVISOR[2:]).stdout


def test_timeout():
    done = run(*GVISOR, "--timeout", "0.5", "--report", "report.json", "--", "sleep", "60")
    assert done.returncode == 137 and json.loads(Path("report.json").read_text())["limit"] == "timeout"


def test_the_network_is_the_hosts_only_if_asked():
    with socket.create_server(("127.0.0.1", 0)) as server:
        argv = ["--", "bash", "-c", f"cat </dev/tcp/127.0.0.1/{server.getsockname()[1]}"]
        assert "Connection refused" in run(*GVISOR, *argv).stderr
        threading.Thread(target=lambda: server.accept()[0].sendall(b"hello"), daemon=True).start()
        assert run(*GVISOR, "--net", "host", *argv).stdout == "hello"


@pytest.mark.parametrize("flags", ["--pids 9", "--overlay /etc", "--keep-fd 3", "--deny-call uname",
                                   "--user 1000", "--device /dev/null"])
def test_what_runsc_cannot_honour_is_refused(flags):
    done = run(*GVISOR, *flags.split(), "--", "echo", "ran")
    assert (done.returncode, done.stdout) == (125, "") and flags.split()[0] in done.stderr


def test_probe_tells_the_truth_inside(tools):
    probes = report(*GVISOR, "--ro", tools, "--", "heptad", "probe", "--json")["probes"]
    rows = {row["id"]: row for row in probes}
    assert rows["path.landlock.abi"]["result"] == "absent"
    assert not [name for name, row in rows.items() if row["plane"] == "syscall" and row["result"] == "denied"]


@pytest.mark.parametrize("command, cause", [("ionice -c 3 true", "syscall-unimplemented"),
                                            ("touch x", "mount-readonly"),
                                            ("chroot / true", "cap-missing")])
def test_why_tells_the_truth_inside(tools, command, cause):
    why = [*GVISOR, "--ro", tools, "--ro", ".", "--", "heptad", "why", "--json", "--"]
    found = report(*why, *command.split())["causes"]
    assert found[0]["id"] == cause and all(one["certainty"] != "proven" for one in found[1:])


def test_lost_output_and_a_missing_program_are_reported():
    done = run("sh", "-c", 'exec "$@" >/dev/full', "-", *GVISOR, "--", "echo", "a")
    assert done.returncode == 125 and "No space left" in done.stderr
    document = report(*GVISOR, "--json", "--", "no-such-program")
    assert (document["started"], document["status"]) == (False, 127)
