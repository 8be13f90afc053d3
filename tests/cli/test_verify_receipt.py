# SPDX-License-Identifier: 0BSD
"""Saved receipts, and what heptad verify refuses."""
import json

import pytest

from support import ROOT, run

FORMAT_1 = ROOT / "tests/fixtures/receipt-format-1.json"


def show(document, *flags):
    return run("heptad", "verify", "--from", "-", *flags, input=json.dumps(document))


@pytest.fixture
def receipt():
    return json.loads(FORMAT_1.read_text())


def test_format_1_reads_back_whole(receipt):
    done = run("heptad", "verify", "--from", FORMAT_1, "--json")
    assert done.returncode == 1
    assert json.loads(done.stdout) == receipt | {"saved": True}


@pytest.mark.parametrize("flags", [(), ("--markdown",)])
def test_a_saved_receipt_says_so_and_leaves_nothing_out(receipt, flags):
    text = " ".join(show(receipt, *flags).stdout.replace("\\", "").split())
    assert "SAVED RECEIPT" in text[:40]
    wanted = [receipt["scope"], *receipt["epoch"].values(), *receipt["not_claimed"]]
    wanted.append(receipt["command"]["line"])
    for row in receipt["rows"]:
        wanted += [row[key] for key in ("id", "source", "applied", "by_hand")] + row["mechanisms"]
        wanted += [test[key] or "" for test in row["tests"]
                   for key in ("operation", "expected", "control", "audit")]
    assert [item for item in wanted if " ".join(item.split()) not in text] == []


def test_the_verdict_follows_from_the_rows_and_not_from_the_summary(receipt):
    forged = show(receipt | {"failed": False, "headline": "All is well."})
    assert forged.returncode == 1 and forged.stdout.splitlines()[1].startswith("FAILED")
    receipt["rows"] = [row for row in receipt["rows"] if row["status"] != "failed"]
    assert show(receipt | {"command": None}).returncode == 0


@pytest.mark.parametrize("result", ["crossed", "not run"])
def test_an_assumption_that_a_test_disproved_does_not_read_as_a_claim(receipt, result):
    row = next(row for row in receipt["rows"] if row["tests"])
    row |= {"status": "assumption", "tests": [row["tests"][0] | {"result": result}]}
    assert (f"NOT SO: {row['restriction']}" in show(receipt).stdout) == (result == "crossed")


def test_text_stays_text(receipt):
    receipt["rows"][0] |= {"restriction": "a|b\n# c <img src=x> [d](e) \x1b[2J", "by_hand": "`x` ``y``\n"}
    assert "\x1b" not in show(receipt).stdout
    markdown = show(receipt, "--markdown").stdout
    assert r"a\|b\\n\# c \<img src=x\> \[d\](e) \\x1b\[2J" in markdown
    assert r"``` `x` ``y``\n ```" in markdown


@pytest.mark.parametrize("change, words", [
    ({"format": 2}, "format 2"),
    ({"report": "probe"}, "not a receipt"),
    ({"rows": []}, "no rows"),
    ({"rows": 7}, "not an array"),
    ({"rows": [{"status": "fine"}]}, "unknown status"),
    ({"areas": [{"verdict": "LOOSER!"}]}, "unknown verdict"),
])
def test_a_receipt_that_cannot_be_trusted_is_refused(receipt, change, words):
    done = show(receipt | change)
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr


@pytest.mark.parametrize("line, words", [
    ("build", "--intent"),
    ("--json --markdown", "not both"),
    ("--from x --net none", "takes no intent"),
    ("--without seccomp", "needs an intent"),
    ("--net none --without memory", "no row"),
    ("--net none --without secomp", "seccomp"),
    ("--net none --without seccomp -- true", "no command"),
    ("--target 127.0.0.1", "HOST:PORT"),
    ("--target name.test:443", "looks up no names"),
    ("--ro /no/such/path", "/no/such/path"),
])
def test_bad_usage_names_its_cause(line, words, tools):
    done = run(tools / "heptad", "verify", *line.split(), env={})
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr
