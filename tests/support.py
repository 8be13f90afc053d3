# SPDX-License-Identifier: 0BSD
"""What the Python suites share. `heptad` and `wall` are on PATH (conftest.py)."""
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
KIT = ROOT / "tests/cases/kit"
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"needs {program}")


def as_user(who):
    """The prefix that runs a command as "root" or as an ordinary user ("nobody")."""
    if os.geteuid() == 0:
        return [] if who == "root" else NOBODY
    return pytest.skip("needs root") if who == "root" else []


def in_container(edit="."):
    """The prefix that runs a command under runc with Docker's default capabilities and the usual
    seccomp profile. Only the working directory is writable. `edit` is jq on config.json."""
    if os.geteuid() != 0:
        pytest.skip("needs root")
    need("runc", "jq")
    script = 'T=$PWD; SCRATCH=$(mktemp -d -p ..); . "$0"; SCRATCH=$(realpath "$SCRATCH"); in_container "$@"'
    return ["unshare", "-m", "sh", "-c", script, KIT / "lib.sh", f".linux.seccomp = $seccomp | {edit}"]


def run(*argv, input="", timeout=120, **options):
    """Runs a command on pipes, and returns what it did. Pass bytes as `input` to get bytes back."""
    text = {} if isinstance(input, bytes) else {"text": True, "errors": "replace"}
    return subprocess.run([str(word) for word in argv], input=input, capture_output=True, timeout=timeout,
                          **text, **options)


def report(*argv, **options):
    """Runs a command that prints one JSON document, and returns the document."""
    done = run(*argv, **options)
    assert done.stdout, done.stderr
    document = json.loads(done.stdout)
    assert document["schema"] == 1
    return document


def wait_until(condition, what, seconds=30):
    """Returns the first true value of condition(). The deadline only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value
