# SPDX-License-Identifier: 0BSD
"""What the tests of `heptad run` share."""
import functools
import os
from pathlib import Path

import pytest

from support import as_user, report, run

both_users = pytest.mark.parametrize("who", ["root", "nobody"])
PYTHON = ["/usr/bin/python3", "-S", "-c"]


@functools.cache
def plan_of(who, *flags):
    return report(*as_user(who), "heptad", "plan", "--json", *flags)


def heptad_run(who, *flags):
    """The words that start `heptad run` as that user; skips where the host cannot serve the default."""
    if plan_of(who)["route"] is None:
        pytest.skip(f"the namespaces route is refused here: {plan_of(who)['routes'][1]['reasons']}")
    return [*as_user(who), "heptad", "run", *flags, "--"]


def inside(who, script, *flags, **options):
    return run(*heptad_run(who, *flags), "sh", "-c", script, **options)


def output(who, script, *flags, **options):
    done = inside(who, script, *flags, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def owned(who, name, mode=0o700):
    """A new folder that belongs to that user."""
    path = Path(name).resolve()
    path.mkdir(mode)
    if who == "nobody" and os.geteuid() == 0:
        os.chown(path, 65534, 65534)
    return path


def processes_named(word):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if word.encode() in path.read_bytes():
                found.append(int(path.parent.name))
        except OSError:
            continue
    return found
