# SPDX-License-Identifier: 0BSD
"""The Launch screen, and the workloads that it hands to Inspect."""
import pytest

from support import as_user, in_container, need, needs_root, report, run
from tui.driver import CTRL_C, ENTER, ESC, NO_NAMESPACES, Terminal


@pytest.fixture(autouse=True)
def namespaces_work():
    if run(*as_user("nobody"), "unshare", "-Urm", "true").returncode:
        pytest.skip("needs user namespaces")


def review(heptad, command):
    heptad.see("q Quit").press("3").answer("What should run?", command)
    return heptad.press("x").see("recommended").press(ENTER).see("Nothing has run yet")


def test_from_a_failed_mount_to_a_launch_in_which_it_succeeds():
    with Terminal([*as_user("nobody"), "heptad"]) as heptad:
        heptad.see("q Quit").press("d", "x").paste("mount -t tmpfs none /mnt").press(ENTER)
        heptad.see("Nothing has run yet").press("x").see("^(PROVEN|LIKELY)", "l Launch")
        heptad.press("l").see(r"\[3 Launch\]", r"May it mount\? +Yes", "--allow-mount")
        heptad.press(ENTER).see("recommended", "Gives up.*Landlock").press(ENTER).see("Nothing has run yet")
        heptad.press("x").see(r"\[4 Inspect\]", "ended with status 0")


def test_a_workload_that_lives_a_millisecond_leaves_its_state():
    with Terminal([*as_user("nobody"), "heptad"]) as heptad:
        review(heptad, "true").press("x").see("ended with status 0", "yours +last state", r"caps .*= match")
        assert "LOOSER" not in heptad.text
        heptad.select("mounts").press(ENTER).see("> mounts", "/usr")


@needs_root
def test_root_reads_the_filter_of_a_workload_that_lives_a_millisecond():
    with Terminal(["heptad"]) as heptad:
        review(heptad, "true").press("x").see("ended with status 0", "yours +last state", r"filter .*= match")


def test_the_help_key_also_closes_help():
    with Terminal(["heptad"]) as heptad:
        heptad.see("q Quit").press("3", "?").see("takes three pages").press("?").see("What should run")


def test_children_appear_output_scrolls_and_ctrl_c_ends_it():
    with Terminal(["heptad"], size=(140, 30)) as heptad:
        review(heptad, r"printf '\033]0;owned\a\n'; seq 100; sleep 600 & wait").press("x")
        heptad.see(r"\d+ sleep 600", r"^100\b", "live").press("q").see("still running").press("n", CTRL_C)
        heptad.see("killed by SIGTERM", "last state", r"\d+ sleep 600")
        assert b"\x1b]0" not in heptad.raw


def test_a_terminal_too_small_for_the_key_bar_still_says_how_to_answer():
    with Terminal(["heptad"]) as heptad:
        review(heptad, "sleep 600").press("x").see("live$").resize(40, 10)
        heptad.see("heptad needs").press("q").see(r"End it and quit\? \(y or n\)")
        assert heptad.send("y").wait_exit() == 0


def test_an_interactive_workload_gets_the_whole_terminal():
    with Terminal(["heptad"]) as heptad:
        review(heptad, "env PS1=inside: sh -i").press("t").see("inside:")
        heptad.send("echo $((6 * 7))x; exit 3\r").see("42x", "Press any key").press(" ")
        heptad.see("ended with status 3", "caps")
        assert heptad.send("q").wait_exit() == 0 and heptad.restored()


def test_a_mistake_stays_beside_its_answer_and_blocks_the_way():
    with Terminal(["heptad"]) as heptad:
        heptad.see("q Quit").press("3").answer("What should run?", "true")
        heptad.answer("How much memory?", "lots").see(r"^> How much memory\? +lots +<- ", "Mistake")
        heptad.press("x").see("Mend this answer first")
        heptad.answer("How much memory?", "").gone("<-")
        heptad.answer("What may it read?", "/no/such").see("Mistake .*/no/such")


