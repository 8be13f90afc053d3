# SPDX-License-Identifier: 0BSD
"""The choice of back end, the file report, faults and dry runs."""
import os
import socket
from pathlib import Path

import pytest

from support import as_user, in_container, need, needs_root, run
from tracing import Trace, both_backends, command, workload

NO_PTRACE = ["wall", "--errno", "ptrace:1", "--errno", "process_vm_readv:1"]


@pytest.mark.parametrize("wall", [NO_PTRACE, ["wall", "--kill", "ptrace", "--kill", "pidfd_open"]])
def test_notification_takes_over_from_ptrace(wall):
    assert Trace("auto", "--", "true").begin["backend"] == "ptrace"
    trace = Trace("auto", "--", "sh", "-c", "cat /etc/passwd >/dev/null; exit 3",
                  prefix=[*as_user("nobody"), *wall, "--"])
    assert (trace.status, trace.begin["backend"]) == (3, "notify")
    assert "ptrace" in trace.begin["ptrace_refusal"]
    assert "there is such a filter" in " ".join(trace.begin["blind_spots"])
    assert trace.calls(call="openat", path="/etc/passwd")


@pytest.mark.parametrize("wall, options, words", [
    (["--errno", "seccomp:1"], [], "notify.listener"),
    (["--errno", "sendmsg:1"], [], "notify.handover"),
    ([], ["--backend", "ptrace"], "Operation not permitted"),
    ([], ["--denied"], "never sees what a call returns"),
])
def test_refuses_without_a_back_end(wall, options, words):
    done = run(*NO_PTRACE, *wall, "--", "heptad", "trace", *options, "--", "touch", "ran")
    assert done.returncode == 125 and "ptrace" in done.stderr and words in done.stderr
    assert not Path("ran").exists()


@needs_root
@pytest.mark.parametrize("option", [["--dry-run"], ["--fail", "open=EIO:x"]])
def test_no_intervention_without_paths(option):
    done = run("unshare", "-m", "sh", "-c", 'mount -t tmpfs none /proc; "$@"', "sh",
               "heptad", "trace", *option, "--", "touch", "ran")
    assert done.returncode == 125 and "no call can be held back" in done.stderr and not Path("ran").exists()


@both_backends
def test_in_a_default_container(backend):
    trace = Trace(backend, "--", "cat", "/etc/passwd", prefix=in_container())
    assert trace.status == 0 and trace.calls(call="openat", path="/etc/passwd")


@both_backends
def test_a_command_that_cannot_start(backend):
    Path("plain").touch()
    for name, status in (("no-such-program", 127), ("./plain", 126)):
        assert run(*command(backend, "--", name)).returncode == status


@both_backends
def test_a_closed_folder_in_path_does_not_make_a_missing_command_126(backend, scratch):
    Path("closed").mkdir(mode=0)
    done = run(*as_user("nobody"), "env", f"PATH={scratch}/closed:{os.environ['PATH']}",
               *command(backend, "--", "no-such-program"))
    Path("closed").rmdir()
    assert done.returncode == 127


@pytest.mark.parametrize("options, words", [
    (["--fail", "opnat=EIO"], "did you mean"),
    (["--fail", "open=EACCESS"], "did you mean EACCES"),
    (["--fail", "open"], "CALL=ERRNO"),
    (["--fail", "open=0"], "unknown errno"),
    (["--fail", "open=EIO:"], "is empty"),
    (["--fail", "getpid=EIO:/x"], "names no path"),
    (["--backend", "ebpf"], "unknown back end"),
    (["--draft", "missing/x.ini"], "cannot write missing/x.ini"),
    (["--draft", "."], "Is a directory"),
    (["--draft", "x.ini", "--dry-run"], "needs a real run"),
    (["--output", "missing/x"], "cannot write missing/x"),
])
def test_bad_usage_runs_nothing(options, words):
    done = run("heptad", "trace", *options, "--", "touch", "ran")
    assert done.returncode == 125 and words in done.stderr and os.listdir() == []


def test_lost_events_are_an_error():
    done = run("heptad", "trace", "--output", "/dev/full", "--", "touch", "ran")
    assert done.returncode == 125 and "No space left" in done.stderr and Path("ran").exists()


