# SPDX-License-Identifier: 0BSD
"""Each control of the namespaces route: what it lets through, what it stops, and failing to apply it."""
import json
import os
import platform
import socket
import subprocess
from pathlib import Path

import pytest

from launching import PYTHON, both_users, heptad_run, inside, output, owned, plan_of
from support import ROOT, as_user, in_container, need, needs_root, report, run

NAMESPACES = {"user": "user", "mnt": "mount", "pid": "pid", "net": "net", "ipc": "ipc", "uts": "uts",
              "cgroup": "cgroup"}
NEWUSER, TIOCSTI = 0x10000000, 0x5412


@pytest.fixture(scope="module")
def caller(tools):
    program = tools / "run_workload"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-o", program, ROOT / "tests/live/run_workload.c", "-lseccomp"],
                   check=True)
    return lambda who, call, *flags: output(who, f"{program} {call}", "--ro", program, *flags)


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


def python(who, code, *flags):
    """"ok", or the name of the errno that the code met."""
    script = f"import errno, os, socket\ntry:\n {code}\n print('ok')\n" \
             "except OSError as e:\n print(errno.errorcode[e.errno])"
    done = run(*heptad_run(who, *flags), *PYTHON, script)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def landlock_abi():
    probes = report("heptad", "probe", "path", "--json")["probes"]
    return int(next(p for p in probes if p["id"] == "path.landlock.abi")["value"] or 0)


@both_users
def test_every_namespace_is_new_unless_waived(who):
    script = "readlink " + " ".join(f"/proc/self/ns/{kind}" for kind in NAMESPACES)
    host = {os.readlink(f"/proc/self/ns/{kind}") for kind in NAMESPACES}
    assert not host & set(output(who, script).split())
    assert host == set(output(who, script, "--waive", "namespaces").split())
    for kind, name in list(NAMESPACES.items())[1:]:
        shared = host & set(output(who, script, "--waive", f"{name}-namespace").split())
        assert [link.split(":")[0] for link in shared] == [kind]


@both_users
def test_only_system_folders_and_grants_are_in_view(who):
    secret, granted = owned(who, "secret"), owned(who, "granted")
    assert output(who, f"ls {granted.parent}; ls -d /usr/bin", "--ro", granted) == "granted\n/usr/bin"
    for path in (secret, "/run", "/root", "/sys"):
        assert inside(who, f"test -e {path}", "--ro", granted).returncode == 1
    assert output(who, "ls /home; ls -A $HOME /tmp | wc -w") == "sandbox\n2"


@both_users
def test_grants_are_as_writable_as_asked(who):
    work = owned(who, "work")
    locked, cache = owned(who, work / "locked"), owned(who, work / "cache")
    flags = ["--rw", work, "--ro", locked, "--tmp", cache]
    output(who, f"echo a >{work}/a; mkdir {work}/d; mv {work}/a {work}/d; echo c >{cache}/c; echo >/tmp/t",
           *flags)
    assert (work / "d/a").read_text() == "a\n" and (work / "d/a").stat().st_uid == work.stat().st_uid
    assert not list(cache.iterdir())
    for path in (locked / "x", "/usr/x", "/x", "/dev/x"):
        assert "Read-only" in inside(who, f"echo >{path}", *flags).stderr
    assert "Read-only" in inside(who, f"chmod 777 {locked}", *flags).stderr


@both_users
@pytest.mark.parametrize("kind", ["--ro", "--tmp", "--overlay"])
def test_an_inner_grant_cannot_be_moved_aside_with_its_folder(who, kind):
    work = owned(who, "work")
    inner = owned(who, owned(who, owned(who, work / "a") / "b") / "c")
    script = "touch a/x a/b/x && mkdir d && mv d e && ! mv a/b a/z && ! mv a z"
    output(who, script, "--rw", work, kind, inner, "--workdir", work)
    assert inner.exists() and (work / "a/b/x").stat().st_uid == work.stat().st_uid


