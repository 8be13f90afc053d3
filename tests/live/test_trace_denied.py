# SPDX-License-Identifier: 0BSD
"""Refusals with their causes: `trace --denied`, and `run --trace` with the line that allows each."""
import json
import os
import socket
from pathlib import Path

import pytest

from support import as_user, need, run
from tracing import Trace


def causes(call):
    return [cause["id"] for cause in call["causes"]]


def test_only_refusals_are_shown(scratch):
    Path("locked").touch(0)
    trace = Trace("ptrace", "--denied", "--", "sh", "-c",
                  "cat missing locked; mkdir .; unshare -n true; ls /",
                  prefix=as_user("nobody"))
    assert [(call["call"], call["path"], call["errno"], causes(call)) for call in trace.calls()] == \
        [("openat", f"{scratch}/locked", "EACCES", ["file-mode"]),
         ("unshare", None, "EPERM", ["cap-missing"])]
    assert (trace.status, trace.summary["denied"]) == (0, 2)


def test_each_of_many_refusals_is_measured(scratch):
    names = [f"locked-{number}" for number in range(150)]
    for name in names:
        Path(name).touch(0)
    calls = Trace("ptrace", "--denied", "--", "cat", *names, prefix=as_user("nobody")).calls()
    assert [call["causes"][0]["subject"] for call in calls] == [f"{scratch}/{name}" for name in names]


@pytest.mark.parametrize("inside", [False, True])
@pytest.mark.parametrize("rule, cause", [(["--errno", "chroot:13"], "seccomp-errno"),
                                         (["--kill", "chroot"], "seccomp-kill")])
def test_filters(rule, cause, inside):
    wall = ["prlimit", "--core=0", "wall", *rule, "--"]
    trace = Trace("ptrace", "--denied", "--", *wall * inside, "chroot", "/", "true",
                  prefix=wall * (not inside))
    [call] = trace.calls(call="chroot")
    assert causes(call)[0] == cause


@pytest.fixture(params=["root", "nobody"])
def sandbox(request):
    prefix = [*as_user(request.param), "heptad", "run"]
    if run(*prefix, "--", "true").returncode:
        pytest.skip("needs the namespaces route")
    run(*as_user(request.param), "sh", "-c", "mkdir data; echo text >data/in; cp /bin/true data/program")
    return prefix


def follow_advice(sandbox, flags, argv):
    """The command fails, and works once the lines that --trace gives are added. Returns the findings."""
    first = run(*sandbox, *flags, "--trace", "--json", "--", *argv)
    findings = json.loads(first.stdout)["trace"]
    assert first.returncode != 0 and all(line in first.stderr for line in findings["allow"])
    Path("more.ini").write_text("\n".join(findings["allow"]))
    second = run(*sandbox, "--intent", "more.ini", *flags, "--", *argv)
    assert second.returncode == 0, (findings["allow"], second.stderr)
    return findings


@pytest.mark.parametrize("flags, argv, line, cause", [
    ([], ["cat", "{}/data/in"], "ro = {}/data/in", None),
    ([], ["cat", "data/in"], "ro = {}", None),
    ([], ["{}/data/program"], "ro = {}/data/program", None),
    ([], ["touch", "{}/data/new"], "rw = {}/data", None),
    (["--ro", "."], ["touch", "data/new"], "rw = {}/data", "mount-readonly"),
    (["--ro", "."], ["tee", "data/in"], "rw = {}/data/in", "mount-readonly"),
    ([], ["unshare", "-U", "true"], "allow-call = unshare", "seccomp-errno"),
    ([], ["chroot", "/", "true"], "cap = CAP_SYS_CHROOT", "seccomp-errno"),
    ([], ["mount", "-t", "tmpfs", "none", "/tmp"], "allow-mount = yes", "seccomp-errno"),
])
def test_the_line_that_allows_it(sandbox, flags, argv, line, cause, scratch):
    findings = follow_advice(sandbox, flags, [word.format(scratch) for word in argv])
    [refusal] = [refusal for refusal in findings["refusals"] if refusal["allow"] == line.format(scratch)]
    assert cause is None or cause in causes(refusal)


def test_a_server_on_the_host(sandbox):
    need("python3")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        argv = ["python3", "-ISc", f"import socket; socket.create_connection(('127.0.0.1', {port}), 9)"]
        assert follow_advice(sandbox, [], argv)["allow"] == ["net = host"]
        rules = ["--net", "host", "--tcp-connect", "1"]
        if run(*sandbox, *rules, "--", "true").returncode == 0:
            assert follow_advice(sandbox, rules, argv)["allow"] == [f"tcp-connect = {port}"]


def test_tracing_changes_nothing_else(sandbox):
    done = run(*sandbox, "--trace", "--", "sh", "-c", "cat; ls /proc/self/fd; cat /nowhere 2>&-; exit 6",
               input="in\n")
    assert (done.returncode, done.stdout) == (6, "in\n0\n1\n2\n3\n") and "DENIED" not in done.stderr
    assert run(*sandbox, "--trace", "--timeout", "0.1", "--", "sleep", "60").returncode == \
        run(*sandbox, "--timeout", "0.1", "--", "sleep", "60").returncode


def test_nothing_runs_untraced(sandbox):
    done = run("wall", "--errno", "ptrace:1", "--", *sandbox[-2:], "--trace", "--rw", ".", "--",
               "touch", "ran")
    assert done.returncode == 125 and "--trace needs ptrace" in done.stderr and not os.path.exists("ran")
