# SPDX-License-Identifier: 0BSD
"""Being watched must not change what a command does, and must not depend on heptad staying alive."""
import os
import pty
import select
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support import NOBODY, need, needs_root, run, wait_until
from tracing import Trace, both_backends, command, workload


def quiet(backend, *argv):
    return command(backend, "--output", "/dev/null", "--", *argv)


def state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def read_pid(name):
    return int(wait_until(lambda: Path(name).exists() and Path(name).read_text(), name))


@both_backends
def test_streams_and_inherited_state(backend):
    assert run(*quiet(backend, "cat"), input=bytes(range(256)) * 999).stdout == bytes(range(256)) * 999
    look = ["sh", "-c",
            "ls /proc/self/fd; ulimit -Sn; env; grep -E '^(Sig[BI]|Umask|Cpus_a)' /proc/self/status"]
    setting = ["prlimit", "--nofile=200:", "env", "--ignore-signal=HUP,CHLD", "--block-signal=USR1"]
    assert run(*setting, *quiet(backend, *look)).stdout == run(*setting, *look).stdout


@both_backends
def test_closing_a_pipe_is_seen_at_its_other_end(backend):
    os.mkfifo("gate")
    with subprocess.Popen(quiet(backend, "sh", "-c", "exec >&-; cat gate >&2"),
                          stdout=subprocess.PIPE) as traced:
        assert traced.stdout.read() == b""
        Path("gate").write_text("")
    assert traced.returncode == 0


@both_backends
def test_a_signal_for_heptad_reaches_the_command(backend):
    script = "trap 'exit 42' TERM; echo $$ >pid; while :; do sleep 0.05; done"
    with subprocess.Popen(quiet(backend, "sh", "-c", script)) as traced:
        read_pid("pid")
        traced.terminate()
    assert traced.returncode == 42


@both_backends
def test_closed_streams_stay_closed(backend):
    script = "test -e /proc/self/fd/0 || test -e /proc/self/fd/1 || exit 4"
    assert run("sh", "-c", '"$@" <&- >&-', "sh", *quiet(backend, "sh", "-c", script)).returncode == 4


@both_backends
def test_a_stopped_command_does_not_stop_its_children(backend):
    script = "(sleep 0.2; while kill -CONT $$; do sleep 0.01; done) >&- 2>&- & kill -STOP $$; echo continued"
    assert run(*quiet(backend, "sh", "-c", script), timeout=30).stdout == "continued\n"


class Shell:
    """An interactive bash on a pty."""

    def __init__(self):
        self.pid, self.terminal = pty.fork()
        if self.pid == 0:
            os.execvpe("bash", ["bash", "--norc", "--noediting", "-i"],
                       os.environ | {"PS1": "ready> ", "HISTFILE": ""})
        self.seen = ""
        self.expect("ready> ")

    def type(self, text, answer=""):
        os.write(self.terminal, text.encode())
        self.expect(answer)

    def expect(self, text):
        while text not in self.seen:
            assert select.select([self.terminal], [], [], 30)[0], f"no {text!r} in {self.seen!r}"
            self.seen += os.read(self.terminal, 4096).decode()
        self.seen = self.seen[self.seen.index(text) + len(text):]


@pytest.fixture
def shell():
    need("bash")
    session = Shell()
    yield session
    os.close(session.terminal)
    os.waitpid(session.pid, 0)


# As an editor does: it tidies the terminal on SIGTSTP, and only then stops itself.
EDITOR = """
import os, signal, sys
def suspend(*_):
    with open("tidied", "w") as file:
        file.write(str(os.getpid()))
    signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    os.kill(os.getpid(), signal.SIGTSTP)
    signal.signal(signal.SIGTSTP, suspend)
signal.signal(signal.SIGTSTP, suspend)
signal.signal(signal.SIGINT, signal.SIG_DFL)
print("started", flush=True)
for line in sys.stdin:
    open("editor.py").close()  # a reported call, so an answer shows that heptad is awake too
    print(line.upper(), flush=True)
"""


@both_backends
@pytest.mark.parametrize("job", ["python3 -S editor.py", "sh -c 'python3 -S editor.py; exit'"])
def test_job_control(backend, job, shell):
    Path("editor.py").write_text(EDITOR)
    shell.type(f"{' '.join(quiet(backend))} {job}\n", "started")
    for _ in range(2):
        shell.type("one\n", "ONE")
        shell.type("\x1a", "Stopped")
        # The shell speaks as soon as its own child has stopped, which may be before the editor has.
        editor = read_pid("tidied")
        wait_until(lambda: "State:\tt" in Path(f"/proc/{editor}/status").read_text().replace("\tT", "\tt"),
                   "the editor to stop")
        Path("tidied").unlink()
        shell.type("fg\n", "editor.py")
    shell.type("two\n", "TWO")
    shell.type("\x03", "ready> ")
    shell.type("echo status=$?\n", "status=130")


