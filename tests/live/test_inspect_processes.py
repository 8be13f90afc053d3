# SPDX-License-Identifier: 0BSD
"""inspect on plain process trees: the parent as the basis, threads, races, and what it may not read."""
import os
import signal
import subprocess
from pathlib import Path

import pytest

from inspecting import FAMILY, can_read_filters, having, inspect, items_of, row_of, running
from support import as_user, need, needs_root, run, wait_until

PYTHON = ["/usr/bin/python3", "-c"]
WAIT = "print('ready', flush=True); os.read(0, 1)"
# prctl(PR_SET_NO_NEW_PRIVS), then a filter of one instruction that allows everything.
LOAD_FILTER = """
import ctypes, os, struct
libc = ctypes.CDLL(None)
def load_filter():
    code = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0x7fff0000))
    assert libc.prctl(38, 1, 0, 0, 0) == 0
    assert libc.prctl(22, 2, struct.pack("HP", 1, ctypes.addressof(code)), 0, 0) == 0
"""


def test_with_no_intent_each_process_is_compared_with_its_parent():
    with running("sh", "-c", "setpriv --nnp sh -c 'echo ready; read x' child; :", "top") as pid:
        document = inspect(pid)
        text = run("heptad", "inspect", pid).stdout
    assert document["basis"] == "parent" and "compared with its parent" in text and "PARENT" in text
    assert having(document, "tighter") == {("child", "identity")}
    assert not having(document, "looser")


def test_a_parent_that_confined_itself_after_forking_has_a_looser_child():
    script = LOAD_FILTER + f"""
if not os.fork():
    os.execvp("sh", ["sh", "-c", "read x", "child"])
load_filter()
{WAIT}"""
    with running(*PYTHON, script, "top") as pid:
        wait_until(lambda: inspect(pid)["processes"][1]["command"].endswith("child"), "the child's exec")
        document = inspect(pid)
    assert having(document, "looser") == {("child", "identity"), ("child", "filter")}


def test_only_the_thread_that_escaped_a_filter_is_listed():
    script = LOAD_FILTER + f"""
import threading
def start():
    threading.Thread(target=threading.Event().wait, daemon=True).start()
start()
load_filter()
start()
{WAIT}"""
    with running(*PYTHON, script, "top") as pid:
        threads = sorted(int(name) for name in os.listdir(f"/proc/{pid}/task"))
        unfiltered = [tid for tid in threads if "Seccomp:\t0" in Path(f"/proc/{tid}/status").read_text()]
        _, thread = inspect(pid)["processes"]
        refusal = run("heptad", "inspect", thread["pid"])
    assert (thread["role"], [thread["pid"]], thread["parent"]) == ("thread", unfiltered, pid)
    assert {row["area"] for row in thread["rows"] if row["verdict"] == "looser"} == {"identity", "filter"}
    assert refusal.returncode == 2 and f"a thread of process {pid}" in refusal.stderr


def test_a_process_whose_main_thread_has_exited_is_still_seen():
    script = f"""
import ctypes, os, threading
def rest():
    while "State:\\tZ" not in open("/proc/self/status").read():
        os.sched_yield()
    {WAIT}; os._exit(0)
threading.Thread(target=rest).start()
ctypes.CDLL(None).pthread_exit(0)"""
    with running(*PYTHON, script, "top") as pid:
        document = inspect(pid)
    assert [process["pid"] for process in document["processes"]] == [pid]
    assert "0" in items_of(document, "top", "fds")


def test_each_kind_of_descriptor_is_explained():
    script = f"""
import os, select, socket
server = socket.create_server("door", family=socket.AF_UNIX)
client = socket.socket(socket.AF_UNIX)
client.connect("door")
poll = select.epoll()
for number, fd in enumerate([os.open(".", os.O_PATH), os.memfd_create("m"), client.fileno(), poll.fileno(),
                             os.open("/proc/self/ns/net", 0), os.pidfd_open(os.getpid()),
                             os.open("/dev/zero", 1)]):
    os.dup2(fd, 20 + number, inheritable=number != 1)
{WAIT}"""
    with running(*PYTHON, script, "top") as pid:
        items = items_of(inspect(pid), "top", "fds")
    for number, words in enumerate(["(directory, path only)", "(memory file, read-write, close-on-exec)",
                                    "unix", "[eventpoll] (kernel object", "(namespace", "(process handle",
                                    "/dev/zero (character device, write)"]):
        assert words in items[str(20 + number)]["effective"]
    assert {item["verdict"] for item in items.values()} == {"match"}
    if can_read_filters():
        assert f"-> door (peer: pid {pid}" in items["22"]["effective"]


