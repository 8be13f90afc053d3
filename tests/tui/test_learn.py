# SPDX-License-Identifier: 0BSD
"""The Learn screen, and a lab at a plain terminal, as a learner goes through them."""
import json
import re

import pytest

from support import ROOT, as_user
from tui.driver import DOWN, END, ENTER, ESC, RIGHT, Terminal

PLANES = ["identity", "syscall", "path", "network", "device", "resource", "virtualization"]


def open_lab(heptad, plane, name):
    heptad.see("Planes").press("5").see("=X=").select(plane).press(ENTER).see("NEXT", "just now")
    return heptad.select(name).press(ENTER)


def test_the_overview_lights_the_check_that_refused():
    with Terminal(["heptad"]) as heptad:
        heptad.see("Planes").press("5").see("live$", r"filters +\+ passed", "free space +. not reached")
        rows = zip(heptad.text.splitlines(), heptad.attributes().splitlines())
        lit = [text for text, ink in rows if "!" in ink]
        assert len(lit) == 1 and "=X= M owner and mode" in lit[0]
        heptad.press(ENTER).see("^> =X= M owner and mode", "Found")
        heptad.press(RIGHT).see("^> =X= M path lookup", "heptad learn closed-folder")


def test_the_overview_draws_the_users_own_diagnosis():
    with Terminal(["heptad", "--open", ROOT / "tests/tui/saved/mount.json"]) as heptad:
        heptad.see("CANDIDATE").press("5").see("=X=")
        heptad.press(ENTER).see("your last diagnosis", "SAVED", "REFUSED")


def test_each_lesson_fits_one_screen():
    with Terminal(["heptad"]) as heptad:
        heptad.see("Planes").press("5").see("=X=")
        for plane in PLANES:
            heptad.press(DOWN, ENTER).see(f"^. {plane}: ", "^Idea", "^Misread", "^Here", "^> lab", "just now")
            assert "Tab scrolls" not in heptad.text
            heptad.press(ESC).see("Challenge")


def test_e_opens_the_rows_lesson_and_esc_returns_to_the_row():
    with Terminal(["heptad"]) as heptad:
        heptad.see("just now").select("device").press("e").see(r"\[5 Learn\]", "^D device: ")
        heptad.press(ESC).see(r"\[1 Planes\]", "^> D device")
    with Terminal(["heptad", "--open", ROOT / "tests/tui/saved/mount.json"]) as heptad:
        cause = json.loads((ROOT / "tests/tui/saved/mount.json").read_text())["causes"][0]
        heptad.see("CANDIDATE").press("e").see(f"^. {cause['plane']}: ", f"^> guide +{cause['id']}")
        heptad.press(ENTER).see("^Mechanism", "^Fixes", "--cap-add", "heptad guide cap-missing")
        heptad.press(ESC).see("NEXT").press(ESC).see(r"\[2 Diagnose\]")


@pytest.mark.parametrize("who", ["root", "nobody"])
def test_a_lab_from_prediction_to_repair(who, scratch):
    with Terminal([*as_user(who), "heptad"]) as heptad:
        open_lab(heptad, "resource", "descriptors").see(r"\[predict\]", "EMFILE").press(ENTER).see("Press x")
        assert "Result" not in heptad.text
        heptad.select("ENFILE").press("x").see("= EMFILE", "You predicted ENFILE")
        heptad.press("d").see("^PROVEN .*RLIMIT_NOFILE", "=X= R descriptor limit")
        heptad.press("e").see("^R resource: ").press(ESC).see(r"\[diagnose\]")
        heptad.press("x").see("the call works").press("w").see("Save as").press(ENTER).see("Saved")
        assert json.loads((scratch / "heptad-lab.json").read_text())["repaired"]
        heptad.press(ENTER).see(r"file-size: \[predict\]")


def test_a_lab_that_cannot_run_offers_a_labelled_recording():
    with Terminal(["wall", "--errno", "unshare:1", "--", "heptad"]) as heptad:
        open_lab(heptad, "identity", "root-cannot-mount")
        heptad.see("cannot run here: creating a user namespace gets EPERM")
        for key, shown in [(ENTER, "IT RETURNS"), ("x", "= EPERM"), ("d", "CAP_SYS_ADMIN"), ("x", "^Repair")]:
            heptad.press(key).see(shown, "^RECORDING from .* RECORDED$", "--recording")


def test_a_challenge_is_solved_by_asking():
    with Terminal(["heptad"]) as heptad:
        open_lab(heptad, "syscall", "challenge").see("^Failed", "not asked", "--seed")
        assert "REFUSES" not in heptad.text
        heptad.press("y").see("No: the wall is not")
        heptad.select("killed by seccomp" if "SIGSYS" in heptad.text else "seccomp filter")
        heptad.press(ENTER).see("- REFUSES", "^Found").press("y").see("It took 1 question and 1 wrong answer")
        heptad.press(ENTER).see("not asked").press("u").see("^Staged")
        assert "Solved" not in heptad.text


def test_a_challenge_without_a_tracer_offers_a_recording():
    with Terminal(["wall", "--errno", "ptrace:1", "--", "heptad"]) as heptad:
        heptad.see("Planes").press("5").see("^RECORDING").press(END, ENTER).see("cannot be traced")
        heptad.press(ENTER).see("^RECORDING", "not asked")


def test_a_running_lab_is_no_workload_to_ask_about(scratch):
    with Terminal(["heptad"], TMPDIR=str(scratch)) as heptad:
        assert heptad.see("q Quit").press("5").send("q").wait_exit() == 0
    assert not list(scratch.iterdir())


def test_at_a_plain_terminal_a_lab_waits_for_the_learner():
    with Terminal(["heptad", "lab", "file-size"], size=(80, 60)) as lab:
        lab.see("What will the call return")
        assert "Result" not in lab.text
        lab.press(re.search(r"(\d) +SIGXFSZ", lab.text)[1] + ENTER)
        lab.see("Right +You predicted SIGXFSZ", "diagnoses it")
        assert "PROVEN" not in lab.text
        lab.press(ENTER).see("PROVEN", "repairs it").press(ENTER).see("the call works")
        assert lab.wait_exit() == 0
