# SPDX-License-Identifier: 0BSD
"""A virtual machine in the Launch and Inspect screens."""
import pytest

from support import run
from tui.driver import ENTER, NO_NAMESPACES, RIGHT, Terminal


@pytest.fixture(autouse=True)
def snapshot(guest_environment):
    """On a busy machine a boot could outlast the driver's patience."""
    run("heptad", "run", "--isolation", "guest-kernel", "--", "true")


def ask_for_a_guest(heptad, command):
    heptad.see("q Quit").press("3").answer("What should run?", command)
    return heptad.select("trust").press(RIGHT, RIGHT).see("a kernel of its own").press("x")


def test_a_guest_is_opaque_and_its_own_word_is_labelled():
    with Terminal(["heptad"], size=(140, 30)) as heptad:
        ask_for_a_guest(heptad, "true").see(r"^> vm +\+ recommended").press(ENTER)
        heptad.see("Nothing has run yet").press("x")
        heptad.see("ended with status 0", r"\? opaque from outside", r"^> .* true .*the guest's word",
                   "THE GUEST SAYS")


def test_without_namespaces_the_jail_can_be_waived():
    with Terminal([*NO_NAMESPACES, "heptad"]) as heptad:
        ask_for_a_guest(heptad, "echo inside").see("No route gives", "--waive vm-jail")
        heptad.press("v").see("vm route can serve", "You lose").press("y").see(r"^> vm +\+ recommended")
        heptad.press(ENTER).see("Nothing has run yet", "Gives up .*vm-jail")
        heptad.press("x").see("ended with status 0", "^inside")
