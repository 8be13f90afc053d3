# SPDX-License-Identifier: 0BSD
"""heptad guide, and the part of the guide check that looks at the rest of the source tree."""
import csv
import re

import pytest

from support import ROOT, report, run


def entries(*words):
    return {entry["id"]: entry for entry in report("heptad", "guide", "--json", *words)["entries"]}


def test_the_generated_guide_is_current():
    fresh = run("heptad", "guide", "--markdown").stdout
    is_current = fresh == (ROOT / "docs/failure-field-guide.md").read_text()
    assert is_current, "docs/failure-field-guide.md is stale: run make generated"


def test_every_link_in_the_generated_guide_has_a_heading():
    text = run("heptad", "guide", "--markdown").stdout
    assert set(re.findall(r"\]\(#([^)]+)\)", text)) == set(re.findall(r"^### (.+)$", text, re.M))


def test_the_causes_are_the_entries_that_have_a_discriminator():
    with open(ROOT / "tests/cases/causes.tsv") as table:
        causes = {row["id"]: row["plane"] for row in csv.DictReader(table, delimiter="\t")}
    measured = {entry["discriminator"]: entry["plane"] for entry in entries().values()
                if entry["discriminator"]}
    assert measured == causes


def test_an_entry_is_marked_exactly_when_no_test_reproduces_it():
    files = [file for folder in ("cases", "guest") for file in (ROOT / "tests" / folder).rglob("*")
             if file.suffix in (".sh", ".py")]
    tested = {cause for file in files for line in re.findall(r"^\s*# cause: (.*)$", file.read_text(), re.M)
              for cause in line.split()}
    claimed = {id for id, entry in entries().items() if entry["reproduced"]}
    assert claimed == tested, "set `reproduced` in guide/entries/, and run make generated"


@pytest.mark.parametrize("words, first", [
    ("mount-noexec", "mount-noexec"),
    ("Mount-NoExec", "mount-noexec"),
    ("mount-noexce", "mount-noexec"),
    ("bad system call", "seccomp-kill"),
    ("OOMKilled", "cgroup-memory"),
    ("port 80", "port-privileged"),
    ("proxy 403", "proxy-refuses"),
    ("inotify watches", "sysctl-limit"),
    ("cc1", "gcc-cannot-find-cc1"),
    ("crlf shebang", "interpreter-missing"),
])
def test_search_puts_the_right_entry_first(words, first):
    assert list(entries(*words.split()))[0] == first


def test_an_errno_finds_every_entry_that_gives_it():
    assert set(entries("exdev")) == {id for id, entry in entries().items() if "EXDEV" in entry["errnos"]}


def test_an_entry_reads_within_80_columns_apart_from_its_commands():
    text = run("heptad", "guide", "go-child-setgroups").stdout
    assert max(map(len, text.splitlines())) <= 80
    assert "No test reproduces this." in " ".join(text.split())
    assert re.findall(r"^([A-Z]+) ", text, re.M)[-4:] == ["LIKE", "DO", "COST", "AVOID"]


def test_a_runtime_narrows_the_fixes():
    text = run("heptad", "guide", "--runtime", "k8s", "cap-missing").stdout
    assert "securityContext" in text and "--cap-add=" not in text


def test_no_match_is_status_1_and_stays_text():
    done = run("heptad", "guide", "\033[2Jzzzzz")
    assert (done.returncode, done.stdout) == (1, "") and "\033" not in done.stderr
    assert entries("zzzzz") == {}


@pytest.mark.parametrize("flags, named", [
    (["--runtime", "dokcer"], "dokcer"),
    (["--json", "--markdown"], "--json"),
])
def test_bad_usage_is_one_line(flags, named):
    done = run("heptad", "guide", *flags)
    assert done.returncode == 2 and named in done.stderr and done.stderr.count("\n") == 1