@needs_root
@both_users
def test_a_mount_below_a_grant_is_read_only_with_it_and_never_lost_from_an_overlay(who):
    Path("top/sub").mkdir(parents=True)
    mounted = ["unshare", "-m", "sh", "-c", 'mount -t tmpfs none top/sub && echo a >top/sub/a && exec "$@"', "-"]
    done = run(*mounted, *heptad_run(who, "--ro", "."), "sh", "-c", "cat top/sub/a; touch top/sub/b")
    assert done.stdout == "a\n" and "Read-only" in done.stderr
    done = run(*mounted, *heptad_run(who, "--overlay", "top"), "true")
    assert done.returncode == 125 and f"the mount at {Path.cwd()}/top/sub" in done.stderr
    assert run(*mounted, *heptad_run(who, "--ro", "top", "--overlay", "top/sub"), "true").returncode == 0


@needs_root
def test_root_stands_in_only_for_the_owner_of_a_grant_that_is_split():
    script = """mount -t tmpfs -o mode=755 none /home && mkdir -m 700 /home/own /home/other &&
        touch /home/own/a /home/other/b && chown -R 1234 /home/other && exec "$@" """
    done = run("unshare", "-m", "sh", "-c", script, "-", *heptad_run("root", "--ro", "/home"), "find", "/home",
               "-type", "f")
    assert done.stdout == "/home/own/a\n" and "Permission denied" in done.stderr


@both_users
def test_a_folder_that_is_not_there_yet_may_be_named_through_a_link(who):
    source, keep = owned(who, "source"), owned(who, "keep")
    Path("link").symlink_to(keep)
    output(who, f"echo >{source}/a", "--overlay", source, "--save-changes", "link/new")
    assert Path(f"{keep}/new{source}/a").exists()


def test_the_plan_knows_where_changes_cannot_be_saved():
    heptad_run("nobody")
    flags = ["--overlay", ".", "--save-changes", "/usr/no/such"]
    assert "cannot save changes" in plan_of("nobody", *flags)["routes"][1]["reasons"][0]


@both_users
def test_a_grant_of_everything_keeps_the_private_folders(who):
    assert output(who, "ls -d /var/tmp; echo >$HOME/a; echo >/tmp/a; ls /tmp", "--ro", "/") == "/var/tmp\na"
    assert inside(who, "cat /etc/shadow", "--ro", "/").returncode == 1
    assert not Path("/home/sandbox").exists()


@both_users
def test_overlay_changes_are_discarded_or_saved(who):
    source, keep = owned(who, "so,ur:ce"), owned(who, "keep")
    output(who, "echo old >a; mkdir d; echo >d/b", "--rw", source, "--workdir", source)
    flags = ["--overlay", source, "--workdir", source]
    assert output(who, "echo new >a; rm -r d; cat a; ls", *flags) == "new\na"
    output(who, "echo saved >a", *flags, "--save-changes", keep / "changes")
    assert (source / "a").read_text() == "old\n" and (source / "d/b").exists()
    assert Path(f"{keep}/changes{source}/a").read_text() == "saved\n"
    assert [path.name for path in (keep / "changes").iterdir()] == [source.parts[1]]


@both_users
def test_a_link_works_as_a_grant_unless_a_workload_could_have_planted_it(who):
    work, other = owned(who, "work"), owned(who, "other")
    Path("link").symlink_to(other)
    (work / "out").symlink_to(other)
    output(who, f"echo >{Path.cwd()}/link/a", "--rw", "link")
    assert (other / "a").exists()
    done = inside(who, "true", "--rw", work, "--rw", work / "out")
    assert done.returncode == 125 and "link out of the writable" in done.stderr


@both_users
def test_dev_and_proc_are_minimal(who):
    assert output(who, "echo $(ls /dev); echo >/dev/null; head -c1 /dev/urandom | wc -c") == \
        "fd full null ptmx pts random shm stderr stdin stdout tty urandom zero\n1"
    assert output(who, "echo /proc/[0-9]*; echo name >/proc/self/comm") == "/proc/1 /proc/2"
    options = dict(line.split()[4:6] for line in output(who, "cat /proc/self/mountinfo").splitlines())
    for path in ("/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"):
        assert not os.path.exists(path) or options[path].startswith("ro,")
    assert python(who, "os.openpty()") == "ok"


