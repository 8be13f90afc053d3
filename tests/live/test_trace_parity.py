# SPDX-License-Identifier: 0BSD
"""Both back ends must tell the story that strace tells."""
import os
import platform
import re
import shutil
from collections import Counter

import pytest

from support import as_user, need, needs_root, run
from tracing import Trace, both_backends, workload

CALLS = "openat,execve,mkdir,mkdirat,unlinkat,renameat,renameat2,chdir,symlinkat"
AWKWARD = ["with space", "new\nline", "\x1b[2Jescape", 'quote"and\\slash', "caf\u00e9",
           "bad\udcffbyte", "-dash", "x" * 255]
SCENES = {
    "relative paths": ["workload", "relative"],
    "threads": ["workload", "threads"],
    "exec": ["sh", "-c", "env true; cat /etc/passwd | (exec wc -l); exec ln -s a b"],
    "exec from a thread": ["workload", "exec-from-thread", ": >after-exec; exit 7"],
    "leader exits first": ["workload", "leader-exits"],
    "vfork": ["workload", "vfork", ": >spawned; exit 5"],
    "death by signal": ["sh", "-c", "ulimit -c 0; : >before; kill -SEGV $$"],
    "awkward names": ["touch", "--", *AWKWARD],
}


def unhex(text):
    return bytes.fromhex(text.replace("\\x", "")).decode(errors="backslashreplace")


def witness(argv, log):
    """strace's account: the status, and each call's name, path as given, folder and errno."""
    status = run("strace", "-ff", "-xx", "-y", "-s4096", "-e", f"trace={CALLS}",
                 "-o", log / "t", *argv).returncode
    calls = []
    for line in [line for file in log.iterdir() for line in file.read_text().splitlines()]:
        if found := re.match(r'(\w+)\((?:\w+<([^>]*)>, )?"([^"]*)"(?:, \w+<([^>]*)>, "([^"]*)")?', line):
            name, folder, path = found.group(1, 4, 5) if found[1] == "symlinkat" else found.group(1, 2, 3)
            errno = re.search(r"= -1 (E\w+)", line)
            calls.append((name, unhex(path), unhex(folder or ""), errno and errno[1]))
    return 128 - status if status < 0 else status, calls


@both_backends
@pytest.mark.parametrize("scene", SCENES)
def test_same_story_as_strace(backend, scene, scratch, tmp_path):
    need("strace")
    program, *words = SCENES[scene]
    argv = workload(*words) if program == "workload" else [shutil.which(program), *words]
    status, expected = witness(argv, tmp_path)
    run("find", scratch, "-mindepth", "1", "-delete")
    trace = Trace(backend, "--", *argv)
    seen = [call for call in trace.calls() if call["call"] in CALLS.split(",")]

    assert trace.status == trace.summary["exit_code"] == status
    assert Counter((call["call"], call.get("given", call["path"]), call["errno"]) for call in seen) == \
        Counter((name, path, errno if backend == "ptrace" else None) for name, path, _, errno in expected)
    resolved = {call["path"] for call in seen if call["resolved"]}
    assert {os.path.normpath(os.path.join(folder, path)) for _, path, folder, _ in expected
            if folder.startswith(str(scratch)) and not path.startswith("/")} <= resolved
    if backend == "notify":
        assert {(call["outcome"], call["result"]) for call in trace.calls()} == {("unknown", None)}


@both_backends
def test_threads_belong_to_their_process(backend, scratch):
    trace = Trace(backend, "--", *workload("threads"))
    calls = [call for name in "abc" for call in trace.calls(call="openat", path=f"{scratch}/thread-{name}")]
    assert len({call["tid"] for call in calls} - {calls[0]["pid"]}) == 3
    assert [(event["pid"], event["exit_code"]) for event in trace.of("exit")] == [(calls[0]["pid"], 0)]
    assert trace.summary["processes"] == 1


@both_backends
def test_death_by_signal(backend):
    trace = Trace(backend, "--", "sh", "-c", "kill -TERM $$")
    assert trace.status == 143 and trace.of("exit")[-1]["signal"] == trace.summary["signal"] == "SIGTERM"
    assert len(trace.of("signal", signal="SIGTERM")) == (backend == "ptrace")


@both_backends
def test_a_child_status_is_right_or_unknown(backend):
    trace = Trace(backend, "--", "sh", "-c", "sh -c 'exit 9'; exit 0", prefix=as_user("nobody"))
    assert trace.of("exit")[0]["exit_code"] in ([9] if backend == "ptrace" else [9, None])


@both_backends
def test_strings_stay_text(backend):
    done = run("heptad", "trace", "--backend", backend, "--", "touch", "--", *AWKWARD, input=b"")
    assert b"\x1b" not in done.stderr and b"\xff" not in done.stderr
    for shown in (rb'/new\nline"', rb'/\x1b[2Jescape"', rb'/quote\"and\\slash"', rb'/bad\xffbyte"'):
        assert shown in done.stderr


@both_backends
def test_dots_after_a_link_are_not_folded(backend, scratch):
    (scratch / "far/inner").mkdir(parents=True)
    (scratch / "link").symlink_to("far/inner")
    trace = Trace(backend, "--", "touch", "link/../made")
    assert (scratch / "far/made").exists() and trace.calls(call="openat", path=f"{scratch}/link/../made")


@needs_root
@both_backends
def test_paths_begin_with_a_changed_root(backend, scratch):
    trace = Trace(backend, "--", *workload("jailed", scratch))
    for name in ("absolute", "relative"):
        assert (scratch / name).exists() and trace.calls(call="openat", path=f"{scratch}/{name}")


@both_backends
def test_unreadable_paths_are_marked(backend):
    trace = Trace(backend, "--", *workload("undumpable", "secret"), prefix=as_user("nobody"))
    [call] = [call for call in trace.calls() if call["call"].startswith("unlink")]
    assert call["path"] is None and call["unreadable"] and trace.summary["unreadable"]


@both_backends
def test_32_bit_calls(backend, scratch):
    if platform.machine() != "x86_64" or run(*workload("calls-32")).returncode:
        pytest.skip("needs a kernel that runs 32-bit x86 calls")
    (scratch / "made-32").rmdir()
    (scratch / "victim").touch()
    assert Trace(backend, "--dry-run", "--", *workload("calls-32")).summary["withheld"] == 2
    assert os.listdir() == ["victim"]
    calls = Trace(backend, "--", *workload("calls-32")).calls(bits=32)
    assert [(call["call"], call["path"] or call["address"]) for call in calls] == \
        [("unlink", f"{scratch}/victim"), ("bind", "127.0.0.1"), ("mkdir", f"{scratch}/made-32")]


def test_a_call_that_a_filter_kills_has_no_result():
    trace = Trace("ptrace", "--", "prlimit", "--core=0", "wall", "--kill", "chroot", "--", "chroot", ".")
    [call] = trace.calls(call="chroot")
    assert trace.summary["signal"] == "SIGSYS" and call["result"] is None and call["outcome"] != "ok"
