# SPDX-License-Identifier: 0BSD
"""heptad inspect: its JSON, its exit status, and the files that it refuses."""
import json
from pathlib import Path

import pytest

from inspecting import FAMILY, inspect, running
from support import ROOT, report, run

# As release 0.1.0 wrote it. Every later release must read it: never regenerate it.
FORMAT_1 = ROOT / "tests/fixtures/inspect-format-1.json"
AREAS = {"identity", "caps", "namespaces", "fds", "filter", "cgroup", "mounts", "devices", "signals"}
UNIT = """[Service]
NoNewPrivileges=yes
CapabilityBoundingSet=CAP_KILL \\
# and
  CAP_CHOWN
LockPersonality=yes
"""
OCI = """{
  "ociVersion": "1.0.2",
  "process": {
    "noNewPrivileges": true,
    "rlimits": [{"type": "RLIMIT_CORE", "hard": 18446744073709551615}]
  }
}
"""


@pytest.fixture
def pid():
    with running(*FAMILY) as top:
        yield top


def test_the_document_has_every_area_for_every_process(pid):
    document = inspect(pid)
    assert (document["schema"], document["report"]) == (1, "inspect")
    assert [process["depth"] for process in document["processes"]] == [0, 1, 2]
    for process in document["processes"]:
        assert {row["area"] for row in process["rows"]} == AREAS
        for row in process["rows"]:
            assert row["intended"] and row["effective"]
            assert row["verdict"] in ("match", "looser", "tighter", "unknown")
            assert row["detail"] < len(document["details"])
    assert len(inspect(pid, "--alone")["processes"]) == 1


def test_an_unconfined_tree_is_looser_than_a_preset_and_differences_come_first(pid):
    done = run("heptad", "inspect", pid, "--intent", "script", "--show", "fds")
    assert done.returncode == 1 and done.stdout.startswith("LOOSER than intended")
    assert "0: -> pipe:[" in done.stdout
    verdicts = [row["verdict"] for row in inspect(pid, "--intent", "script")["processes"][0]["rows"]]
    assert verdicts == sorted(verdicts, key=["looser", "unknown", "tighter", "match"].index)


@pytest.mark.parametrize("text", [UNIT, OCI, "net = host\n"])
def test_files_as_people_save_them_read_the_same(pid, text):
    def rows(data):
        Path("file").write_bytes(data)
        document = inspect(pid, "--intent", "file")
        return document["basis"], document["unchecked"], document["processes"]

    clean = rows(text.encode())
    assert rows(b"\xef\xbb\xbf" + text.replace("\n", " \r\n").encode()) == clean
    assert rows(text.encode("utf-16")) == clean


@pytest.mark.parametrize("text, words", [
    (OCI.replace("true,", "true"), "file:5: not valid JSON"),
    (OCI.replace("true", '"yes"'), "file:4: process.noNewPrivileges must be true or false"),
    (OCI.replace('"type"', '"kind"'), "file:5: process.rlimits.0.type is missing"),
    ('{"name": "a package"}', "not an OCI config.json"),
    (UNIT + "PrivateTmp=perhaps\n", "file:7: PrivateTmp"),
    (UNIT + "ReadOnlyPaths=usr\n", "file:7: ReadOnlyPaths"),
    (UNIT + "nonsense\n", "file:7: expected Directive=value"),
    ("[Unit]\nDescription=a timer\n", "no [Service] section"),
    ("\n", "file is empty"),
    ("// a comment\n" + OCI, "file:1: not valid JSON"),
    ("net = none\nmemroy = 1G\n", "file:2"),
    pytest.param("#" * (4 << 20) + "\n", "4 MiB", id="too large"),
])
def test_a_malformed_file_is_named_with_its_line(pid, text, words):
    Path("file").write_text(text)
    done = run("heptad", "inspect", pid, "--intent", "file")
    assert done.returncode == 2 and words in done.stderr


@pytest.mark.parametrize("words, message", [
    ([], "give one pid"), (["nginx"], "is not a pid"), (["0"], "is not a pid"),
    (["4194305"], "No such process"),
    (["1", "--intent", "missing.ini"], "missing.ini"), (["1", "--show", "disks"], "--show"),
])
def test_bad_usage_is_explained(words, message):
    done = run("heptad", "inspect", *words)
    assert done.returncode == 2 and message in done.stderr


def test_format_1_opens_and_is_labelled_as_saved():
    done = run("heptad", "inspect", "--from", FORMAT_1, "--show", "caps")
    assert done.returncode == 1 and done.stdout.startswith("Saved:")
    assert "An exec could still bring it CAP_SYS_ADMIN" in done.stdout
    original = json.loads(FORMAT_1.read_text())
    reopened = report("heptad", "inspect", "--json", "--from", FORMAT_1)
    assert {key: reopened[key] for key in original} == original | {"saved": True}


def test_a_large_report_is_the_same_document_on_one_line():
    document = json.loads(FORMAT_1.read_text())
    document["processes"] *= 101
    Path("large.json").write_text(json.dumps(document))
    line, = run("heptad", "inspect", "--json", "--from", "large.json").stdout.splitlines()
    assert all(json.loads(line)[key] == document[key] for key in ("processes", "details", "headline"))


@pytest.mark.parametrize("old, new, words", [
    ('"schema":1', '"schema":2', "newer heptad"), ('"report":"inspect"', '"report":"why"', "of heptad why"),
    ('"detail":0', '"detail":99', "processes[1] is malformed"), ('"looser",', '"fine",', "is malformed"),
    ("}]}]}", "", "not valid JSON"),
])
def test_a_damaged_foreign_or_newer_report_is_refused_by_name(old, new, words):
    text = json.dumps(json.loads(FORMAT_1.read_text()), separators=(",", ":"))
    Path("saved.json").write_text(text.replace(old, new))
    done = run("heptad", "inspect", "--from", "saved.json")
    assert done.returncode == 2 and "saved.json" in done.stderr and words in done.stderr