@both_users
def test_a_device_needs_its_own_grant(who):
    assert inside(who, "test -e /dev/fuse").returncode == 1
    assert "did you mean device?" in inside(who, "true", "--rw", "/dev/zero").stderr
    assert output(who, "head -c2 /dev/zero | wc -c", "--device", "/dev/zero") == "2"


@both_users
def test_the_init_is_out_of_reach(who):
    assert "Permission denied" in inside(who, "cat /proc/1/environ", "--waive", "landlock").stderr
    assert output(who, "kill -9 1; echo alive", "--waive", "landlock") == "alive"


@both_users
def test_capabilities_are_only_those_asked_for(who):
    script = "grep -E '^(Cap|NoNewPrivs)' /proc/self/status | cut -f2"
    assert [int(word, 16) for word in output(who, script).split()] == [0] * 5 + [1]
    assert [int(word, 16) for word in output(who, script, "--user", "0").split()] == [0] * 5 + [1]
    assert [int(word, 16) for word in output(who, script, "--cap", "net_bind_service").split()] == \
        [1 << 10] * 5 + [1]
    bind = "socket.socket().bind(('127.0.0.1', 80))"
    assert python(who, bind) == "EACCES"
    assert python(who, bind, "--cap", "CAP_NET_BIND_SERVICE") == "ok"


@both_users
def test_user_sets_the_ids(who):
    assert output(who, "id -u; id -g", "--user", "1234:99") == "1234\n99"


@both_users
def test_the_environment_is_clean(who, monkeypatch):
    for name, value in {"TERM": "vt100", "LANG": "C", "SECRET": "s", "WANTED": "w"}.items():
        monkeypatch.setenv(name, value)

    def environment(*flags):
        return dict(line.split("=", 1) for line in run(*heptad_run(who, *flags), "env").stdout.splitlines())

    assert set(environment()) == {"PATH", "TERM", "LANG", "HOME"}
    more = environment("--env", "WANTED", "--env", "A=b=c", "--env", "UNSET")
    assert (more["WANTED"], more["A"], "UNSET" in more, "SECRET" in more) == ("w", "b=c", False, False)


@both_users
def test_descriptors_are_closed_unless_kept(who):
    Path("data").write_text("kept")
    with open("data") as data:
        fd = data.fileno()
        assert output(who, "ls /proc/$$/fd", pass_fds=[fd]).split() == ["0", "1", "2"]
        kept = run(*heptad_run(who, "--keep-fd", fd), *PYTHON, f"print(open({fd}).read())", pass_fds=[fd])
        assert kept.stdout == "kept\n"
    done = inside(who, "true", "--keep-fd", "3")
    assert done.returncode == 125 and "not open" in done.stderr


@both_users
def test_landlock_holds_where_a_descriptor_leads_around_the_mounts(who):
    outside = owned(who, "outside", 0o755)
    (outside / "a").write_text("seen")
    fd = os.open(outside, os.O_PATH)
    script, flags = f"cat /proc/self/fd/{fd}/a", ["--keep-fd", fd]
    assert "Permission denied" in inside(who, script, *flags, pass_fds=[fd]).stderr
    assert output(who, script, *flags, "--waive", "landlock", pass_fds=[fd]) == "seen"
    os.close(fd)


@both_users
def test_the_working_directory_is_kept_only_if_granted(who):
    assert output(who, "pwd", "--ro", ".") == str(Path.cwd())
    assert output(who, "pwd") == "/home/sandbox"


@needs_root
def test_a_resolver_file_in_run_comes_with_the_network():
    script = """mkdir up work && mount -t overlay -o lowerdir=/etc,upperdir=up,workdir=work none /etc &&
        mount -t tmpfs none /run && echo nameserver 127.0.0.53 >/run/stub &&
        ln -sf ../run/stub /etc/resolv.conf &&
        heptad run --net host -- cat /etc/resolv.conf && ! heptad run -- cat /etc/resolv.conf"""
    done = run("unshare", "-m", "sh", "-c", script)
    assert (done.returncode, done.stdout) == (0, "nameserver 127.0.0.53\n"), done.stderr


