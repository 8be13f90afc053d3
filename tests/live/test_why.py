# SPDX-License-Identifier: 0BSD
"""`why` as a wrapper: it changes nothing that the command does, and says what it could not see.
Its diagnoses are scored in tests/cases/."""
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support import NOBODY, as_user, in_container, need, needs_root, report, run, wait_until

WHY = ["heptad", "why", "--"]
WHY_JSON = ["heptad", "why", "--json", "--"]


def named(document):
    return [(c["id"], c["certainty"]) for c in document["causes"] if c["certainty"] != "possible"]


@pytest.mark.parametrize("wall", [
    [], ["wall", "--errno", "ptrace:1", "--"], ["wall", "--kill", "ptrace", "--"]])
def test_streams_and_status_pass_through_and_the_command_runs_once(wall):
    done = run(*wall, *WHY, "sh", "-c", "echo ran >>count; cat; echo oops >&2; exit 7", input="a\0b\n")
    assert (done.returncode, done.stdout) == (7, "a\0b\n")
    assert done.stderr.startswith("oops\n")
    assert ("could not be traced" in done.stderr) == bool(wall)
    assert Path("count").read_text() == "ran\n"


def test_success_has_no_causes_and_json_stands_alone():
    done = run(*WHY_JSON, "sh", "-c", "cat /proc/1/nothing 2>/dev/null; echo out")
    assert (done.returncode, json.loads(done.stdout)["causes"], done.stderr) == (0, [], "out\n")


@pytest.mark.parametrize("command, status", [
    (["no-such-program"], 127), (["/etc/passwd"], 126), (["sh", "-c", "kill -TERM $$"], 143)])
def test_statuses_are_a_shells(command, status):
    assert run(*WHY, *command).returncode == status


def test_the_command_inherits_what_it_would_have():
    show = ["grep", "-E", "^(SigIgn|SigBlk|NoNewPrivs|Seccomp|Cpus_allowed:)", "/proc/self/status"]
    ignoring = ["env", "--ignore-signal=HUP,CHLD", "--block-signal=USR1"]
    assert run(*ignoring, *WHY, *show).stdout == run(*ignoring, *show).stdout
    assert run(*WHY, "ls", "/proc/self/fd").stdout == run("ls", "/proc/self/fd").stdout


def test_a_signal_for_heptad_reaches_the_command():
    script = "trap 'exit 42' TERM; touch ready; for i in $(seq 600); do sleep 0.05; done"
    with subprocess.Popen([*WHY, "sh", "-c", script], stderr=subprocess.DEVNULL) as heptad:
        wait_until(Path("ready").exists, "the trap")
        heptad.send_signal(signal.SIGTERM)
        assert heptad.wait(30) == 42


@needs_root
def test_a_setuid_program_keeps_its_privilege():
    shutil.copy("/usr/bin/id", "id")
    os.chown("id", 1, 1)
    os.chmod("id", 0o4755)
    done = run(*NOBODY, *WHY_JSON, "sh", "-c", "./id -u")
    assert done.stderr == "1\n"
    assert "let go" in json.loads(done.stdout)["notes"][0]


def test_a_debugger_works():
    need("gdb")
    done = run(*WHY, "gdb", "-nx", "-batch", "-ex", "run", "--args", "sh", "-c", "exit 3")
    assert "exited with code 03" in done.stdout


@needs_root
def test_an_ordinary_users_mount_is_not_blamed_on_the_path_search():
    Path("private").mkdir(mode=0o700)
    path = f"PATH={Path.cwd()}/private:{os.environ['PATH']}"
    document = report(*NOBODY, "env", path, *WHY_JSON, "mount", "-t", "tmpfs", "none", "/mnt")
    assert [cause for cause, _ in named(document)] == ["cap-missing"]


def test_in_a_default_container_the_text_names_the_cause_and_the_flag():
    done = run(*in_container(), *WHY, "mount", "-t", "tmpfs", "none", "/mnt")
    lines = done.stderr.splitlines()
    assert any(line.startswith("PROVEN") and "CAP_SYS_ADMIN" in line for line in lines)
    assert "--cap-add=SYS_ADMIN" in done.stderr
    assert "seccomp-errno: the seccomp filters let mount through" in done.stderr


def test_diagnosis_changes_no_file(scratch):
    Path("out").mkdir()
    before = Path("out").stat()
    document = report("wall", "--ro", "/", "--", *WHY_JSON, "touch", "out/new")
    assert named(document) == [("landlock-fs", "proven")]
    assert document["causes"][0]["subject"] == f"{scratch}/out/new"
    assert (Path("out").stat().st_mtime_ns, os.listdir("out")) == (before.st_mtime_ns, [])


def test_a_hostile_path_stays_text():
    name = "it's $(x) \x1b[31m"
    Path(name).mkdir(mode=0)
    done = run(*as_user("nobody"), *WHY, "sh", "-c", 'ls "$0" 2>/dev/null', name)
    assert "file-mode" in done.stderr
    assert "\x1b" not in done.stderr
    assert "it\\x27s $(x) \\x1b[31m'" in done.stderr


def test_thousands_of_refusals_are_folded():
    Path("closed").mkdir(mode=0)
    script = "import os\nfor i in range(5000): os.path.exists(f'closed/{i}')\nopen('closed/last')"
    document = report(*as_user("nobody"), *WHY_JSON, "python3", "-c", script)
    assert named(document) == [("file-mode", "proven")]
    assert len(document["failed_calls"]) < 100


