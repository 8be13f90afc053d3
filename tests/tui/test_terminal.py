# SPDX-License-Identifier: 0BSD
"""The frame around the screens: the terminal's state, its size, pastes, and poor surroundings."""
import os
import re
import shutil
import signal

import pytest

from support import ROOT, needs_root, report, run
from tui.driver import CTRL_C, CTRL_Z, DOWN, ENTER, ESC, F1, Terminal, process_status

SAVED = ROOT / "tests/tui/saved/container.json"


@pytest.fixture
def heptad():
    with Terminal(["heptad", "--open", SAVED]) as terminal:
        yield terminal.see("q Quit")


@pytest.mark.parametrize("key", ["q", CTRL_C])
def test_quitting_restores_the_terminal(heptad, key):
    assert not heptad.restored()
    assert heptad.send(key).wait_exit() == 0
    assert heptad.restored()


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGSEGV", "SIGABRT", "SIGUSR1"])
def test_a_signal_restores_the_terminal(name):
    with Terminal(["prlimit", "--core=0", "heptad", "--open", SAVED]) as heptad:
        heptad.see("q Quit").process.send_signal(signal.Signals[name])
        assert heptad.wait_exit() == -signal.Signals[name]
        assert heptad.restored()


def test_suspending_gives_the_shell_its_terminal():
    with Terminal(["sh", "-i"], PS1="ready> ") as shell:
        shell.see("ready>").send(f"heptad --open {SAVED}\r").see("q Quit").press(DOWN).see("^> F syscall")
        shell.send(CTRL_Z).see("Stopped").until(shell.restored, "the terminal to be restored")
        shell.screen.reset()
        shell.send("fg\r").see("^> F syscall", "q Quit")
        shell.press(DOWN).see("^> M path").send("q").until(shell.restored, "the terminal to be restored")


def test_escape_never_quits(heptad):
    heptad.press(ESC, ESC, F1).see("Go back; never quits").press(ESC).see("q Quit")


def test_a_key_without_meaning_here_says_so(heptad):
    heptad.press("v").see("v does nothing here")


def test_resizing_keeps_the_selection_and_what_was_typed(heptad):
    heptad.press(DOWN, "w").see("^Save as").paste(".half").see("heptad-probe.json.half")
    heptad.resize(140, 30)
    heptad.see("^> F syscall", "│ ── syscall", "heptad-probe.json.half")
    heptad.resize(40, 10)
    heptad.see("heptad needs 60x16, and this terminal is 40x10")
    heptad.resize(60, 16)
    heptad.see("^> F syscall", "heptad-probe.json.half", "V virtualization")
    assert "── syscall" not in heptad.text


def test_every_screen_survives_every_size():
    with Terminal(["heptad", "--open", SAVED]) as heptad:
        heptad.see("q Quit")
        for size in [(1, 1), (59, 15), (60, 16), (131, 17), (132, 16), (300, 80)]:
            heptad.resize(*size)
            heptad.press("2", "3", ENTER, ENTER, "4", "5", "1", "?", DOWN, ESC, "1")
        assert heptad.see("q Quit").send("q").wait_exit() == 0


@pytest.mark.parametrize("bracketed", [True, False])
def test_a_paste_is_never_read_as_keys_nor_run(heptad, scratch, bracketed):
    text = "q3\rtouch made; $(touch made)\rxxq: Read-only file system\rq"
    (heptad.paste if bracketed else heptad.send)(text)
    heptad.see(r"\[2 Diagnose\]", "Seen from:", r"\$ heptad why --error")
    assert heptad.process.poll() is None
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("keys", [
    "2\fx\ftouch made\f\r\fx",
    "\x1b[200~ \x1b[201~\f2\fx\x1b[200~touch made\x1b[201~\r\fx\x1b[201~",
], ids=["unbracketed", "ending its own bracket"])
def test_a_paste_that_passes_for_keys_stops_at_the_review(heptad, scratch, keys):
    heptad.send(keys).see("Nothing has run yet", "touch made")
    assert not list(scratch.iterdir())


def test_a_key_held_down_is_not_a_paste(heptad):
    heptad.send("j" * 20).see("^> V virtualization", r"\[1 Planes\]")


def test_an_oversized_paste_is_refused(heptad):
    heptad.paste("permission denied\n" * 70000).see("No diagnosis", "1 MiB")


def test_foreign_text_stays_text(heptad):
    heptad.paste(b"open \x1b]0;owned\x07 \x9b2J \xff \xe2\x80\xae: Permission denied")
    heptad.see("Seen from:", "why").press("c").see("Press any key")
    assert not re.search(rb"\x1b\]|\x07|\x9b2J|\xff|\xe2\x80\xae", heptad.raw)


def test_the_command_is_printed_bare_and_whole(heptad):
    heptad.press("c").see("Press any key")
    assert f"\nheptad --open {SAVED}\r\n".encode() in heptad.raw
    heptad.screen.reset()
    heptad.press("q").see("q Quit")


def test_an_idle_screen_never_wakes():
    with Terminal(["heptad"]) as heptad:
        heptad.see("just now").until(lambda: process_status(heptad.process.pid)["State"][0] == "S", "rest")
        heptad.until(lambda: not heptad.read(0.5), "the last frame")
        before = process_status(heptad.process.pid)
        assert not heptad.read(1.2)
        after = process_status(heptad.process.pid)
        assert int(after["voluntary_ctxt_switches"]) - int(before["voluntary_ctxt_switches"]) <= 1
        assert int(after["VmHWM"].split()[0]) < 10000


@pytest.mark.parametrize("term", ["no-such-terminal", None])
def test_an_unknown_terminal_gets_the_built_in_description(term):
    with Terminal(["heptad", "--open", SAVED], TERM=term) as heptad:
        heptad.see("q Quit").press(DOWN).see("^> F syscall")
        assert "y" in heptad.attributes()
        assert heptad.send("q").wait_exit() == 0 and heptad.restored()


@needs_root
def test_it_works_in_a_root_with_nothing_else(scratch):
    program = shutil.which("heptad")
    libraries = re.findall(r"/\S+", run("ldd", program).stdout)
    for path in libraries:
        os.makedirs(f".{os.path.dirname(path)}", exist_ok=True)
        shutil.copy(path, f".{path}")
    shutil.copy(program, "heptad")
    scratch.chmod(0o755)
    with Terminal(["chroot", "--userspec=65534:65534", ".", "/heptad"], TERM="xterm-256color") as heptad:
        heptad.see("just now", "V virtualization", "^-- ")
        heptad.paste("mount: /mnt: permission denied.").see("PROVEN|LIKELY|POSSIBLE")
        heptad.press("4", "p").see("/proc").press(ESC).see("q Quit")
        assert heptad.send("q").wait_exit() == 0
        assert heptad.raw.isascii()


def test_without_room_to_fork_it_says_so():
    with Terminal(["wall", "--errno", "clone:11", "--", "heptad"]) as heptad:
        heptad.see("cannot fork", r"N identity +\? unknown")


def test_without_a_terminal_the_board_is_text():
    done = run("heptad")
    assert done.returncode == 0 and "V virtualization" in done.stdout and "\x1b" not in done.stdout
    assert report("heptad", "--json")["probes"]


def test_a_dumb_terminal_gets_the_text_board():
    with Terminal(["heptad", "--open", SAVED], TERM="dumb") as heptad:
        assert heptad.wait_exit() == 0
        assert b"V virtualization" in heptad.raw and b"\x1b" not in heptad.raw
