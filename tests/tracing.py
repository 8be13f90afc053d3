# SPDX-License-Identifier: 0BSD
"""What the tests of `heptad trace` share."""
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support import ROOT, run

both_backends = pytest.mark.parametrize("backend", ["ptrace", "notify"])


def workload(*words):
    """The command line for a mode of trace_workload.c, which is built beside `heptad` at first use."""
    program = Path(shutil.which("heptad")).with_name("workload")
    if not program.exists():
        subprocess.run(["cc", "-pthread", "-o", program, ROOT / "tests/live/trace_workload.c"], check=True)
    return [program, *words]


def command(backend, *words):
    return ["heptad", "trace", "--backend", backend, *map(str, words)]


class Trace:
    """One run of `heptad trace --json`."""

    def __init__(self, backend, *words, prefix=(), **options):
        done = run(*prefix, *command(backend, "--json", *words), **options)
        self.status, self.output = done.returncode, done.stderr
        self.events = [json.loads(line) for line in done.stdout.splitlines()]
        assert self.events, done.stderr
        self.begin, self.summary = self.events[0], self.events[-1]
        assert (self.begin["event"], self.summary["event"]) == ("begin", "summary")
        assert all(event["schema"] == 1 for event in self.events)

    def of(self, kind, **fields):
        return [event for event in self.events if event["event"] == kind and fields.items() <= event.items()]

    def calls(self, **fields):
        return self.of("syscall", **fields)

    def files(self, path):
        return {(row["use"], "inherited" if row["inherited"] else row["errno"] or row["outcome"])
                for row in self.summary["files"] if row["path"] == str(path)}
