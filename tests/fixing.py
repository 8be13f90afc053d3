# SPDX-License-Identifier: 0BSD
"""For the tests that apply a suggested fix."""


def perl(code):
    return ["perl", "-e", code]


def fill(path):
    return ["dd", "if=/dev/zero", f"of={path}", "bs=4k", "count=24"]


BIND_LOW_PORT = perl('socket S, 2, 1, 0; bind S, pack "Snx12", 2, 80 or die "bind: $!"')
OPEN_80_FILES = perl('open $f[$_], "/dev/null" or die "$!" for 1..80')


def walls(diagnosis, expected):
    """The causes that must go, of which `expected` is one."""
    causes = [cause for cause in diagnosis["causes"] if cause["certainty"] != "possible"]
    assert expected in [cause["id"] for cause in causes], diagnosis["causes"]
    return causes


def first_fixes(diagnosis, runtime, expected):
    """The fix that heptad puts first for each wall, which must be a snippet for this runtime."""
    fixes = [cause["actions"][0] for cause in walls(diagnosis, expected)]
    assert all(fix["runtime"] == runtime and fix["snippet"] for fix in fixes), fixes
    return fixes
