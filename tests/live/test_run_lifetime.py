# SPDX-License-Identifier: 0BSD
"""Status, streams, limits, signals and the terminal, and that a launch leaves nothing behind."""
import fcntl
import json
import os
import pty
import select
import signal
import socket
import struct
import subprocess
import termios
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from launching import PYTHON, both_users, heptad_run, inside, output, plan_of, processes_named
from support import as_user, needs_root, report, run, wait_until

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def limited(who):
    """Runs a script under limits, and says which fired. For nobody, root first delegates v1 cgroups."""
    own = dict(line.split(":")[1:] for line in Path("/proc/self/cgroup").read_text().splitlines())
    given = [Path(f"/sys/fs/cgroup/{name}{own[name]}/test-{uuid.uuid4().hex}")
             for name in ("memory", "pids", "cpu", "blkio")
             if name in own and who == "nobody" and os.geteuid() == 0]
    for group in given:
        group.mkdir()
        os.chown(group, 65534, 65534)
    enter = ["sh", "-c", "".join(f"echo 0 >{group}/cgroup.procs; " for group in given) + 'exec "$@"', "sh"]

    def launch(script, *flags):
        if not given and plan_of(who, *flags)["route"] is None:
            pytest.skip("needs a cgroup for " + flags[0])
        done = run(*enter, *heptad_run(who, *flags, "--report", "report.json"), "sh", "-c", script)
        return done, json.loads(Path("report.json").read_text())["limit"]

    yield launch
    for group in given:
        group.rmdir()


def cgroups_of(pid):
    lines = Path(f"/proc/{pid}/cgroup").read_text().splitlines()
    return [Path(f"/sys/fs/cgroup/{line.split(':')[1]}{line.split(':')[2]}") for line in lines
            if "heptad-run" in line]


@both_users
def test_the_status_is_the_workloads_own(who):
    assert inside(who, "exit 7").returncode == 7
    assert inside(who, "kill -USR1 $$").returncode == 128 + signal.SIGUSR1
    assert run(*heptad_run(who), "no-such-program").returncode == 127
    assert run(*heptad_run(who), "/etc/passwd").returncode == 126


@both_users
@pytest.mark.parametrize("flags", [[], ["--max-output", "1G"], ["--redact"]])
def test_streams_are_whole_and_separate(who, flags):
    data = bytes(range(256)) * 4096
    done = inside(who, "cat; echo e >&2", *flags, input=data)
    assert (done.stdout, done.stderr) == (data, b"e\n")


@both_users
def test_a_reader_that_leaves_breaks_the_workloads_pipe(who):
    done = run("sh", "-c", '("$@"; echo $? >&2) | head -n1', "sh", *heptad_run(who, "--redact"), "yes")
    assert (done.stdout, done.stderr) == ("y\n", "141\n")


@both_users
@pytest.mark.parametrize("flags", [[], ["--redact"]])
def test_a_closed_stream_fails_inside_as_it_would_outside(who, flags):
    def closing(stream, script):
        return run("sh", "-c", f'exec "$@" {stream}>&-', "-", *heptad_run(who, *flags), "sh", "-c", script)

    assert "Bad file descriptor" in closing(0, "cat").stderr
    assert (closing(1, "echo a >&2").stderr, closing(2, "echo a").stdout) == ("a\n", "a\n")


@both_users
def test_output_that_could_not_be_written_is_no_success(who):
    done = run("sh", "-c", 'exec "$@" >/dev/full', "-", *heptad_run(who, "--redact"), "echo", "a")
    assert done.returncode == 125 and "No space left" in done.stderr


@both_users
def test_a_socket_that_is_input_and_output_is_no_way_around_redaction(who):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(b"hello\n")
        subprocess.run([*heptad_run(who, "--redact"), "sh", "-c", f"head -1; echo {TOKEN} >&0; true"],
                       stdin=theirs, stdout=theirs, stderr=subprocess.DEVNULL, check=True, timeout=60)
        assert ours.recv(4096) == b"hello\n"


