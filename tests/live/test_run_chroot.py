# SPDX-License-Identifier: 0BSD
"""The chroot route."""
import os
import re
import shutil
import stat
from pathlib import Path

import pytest

from support import NOBODY, needs_root, run

pytestmark = needs_root


@pytest.fixture
def root():
    """A root with the host's shell, under a name that the host lacks."""
    top = Path("root").resolve()
    for library in re.findall(r"/\S+", run("ldd", "/bin/sh").stdout):
        Path(f"{top}{library}").parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, f"{top}{library}")
    for folder in ("bin", "dev"):
        (top / folder).mkdir()
    shutil.copy("/bin/sh", top / "bin/inner-sh")
    os.mknod(top / "dev/null", stat.S_IFCHR | 0o666, os.makedev(1, 3))
    return top


def chroot(root, *words, prefix=(), **options):
    return run(*prefix, "heptad", "run", "--isolation", "none", "--root", root, *words, **options)


def test_the_program_is_found_inside_and_outer_descriptors_stay_open(root):
    done = chroot(root, "--", "inner-sh", "-c", "read a; echo $a $PWD /bin/*", input="in\n")
    assert done.stdout == "in / /bin/inner-sh\n"
    assert chroot(root, "--", "true").returncode == 127


def test_user_and_timeout_are_honoured(root):
    assert "Permission denied" in chroot(root, "--user", "9", "--", "inner-sh", "-c", "echo >/a").stderr
    assert chroot(root, "--timeout", "0.1", "--", "inner-sh", "-c", "while :; do :; done").returncode == 137


def test_a_missing_loader_is_named(root):
    loader = next(root.rglob("ld-*"))
    loader.unlink()
    done = chroot(root, "--", "inner-sh")
    assert done.returncode == 125 and loader.name in done.stderr


@pytest.mark.parametrize("impostor, cause", [(False, "device-absent"), (True, "device-not-a-node")])
def test_a_missing_null_device_is_caught(root, impostor, cause):
    (root / "dev/null").unlink()
    if impostor:
        (root / "dev/null").touch()
    done = chroot(root, "--", "inner-sh", "-c", "echo started")
    assert (done.returncode, done.stdout) == (125, "") and cause in done.stderr


@pytest.mark.parametrize("flags",
                         ["--net none", "--ro /usr", "--memory 1G", "--cap chown", "--deny-call sync"])
def test_what_it_cannot_honour_is_refused(root, flags):
    done = chroot(root, *flags.split(), "--", "inner-sh", "-c", "echo started")
    assert (done.returncode, done.stdout) == (125, "") and "isolates nothing" in done.stderr


def test_an_ordinary_user_is_offered_namespaces(root):
    done = chroot(root, "--", "inner-sh", prefix=NOBODY)
    assert done.returncode == 125 and "cap-missing" in done.stderr
    assert "--isolation shared-kernel" in done.stderr
