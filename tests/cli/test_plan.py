# SPDX-License-Identifier: 0BSD
"""Intents as the command line reads them, and the plan's JSON and exit codes."""
import json
import os
from pathlib import Path

import pytest

from support import ROOT, report, run

FIXTURES = ROOT / "tests/fixtures"
TRIFECTA = ["--private", ".", "--untrusted-input", "--net", "host"]


def settings(*flags):
    document = report("heptad", "plan", "--json", *flags)
    return [(item["key"], item["value"]) for item in document["intent"]["settings"]]


def test_every_route_is_listed_with_its_boundary():
    done = run("heptad", "plan", "--json")
    plan = json.loads(done.stdout)
    assert [route["name"] for route in plan["routes"]] == ["chroot", "namespaces", "gvisor", "vm"]
    assert plan["route"] == next((route["name"] for route in plan["routes"] if route["fits"]), None)
    assert done.returncode == (0 if plan["route"] else 1)
    assert plan["routes"][0]["standing"] == "too weak"
    for route in plan["routes"]:
        assert route["fits"] == (not route["reasons"])
        assert route["stops"] and route["does_not_stop"] and route["needs"]


def test_a_weaker_route_never_serves():
    plan = report("heptad", "plan", "--json", "--isolation", "guest-kernel", "--kernel", "/no/such/kernel")
    assert plan["route"] is None and not any(route["fits"] for route in plan["routes"])
    assert "chroot" not in [offer["route"] for offer in plan["alternatives"]]


@pytest.mark.parametrize("text, message", [
    ("net = none\nmemroy = 1G\n", "a.ini:2: unknown key 'memroy' (did you mean memory?)"),
    ("\n\nnet = hots\n", "a.ini:3: net: unknown network 'hots' (did you mean host?)"),
    ("memory = lots\n", "a.ini:1: memory: 'lots' is not a size"),
    ("deny-call = mkdri\n", "did you mean mkdir?"),
    ("cap = sys_admn\n", "did you mean sys_admin?"),
    ("[limits]\npids = 3\n", "a.ini:2: unknown section [limits]"),
    ("[intent] memory = 1G\n", "a.ini:1: expected KEY = VALUE"),
    ("redact\n", "a.ini:1: expected KEY = VALUE"),
    ("version = 2\n", "a.ini:1: this heptad reads version 1"),
    ("ro = /no/such/path\n", "a.ini:1: ro: /no/such/path: No such file"),
    ("tcp-connect = 443\n", "a.ini:1: tcp-connect needs net host"),
    ("#" * (4 << 20) + "\n", "a.ini"),
], ids=lambda text: text[:16])
def test_a_mistake_is_named_and_nothing_runs(text, message):
    Path("a.ini").write_text(text)
    planned = run("heptad", "plan", "--intent", "a.ini")
    launched = run("heptad", "run", "--intent", "a.ini", "--", "echo", "started")
    assert (planned.returncode, launched.returncode, launched.stdout) == (2, 125, "")
    assert message in planned.stderr and message in launched.stderr


def test_flags_win_wherever_they_stand():
    Path("a.ini").write_text("timeout = 5\nro = /usr\n")
    assert settings("--timeout", "9", "--intent", "a.ini", "--ro", "/etc") == \
        [("ro", "/usr"), ("timeout", "9"), ("ro", "/etc")]


@pytest.mark.parametrize("preset", ["agent", "build", "script"])
def test_a_preset_is_an_ordinary_file_that_no_local_file_can_replace(preset):
    Path(preset).write_text("waive = seccomp\n")
    assert settings("--intent", preset) == settings("--intent", ROOT / f"routes/presets/{preset}.ini")
    assert settings("--intent", f"./{preset}") == [("waive", "seccomp")]


def test_a_saved_intent_of_version_1_is_read_and_written_again():
    run("heptad", "plan", "--intent", FIXTURES / "intent-format-1.ini", "--save", "again.ini")
    assert Path("again.ini").read_text() == (FIXTURES / "intent-format-1.ini").read_text()
    assert ("env", 'GREETING= "hi" ; there\n') in settings("--intent", "again.ini")


def test_the_run_report_keeps_the_fields_of_schema_1():
    old = json.loads((FIXTURES / "run-format-1.json").read_text())
    new = report("heptad", "run", "--json", "--isolation", "none", "--max-output", "2", "--", "yes")
    assert set(old) <= set(new) and set(old["epoch"]) <= set(new["epoch"])
    for field in set(old) - {"epoch", "elapsed_ms"}:
        assert new[field] == old[field]


def test_private_data_untrusted_input_and_a_network_need_a_waiver():
    def refused(*flags):
        routes = report("heptad", "plan", "--json", *flags)["routes"]
        return any(obstacle["waiver"] == "exfiltration" for obstacle in routes[1]["obstacles"])

    assert refused(*TRIFECTA) and refused(*TRIFECTA, "--tcp-connect", "none")
    assert not refused(*TRIFECTA[2:]) and not refused(*TRIFECTA[:3])
    assert not refused(*TRIFECTA, "--waive", "exfiltration")
    document = report("heptad", "run", "--json", *TRIFECTA, "--", "true")
    assert (document["started"], document["status"], document["plan"]["route"]) == (False, 125, None)


def test_the_cost_of_allow_mount_is_shown():
    cost = report("heptad", "plan", "--json", "--allow-mount")["costs"][0]
    assert "Landlock" in cost and "filter" in cost


@pytest.mark.parametrize("flags, cost", [
    ("--net host", "can reach the network"),
    ("--waive mount-namespace,landlock", "Nothing guards files"),
    ("--waive net-namespace,seccomp", "Nothing keeps it off the host's network"),
    ("--waive net-namespace --allow-call socket", "Nothing keeps it off the host's network"),
])
def test_a_plan_does_not_claim_what_the_intent_gives_up(flags, cost):
    plan = report("heptad", "plan", "--json", *flags.split())
    assert cost in plan["costs"][-1] and "gives some of that up" in plan["routes"][1]["stops"]


def test_the_cache_is_private_and_a_bad_one_only_costs_time():
    first = report("heptad", "plan", "--json")["routes"][:2]
    cache = Path(os.environ["XDG_CACHE_HOME"]) / "heptad/plan.json"
    assert (cache.stat().st_mode & 0o777, cache.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    whole = cache.read_text()
    epoch = json.loads(whole)["epoch"]["id"]
    for damaged in (whole[:100], "[]", whole.replace(epoch, "0" * 16)):
        cache.write_text(damaged)
        assert report("heptad", "plan", "--json")["routes"][:2] == first
        assert json.loads(cache.read_text())["epoch"]["id"] == epoch