@both_users
def test_timeout(who):
    assert inside(who, "true", "--timeout", "100").returncode == 0
    document = report(*heptad_run(who, "--json", "--timeout", "0.1"), "sh", "-c", "trap '' TERM; sleep 100")
    assert (document["status"], document["limit"], document["route"]) == (137, "timeout", "namespaces")


@both_users
def test_timeout_holds_while_nobody_reads(who):
    with subprocess.Popen([*heptad_run(who, "--timeout", "0.1", "--max-output", "1G"), "yes"],
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as job:
        assert job.wait(60) == 137


@both_users
def test_max_output(who):
    assert output(who, "printf 1234", "--max-output", "4") == "1234"
    done = inside(who, "yes", "--max-output", "1K")
    assert (done.returncode, len(done.stdout)) == (137, 1024) and "--max-output 1K" in done.stderr
    assert inside(who, "printf 123; printf 45 >&2", "--max-output", "4").returncode == 137


@both_users
def test_redact(who):
    script = f"printf 'a {TOKEN[:9]}'; sleep 0.1; echo '{TOKEN[9:]} b'; echo {TOKEN} >&2"
    assert TOKEN in inside(who, script).stdout
    done = inside(who, script, "--redact")
    assert (done.stdout, done.stderr) == ("a [redacted] b\n", "[redacted]\n")


@both_users
def test_memory(limited):
    hog = "/usr/bin/python3 -Sc 'b\"x\" * (%d << 20)'"
    done, limit = limited(hog % 8, "--memory", "64M")
    assert (done.returncode, limit) == (0, None)
    done, limit = limited(hog % 128, "--memory", "64M")
    assert (done.returncode, limit) == (137, "memory")


@both_users
def test_pids(limited):
    assert limited("sleep 9 & sleep 9 &", "--pids", "3")[1] is None
    done, limit = limited("sleep 9 & sleep 9 & sleep 9 &", "--pids", "3")
    assert limit == "pids" and "fork" in done.stderr


@both_users
def test_cpu_and_io_hold_work_back(limited):
    """Neither job can finish in the time at its limit, however fast the machine."""
    spin = "/usr/bin/python3 -Sc 'import time\nwhile time.process_time() < 0.1: pass'"
    write = "dd if=/dev/zero of=data bs=256K count=8 oflag=direct"
    assert limited(f"{spin} && {write}", "--cpu", "1", "--io", "1G", "--rw", ".")[0].returncode == 0
    assert limited(spin, "--cpu", "0.02", "--timeout", "0.5")[1] == "timeout"
    assert limited(write, "--io", "512K", "--timeout", "0.5", "--rw", ".")[1] == "timeout"


def test_cpu_and_io_are_set_and_no_cgroup_outlives_the_next_run():
    flags = ["--cpu", "0.5", "--io", "64M", "--memory", "64M"]
    if plan_of("root", *flags)["route"] is None:
        pytest.skip("needs cgroups")
    word = uuid.uuid4().hex
    with subprocess.Popen([*heptad_run("root", *flags), "sh", "-c", f"echo; read {word}x"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        groups = [group for pid in processes_named(word) for group in cgroups_of(pid)]
        settings = {file.name: file.read_text().split() for group in groups for file in group.iterdir()
                    if file.name in ("cpu.max", "cpu.cfs_quota_us", "io.max", "memory.swap.max",
                                     "blkio.throttle.read_bps_device", "memory.memsw.limit_in_bytes")}
        job.kill()
        wait_until(lambda: not processes_named(word), "the workload to die")
    assert (settings.get("cpu.max") or settings["cpu.cfs_quota_us"])[0] == "50000"
    assert (settings.get("io.max") or settings["blkio.throttle.read_bps_device"])[1].endswith(str(64 << 20))
    assert settings.get("memory.swap.max", ["0"]) == ["0"]
    assert settings.get("memory.memsw.limit_in_bytes", [str(64 << 20)]) == [str(64 << 20)]
    output("root", "true")
    wait_until(lambda: not any(group.exists() for group in groups), "the cgroups to go", 5)


@needs_root
@pytest.mark.parametrize("flags", [["--memory", "64M"], ["--pids", "9"], ["--cpu", "1"], ["--io", "9M"]])
def test_a_limit_that_cannot_be_had_is_refused(flags):
    done = inside("nobody", "echo started", *flags)
    assert (done.returncode, done.stdout) == (125, "") and f"--waive {flags[0][2:]}" in done.stderr
    assert output("nobody", "echo started", *flags, "--waive", flags[0][2:]) == "started"


@both_users
@pytest.mark.parametrize("flags", [[], ["--waive", "namespaces"], ["--isolation", "none"]])
@pytest.mark.parametrize("end", ["exit", "terminate", "kill"])
def test_no_process_is_left(who, flags, end):
    word = f"1000.{uuid.uuid4().int}"
    script = f"(setsid sh -c 'sleep {word} & echo $HOME; sleep {word}' &); read line"
    with subprocess.Popen([*heptad_run(who, *flags), "sh", "-c", script], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as job:
        home = job.stdout.readline().strip()
        {"exit": job.stdin.close, "terminate": job.terminate, "kill": job.kill}[end]()
        assert job.wait(60) == {"exit": 1, "terminate": 143, "kill": -9}[end]
        assert end == "kill" or not processes_named(word)
        wait_until(lambda: not processes_named(word), "every process to die")
    assert "heptad-home" not in home or not Path(home).exists()


def test_a_file_size_limit_never_kills_heptad_or_shortens_the_filter():
    assert run("prlimit", "--fsize=0", *heptad_run("nobody"), "true").returncode == 0
    done = run("prlimit", "--fsize=512", *heptad_run("nobody", "--deny-call", "sync"), "true")
    assert done.returncode == 125 and "RLIMIT_FSIZE" in done.stderr


@both_users
def test_orphans_are_reaped(who):
    assert output(who, "pid=$(sh -c 'true & echo $!'); while test -e /proc/$pid; do :; done; echo gone",
                  "--timeout", "60") == "gone"


def test_many_launches_at_once_leak_nothing():
    """HEPTAD_LAUNCHES=1000 makes this the long test."""
    count, who = int(os.environ.get("HEPTAD_LAUNCHES", 48)), "root" if os.geteuid() == 0 else "nobody"
    flags = ["--pids", "16"] if plan_of(who, "--pids", "16")["route"] else []
    word, mounts = f"1000.{uuid.uuid4().int}", len(Path("/proc/self/mountinfo").read_text().splitlines())
    own = Path("/sys/fs/cgroup/pids")
    before = set(own.glob("heptad-run.*"))
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda n: output(who, f"sleep {word} & echo {n}", "--rw", ".", *flags),
                                range(count)))
    assert results == [str(n) for n in range(count)]
    assert not processes_named(word) and not list(Path().iterdir())
    assert len(Path("/proc/self/mountinfo").read_text().splitlines()) == mounts
    # Another test may have one in use, but not for long.
    left = set(own.glob("heptad-run.*")) - before
    wait_until(lambda: not any(group.exists() for group in left), "our cgroups to go")


@both_users
def test_the_report_masks_tokens_and_follows_no_planted_link(who):
    Path("victim").write_text("untouched")
    inside(who, f"ln -s victim report.json # {TOKEN}", "--rw", ".", "--env", f"T={TOKEN}", "--report",
           "report.json")
    text = Path("report.json").read_text()
    assert Path("victim").read_text() == "untouched" and TOKEN not in text
    assert json.loads(text)["epoch"]["id"] and json.loads(text)["status"] == 0


@pytest.mark.parametrize("words, status, message", [
    (["--memory", "lots", "--", "true"], 125, "not a size"),
    (["--intent", "./absent", "--", "true"], 125, "absent"),
    (["--ro", "absent", "--", "true"], 125, "absent"),
    (["--", "no-such-program"], 127, "not found"),
])
def test_the_report_says_when_nothing_ran(words, status, message):
    printed = report(*heptad_run("nobody", "--json", "--report", "report.json")[:-1], *words)
    assert printed == json.loads(Path("report.json").read_text())
    assert (printed["started"], printed["status"]) == (False, status) and message in printed["message"]


def test_an_earlier_report_never_passes_for_that_of_a_killed_run():
    Path("report.json").write_text("{}")
    with subprocess.Popen([*heptad_run("nobody", "--report", "report.json"), "sh", "-c", "echo; read a"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launch:
        assert launch.stdout.readline()
        launch.kill()
    assert not Path("report.json").exists()


def test_the_report_names_what_was_granted_whatever_became_of_it():
    Path("a").mkdir()
    Path("b").mkdir()
    Path("link").symlink_to("a")
    with subprocess.Popen([*heptad_run("nobody", "--json", "--ro", "link"), "sh", "-c", "echo; read a"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as launch:
        assert launch.stderr.readline()
        Path("link").unlink()
        Path("link").symlink_to("b")
        document = json.loads(launch.communicate()[0])
    assert document["intent"]["settings"][0]["value"] == str(Path("a").resolve())


def test_the_report_can_go_to_a_descriptor():
    heptad_run("nobody")
    run("sh", "-c", "heptad run --report /dev/fd/5 -- true 5>report.json")
    assert json.loads(Path("report.json").read_text())["status"] == 0


class Terminal:
    """An interactive shell on a pty of its own."""

    def __init__(self, who):
        self.master, self.slave = pty.openpty()
        self.seen = b""
        self.shell = subprocess.Popen(
            ["setsid", "--ctty", *as_user(who), "env", "PS1=outer$ ", "TERM=dumb", "HOME=/", "HISTFILE=",
             "bash", "--norc", "-i"], stdin=self.slave, stdout=self.slave, stderr=self.slave)
        self.type("", "outer$ ")

    def type(self, keys, expected):
        os.write(self.master, keys.encode())
        while expected.encode() not in self.seen:
            assert select.select([self.master], [], [], 30)[0], f"no {expected!r} in {self.seen!r}"
            self.seen += os.read(self.master, 4096)
        before, self.seen = self.seen.split(expected.encode(), 1)
        return before.decode()


@pytest.fixture
def terminal(who):
    heptad_run(who)
    terminal = Terminal(who)
    yield terminal
    os.close(terminal.master)
    os.close(terminal.slave)
    terminal.shell.wait(60)


@both_users
def test_an_interactive_shell_has_job_control_and_the_terminals_size(terminal):
    terminal.type("heptad run --env 'PS1=inner''$ ' -- bash --norc\n", "inner$ ")
    terminal.type("tty\n", "/dev/console")
    terminal.type("sh -c 'echo go$?; exec sleep 100'\n", "go0")
    terminal.type("\x1a", "Stopped")
    terminal.type("kill -9 %1; sh -c 'echo go$?; exec sleep 100'\n", "go0")
    terminal.type("\x03", "inner$ ")
    terminal.type("echo status $?\n", "status 130")
    fcntl.ioctl(terminal.master, termios.TIOCSWINSZ, struct.pack("4H", 31, 97, 0, 0))
    terminal.type("until stty size | grep '31.97'; do :; done\n", "31 97")
    terminal.type("exit 3\n", "outer$ ")
    terminal.type("echo status $?; stty -a | grep -o ' icanon'\n", "status 3\r\n icanon")


@both_users
def test_ctrl_z_suspends_the_launch_and_ctrl_c_ends_it(terminal):
    terminal.type("heptad run -- sh -c 'echo go$?; read a; echo got $a; exec sleep 100'\n", "go0")
    terminal.type("\x1a", "Stopped")
    terminal.type("fg\n", "sleep 100")
    terminal.type("word\n", "got word")
    terminal.type("\x03", "outer$ ")
    terminal.type("echo status $?\n", "status 130")


@both_users
def test_the_last_words_before_a_stop_or_an_exit_arrive_first_and_unchanged(terminal):
    def words_while_stalled(end):
        termios.tcflow(terminal.slave, termios.TCOOFF)
        os.write(terminal.master, b"\n")
        wait_until(Path("said").exists, "the workload to speak")
        Path("said").unlink()
        time.sleep(0.1)  # for a faulty relay to hurry ahead
        termios.tcflow(terminal.slave, termios.TCOON)
        return terminal.type("", end)

    say = "echo go$?; read a; seq 3; echo >said"
    terminal.type(f"heptad run --rw . -- sh -c '{say}; kill -TSTP $$; {say}'\n", "go0\r\n")
    assert words_while_stalled("Stopped").startswith("\r\n1\r\n2\r\n3\r\n")
    terminal.type("fg\n", "go0\r\n")
    assert words_while_stalled("outer$ ") == "\r\n1\r\n2\r\n3\r\n"


@both_users
def test_a_pager_keeps_the_keyboard_and_the_modes_that_it_found(terminal):
    Path("pager").write_text("""read line; exec </dev/tty; stty -a | grep -ow -- '-*icanon'; stty -icanon -echo
        echo "$line"; sleep 0.2; echo "keys $(head -c3)"; stty icanon echo; echo >done""")
    script = "echo paging$?; until test -e done; do sleep 0.05; done"
    shown = terminal.type(f"heptad run --ro . -- sh -c '{script}' | sh pager; echo status $?\n", "paging0")
    assert "\nicanon" in shown
    terminal.type("ab\n", "keys ab")
    terminal.type("", "status 0")


@both_users
def test_the_head_of_a_pipeline_reads_lines_passwords_and_the_end_of_input(terminal):
    terminal.type("heptad run -- sh -c 'echo go$?; sleep 0.1; wc -l' | cat; echo status $?\n", "go0")
    assert terminal.type("one\ntwo\n\x04", "status 0").split() == ["one", "two", "2"]
    script = "stty -echo; echo go$? >&2; read a; stty echo; echo $a | rev >&2; read b; echo $b | rev"
    terminal.type(f"heptad run -- sh -c '{script}' | cat; echo status $?\n", "go0")
    assert "secret" not in terminal.type("secret\n", "terces")
    assert terminal.type("shown\n", "status 0").split() == ["shown", "nwohs"]
    terminal.type("heptad run -- sh -c 'echo go$?; exec sleep 100' | cat\n", "go0")
    terminal.type("\x1a", "Stopped")
    terminal.type("fg\n", "| cat")
    terminal.type("\x03", "outer$ ")


@both_users
def test_without_a_private_pty_nothing_starts(terminal):
    terminal.type("wall --errno-if ioctl:1:1:0x40045431 -- heptad run -- true; echo status $?\n",
                  "private pty")
    terminal.type("", "status 125")


@both_users
def test_the_workload_never_holds_the_callers_terminal(terminal):
    code = "import os; print('device', os.fstat(0).st_rdev, os.fstat(1).st_rdev, os.fstat(2).st_rdev, 'end')"
    Path("code.py").write_text(code)
    terminal.type(f"heptad run --ro . -- {PYTHON[0]} -S code.py\n", "device ")
    devices = set(terminal.type("", " end").split())
    assert len(devices) == 1 and str(os.fstat(terminal.slave).st_rdev) not in devices


@both_users
def test_inspect_finds_the_real_intent_and_not_one_that_the_workload_made(who):
    forge = """import fcntl, json, os
fd = os.memfd_create('heptad-launch', os.MFD_ALLOW_SEALING)
os.write(fd, json.dumps({'schema': 1, 'supervisor': int(input()), 'route': 'chroot', 'intent': {'version': 1,
    'settings': [{'key': 'isolation', 'value': 'none', 'origin': 'forged'}]}}).encode())
fcntl.fcntl(fd, fcntl.F_ADD_SEALS, 15)
print(flush=True)
input()"""
    word = uuid.uuid4().hex
    with subprocess.Popen([*heptad_run(who), *PYTHON, forge, word], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as job:
        workload = wait_until(lambda: [pid for pid in processes_named(word) if b"heptad\0" not in
                                       Path(f"/proc/{pid}/cmdline").read_bytes()], "the workload")[0]
        print(workload, file=job.stdin, flush=True)
        job.stdout.readline()
        text = run(*as_user(who), "heptad", "inspect", workload, "--json").stdout
        print(file=job.stdin, flush=True)
    assert json.loads(text)["source"] == f"recorded by heptad run (pid {job.pid})"
