# SPDX-License-Identifier: 0BSD
"""What every command owes its user: help, one-line errors, and good manners with streams and limits."""
import json
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import ROOT, as_user, need, needs_root, report, run

RUN_WORKLOADS = ["why", "run", "trace"]
OTHERS = ["probe", "guide", "plan", "inspect", "verify", "diff", "watch", "vm", "learn", "lab"]
# One ordinary use of each command that ends by itself.
USES = [[], ["probe"], ["guide"], ["plan"], ["inspect", "1"], ["verify"], ["learn"], ["lab"], ["vm", "list"],
        ["why", "--error", "mount: /mnt: permission denied."], ["why", "--", "ls", "/no/such"],
        ["run", "--", "true"], ["trace", "--", "true"]]


def test_help_lists_exactly_these_commands():
    listed = report("heptad", "--help", "--json")["commands"]
    assert sorted(command["name"] for command in listed) == sorted(RUN_WORKLOADS + OTHERS)


@pytest.mark.parametrize("command", RUN_WORKLOADS + OTHERS)
def test_help_has_an_example(command):
    done = run("heptad", command, "--help")
    assert done.returncode == 0
    assert f"heptad {command}" in done.stdout.split("Examples:")[1]


@pytest.mark.parametrize("command", [[], *[[name] for name in RUN_WORKLOADS + OTHERS]], ids="".join)
def test_help_fits_a_terminal_and_keeps_its_columns(command):
    lines = run("heptad", *command, "--help").stdout.splitlines()
    assert max(map(len, lines)) <= 80
    for line in lines[lines.index("Flags:") + 1:]:
        assert re.fullmatch(r"  --\S+( \S+)?|.{24}  \S.*", line)


def test_version():
    shown = run("heptad", "--version").stdout
    assert re.fullmatch(r"heptad \d+\.\d+\.\d+\n", shown)
    assert report("heptad", "--version", "--json")["version"] == shown.split()[1]


def test_a_symptom_that_stays_open_points_to_its_entry():
    shown = run("heptad", "why", "--symptom", "cgroup-memory").stdout
    assert shown.startswith("UNKNOWN") and "heptad guide cgroup-memory" in shown


def test_an_alternative_fix_says_or_once():
    shown = run("heptad", "why", "--error", "tar: a: Cannot change ownership to uid 1000: Invalid argument",
                "--runtime", "host").stdout
    assert re.search("^ +Or ", shown, re.M) and not re.search("^OR +Or ", shown, re.M)


@pytest.mark.parametrize("argv, name, status", [
    (["prboe"], "prboe", 2), (["probe", "netwrok"], "netwrok", 2), (["inspect", "4194999"], "4194999", 2),
    (["lab", "nonesuch"], "nonesuch", 2), (["--bogus"], "--bogus", 2),
    *[([command, "--bogus"], "--bogus", 2) for command in OTHERS],
    *[([command, "--bogus", "--", "true"], "--bogus", 125) for command in RUN_WORKLOADS]])
def test_a_mistake_gets_one_line_that_names_it(argv, name, status):
    done = run("heptad", *argv)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (status, "", 1)
    assert name in done.stderr


def on_a_terminal(*argv, **variables):
    master, slave = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    with subprocess.Popen(argv, stdout=slave, env=environment), open(master, "rb", 0) as screen:
        os.close(slave)
        shown = b""
        try:
            while chunk := screen.read(4096):
                shown += chunk
        except OSError:
            pass
    return shown


def test_colour_only_where_it_is_wanted():
    assert b"\x1b[" in on_a_terminal("heptad", "probe")
    assert b"\x1b" not in on_a_terminal("heptad", "probe", NO_COLOR="1")
    assert b"\x1b" not in on_a_terminal("heptad", "probe", "--no-color")
    assert "\x1b" not in run("heptad", "probe").stdout


@pytest.mark.parametrize("ignoring", [[], ["env", "--ignore-signal=PIPE"]])
@pytest.mark.parametrize("argv", [["guide", "--markdown"], ["probe", "--json"], ["inspect", "1"]])
def test_a_closed_pipe_ends_it_quietly(ignoring, argv):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*ignoring, "heptad", *argv], stdout=writer, stderr=subprocess.PIPE, timeout=60)
    os.close(writer)
    assert done.stderr == b""


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_output_that_is_lost_is_an_error(redirection):
    done = run("sh", "-c", f"heptad probe --json {redirection}")
    assert done.returncode == 2
    assert "standard output" in done.stderr


@pytest.mark.parametrize("limit", ["--nofile=5", "--nofile=10", "--nproc=1", "--as=12000000", "--fsize=0"])
@pytest.mark.parametrize("argv", USES, ids=" ".join)
def test_with_little_left_it_answers_or_says_why_not(limit, argv):
    done = run(*as_user("nobody"), "prlimit", limit, "heptad", *argv)
    assert done.returncode in (0, 1, 2, 125), done.stderr
    assert done.stdout or done.stderr or (done.returncode == 0 and "true" in argv)


@needs_root
@pytest.mark.parametrize("argv", [["probe"], ["plan"], ["run", "--", "echo", "ran"]], ids=" ".join)
def test_a_full_disk_only_costs_the_cache(argv):
    fill = 'mount -t tmpfs -o size=4k,nr_inodes=2 full "$XDG_CACHE_HOME" && TMPDIR=$XDG_CACHE_HOME exec "$@"'
    done = run("unshare", "-m", "sh", "-c", fill, "sh", "heptad", *argv)
    assert (done.returncode, bool(done.stdout)) == (0, True), done.stderr


@pytest.mark.parametrize("as_json", [[], ["--json"]])
def test_a_hostile_name_is_shown_harmlessly(as_json):
    name = os.fsdecode(b"./\x1b]0;x\x07\xff\n")
    shutil.copy("/bin/cat", name)
    with subprocess.Popen([name], stdin=subprocess.PIPE) as hostile:
        for argv in (["inspect", hostile.pid], ["why", "--pid", hostile.pid, "--error", f"{name}: EROFS"],
                     ["trace", "--", name], ["why", "--", "test", "-d", name], ["plan", "--ro", name],
                     ["guide", name], ["diff", name, name]):
            done = run("heptad", argv[0], *as_json, *argv[1:], input=b"")
            shown = (done.stdout + done.stderr).decode()
            assert shown and not re.search("[\x1b\x07]", shown), argv
            if as_json and done.stdout and argv[0] != "trace":
                assert json.loads(done.stdout)["schema"] == 1


def test_the_man_page_and_completions_are_current():
    assert run("python3", ROOT / "scripts/write-dist", "heptad", "fresh").returncode == 0
    for file in Path("fresh").iterdir():
        assert file.read_text() == (ROOT / "dist" / file.name).read_text(), "run: make generated"


EXAMPLES = [pytest.param(script, id=f"{page.name}-{number}")
            for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
            for number, script in enumerate(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S))]


@pytest.mark.parametrize("script", EXAMPLES)
def test_the_manuals_examples_run(script):
    need("jq")
    done = run("bash", "-e", "-c", script)
    assert done.returncode == 0, done.stderr