@both_backends
def test_file_report(backend, scratch):
    for name in ("in", "old", "handed", "private"):
        Path(name).write_text("text")
    script = "cat in missing >new 2>&-; echo >>old; mv new renamed; ls . >/dev/null"
    with open("handed") as handed, open("private"):
        trace = Trace(backend, "--files", "--", "/bin/sh", "-c", script, pass_fds=[handed.fileno()])
    ok, missing = ("ok", "ENOENT") if backend == "ptrace" else ("unknown", "unknown")
    assert trace.files(scratch / "in") == {("read", ok)}
    assert trace.files(scratch / "missing") == {("read", missing)}
    assert trace.files(scratch / "old") == {("write", ok)}
    assert trace.files(scratch / "new") == {("create", ok), ("write", ok), ("write", "inherited"),
                                            ("remove", ok)}
    assert trace.files(scratch / "renamed") == {("create", ok)}
    assert trace.files(scratch / "handed") == {("read", "inherited")}
    assert trace.files(scratch / "private") == set()
    assert trace.files("/bin/sh") == {("execute", ok)} and ("list", ok) in trace.files(scratch)


def test_a_full_report_says_so():
    summary = Trace("notify", "--files", "--", *workload("flood", 66000)).summary
    assert len(summary["files"]) == 65536 and summary["files_dropped"] > 400


@both_backends
def test_a_fault_for_one_path(backend):
    os.mkdir("folder")
    for name in ("folder/a", "folder-b"):
        Path(name).write_text(f"{name}\n")
    os.symlink("folder/a", "alias")
    trace = Trace(backend, "--fail", "OPEN=eacces:folder", "--fail", "open=5:alias",
                  "--fail", "mount=EPERM", "--", "cat", "./folder/a", "folder-b", "alias")
    assert trace.output.splitlines() == ["cat: ./folder/a: Permission denied", "folder-b",
                                         "cat: alias: Input/output error"]
    assert [call["errno"] for call in trace.calls(outcome="injected")] == ["EACCES", "EIO"]
    assert [fault["hits"] for fault in trace.summary["faults"]] == [1, 1, 0]


@both_backends
def test_a_fault_in_a_routine_call(backend):
    trace = Trace(backend, "--fail", "write=ENOSPC:out", "--", "tee", "out", input="text\n")
    assert "out: No space left" in trace.output and Path("out").read_text() == ""
    assert "Cannot fork" in Trace(backend, "--fail", "fork=EAGAIN", "--", "sh", "-c", "true & wait").output


def tree():
    return {path: (path.lstat().st_mode, path.lstat().st_ctime_ns,
                   path.is_symlink() or path.is_file() and path.read_text())
            for path in [Path(), *Path().rglob("*")]}


@both_backends
@pytest.mark.parametrize("who", ["root", "nobody"])
def test_a_dry_run_changes_nothing(backend, who, scratch):
    run(*as_user(who), "sh", "-c", "mkdir folder; echo one >a; echo two >b; echo three >folder/c;"
        "ln -s target dangling; ln -s /proc/self/fd/0 input")
    before = tree()
    script = """set -e; echo x >a; echo y >>b; echo z >new; cp a copy; mv b moved; rm folder/c; rmdir folder
        mkdir made; ln -s a link; ln a hard; chmod 600 a; touch b; truncate -s0 a; sed -i s/one/1/ a
        mkfifo fifo
        flock dangling true; (echo >input) <a; cat 0<>a; echo >/dev/null; rm absent || echo finished"""
    trace = Trace(backend, "--dry-run", "--files", "--", "sh", "-c", script, prefix=as_user(who))
    assert tree() == before
    assert trace.output.splitlines() == \
        ["one", "rm: cannot remove 'absent': No such file or directory", "finished"]
    assert {call["outcome"] for call in trace.calls()} == {"withheld"}
    assert trace.files(scratch / "new") == {("create", "withheld"), ("write", "withheld")}
    assert ("remove", "withheld") in trace.files(scratch / "folder/c")


@both_backends
def test_a_dry_run_makes_no_connection(backend):
    need("python3")
    with socket.create_server(("127.0.0.1", 0)) as stream, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        ports = [stream.getsockname()[1], datagrams.getsockname()[1]]
        script = f"""import socket
print(socket.socket().connect_ex(("127.0.0.1", {ports[0]})))
socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", {ports[1]}))"""
        trace = Trace(backend, "--dry-run", "--", "python3", "-BSc", script)
        assert [call["port"] for call in trace.calls(errno="ENETUNREACH")] == ports
        for server, take in ((stream, stream.accept), (datagrams, lambda: datagrams.recv(1))):
            server.setblocking(False)
            pytest.raises(BlockingIOError, take)


@both_backends
def test_nothing_slips_out_of_a_dry_run(backend):
    Path("victim").touch()
    Trace(backend, "--dry-run", "--", *workload("undumpable", "victim"), prefix=as_user("nobody"))
    # The run is over only when the pipes close, so the daemon has ended by then.
    Trace(backend, "--dry-run", "--", "sh", "-c",
          "(while kill -0 $$; do :; done 2>&-; sleep 0.1; rm victim) &")
    assert Path("victim").exists()
