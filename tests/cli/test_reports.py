# SPDX-License-Identifier: 0BSD
"""Saved probe reports: `probe --from`, `diff`, and the usage of `probe` and `watch`."""
import json
from pathlib import Path

import pytest

from support import ROOT, report, run

# As release 0.1.0 wrote it, in a container. Every later release must read it: never regenerate it.
FORMAT_1 = ROOT / "tests/fixtures/probe-format-1.json"


def save(name, changes=None, **top):
    document = json.loads(FORMAT_1.read_text()) | top
    for found in document["probes"]:
        found.update((changes or {}).get(found["id"], {}))
    Path(name).write_text(json.dumps(document, indent=2))
    return name


def refusal(*words):
    done = run("heptad", *words)
    assert (done.returncode, done.stdout) == (2, "")
    (line,) = done.stderr.splitlines()
    return line


def test_format_1_opens_and_is_labelled_as_saved():
    shown = run("heptad", "probe", "--from", FORMAT_1).stdout
    assert shown.startswith("Saved:") and "You cannot mount" in shown
    document = report("heptad", "probe", "--json", "--from", FORMAT_1)
    original = json.loads(FORMAT_1.read_text())
    assert document["saved"] and document["epoch"] == original["epoch"]
    assert document["probes"] == original["probes"]


def test_the_board_has_a_row_for_each_plane():
    rows = [line[:1] for line in run("heptad", "probe").stdout.splitlines() if line[1:2] == " "]
    assert rows == list("NFMWDRV")


@pytest.mark.parametrize("word, start", [("device", "device."), ("D", "device."),
                                         ("device.kvm", "device.kvm.")])
def test_a_word_selects_probes(word, start):
    probes = report("heptad", "probe", "--json", word)["probes"]
    assert probes and all(found["id"].startswith(start) for found in probes)


@pytest.mark.parametrize("words, named", [
    (["probe", "netwrok"], "'netwrok' (did you mean network?)"),
    (["probe", "device.kv"], "unknown probe 'device.kv'"),
    (["probe", "--target", "no-port"], "'no-port' is not a numeric"),
    (["probe", "--", "true"], "heptad why -- true"),
    (["watch", "nowhere"], "'nowhere'"),
    (["watch", "--interval", "nan"], "'nan'"),
    (["watch", "--interval", ""], "--interval"),
    (["watch", "--count", "0"], "--count"),
    (["diff", FORMAT_1], "two or more"),
    (["diff", FORMAT_1, "missing.json"], "missing.json"),
])
def test_bad_usage_is_named(words, named):
    assert named in refusal(*words)


@pytest.mark.parametrize("spoil, named", [
    (lambda text: text[:5000], "truncated"),
    (lambda text: "", "empty"),
    (lambda text: "Welcome to the host\n" + text, "not JSON"),
    (lambda text: text + text, "damaged at line"),
    (lambda text: '{"name": "left-pad"}', "not a heptad report"),
    (lambda text: "[]", "not a heptad report"),
    (lambda text: text.rstrip()[:-1] + ",}", "damaged at line"),
    (lambda text: text.replace('"schema": 1', '"schema": "1"'), "not a whole number"),
    (lambda text: '{"schema": 1, "report": "why"}', "heptad why"),
    (lambda text: text.replace('"schema": 1', '"schema": 2'), "newer heptad (schema 2"),
    (lambda text: text.replace('"denied"', '"maybe"'), "no known result"),
    (lambda text: text.replace('"identity.gid"', '"identity.uid"'), "twice"),
    (lambda text: text + " " * 5_000_000, "bad.json"),
])
def test_a_bad_report_is_refused_by_name(spoil, named):
    Path("bad.json").write_text(spoil(FORMAT_1.read_text()))
    line = refusal("diff", FORMAT_1, "bad.json")
    assert "bad.json" in line and named in line


@pytest.mark.parametrize("encoding, newline", [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_report_reads_the_same_however_it_was_saved(encoding, newline):
    Path("copy.json").write_bytes(FORMAT_1.read_text().replace("\n", newline).encode(encoding))
    done = run("heptad", "diff", FORMAT_1, "copy.json")
    assert done.returncode == 0 and "agree" in done.stdout


def test_verdicts_come_before_settings_and_each_leads_to_the_guide():
    other = save("other.json", {
        "identity.caps.effective": {"value": "all"},
        "network.loopback": {"result": "denied", "value": "down"},
        "syscall.mount": {"result": "denied", "signal": "SIGSYS"},
        "resource.blocks.tmp": {"reason": "1 KiB free"}})
    assert run("heptad", "diff", FORMAT_1, other).returncode == 1
    differences = report("heptad", "diff", "--json", FORMAT_1, other)["differences"]
    assert [(row["id"], row["kind"], row["guide"]) for row in differences] == [
        ("syscall.mount", "verdict", ["seccomp-kill"]),
        ("network.loopback", "verdict", ["loopback-down"]),
        ("identity.caps.effective", "setting", ["cap-missing"])]
    assert [outcome["files"] for outcome in differences[0]["outcomes"]] == [[str(FORMAT_1)], [other]]


def test_hundreds_are_grouped_and_the_odd_ones_named():
    odd = {7: "path.shm.write", 99: "path.shm.write", 150: "network.bind.tcp"}
    common = save("common")
    for n in range(200):
        if n in odd:
            save(f"web{n}.json", {odd[n]: {"result": "denied", "errno": "EACCES"}})
        elif n == 3:
            save(f"web{n}.json", {"resource.sysctl.threads-max": {"value": "1234"}})
        else:
            Path(f"web{n}.json").symlink_to(common)
    files = [f"web{n}.json" for n in range(200)]
    groups = report("heptad", "diff", "--json", *files)["groups"]
    assert [(len(group["files"]), group["odd"]) for group in groups] == [(197, False), (2, True), (1, True)]
    shown = run("heptad", "diff", *files).stdout
    assert "web7.json, web99.json" in shown and "Odd one out:    web150.json" in shown
    assert len(shown.splitlines()) < 40


def test_keep_going_names_what_it_skipped_and_is_no_match():
    Path("down.json").touch()
    done = run("heptad", "diff", "--keep-going", "--json", FORMAT_1, "down.json", save("same.json"))
    assert done.returncode == 2 and "down.json: empty" in done.stderr
    assert json.loads(done.stdout)["skipped"] == ["down.json"]


def test_reports_of_different_planes_are_not_a_match():
    for plane in ("device", "network"):
        Path(plane).write_text(run("heptad", "probe", "--json", "--from", FORMAT_1, plane).stdout)
    assert "same probe" in refusal("diff", "device", "network")
    assert "had no result in some" in run("heptad", "diff", "device", FORMAT_1).stdout


def test_text_from_a_report_stays_text():
    name = save("a\033[2J.json", {"identity.uid": {"value": "\033]0;x\007"}}, host="\033[31m")
    for words in (["diff", FORMAT_1, name], ["probe", "--all", "--from", name]):
        shown = run("heptad", *words).stdout
        assert "\033" not in shown and "]0;x" in shown


def test_watch_is_silent_while_nothing_changes():
    done = run("heptad", "watch", "--interval", "0.01", "--count", "2")
    assert (done.returncode, done.stdout) == (0, "")