@needs_root
def test_root_has_no_power_over_files_but_its_grants_work():
    assert "Permission denied" in inside("root", "cat /etc/shadow", "--ro", "/etc").stderr
    assert inside("root", "head -c1 /etc/shadow >/dev/null", "--waive", "root-files").returncode == 0
    theirs = owned("root", "theirs")
    os.chown(theirs, 1234, 1234)
    output("root", f"echo >{theirs}/a", "--rw", theirs)
    assert (theirs / "a").stat().st_uid == 1234


@needs_root
def test_root_cannot_be_left_a_setuid_program():
    assert python("root", "open('a', 'w'); os.chmod('a', 0o755)", "--rw", ".") == "ok"
    assert python("root", "os.chmod('a', 0o4755)", "--rw", ".") == "EPERM"
    assert python("root", "os.open('b', os.O_CREAT, 0o2755)", "--rw", ".") == "EPERM"


@needs_root
def test_root_can_reopen_its_streams():
    assert output("root", "cat /dev/stdin >/dev/stdout", input="piped") == "piped"
    with open("log", "w") as log:
        subprocess.run([*heptad_run("root"), "sh", "-c", "echo a; echo b >/dev/stderr"], stdout=log,
                       stderr=log, stdin=subprocess.DEVNULL, check=True)
    assert Path("log").read_text() == "a\nb\n"


@both_users
def test_the_network_is_loopback_alone_unless_shared(who, listener):
    connect = f"socket.create_connection(('127.0.0.1', {listener}))"
    own = "s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname())"
    assert python(who, own) == "ok"
    assert python(who, connect) == "ECONNREFUSED"
    assert python(who, connect, "--net", "host") == "ok"
    assert python(who, connect, "--waive", "net-namespace") == "EPERM"


@both_users
def test_a_unix_socket_needs_a_writable_grant_or_its_own(who):
    if landlock_abi() < 9:
        pytest.skip("needs Landlock ABI 9")
    path, name = Path("socket").resolve(), f"\0{Path.cwd()}"
    with socket.socket(socket.AF_UNIX) as named, socket.socket(socket.AF_UNIX) as abstract:
        for server, address in ((named, str(path)), (abstract, name)):
            server.bind(address)
            server.listen()
        path.chmod(0o777)
        connect = "socket.socket(socket.AF_UNIX).connect(%r)"
        assert python(who, connect % str(path), "--ro", ".") == "EACCES"
        assert python(who, connect % str(path), "--rw", ".") == "ok"
        assert python(who, connect % str(path), "--ro", path) == "ok"
        assert python(who, connect % name, "--net", "host") == "EPERM"
        assert python(who, connect % name, "--net", "host", "--waive", "landlock") == "ok"


@both_users
def test_tcp_port_rules(who, listener):
    if landlock_abi() < 4:
        pytest.skip("needs Landlock ABI 4")
    address = ("127.0.0.1", listener)
    allowed, other = (["--net", "host", "--tcp-connect", port] for port in (listener, 1))
    assert python(who, f"socket.create_connection({address})", *allowed) == "ok"
    assert python(who, f"socket.create_connection({address})", *other) == "EACCES"
    assert python(who, f"socket.create_connection({address})", *other, "--allow-mount") == "EACCES"
    assert python(who, f"socket.socket().sendto(b'x', socket.MSG_FASTOPEN, {address})", *other) == "ENOTSUP"
    assert python(who, "socket.socket(proto=262)", *other) == "EAFNOSUPPORT"
    assert python(who, "socket.socket().bind(('127.0.0.1', 0))", *other) == "EACCES"
    assert python(who, "socket.socket().bind(('127.0.0.1', 0))", *other, "--tcp-bind", "0") == "ok"


@both_users
@pytest.mark.parametrize("call, filtered, unfiltered", [
    ("native getpid", "ok", "ok"),
    (f"native unshare {NEWUSER}", "EPERM", "ok"),
    ("native clone3 0 0", "ENOSYS", "EINVAL"),
    ("native sysfs 3", "ENOSYS", None),
    ("native keyctl 9999", "EPERM", None),
    (f"native ioctl 99 {TIOCSTI + (1 << 32)}", "EPERM", "EBADF"),
    ("native socket 40 1", "EAFNOSUPPORT", None),
    ("compat getpid", "ok", "ok"),
    (f"compat unshare {NEWUSER}", "EPERM", "ok"),
    ("compat mount", "EPERM", "EFAULT"),
])
def test_the_filter(who, caller, call, filtered, unfiltered):
    if call.startswith("compat") and platform.machine() != "x86_64":
        pytest.skip("makes 32-bit calls only on x86_64")
    assert caller(who, call) == filtered
    assert not unfiltered or caller(who, call, "--waive", "seccomp") == unfiltered


@both_users
def test_calls_can_be_added_and_removed(who, caller):
    assert caller(who, f"native unshare {NEWUSER}", "--allow-call", "unshare") == "ok"
    assert caller(who, "native getpgid", "--deny-call", "getpgid") == "EPERM"


@both_users
def test_allow_mount_adds_mounts_but_cannot_undo_ours(who):
    need("mount")
    script = "mkdir /tmp/m && mount -t tmpfs none /tmp/m && grep -c ' /tmp/m ' /proc/self/mountinfo"
    assert inside(who, script).returncode != 0
    assert output(who, script, "--allow-mount") == "1"
    for undo in ("mount -o remount,bind,rw .", "umount -l /proc/sys", "unshare -U true"):
        assert inside(who, undo, "--allow-mount", "--ro", ".").returncode not in (0, 125, 127)


@both_users
def test_root_folder_is_used_and_left_alone(who):
    root = owned(who, "root")
    (root / "var").mkdir()
    (root / "marker").write_text("other root")
    work = owned(who, "work")
    flags = ["--root", root, "--rw", work, "--ro", "/usr", "--env", "PATH=/usr/bin"]
    for name in ("lib", "lib64", "bin"):
        (root / name).symlink_to(f"usr/{name}")
    assert output(who, f"cat /marker; echo >{work}/a; test ! -e /etc", *flags) == "other root"
    assert "Read-only" in inside(who, "echo >/marker", *flags).stderr
    assert sorted(path.name for path in root.iterdir()) == ["bin", "lib", "lib64", "marker", "var"]
    assert (work / "a").exists() and not list((root / "var").iterdir())


@both_users
def test_everyday_tools_work(who):
    need("gcc", "git")
    work = owned(who, "work")
    script = """echo 'int main(void) { return 0; }' >a.c && gcc a.c && ./a.out &&
        git init -q && git add a.c &&
        git -c user.name=a -c user.email=a@example.org commit -qm a && /usr/bin/python3 -c '
import multiprocessing, threading
threading.Thread().start()
print(multiprocessing.Pool(2).map(abs, [-1]))'"""
    assert output(who, script, "--rw", work, "--workdir", work) == "[1]"


@both_users
@pytest.mark.parametrize("wall, asked, waiver", [
    (f"--errno-if clone:1:0:{NEWUSER}", "namespace", None),
    ("--errno-if clone:28:0:0x20000", "mount namespace", "mount-namespace"),
    ("--errno-if clone:28:0:0x20000000", "pid namespace", "pid-namespace"),
    ("--errno-if clone:28:0:0x40000000", "network namespace", "net-namespace"),
    ("--errno-if clone:28:0:0x8000000", "ipc namespace", "ipc-namespace"),
    ("--errno-if clone:28:0:0x4000000", "uts namespace", "uts-namespace"),
    ("--errno unshare:1", "cgroup namespace", "cgroup-namespace"),
    ("--errno-if socket:1:0:16", "loopback", "net-namespace"),
    ("--errno mount_setattr:1", "mounts", "mount-namespace"),
    ("--errno pivot_root:1", "mounts", "mount-namespace"),
    ("--kill move_mount", "mounts", "mount-namespace"),
    ("--kill open_tree", "mounts", "mount-namespace"),
    ("--kill landlock_create_ruleset", "Landlock", "landlock"),
    ("--errno setsid:1", "session", None),
    ("--errno dup2:1 --errno dup3:1", "descriptors", None),
    ("--errno-if prctl:1:0:24", "bounding set", "bounding-set"),
    ("--errno setresuid:1", "setresuid", None),
    ("--errno capset:1", "capset", None),
    ("--errno-if prctl:1:0:38", "no_new_privs", None),
    ("--errno landlock_create_ruleset:38", "Landlock", "landlock"),
    ("--errno landlock_add_rule:1", "Landlock", "landlock"),
    ("--errno landlock_restrict_self:1", "Landlock", "landlock"),
    ("--errno seccomp:22", "seccomp", "seccomp"),
])
def test_a_control_that_cannot_be_applied_stops_the_launch(who, wall, asked, waiver):
    heptad_run(who)
    work = owned(who, "work", 0o777)
    work.chmod(0o777)
    launch = [*as_user(who), "wall", *wall.split(), "--", "heptad", "run", "--rw", work]
    done = run(*launch, "--", "touch", work / "started")
    assert done.returncode == 125 and asked in done.stderr.splitlines()[0], done.stderr
    assert not (work / "started").exists()
    if waiver:
        assert f"--waive {waiver}" in done.stderr
        done = run(*launch, "--waive", waiver, "--report", "report.json", "--", "touch", work / "started")
        assert done.returncode == 0 and (work / "started").exists(), done.stderr
        assert json.loads(Path("report.json").read_text())["waivers"] == [waiver]


