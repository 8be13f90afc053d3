# SPDX-License-Identifier: 0BSD
"""What the tests of `heptad inspect` share: running a tree, and reading the report."""
import contextlib
import json
import os
import select
import signal
import subprocess
from pathlib import Path
from typing import Any, Iterator, Sequence

from support import run

Json = dict[str, Any]

# A shell, its child and its grandchild. The last says "ready", and all end with standard input.
FAMILY = ["sh", "-c", """sh -c 'sh -c "echo ready; read x" grandchild; :' child; :""", "top"]


@contextlib.contextmanager
def running(*argv: object, **options: Any) -> Iterator[int]:
    """Gives the pid of a command once it has printed "ready". Closing its input must end it."""
    with subprocess.Popen([str(word) for word in argv], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, start_new_session=True, **options) as process:
        try:
            assert select.select([process.stdout], [], [], 60)[0], "it never became ready"
            assert process.stdout.readline() == b"ready\n", process.communicate(timeout=30)
            yield process.pid
        finally:
            process.stdin.close()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)


def inspect(pid: int, *flags: object, prefix: Sequence[str] = (), **options: Any) -> Json:
    done = run(*prefix, "heptad", "inspect", pid, "--json", *flags, **options)
    assert done.stdout, done.stderr
    document = json.loads(done.stdout)
    assert done.returncode == (1 if document["totals"]["looser"] else 0)
    return document


def name_of(process: Json) -> str:
    """The last word of its command line: "top", "child" or "grandchild" for the FAMILY."""
    return process["command"].split()[-1]


def having(document: Json, verdict: str) -> set[tuple[str, str]]:
    return {(name_of(process), row["area"]) for process in document["processes"]
            for row in process["rows"] if row["verdict"] == verdict}


def process_named(document: Json, name: str) -> Json:
    return [process for process in document["processes"] if name_of(process) == name][-1]


def row_of(document: Json, name: str, area: str) -> Json:
    return next(row for row in process_named(document, name)["rows"] if row["area"] == area)


def items_of(document: Json, name: str, area: str) -> dict[str, Json]:
    return {item["name"]: item for item in document["details"][row_of(document, name, area)["detail"]]}


def can_read_filters() -> bool:
    status = Path("/proc/self/status").read_text()
    return (os.geteuid() == 0 and "Seccomp:\t0" in status
            and os.readlink("/proc/self/ns/user") == "user:[4026531837]")
