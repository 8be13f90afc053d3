# SPDX-License-Identifier: 0BSD
"""heptad on what most users have: cgroup v2, AppArmor, Yama, and an older Landlock."""
import json
import shlex
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

import pytest

from guest.bed import boot
from support import KIT

LANDLOCK_ABI = {"6.1": 2, "6.12": 6}
CASES = sorted(case.stem for case in (Path(__file__).parent / "cases").glob("*.sh"))
# Makes the rest of the script the only process of a cgroup, as a systemd scope would be.
ALONE = """group=/sys/fs/cgroup/user/scope-$$; mkdir $group; echo $$ >$group/cgroup.procs
"""


@pytest.fixture(scope="module", params=[pytest.param(release, marks=pytest.mark.xdist_group(release))
                                        for release in LANDLOCK_ABI])
def kernel(request):
    return request.param


@pytest.fixture(scope="module")
def bed(guest_home, tools, kernel):
    with boot(guest_home, tools, kernel) as guest:
        yield guest


def probe(bed, plane, name):
    return next(row for row in json.loads(bed.run(f"heptad probe --json {plane}").stdout)["probes"]
                if row["id"] == name)


@pytest.mark.parametrize("case", CASES)
def test_why(bed, case):
    def run_in_guest(path, wall, tools, prefix):
        done = bed.run(f"""export WALL={wall} SCRATCH=/tmp/$$ T=/tmp/$$/t; mkdir -p -m 777 $T; cd $T
                           exec unshare -m sh {shlex.join([str(path), *prefix])}""")
        return done.returncode, done.stdout, done.stderr

    scorer = ModuleType("score")
    scorer.__file__ = str(KIT / "score")
    SourceFileLoader("score", scorer.__file__).exec_module(scorer)
    scorer.run = run_in_guest
    verdict, note = scorer.score(bed.folder / f"cases/{case}.sh", bed.tools)
    if verdict == "skipped":
        pytest.skip(note)
    assert verdict in ("right", "proven"), note


def test_a_write_reaches_the_host_while_the_file_is_open(bed):
    done = bed.run(f"""cd {bed.folder}; mkfifo /tmp/release; exec 3>log; echo kept >&3
        read -r _ </tmp/release &
        cp /bin/echo program; ./program ran""")
    seen = (bed.folder / "log").read_text()
    bed.run("echo >/tmp/release")
    assert (done.stdout, seen) == ("ran\n", "kept\n"), done.stderr


def test_memory_limit_fires(bed):
    done = bed.run(ALONE + "exec heptad run --memory 24M -- dd if=/dev/zero of=/dev/null bs=48M count=1")
    assert done.returncode == 137 and "memory" in done.stderr


def test_task_limit_fires_for_a_user_with_a_delegated_cgroup(bed):
    done = bed.run(ALONE + """chown -R 65534 $group
        exec setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps=-all heptad run --pids 4 -- \\
            sh -c 'echo started; for i in 1 2 3 4 5 6; do sleep 60 & done'""")
    assert done.stdout == "started\n" and "fork" in done.stderr and "pids" in done.stderr


def test_limit_is_refused_in_a_cgroup_shared_with_others(bed):
    done = bed.run("setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps=-all "
                   "heptad run --memory 24M -- echo ran")
    assert (done.returncode, done.stdout) == (125, "") and "--waive memory" in done.stderr


def test_inspect_matches_limits_with_the_intent(bed):
    done = bed.run("""mkfifo /tmp/up /tmp/down
        sh -c '""" + ALONE + """exec heptad run --memory 64M --pids 20 --cpu 0.9 -- sh -c "echo; read x"
            ' >/tmp/up </tmp/down &
        exec 4</tmp/up 3>/tmp/down; read -r _ <&4
        heptad inspect --json $! || true; echo >&3; wait""")
    rows = [row for row in json.loads(done.stdout)["processes"][-1]["rows"] if row["area"] == "cgroup"]
    assert {row["verdict"] for row in rows} == {"match"}
    assert all(text in json.dumps([row["effective"] for row in rows]) for text in ("64 MiB", "20", "0.9"))


def test_landlock_abi(bed, kernel):
    assert probe(bed, "path", "path.landlock.abi")["value"] == str(LANDLOCK_ABI[kernel])


def test_landlock_confines_without_namespaces(bed):
    done = bed.run("""mkdir -p /tmp/landlock/open; cd /tmp/landlock; echo in >open/file; echo out >file
        chown -R 65534 .
        setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps=-all \\
            heptad run --waive namespaces --ro open -- cat $PWD/open/file $PWD/file""")
    assert done.stdout == "in\n" and "Permission denied" in done.stderr


def test_port_rules_need_landlock_abi_4(bed, kernel):
    done = bed.run("heptad run --net host --tcp-connect 80 -- bash -c 'echo ran; : </dev/tcp/127.0.0.1/81'")
    if LANDLOCK_ABI[kernel] < 4:
        assert (done.returncode, done.stdout) == (125, "") and "--waive tcp-ports" in done.stderr
    else:
        assert done.stdout == "ran\n" and "Permission denied" in done.stderr