@needs_root
def test_root_is_refused_a_grant_that_only_its_power_could_use():
    work = owned("root", "work")
    done = inside("root", "true", "--waive", "mount-namespace", "--rw", work)
    assert done.returncode == 125 and "--waive root-files" in done.stderr


@both_users
def test_inherited_landlock_is_named_and_what_is_offered_works(who):
    heptad_run(who)
    walled = [*as_user(who), "wall", "--ro", "/", "--rw", "/dev", "--rw", "/tmp", "--", "heptad"]
    plan = report(*walled, "plan", "--json")
    assert plan["routes"][1]["obstacles"][0]["cause"] == "landlock-fs"
    offer = next(offer for offer in plan["alternatives"] if offer["route"] == "namespaces")
    assert not {"namespaces", "user-namespace"} <= set(offer["waivers"])
    assert run(*walled, "run", *offer["flags"].split(), "--", "echo", "ran").stdout == "ran\n"


DOCKER = '.linux.seccomp.syscalls |= map(.names -= ["clone", "unshare", "mount"] | select(.names != [])) + ' \
         '[{names: ["clone"], action: "SCMP_ACT_ALLOW", ' \
         'args: [{index: 0, value: 2114060288, valueTwo: 0, op: "SCMP_CMP_MASKED_EQ"}]}]'


@pytest.mark.parametrize("uid", [0, 65534])
def test_a_container_without_namespaces_is_offered_landlock_and_seccomp(uid):
    owned("root", "hidden", 0o755).joinpath("a").write_text("a")
    owned("root", "out").chmod(0o777)
    contained = in_container(f"{DOCKER} | .process.user.uid = {uid}")
    plan = report(*contained, "heptad", "plan", "--json")
    assert plan["route"] is None and plan["routes"][1]["obstacles"][0]["cause"] == "seccomp-errno"
    offer = next(offer for offer in plan["alternatives"] if offer["route"] == "namespaces")
    assert offer["flags"] == "--waive namespaces" and len(offer["loses"]) == 7
    script = "echo >out/a; cat hidden/a; echo >$HOME/b && echo $HOME; /usr/bin/python3 -Sc 'import socket; " \
             "socket.socket()'"
    done = run(*contained, "heptad", "run", "--waive", "namespaces", "--rw", "out", "--workdir", ".", "--",
               "sh", "-c", script)
    assert Path("out/a").exists() and "heptad-home" in done.stdout
    assert "hidden/a: Permission denied" in done.stderr and "PermissionError" in done.stderr


def test_a_container_that_masks_proc_is_offered_the_hosts():
    contained = in_container()
    done = run(*contained, "heptad", "run", "--", "true")
    assert done.returncode == 125 and "proc-overmounted" in done.stderr and "--waive proc" in done.stderr
    done = run(*contained, "heptad", "run", "--waive", "proc", "--", "sh", "-c", "echo a >/proc/self/comm")
    assert "Read-only" in done.stderr


@needs_root
def test_root_that_cannot_become_nobody_is_refused():
    done = run("unshare", "--map-root-user", *heptad_run("root"), "echo", "started")
    assert (done.returncode, done.stdout) == (125, "") and "--waive root-files" in done.stderr
