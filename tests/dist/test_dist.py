# SPDX-License-Identifier: 0BSD
"""What is shipped, used from outside the checkout: the static binary, an install, the package, a clone."""
import os
import shutil
from pathlib import Path

import pytest

from support import ROOT, need, needs_root, report, run
from tui.driver import Terminal

BUILD = Path(os.environ.get("HEPTAD", ROOT / "build/heptad")).parent
MAKE = ["env", "-u", "MAKEFLAGS", "make", "-s"]


def assert_diagnoses(heptad):
    document = report("wall", "--errno", "mkdir:1", "--errno", "mkdirat:1", "--",
                      heptad, "why", "--json", "--", "mkdir", "new")
    assert [(c["id"], c["certainty"]) for c in document["causes"]] == [("seccomp-errno", "proven")]


@pytest.fixture
def installed(scratch):
    done = run(*MAKE, "-C", ROOT, "install", f"BUILD={os.path.relpath(BUILD, ROOT)}",
               f"DESTDIR={scratch}/a root", "prefix=/opt")
    assert done.returncode == 0, done.stderr
    return scratch / "a root/opt"


def test_the_static_binary_is_small_and_diagnoses():
    assert (BUILD / "heptad-static").stat().st_size < 4_000_000
    assert_diagnoses(shutil.copy(BUILD / "heptad-static", "./alone"))


@needs_root
def test_the_static_tui_needs_nothing_else():
    Path("root").mkdir(mode=0o755)
    shutil.copy(BUILD / "heptad-static", "root/heptad")
    with Terminal(["chroot", "--userspec=65534:65534", "root", "/heptad"]) as screen:
        screen.see("virtualization")
        screen.paste("mount: /mnt: permission denied.")
        screen.see("CAP_SYS_ADMIN")
    assert os.listdir("root") == ["heptad"]


def test_an_install_works_and_uninstalls(installed):
    assert_diagnoses(installed / "bin/heptad")
    preset = installed / "share/heptad/presets/script.ini"
    assert report(installed / "bin/heptad", "plan", "--json", "--intent", preset)["routes"]
    run(*MAKE, "-C", ROOT, "uninstall", f"DESTDIR={installed.parent}", "prefix=/opt")
    assert [path for path in installed.rglob("*") if path.is_file()] == []


def test_the_man_page_renders(installed):
    need("man")
    done = run("man", "--warnings", "-l", installed / "share/man/man1/heptad.1")
    assert done.stderr == ""
    assert "--allow-mount" in done.stdout


def test_bash_completes(installed):
    script = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _heptad; echo "${COMPREPLY[*]}"'
    file = installed / "share/bash-completion/completions/heptad"
    assert run("bash", "-c", script, file, "heptad", "ins").stdout == "inspect\n"
    assert run("bash", "-c", script, file, "heptad", "run", "--isol").stdout == "--isolation\n"
    for command, start, name in ("probe", "virt", "virtualization"), ("guide", "cap-m", "cap-missing"):
        assert run("bash", "-c", script, file, "heptad", command, start).stdout == name + "\n"


def test_fish_completes(installed):
    need("fish")
    file = installed / "share/fish/vendor_completions.d/heptad.fish"
    done = run("env", f"HOME={Path.cwd()}", "fish", "-c", f"source '{file}'; complete -C 'heptad why --err'")
    assert done.stdout.startswith("--error\t")
    done = run("env", f"HOME={Path.cwd()}", "fish", "-c", f"source '{file}'; complete -C 'heptad lab give-'")
    assert done.stdout == "give-away\n"


def test_zsh_completes(installed):
    need("zsh")
    Path(".zshrc").write_text(f"fpath=('{installed}/share/zsh/site-functions' $fpath)\n"
                              "autoload compinit; compinit -u -D; PS1='ready '\n")
    with Terminal(["env", f"ZDOTDIR={Path.cwd()}", "zsh"]) as screen:
        screen.see("ready")
        screen.send("heptad ru\t--isol\t")
        screen.see("heptad run --isolation")
        screen.send("\x15heptad learn virt\t")
        screen.see("heptad learn virtualization")


def test_the_package_is_clean_and_works():
    need("lintian")
    package = next(BUILD.glob("heptad_*.deb"))
    done = run("lintian", "--fail-on", "error", package)
    assert done.returncode == 0, done.stdout
    run("dpkg-deb", "-x", package, "unpacked")
    assert_diagnoses("unpacked/usr/bin/heptad")


def test_a_fresh_clone_builds_and_works():
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    run("git", "-c", "safe.directory=*", "clone", "-q", ROOT, "clone")
    done = run(*MAKE, "-C", "clone", "-j2", "CFLAGS=-O0", "HARDEN=-fPIE", timeout=900)
    assert done.returncode == 0, done.stderr
    assert_diagnoses("clone/build/heptad")


def test_the_static_binary_probes_under_a_filter_that_kills_prctl():
    document = report("wall", "--kill", "prctl", "--", BUILD / "heptad-static",
                      "probe", "--json", "syscall.prctl")
    assert [found["signal"] for found in document["probes"]] == ["SIGSYS"]