@needs_root
def test_with_pid_the_facts_are_that_processs():
    text = "unshare: unshare failed: Operation not permitted"
    with subprocess.Popen(["wall", "--errno", "unshare:1", "--", "sh", "-c", "echo; cat"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as walled:
        walled.stdout.readline()
        theirs = report("heptad", "why", "--json", "--pid", walled.pid, "--error", text)
    assert [cause for cause, _ in named(theirs)] == ["seccomp-errno"]
    assert f"pid {walled.pid}" in theirs["view"]
    assert "seccomp-errno" not in dict(named(report("heptad", "why", "--json", "--error", text)))


def test_pasted_text_is_never_run():
    done = run("heptad", "why", "--error", "-", input="$(touch ran) `touch ran`; touch ran\n")
    assert done.returncode == 1
    assert "heptad why -- COMMAND" in done.stdout
    assert not Path("ran").exists()


@pytest.mark.parametrize("argv, names", [
    ([], "COMMAND"),
    (["--error", "x", "--pid", "4194999"], "4194999"),
    (["--error", "x", "--pid", "one"], "one"),
    (["--error", "x", "--runtime", "dokker"], "dokker"),
    (["--symptom", "nonesuch"], "nonesuch"),
    (["--error", "-"], "1 MiB"),
])
def test_mistakes_get_one_line(argv, names):
    done = run("heptad", "why", *argv, input="x" * (2**20 + 1))
    assert done.returncode == (2 if argv else 125)
    assert names in done.stderr
    assert len(done.stderr.splitlines()) == 1


@needs_root
def test_an_unmapped_owner_is_not_taken_for_nobody():
    Path("secret").touch(mode=0o600)
    inside = [*NOBODY, "unshare", "--map-user=65534", "--map-group=65534", "wall", "--rw", "/", "--"]
    assert named(report(*inside, *WHY_JSON, "cat", "secret")) == [("file-mode", "proven")]


@needs_root
def test_a_closed_folder_on_the_path_is_no_proof_for_a_missing_program():
    Path("private").mkdir(mode=0o700)
    document = report(*NOBODY, "env", f"PATH={Path.cwd()}/private:{os.environ['PATH']}", *WHY_JSON, "nosuch")
    assert document["status"] == 127
    assert "proven" not in [cause["certainty"] for cause in document["causes"]]


@needs_root
@pytest.mark.parametrize("verdict, cause", [
    ("", "file-mode"), ("2 records are invalid", "not-confinement")])
def test_a_verdict_on_standard_output_is_heard(verdict, cause):
    need("perl")
    os.mkdir("state", 0o755)
    done = run(*NOBODY, *WHY, "perl", "-e", 'mkdir "state/lock"; print $ARGV[0]; exit 1', verdict)
    assert re.findall(r"\[([a-z-]+)\]", done.stderr)[0] == cause


@needs_root
@pytest.mark.parametrize("rules, certainty", [
    ("--ro /", "possible"), ("--ro / --rw .", None),
    ("--ro /usr --ro /etc --ro /proc --ro $(dirname $(realpath $(command -v heptad)))", "likely")])
def test_an_inherited_landlock_domain_is_tried_above_a_read_only_mount(rules, certainty):
    os.mkdir("out")
    script = f'mount -t tmpfs -o ro none out && exec wall {rules} --rw /dev -- "$@"'
    done = run("unshare", "-m", "sh", "-c", script, "sh", *WHY_JSON, "mkdir", "out/build")
    causes = {c["id"]: c["certainty"] for c in json.loads(done.stdout)["causes"]}
    assert (causes["mount-readonly"], causes.get("landlock-fs")) == ("proven", certainty)


@needs_root
@pytest.mark.parametrize("calls, certainty", [
    ("prctl", "proven"), ("ioctl", "proven"), ("readlinkat", "proven"), ("readlinkat readlink", "likely")])
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_heptad_outlives_a_filter_that_kills_for_a_call_of_its_own(calls, certainty, form):
    os.mkdir("out")
    rules = [word for call in calls.split() for word in ("--kill", call)]
    script = 'mount -t tmpfs -o ro none out && exec "$@"'
    done = run("unshare", "-m", "sh", "-c", script, "sh", "wall", *rules, "--",
               "heptad", "why", *form, "--", "sh", "-c", ": >out/file")
    assert done.returncode == 2
    if form:
        assert named(json.loads(done.stdout)) == [("mount-readonly", certainty)]
    else:
        assert certainty.upper() in done.stderr and "[mount-readonly]" in done.stderr


@pytest.mark.parametrize("wall, text, cause", [
    (["--errno", "flock:38"], "tool: /etc/passwd: Function not implemented", "seccomp-errno"),
    (["--errno-if", "socket:97:0:17"], "socket: Address family not supported by protocol", "seccomp-errno"),
    ([], "dd: writing to '/dev/full': No space left on device", "not-confinement"),
    ([], "xz: input: Cannot allocate memory", "rlimit"),
    ([], "mount: /mnt: wrong fs type, bad option, bad superblock on /usr, or other error.", "mount-locked"),
])
def test_a_guess_at_the_call_does_not_outweigh_the_text(wall, text, cause):
    assert report("wall", *wall, "--", "heptad", "why", "--json", "--error", text)["causes"][0]["id"] == cause
