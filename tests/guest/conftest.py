# SPDX-License-Identifier: 0BSD
"""Kernels and snapshots for every test that boots a guest. `make test-guest` fetches the kernels."""
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support import need


@pytest.fixture(scope="session")
def guest_home(tools):
    """Holds `kernels`, which every user can read, and `cache`, so that snapshots outlive a test."""
    need("qemu-system-x86_64")
    kernels = os.environ.get("HEPTAD_GUEST_KERNELS") or pytest.skip("needs kernels: run make test-guest")
    with tempfile.TemporaryDirectory(prefix="heptad-guest.", dir="/var/tmp") as name:
        home = Path(name)
        shutil.copytree(kernels, home / "kernels")
        # A snapshot belongs to its kernel's inode, so with links both names share one.
        shutil.copytree(home / "kernels", home / "cache/heptad/kernels", copy_function=os.link)
        for folder in (home, home / "kernels"):
            folder.chmod(0o755)
        (home / "cache/heptad").chmod(0o700)
        yield home


@pytest.fixture(autouse=True)
def guest_environment(scratch, guest_home, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(guest_home / "cache"))
    monkeypatch.setenv("HEPTAD_VM_ACCEL", "tcg")
