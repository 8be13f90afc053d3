# SPDX-License-Identifier: 0BSD
"""Every lab, against the real kernel: as root, as an ordinary user, and inside other walls."""
import json
import re
from collections import Counter

import pytest

from support import ROOT, as_user, in_container, report, run

RECORDED = {lab["name"]: lab
            for lab in map(json.loads, (ROOT / "guide/labs/recordings.txt").read_text().splitlines())}
CLONE_NEWUSER = 0x10000000
WITHOUT_USERNS = ["wall", "--errno-if", f"unshare:1:0:{CLONE_NEWUSER}", "--"]
# The files of an undumpable process go to root, which shows nothing if they were root's already.
AT_BEST_LIKELY = {("undumpable", "root")}
# For uid 0 the remedy is the capability that overrides the mode.
CAUSE_AS_ROOT = {"mode-bits": "cap-missing", "closed-folder": "cap-missing"}


def catalogue():
    return {lab["name"]: lab for lab in report("heptad", "lab", "--json")["labs"]}


def need_landlock(abi):
    probes = report("heptad", "probe", "--json", "path.landlock.abi")["probes"]
    if not any(probe["id"] == "path.landlock.abi" and int(probe["value"] or 0) >= abi for probe in probes):
        pytest.skip(f"needs Landlock ABI {abi}")


@pytest.mark.parametrize("who", ["root", "nobody"])
@pytest.mark.parametrize("name", RECORDED)
def test_lab(name, who, scratch, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(scratch))
    done = run(*as_user(who), "heptad", "lab", name, "--json")
    lab = json.loads(done.stdout)
    assert not list(scratch.iterdir())
    # A call that gets the wrong answer, with no wall of this machine to blame, is the lab's own fault.
    if lab["unavailable"] and not re.fullmatch(r"the (call gets|tracer)[^(]*|it.*", lab["unavailable"]):
        pytest.skip(lab["unavailable"])
    assert lab["unavailable"] is None
    assert (lab["reproduced"], lab["diagnosed"], lab["repaired"]) == (True, True, True)
    assert (done.returncode, lab["name"], lab["recording"]) == (0, name, False)
    assert (lab["errno"], lab["signal"]) == (RECORDED[name]["errno"], RECORDED[name]["signal"])

    cause = lab["causes"][0]
    assert cause["id"] == (who == "root" and CAUSE_AS_ROOT.get(name) or RECORDED[name]["causes"][0]["id"])
    assert cause["certainty"] == ("likely" if (name, who) in AT_BEST_LIKELY else "proven")
    assert cause["evidence"] and cause["actions"]
    assert sum(clue["verdict"] == "refuses" for clue in lab["discriminators"]) <= 1


def test_the_child_has_no_privilege_even_for_root():
    assert "no capabilities" in report(*as_user("root"), "heptad", "lab", "descriptors", "--json")["view"]


@pytest.mark.parametrize("place", ["without user namespaces", "container"])
def test_each_plane_keeps_three_labs(place):
    need_landlock(4)
    prefix = in_container() if place == "container" else WITHOUT_USERNS
    labs = report(*prefix, "heptad", "lab", "--all", "--json")["labs"]
    assert [lab["name"] for lab in labs if not lab["unavailable"] and not lab["diagnosed"]] == []
    ran = Counter(lab["plane"] for lab in labs if not lab["unavailable"])
    assert len(ran) == 7 and min(ran.values()) >= 3, [lab["unavailable"] for lab in labs]


def test_a_lab_that_cannot_run_says_why_and_offers_its_recording():
    lab = report(*WITHOUT_USERNS, "heptad", "lab", "root-cannot-mount", "--json")
    assert lab["unavailable"] == "creating a user namespace gets EPERM (proven: seccomp filter)"
    assert not (lab["reproduced"] or lab["diagnosed"] or lab["repaired"] or lab["causes"])

    done = run(*WITHOUT_USERNS, "heptad", "lab", "root-cannot-mount")
    assert done.returncode == 2
    assert "cannot run here" in done.stdout and "heptad lab root-cannot-mount --recording" in done.stdout

    done = run(*WITHOUT_USERNS, "heptad", "lab", "root-cannot-mount", "--recording")
    assert done.returncode == 0
    assert "RECORDING from Linux" in done.stdout and "CAP_SYS_ADMIN" in done.stdout


@pytest.mark.parametrize("wall, name, reason", [
    (["--kill", "unshare"], "no-route", "creating a user namespace gets SIGSYS"),
    (["--errno", "ptrace:1"], "mode-bits", "cannot be traced"),
    (["--kill", "ptrace"], "mode-bits", "cannot be traced"),
    (["--errno", "landlock_create_ruleset:38"], "landlock-read", "asking for Landlock gets ENOSYS"),
    (["--errno", "memfd_create:38"], "old-kernel", "even after the repair (proven: seccomp filter)"),
    (["--errno", "memfd_create:1", "--errno", "ioctl:1"], "not-a-node", "gets EPERM here, not ENOTTY"),
    (["--ro", "/"], "mode-bits", "needs a folder to write in"),
])
def test_a_wall_of_the_machine_is_not_passed_off_as_the_labs(wall, name, reason):
    if "--ro" in wall:
        need_landlock(1)
    done = run("wall", *wall, "--", "heptad", "lab", name, "--json")
    lab = json.loads(done.stdout)
    assert reason in lab["unavailable"]
    assert (done.returncode, lab["repaired"]) == (2, False)


def test_without_a_tracer_the_overview_and_the_challenge_fall_back_on_recordings():
    untraceable = ["wall", "--errno", "ptrace:1", "--", "heptad"]
    assert report(*untraceable, "learn", "--json")["recording"]
    assert "RECORDING from" in run(*untraceable, "learn").stdout
    assert run(*untraceable, "lab", "--all", "syscall").returncode == 2
    refused = run(*untraceable, "lab", "--challenge", "syscall")
    assert refused.returncode == 2 and "--recording" in refused.stderr
    assert report(*untraceable, "lab", "--challenge", "--recording", "--json")["recording"]


def test_a_challenge_passes_over_labs_that_cannot_run():
    portable = {name for name, lab in catalogue().items() if not lab["needs_user_namespace"]}
    for seed in range(4):
        played = report(*WITHOUT_USERNS, "heptad", "lab", "--challenge", "identity", "--json", "--seed", seed,
                        "--answer", "cap-missing")
        assert played["solved"] and played["name"] in portable


def test_a_lesson_shows_this_machine_and_not_a_stock_text():
    def result(*prefix):
        probes = report(*prefix, "heptad", "learn", "syscall", "--json")["probes"]
        return next(probe["errno"] for probe in probes if probe["id"] == "syscall.mount")

    assert result("wall", "--errno", "mount:13", "--") == "EACCES" != result()
    assert "RLIMIT_NOFILE = 77" in run("sh", "-c", "ulimit -n 77; heptad learn resource").stdout
