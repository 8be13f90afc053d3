# SPDX-License-Identifier: 0BSD
"""The Diagnose screen, on real failures."""
import json
import re
import subprocess
from pathlib import Path

from support import ROOT, as_user, in_container, run, wait_until
from tui.driver import BACKSPACE, CTRL_C, DOWN, ENTER, ESC, Terminal

MOUNT = ["mount", "-t", "tmpfs", "none", "/mnt"]


def test_root_in_a_container_pastes_mounts_error_and_gets_the_flag():
    error = run(*in_container(), *MOUNT).stderr
    assert "permission denied" in error
    with Terminal([*in_container('.process.terminal = true | .process.env += ["TERM=screen"]'),
                   "heptad"]) as heptad:
        heptad.see("uid 0", "just now", "cannot mount", r"^> N identity +- DENIED")
        heptad.paste(error).see(r"^(PROVEN|LIKELY) .*CAP_SYS_ADMIN", "^DO ")
        heptad.press("f").select("docker").see("--cap-add[ =]SYS_ADMIN")
        heptad.select("kubernetes").see("securityContext")
        heptad.press("4", "p").see("heptad is the only process").press(ESC).see("q Quit")
        assert heptad.send("q").wait_exit() == 0


def test_a_command_runs_once_and_only_after_its_review(scratch):
    with Terminal(["heptad"]) as heptad:
        heptad.see("q Quit").press("2", "x")
        heptad.paste("echo ran >>log; exec wall --errno unshare:1 -- unshare --user true")
        heptad.press(ENTER).see("Nothing has run yet", "sh -c").press(ENTER).see("Enter never starts")
        assert not (scratch / "log").exists()
        heptad.press("x").see(r"^PROVEN .*unshare", r"^> .*! PROVEN")
        heptad.save_as("heptad-why.json").see("Saved")
        heptad.select("(its output)").see("unshare failed")
        heptad.select("(failed calls)").see(r"mattered +unshare\(")
    assert (scratch / "log").read_text() == "ran\n"
    assert json.loads((scratch / "heptad-why.json").read_text())["causes"][0]["plane"] == "syscall"


def test_a_command_can_have_the_whole_terminal():
    with Terminal(["heptad"]) as heptad:
        heptad.see("q Quit").press("2", "x").paste("read word </dev/tty; test $word = hi")
        heptad.press(ENTER).see("Nothing has run yet").press("t").until(heptad.restored, "the terminal")
        heptad.send("hi\r").see("Press any key").press(" ").see("The command succeeded")


def test_ctrl_c_ends_a_command_that_hangs(scratch):
    with Terminal(["heptad"]) as heptad:
        heptad.see("just now").press("2", "x").paste("echo $$ >pid; echo waiting; exec sleep 600")
        heptad.press(ENTER).see("Nothing has run yet").press("x").see("^waiting")
        heptad.press("1").see(r"\[1 Planes\]").press("2", "q").see("still running").press("n", CTRL_C)
        heptad.gone("Running the command")
        wait_until(lambda: not Path("/proc", (scratch / "pid").read_text().strip()).exists(), "sleep to end")
        assert heptad.send(CTRL_C).wait_exit() == 0


def test_another_process_is_picked_and_its_walls_are_the_ones_checked():
    with subprocess.Popen([*as_user("nobody"), "cat"], stdin=subprocess.PIPE) as other, \
            Terminal([*as_user("root"), "heptad"]) as heptad:
        heptad.see("q Quit").paste("mount: /mnt: permission denied.").see(r"capability missing +\? POSSIBLE")
        assert not re.search("POSSIBLE.*observed", heptad.text)
        heptad.press("p").paste(str(other.pid)).see(f"^> {other.pid} +65534 +cat").press(ENTER)
        heptad.see(f"Seen from: .*{other.pid}", f"--pid {other.pid}", "^(PROVEN|LIKELY) .*CAP_SYS_ADMIN")


def test_questions_come_one_at_a_time_and_can_be_taken_back():
    with Terminal(["heptad", "--open", ROOT / "tests/tui/saved/questions.json"]) as heptad:
        first = re.search("^QUESTION.*", heptad.see("^QUESTION", "y Yes").text, re.M)[0]
        heptad.press("n").see("x ruled out .*you: no", "^QUESTION")
        heptad.press("y").see("^LIKELY", "you: yes").gone("QUESTION")
        assert "PROVEN" not in heptad.text
        heptad.press(BACKSPACE).see("^QUESTION").press(BACKSPACE)
        heptad.see(re.escape(first)).gone("you: ")


def test_text_that_matches_nothing_offers_a_trace_and_the_symptoms():
    with Terminal(["heptad"]) as heptad:
        heptad.see("q Quit").paste("the frobnicator is sad").see("under the tracer", "x Run a command")
        heptad.press(ENTER).see("Which of these")


def test_a_symptom_is_searched_for_and_checked():
    with Terminal([*as_user("nobody"), "heptad"]) as heptad:
        heptad.see("q Quit").press("2", DOWN, DOWN, ENTER).see("Which of these")
        heptad.paste("too many open files").see("^> .*(?i:too many open files)").press(ENTER)
        heptad.see("CANDIDATE", "heptad why --symptom").press("e").see(r"\[5 Learn\]")
        heptad.press(ESC).see(r"\[2 Diagnose\]", "CANDIDATE").press(ESC).see("What failed")
