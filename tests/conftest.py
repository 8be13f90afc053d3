# SPDX-License-Identifier: 0BSD
"""Fixtures for every suite, and the rule that CI fails on a skip that it does not expect."""
import fnmatch
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import ROOT


@pytest.fixture(scope="session")
def tools():
    """A folder at the head of PATH with `heptad` and `wall`, which every user can reach."""
    with tempfile.TemporaryDirectory(prefix="heptad-tools.", dir="/var/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        shutil.copy(os.environ.get("HEPTAD", ROOT / "build/heptad"), folder / "heptad")
        subprocess.run(["cc", "-o", folder / "wall", ROOT / "tests/cases/kit/wall.c", "-lseccomp"],
                       check=True)
        yield folder


@pytest.fixture(autouse=True)
def scratch(tools, monkeypatch):
    """An empty working directory that every user can write, with a cache of its own beside it."""
    with tempfile.TemporaryDirectory(prefix="heptad-test.", dir="/var/tmp") as name:
        top = Path(name)
        top.chmod(0o755)
        for folder in ("work", "cache"):
            (top / folder).mkdir()
            (top / folder).chmod(0o777)
        monkeypatch.setenv("PATH", f"{tools}:/usr/sbin:/usr/bin:/sbin:/bin")
        monkeypatch.setenv("LC_ALL", "C")
        monkeypatch.setenv("XDG_CACHE_HOME", str(top / "cache"))
        monkeypatch.setenv("PWD", str(top / "work"))
        for variable in ("OLDPWD", "NO_COLOR", "TMPDIR", "MAKEFLAGS"):
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.chdir(top / "work")
        yield top / "work"


def skip_is_expected(test):
    lines = [line for file in (ROOT / "tests/expected-skips").glob("*")
             for line in file.read_text().splitlines()]
    return any(fnmatch.fnmatch(test, line.split("#")[0].strip()) for line in lines)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and os.environ.get("HEPTAD_NO_SKIPS") and not skip_is_expected(item.nodeid):
        report.outcome = "failed"
        report.longrepr = f"unexpected skip: {report.longrepr}"
