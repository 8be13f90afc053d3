# SPDX-License-Identifier: 0BSD
"""`heptad learn` and `heptad lab`: their words, JSON and exit codes."""
import os
import re
import signal
import subprocess
from collections import Counter

import pytest

from support import report, run

PLANES = ["identity", "syscall", "path", "network", "device", "resource", "virtualization"]
CHALLENGE = ["heptad", "lab", "--challenge", "--recording", "--seed"]


def prose(done):
    return " ".join(done.stdout.split())


def test_the_list_has_three_labs_for_each_plane():
    labs = report("heptad", "lab", "--json")["labs"]
    counts = Counter(lab["plane"] for lab in labs)
    assert list(counts) == PLANES and min(counts.values()) >= 3
    text = run("heptad", "lab").stdout
    assert all(lab["name"] in text for lab in labs) and max(map(len, text.splitlines())) <= 80
    assert {lab["plane"] for lab in report("heptad", "lab", "Device", "--json")["labs"]} == {"device"}


@pytest.mark.parametrize("plane", PLANES)
def test_a_lesson(plane):
    lesson = report("heptad", "learn", plane, "--json")
    assert lesson["plane"] == plane and len(lesson["probes"]) == 4 and len(lesson["labs"]) >= 3
    text = prose(run("heptad", "learn", plane))
    assert lesson["idea"] in text and lesson["misreading"] in text and " Here " in text


@pytest.mark.parametrize("lab, check", [
    ("filter-in-disguise", "seccomp filters"),
    ("closed-folder", "path lookup"),
    ("mode-bits", "owner and mode"),
    ("landlock-read", "security modules"),
])
def test_one_errno_lights_different_checks(lab, check):
    overview = report("heptad", "learn", lab, "--json")
    fates = [row["fate"] for row in overview["checks"]]
    at = [row["check"] for row in overview["checks"]].index(check)
    assert overview["call"].endswith("= EACCES")
    assert fates == ["passed"] * at + ["refused"] + ["not reached"] * (len(fates) - at - 1)
    assert re.search(rf"=X= . {check} +! REFUSED", run("heptad", "learn", lab).stdout)


def test_a_lab_goes_through_its_steps_in_order():
    done = run("heptad", "lab", "descriptors", "--predict", "enfile")
    assert done.returncode == 0
    steps = "Setup .* Result .* = EMFILE .* You predicted ENFILE.* PROVEN .* Repair .* the call works"
    assert re.search(steps, prose(done))
    assert "Right You predicted EMFILE" in prose(run("heptad", "lab", "descriptors", "--predict", "EMFILE"))


def test_a_challenge_tells_only_what_was_asked():
    opening = run(*CHALLENGE, 7, "resource", "--json")
    suspects = [suspect["id"] for suspect in report(*CHALLENGE, 7, "resource", "--json")["suspects"]]
    assert opening.returncode == 0 and "evidence" not in opening.stdout

    asked = report(*CHALLENGE, 7, "resource", "--json", *(f"--ask={suspect}" for suspect in suspects))
    assert (asked["name"], asked["cause"], asked["solved"]) == (None, None, False)
    wall, = [clue["id"] for clue in asked["asked"] if clue["verdict"] == "refuses"]
    other = next(suspect for suspect in suspects if suspect != wall)

    assert run(*CHALLENGE, 7, "resource", "--answer", other).returncode == 1
    solved = report(*CHALLENGE, 7, "resource", "--json", "--answer", other, "--answer", wall)
    assert (solved["solved"], solved["cause"], solved["missed"]) == (True, wall, [other])


def test_the_capability_that_would_lift_a_wall_is_a_right_answer_too():
    seed = next(seed for seed in range(50)
                if run(*CHALLENGE, seed, "network", "--answer", "port-privileged").returncode == 0)
    assert run(*CHALLENGE, seed, "network", "--answer", "cap-missing").returncode == 0
    assert run(*CHALLENGE, seed, "network", "--answer", "seccomp-errno").returncode == 1


@pytest.mark.parametrize("bom, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_a_challenge_as_a_conversation(bom, newline):
    moves = ["1", "99", "\x1b[2J", "", "NAME 1", "name  Seccomp-Errno ", "name seccomp-kill"]
    done = run(*CHALLENGE, 3, "syscall", input=(bom + newline.join(moves)).encode())
    text = " ".join(done.stdout.decode().split())
    assert done.returncode == 0 and "\x1b" not in text
    assert re.search("RECORDING .* Found .* '99' is not a suspect.* The wall is not.* took 1 question ", text)


def test_giving_up_shows_the_wall_and_the_end_of_input_does_not():
    assert "Staged" not in run(*CHALLENGE, 3).stdout
    done = run(*CHALLENGE, 3, input="quit\n")
    assert done.returncode == 1 and "Staged" in done.stdout and "Solved" not in done.stdout


@pytest.mark.parametrize("words, message", [
    ("lab mode-bit", "did you mean mode-bits"),
    ("learn netwrk", "did you mean network"),
    ("learn path device", "one plane"),
    ("lab mode-bits --predict EIO", "choices: works, EACCES"),
    ("lab mode-bits --challenge", "give one of"),
    ("lab --seed 1", "goes with --challenge"),
    ("lab --recording", "needs a lab's name"),
    ("lab --challenge --seed x", "not a number"),
    ("lab --challenge --ask 1", "need the --seed"),
    ("lab --challenge --recording --seed 1 --ask nothing --json", "not a suspect"),
])
def test_bad_usage(words, message):
    done = run("heptad", *words.split())
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


def test_a_closed_pipe_leaves_no_folder_behind(scratch):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(["heptad", "lab", "--all", "syscall"], stdout=writer, timeout=60,
                          env={**os.environ, "TMPDIR": str(scratch)})
    os.close(writer)
    assert done.returncode == -signal.SIGPIPE and not list(scratch.iterdir())