@needs_root
def test_what_may_not_be_read_is_unknown_with_its_reason():
    with running(*FAMILY) as pid:
        document = inspect(pid, prefix=as_user("nobody"))
    for area in ("namespaces", "fds", "devices"):
        row = row_of(document, "child", area)
        assert row["verdict"] == "unknown" and "own user, or root" in row["note"]
    assert not having(document, "looser")


def test_an_unread_filter_is_unknown_with_its_reason():
    with running(*as_user("nobody"), *PYTHON, LOAD_FILTER + f"load_filter(); {WAIT}", "top") as pid:
        row = row_of(inspect(pid, prefix=as_user("nobody")), "top", "filter")
        assert row["verdict"] == "unknown" and "CAP_SYS_ADMIN" in row["note"]
        assert row_of(inspect(pid, "--no-attach"), "top", "filter")["verdict"] == "unknown"


@pytest.mark.skipif(not can_read_filters(), reason="needs to read filters")
def test_reading_a_filter_leaves_a_stopped_process_stopped_and_a_traced_one_alone():
    need("strace")
    argv = [*PYTHON, LOAD_FILTER + f"load_filter(); {WAIT}", "top"]
    with running(*argv) as pid:
        def stopped():
            return "State:\tT" in Path(f"/proc/{pid}/status").read_text()
        os.kill(pid, signal.SIGSTOP)
        wait_until(stopped, "the stop")
        assert "calls allowed" in row_of(inspect(pid), "top", "filter")["effective"]
        wait_until(stopped, "the stop to return")
        os.kill(pid, signal.SIGCONT)
    with running("strace", "-o", "/dev/null", *argv) as pid:
        assert "has a tracer" in row_of(inspect(pid), "top", "filter")["note"]


def test_processes_that_come_and_go_give_no_wrong_row():
    # Each child is just like its parent, so any row that differs was misread.
    script = LOAD_FILTER + """
import select, time
def going():
    return not select.select([0], [], [], 0.0002)[0]
def churn(seconds):
    if os.fork():
        return
    end = time.monotonic() + seconds
    while going() and time.monotonic() < end:
        os.close(os.open("/", 0)), [os.close(fd) for fd in os.pipe()]
    os._exit(0)
load_filter()
churn(600)
print("ready", flush=True)
for started in range(20000):
    if not going():
        break
    if started >= 4:
        os.wait()
    churn(started % 10 / 100)"""
    with running(*PYTHON, script, "top") as pid:
        seen = [process for _ in range(25) for process in inspect(pid)["processes"][1:]]
    assert len(seen) >= 25
    for process in seen:
        assert process["parent"] == pid
        for row in process["rows"]:
            unreadable = row["area"] in ("filter", "cgroup") and row["verdict"] == "unknown"
            assert row["verdict"] == "match" or unreadable, row


def test_a_zombie_has_no_rows():
    with subprocess.Popen(["true"]) as child:
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        done = run("heptad", "inspect", child.pid)
        listed = [process["pid"] for process in inspect(os.getpid())["processes"]]
    assert done.returncode == 2 and "has exited" in done.stderr
    assert child.pid not in listed


def test_a_command_line_stays_text_and_keeps_no_token():
    token = "ghp_" + "a1B2" * 9
    with running("sh", "-c", "echo ready; read x", "\x1b[2J\n", "--password", "hunter22", token) as pid:
        outputs = [run("heptad", "inspect", pid, *flags).stdout for flags in ([], ["--json"])]
    for output in outputs:
        assert "[redacted]" in output
        assert not any(secret in output for secret in (token, "hunter22", "\x1b"))
