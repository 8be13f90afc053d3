# SPDX-License-Identifier: 0BSD
"""The Inspect screen, on processes that heptad did not start."""
import json
import re
import subprocess

import pytest

from support import ROOT
from tui.driver import END, ENTER, ESC, Terminal


@pytest.fixture
def shell():
    """A shell that runs what is written to it, and ends with the test."""
    with subprocess.Popen(["sh"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0) as process:
        yield process


def pick(heptad, pid):
    heptad.see("q Quit").press("4", "p").paste(str(pid)).see(f"^> {pid} ").press(ENTER)
    return heptad.see(f"heptad inspect {pid}", "VERDICT")


def test_the_tree_is_live_and_its_last_state_stays(shell, scratch):
    with Terminal(["heptad"], size=(140, 30)) as heptad:
        pick(heptad, shell.pid).see("ITS PARENT", "none on record +live")
        shell.stdin.write(b"wall --errno mount:1 -- cat\n")
        heptad.see(r"\d+ cat\b")
        shell.stdin.close()
        shell.wait()
        heptad.see("is gone", "last state", "VERDICT").press("w").see("^Save as").press(ENTER).see("Saved")
    assert json.loads((scratch / "heptad-inspect.json").read_text())["processes"][0]["pid"] == shell.pid
    with Terminal(["heptad", "--open", "heptad-inspect.json"], size=(140, 30)) as heptad:
        heptad.see("SAVED", "A saved report", "VERDICT", f"{shell.pid} sh")


def test_differences_from_an_intent_come_first(shell, scratch):
    (scratch / "strict.ini").write_text("[intent]\nnet = none\n")
    with Terminal(["heptad"]) as heptad:
        pick(heptad, shell.pid).press("o").paste("strict.ini").press(ENTER)
        heptad.see("^! LOOSER", r"INTENDED.*\n> .*! LOOSER", "--intent strict.ini")
        heptad.press("a").gone("= match").select("mounts").press(ENTER)
        heptad.see("> mounts", "ITEM", "^> /.*! LOOSER").press(ESC).see("Tab Pane")


def test_a_hostile_name_is_only_text():
    name = b"\x1b]0;owned\x07\xff\xe2\x80\xae"
    with subprocess.Popen([name], executable="cat", stdin=subprocess.PIPE) as cat, \
            Terminal(["heptad"]) as heptad:
        pick(heptad, cat.pid).see(r"x1b\]0;owned")
        assert b"\x1b]" not in heptad.raw and b"\xff" not in heptad.raw


def test_a_long_tree_can_be_walked_and_paused(shell):
    shell.stdin.write(b"exec 3<&0; for i in $(seq 200); do cat <&3 & done; head -c 1; wait\n")
    with Terminal(["heptad"]) as heptad:
        pick(heptad, shell.pid).until(lambda: "head -c 1" in heptad.press(END).text, "the last child")
        heptad.press(" ").see("paused")


def test_when_nothing_differs_the_empty_page_says_so(scratch):
    saved = (ROOT / "tests/fixtures/inspect-format-1.json").read_text()
    (scratch / "same.json").write_text(re.sub(r'"verdict": *"\w+"', '"verdict": "match"', saved))
    with Terminal(["heptad", "--open", "same.json"]) as heptad:
        heptad.see("= match").press("a").see("No row differs").press(ENTER, "a").see("VERDICT", "= match")


def test_a_command_is_shortened_between_characters():
    with subprocess.Popen(["\u20ac".encode() * 60], executable="cat", stdin=subprocess.PIPE) as cat, \
            Terminal(["heptad"]) as heptad:
        pick(heptad, cat.pid).select("caps").press(ENTER).see(r"^Inspect > \d+ '?\u20ac{39,40} > caps$")