def test_job_control_in_a_traced_sandbox(shell):
    if run("heptad", "run", "--", "true").returncode:
        pytest.skip("needs the namespaces route")
    shell.type("heptad run --trace -- sh -c 'touch /usr/x; tr a-z A-Z'\n", "rw = /usr\r\n")
    shell.type("one\n", "ONE")
    shell.type("\x1a", "Stopped")
    shell.type("fg\n", "A-Z")
    shell.type("two\n", "TWO")
    shell.type("\x03", "ready> ")
    shell.type("echo status=$?\n", "status=130")


@both_backends
def test_reading_in_the_background_stops_the_job(backend, shell):
    shell.type(f"set -b; {' '.join(quiet(backend))} tr a-z A-Z &\n", "Stopped")
    shell.type("fg\n", "A-Z")
    shell.type("word\n\x04", "WORD")
    shell.type("echo status=$?\n", "status=0")


@needs_root
def test_setuid_still_works(scratch):
    shutil.copy("/usr/bin/id", "id")
    os.chmod("id", 0o4755)
    if run(*NOBODY, "./id", "-u").stdout != "0\n":
        pytest.skip("setuid has no effect here")
    trace = Trace("ptrace", "--", "sh", "-c", "./id -u; ./id -u", prefix=NOBODY)
    assert trace.output == "0\n0\n" and trace.summary["let_go"] == 2
    assert Trace("ptrace", "--", "./id", "-u", prefix=NOBODY).output == "0\n"
    assert Trace("notify", "--", *NOBODY, "./id", "-u").output == "0\n"
    assert "no_new_privs" in " ".join(Trace("notify", "--", "true", prefix=NOBODY).begin["blind_spots"])


@both_backends
def test_other_tracers(backend):
    need("strace", "gdb")
    done = run(*quiet(backend, "strace", "-f", "-e", "trace=exit_group", "sh", "-c", "env true; exit 4"))
    assert done.returncode == 4 and "exit_group(0)" in done.stderr and "exit_group(4)" in done.stderr
    done = run(*quiet(backend, "gdb", "-nx", "-batch", "-ex", "run", "--args", "/bin/sh", "-c", "exit 4"))
    assert "exited with code 04" in done.stdout


@both_backends
def test_leak_sanitizer(backend):
    source = "#include <stdlib.h>\n" \
        "int main(void) { for (int i = 0; i < 9; i++) *(volatile char *)malloc(7) = 0; }"
    if run("cc", "-fsanitize=leak", "-xc", "-", "-o", "leaky", input=source).returncode:
        pytest.skip("needs LeakSanitizer")
    done = run(*quiet(backend, "./leaky"))
    assert "detected memory leaks" in done.stderr and done.returncode == run("./leaky").returncode


@both_backends
def test_a_daemon_outlives_the_command_undisturbed(backend):
    os.mkfifo("gate")
    assert run(*quiet(backend, *workload("daemon", "gate"))).returncode == 0
    with open("gate", "r+b", buffering=0) as gate:
        gate.write(b"x")
        assert wait_until(lambda: list(Path().glob("daemon-*")), "the daemon") == [Path("daemon-woke")]


@both_backends
def test_500_processes(backend):
    trace = Trace(backend, "--", *workload("crowd", 500))
    assert trace.status == 0 and len(os.listdir()) == 500
    assert len({call["pid"] for call in trace.calls() if call["call"].startswith("mkdir")}) == 500
    assert len(trace.of("exit", let_go=None)) == trace.summary["processes"] == 501


BUSY = "echo $$ >pid; for i in 1 2 3 4; do (until [ -e stop ]; do :; done; : >done-$i) & done; : >$0; wait"


@both_backends
def test_tracees_run_on_when_heptad_is_killed(backend):
    with subprocess.Popen(quiet(backend, "sh", "-c", BUSY, "ready"), stdout=subprocess.PIPE) as traced:
        wait_until(Path("ready").exists, "the command")
        keepers = set(Path(f"/proc/{traced.pid}/task/{traced.pid}/children").read_text().split())
        traced.kill()
        traced.wait()
        Path("stop").touch()
        traced.stdout.read()
    assert len(list(Path().glob("done-*"))) == 4
    wait_until(lambda: all(state(pid) == "Z" for pid in keepers), "the keeper to leave")


@both_backends
def test_a_dry_run_dies_with_heptad(backend):
    argv = command(backend, "--dry-run", "--output", "/dev/null", "--", "sh", "-c",
                   "echo $$; until [ -e stop ]; do :; done; : >escaped")
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as traced:
        pid = int(traced.stdout.readline())
        traced.send_signal(signal.SIGKILL)
    Path("stop").touch()
    wait_until(lambda: state(pid) == "Z", "the command to end")
    assert not Path("escaped").exists()


@both_backends
def test_memory_does_not_grow_with_events(backend):
    few, many = (int(run(*quiet(backend, *workload("flood", count))).stdout) for count in (100, 30000))
    assert many - few < 256


@both_backends
def test_the_command_outlives_a_reader_that_leaves(backend):
    done = run("sh", "-c", '{ "$@"; echo $? >&2; } | head -1', "sh",
               *command(backend, "--json", "--", "sh", "-c", "find /etc >/dev/null 2>&1; exit 3"))
    assert done.stderr == "3\n"
