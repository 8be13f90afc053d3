# SPDX-License-Identifier: 0BSD
"""heptad vm, and the vm route's refusals. No guest is booted here: see tests/guest."""
import os
import platform
import shutil
import struct
from pathlib import Path

import pytest

from support import need, report, run

RELEASE = "9.9.0-test"
DRIVERS = {"virtio_pci": "", "virtio_console": "", "virtio_net": "", "9pnet": "", "9pnet_virtio": "9pnet",
           "9p": "9pnet"}
x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="guests are x86_64")


def package(without=None):
    """Builds a package that looks like a kernel's, with one compressed module and one to spare."""
    need("dpkg-deb", "xz")
    modules = Path("tree/lib/modules", RELEASE)
    for folder in (modules / "kernel", Path("tree/boot"), Path("tree/DEBIAN")):
        folder.mkdir(parents=True)
        folder.chmod(0o755)
    image = bytearray(0x400)
    struct.pack_into("<4s8xH", image, 0x202, b"HdrS", 0x200)
    Path(f"tree/boot/vmlinuz-{RELEASE}").write_bytes(image + f"{RELEASE} (builder)\0".encode())
    drivers = {name: needs for name, needs in {**DRIVERS, "spare": ""}.items() if name != without}
    for name, needs in drivers.items():
        (modules / f"kernel/{name}.ko").write_text(f"depends={needs}\0")
    run("xz", modules / "kernel/9pnet_virtio.ko")
    (modules / "modules.order").write_text("".join(f"kernel/{name}.ko\n" for name in drivers))
    (modules / "modules.builtin").touch()
    Path("tree/DEBIAN/control").write_text("Package: k\nVersion: 1\nArchitecture: all\nDescription: k\n")
    assert run("dpkg-deb", "-b", "tree", "kernel.deb").returncode == 0
    return "kernel.deb"


def cached():
    return [row["release"] for row in report("heptad", "vm", "list", "--json")["kernels"] if row["cached"]]


def test_setup_keeps_only_what_a_guest_needs_until_it_is_removed():
    image = Path(report("heptad", "vm", "setup", "--json", package())["kernel"]["image"])
    assert sorted(module.stem for module in image.parent.glob("*.ko")) == sorted(DRIVERS)
    assert os.listdir(image.parent.parent) == cached() == [RELEASE]
    assert run("heptad", "vm", "remove", RELEASE, "absent").returncode == 2 and cached()
    assert run("heptad", "vm", "remove", "--all").returncode == 0 and cached()
    assert run("heptad", "vm", "remove", RELEASE).returncode == 0 and not cached()


def test_setup_names_a_missing_driver_and_keeps_nothing():
    done = run("heptad", "vm", "setup", package(without="9p"))
    assert done.returncode == 2 and "no 9p driver" in done.stderr
    assert not os.listdir(Path(os.environ["XDG_CACHE_HOME"], "heptad/kernels"))


def test_setup_checks_the_file_size_limit_first():
    done = run("prlimit", "--fsize=4096", "heptad", "vm", "setup", "kernel.deb")
    assert done.returncode == 2 and "RLIMIT_FSIZE" in done.stderr


@x86
def test_plan_names_each_missing_part_and_how_to_get_it():
    done = run(shutil.which("heptad"), "plan", "--isolation", "guest-kernel", "--kernel", "0.1",
               env={**os.environ, "PATH": "/nonexistent"})
    assert done.returncode == 1
    assert "heptad vm setup" in done.stdout and "apt-get install qemu-system-x86" in done.stdout


@x86
@pytest.mark.parametrize("flags, words", [("--kernel /etc/passwd", "not an x86 kernel"),
                                          ("--net host --tcp-bind 80", "nothing outside can connect"),
                                          ("--device /dev/null", "own devices")])
def test_run_refuses(flags, words):
    done = run("heptad", "run", "--isolation", "guest-kernel", *flags.split(), "--", "echo", "ran")
    assert (done.returncode, done.stdout) == (125, "") and words in " ".join(done.stderr.split())


@pytest.mark.parametrize("words, complaint", [
    ("flet", "did you mean fleet"), ("fleet 0 -- true", "from 1 to 256"), ("fleet 2", "no command"),
    ("fleet", "from 1 to 256"), ("remove", "--all"), ("list --ro /", "only fleet"), ("list x", "unexpected"),
    ("setup --all", "only remove"), ("guest-init", "not one of")])
def test_bad_usage(words, complaint):
    done = run("heptad", "vm", *words.split())
    assert done.returncode == 2 and complaint in done.stderr