def test_an_intent_is_saved_and_opened_with_every_key(scratch):
    (scratch / "a b").mkdir()
    (scratch / "first.ini").write_text("[intent]\nenv = CC=gcc\ndeny-call = chmod\n")
    with Terminal(["heptad", "--open", "first.ini"]) as heptad:
        heptad.see("env +CC=gcc", "deny-call +chmod").answer("What may it change?", "'a b'")
        heptad.select("network").press(ENTER).see("--net host")
        heptad.save_as("second.ini").see("Saved")
        heptad.press("s").see("which preset").press(ENTER).gone("CC=gcc")
        heptad.press("o").paste("second.ini").press(ENTER)
        heptad.see("CC=gcc", "chmod", "'a b'", "Yes, this machine")
    assert report("heptad", "plan", "--json", "--intent", "second.ini")["route"] == "namespaces"


def test_a_refusal_offers_its_waivers_and_applies_them_only_on_yes():
    with Terminal([*as_user("nobody"), *NO_NAMESPACES, "heptad"]) as heptad:
        heptad.see("q Quit").press("3").answer("What should run?", "echo inside")
        heptad.press("x").see("No route gives", "TOO WEAK", r"^> namespaces +- unavailable")
        heptad.press("x").see("none is ever forced")
        heptad.press("v").see("You lose", "--waive").press("n").see("No route gives")
        heptad.press("v").see("You lose").press("y").see("recommended", "heptad plan .*--waive")
        heptad.press(ENTER).see("Nothing has run yet", "Gives up")
        heptad.press("x").see("ended with status 0", "^inside")


def test_why_not_gives_the_cause_that_the_plan_found():
    """From heptad's own position in a container, the same mount would be put down to a capability."""
    terminal = '.process.terminal = true | .process.env += ["TERM=screen"]'
    with Terminal([*in_container(terminal), "heptad"]) as heptad:
        heptad.see("q Quit").press("3").answer("What should run?", "true")
        heptad.press("x").see("No route gives", "Cause +/proc is partly covered")
        heptad.press("d").see("Why the namespaces route", "^Cause +/proc is partly covered", "^Fixes")
        heptad.press(ESC).see(r"^> namespaces +- unavailable")
        assert heptad.send("q").wait_exit() == 0


def test_allow_mount_shows_its_cost():
    with Terminal(["heptad"]) as heptad:
        heptad.see("q Quit").press("3").select("May it mount?").press(ENTER).see("Cost .*(?i:landlock)")


def test_an_intent_is_learnt_from_a_run(scratch):
    (scratch / "data").mkdir()
    (scratch / "data/input").write_text("the input\n")
    with Terminal(["heptad"], size=(140, 30)) as heptad:
        heptad.see("q Quit").press("3").answer("What should run?", f"cat {scratch}/data/input")
        heptad.select("Learn it").press(ENTER).see("Nothing has run yet", "UNCONFINED")
        heptad.press("x").see("has ended", "the input")
        heptad.press(ENTER).see("Learnt from one run", r"What may it read\? +\S*data")
        heptad.press("x").see("recommended").press(ENTER).see("Nothing has run yet")
        heptad.press("x").see("ended with status 0", "the input")
        heptad.press(ESC).see(r"\[3 Launch\]")


def test_gvisor_is_chosen_only_on_request_and_is_opaque():
    need("runsc")
    with Terminal(["heptad"]) as heptad:
        heptad.see("q Quit").press("3").answer("What should run?", "echo inside; sleep 600")
        heptad.press("x").see(r"^> namespaces +\+ recommended", r"gvisor +\+ (fits|on request)")
        heptad.select("gvisor").press(ENTER).see("by the gvisor route", "application-kernel")
        heptad.press("x").see("^inside", "opaque from outside")
        assert "= match" not in heptad.text
        heptad.press(CTRL_C).see("The workload", "last state")
