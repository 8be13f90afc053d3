# SPDX-License-Identifier: 0BSD
"""`heptad probe` against real walls, each beside the same probe without the wall."""
import ctypes
import json
import os
import socket
from pathlib import Path

import pytest

from support import as_user, in_container, need, needs_root, report, run

PLANES = ["identity", "syscall", "path", "network", "device", "resource", "virtualization"]
GVISOR = ["runsc", "--network=none", "--ignore-cgroups", "--platform=ptrace"]


def index(document):
    return {probe["id"]: probe for probe in document["probes"]}


def probe(prefix, *words):
    return index(report(*prefix, "heptad", "probe", "--json", *words))


def verdict(finding):
    return finding["result"], finding["errno"] or finding["signal"]


def after(script, *flags):
    """A prefix that runs `script` as root of new user and mount namespaces, then the command."""
    prefix = ["unshare", "-Urm", *flags]
    if run(*prefix, "true").returncode:
        pytest.skip("needs user namespaces")
    return [*prefix, "sh", "-ec", script + '\nexec "$@"', "sh"]


def filtered(probes):
    return {name: verdict(found) for name, found in probes.items()
            if found["plane"] == "syscall" and found["result"] == "denied"}


def needs_no_filter():
    if "Seccomp:\t0" not in Path("/proc/self/status").read_text():
        pytest.skip("needs to start without a seccomp filter")


@pytest.mark.parametrize("who", ["root", "nobody"])
def test_measures_every_plane(who):
    document = report(*as_user(who), "heptad", "probe", "--json")
    probes = index(document)
    assert len(probes) == len(document["probes"]) >= 150
    assert [row["plane"] for row in document["planes"]] == PLANES
    assert document["epoch"]["boot_id"] == Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    assert document["epoch"]["kernel"] == os.uname().release
    for found in probes.values():
        assert found["operation"] and found["result"] in ("allowed", "denied", "absent", "unknown")
        assert found["reason"] or found["result"] != "unknown"
    if who == "nobody":
        assert verdict(probes["identity.mount.here"]) == ("denied", "EPERM")
        assert probes["identity.mount.tmpfs"]["result"] == "unknown"
    works = run(*as_user(who), "unshare", "-Urmpf", "--mount-proc", "true").returncode == 0
    assert (probes["identity.userns.mount.proc"]["result"] == "allowed") == works


def test_no_filter_no_filtered_call():
    needs_no_filter()
    assert filtered(probe(as_user("nobody"), "syscall")) == {}


def test_tells_errno_from_kill_and_old_interface_from_new():
    needs_no_filter()
    wall = ["wall", "--errno", "mount:1", "--kill", "sync", "--errno", "clone3:38", "--kill", "fsopen",
            "--errno-if", f"unshare:13:0:{0x10000000}", "--"]
    assert filtered(probe(wall, "syscall")) == {
        "syscall.mount": ("denied", "EPERM"), "syscall.sync": ("denied", "SIGSYS"),
        "syscall.clone3": ("denied", "ENOSYS"), "syscall.fsopen": ("denied", "SIGSYS"),
        "syscall.unshare.newuser": ("denied", "EACCES")}


def test_without_a_shadow_filter_bad_arguments_are_the_witness():
    probes = probe(["wall", "--errno", "seccomp:1", "--errno", "prctl:1", "--errno", "mount:1",
                    "--kill", "setns", "--"], "syscall")
    assert probes["syscall.umount2"]["result"] == "allowed"
    assert verdict(probes["syscall.setns"]) == ("denied", "SIGSYS")
    assert probes["syscall.mount"]["result"] == probes["syscall.sync"]["result"] == "unknown"


def test_a_filters_enosys_is_not_taken_for_absence():
    found = probe(["wall", "--errno", "landlock_create_ruleset:38", "--"], "path.landlock.abi")
    assert verdict(found["path.landlock.abi"]) == ("denied", "ENOSYS")


def test_a_kill_costs_only_the_probe_that_was_killed():
    plain = probe(after(""))
    calls = ["fsopen", "ptrace", "mknodat", "sethostname", "memfd_create", "landlock_restrict_self"]
    killed = probe([*after(""), "wall", *[word for call in calls for word in ("--kill", call)], "--"])
    for name in ("identity.mount.fsopen", "identity.userns.utsns.use", "virtualization.ptrace.traceme",
                 "virtualization.ptrace.seize", "device.null.mknod", "path.memfd.exec"):
        assert verdict(killed[name]) == ("denied", "SIGSYS")
    for name in ("identity.pivot_root", "identity.userns.mount.proc", "identity.userns.pivot_root",
                 "device.null.write", "virtualization.notify.inject", "network.connect.tcp"):
        assert verdict(killed[name]) == verdict(plain[name])


@pytest.mark.parametrize("call", ["unshare", "mount", "unlink", "socket", "statfs", "ioctl", "seccomp",
                                  "uname", "readlinkat"])
@pytest.mark.parametrize("rule", ["--kill {}", "--errno {}:0", "--errno {}:1"])
def test_leaves_nothing_behind_whatever_a_filter_does(call, rule):
    script = f"""mount -t tmpfs none /tmp; mount -t tmpfs none /dev/shm; cat /proc/self/mountinfo >before
        wall {rule.format(call)} -- heptad probe --json >report
        cmp before /proc/self/mountinfo; ip -o link show lo
        find /tmp /dev/shm -mindepth 1; echo /proc/[0-9]*"""
    done = run(*after(script, "-npf", "--mount-proc"), "true")
    assert done.returncode == 0, done.stderr
    link, processes = done.stdout.splitlines()
    assert "DOWN" in link and processes == "/proc/1"
    assert sorted(os.listdir()) == ["before", "report"]
    assert len(json.loads(Path("report").read_text())["probes"]) >= 150


@pytest.mark.parametrize("script, name, expected", [
    ("mount -t tmpfs -o noexec none /tmp", "path.tmp.exec", ("denied", "EACCES")),
    ("mount -t tmpfs -o ro none /tmp", "path.tmp.write", ("denied", "EROFS")),
    ("mount -t tmpfs -o size=4k none /tmp; echo >/tmp/f", "resource.blocks.tmp", ("denied", None)),
    ("mount -t tmpfs -o nr_inodes=1 none /tmp", "resource.inodes.tmp", ("denied", None)),
    ("echo 0 >/proc/sys/user/max_user_namespaces", "identity.userns.create", ("denied", "ENOSPC")),
    ("mount --bind /dev/null /proc/uptime", "identity.userns.mount.proc", ("denied", "EPERM")),
    ("touch f; mount --bind f /dev/urandom", "device.urandom.node", ("absent", None)),
    ("mount --bind /dev/urandom /dev/urandom; mount -o remount,bind,nodev /dev/urandom",
     "device.urandom.open", ("denied", "EACCES")),
    ("ip link set lo down", "network.loopback", ("denied", None)),
    ("ip route del default", "network.route.ipv4", ("absent", "ENETUNREACH")),
    ("ip route replace blackhole default", "network.route.ipv4", ("denied", "EINVAL")),
    ("ip route replace prohibit default", "network.route.ipv4", ("denied", "EACCES")),
    ("ip route replace unreachable default", "network.route.ipv4", ("denied", "EHOSTUNREACH")),
    ("ulimit -v 40000", "resource.memory.reserve", ("denied", "ENOMEM")),
    ("ulimit -f 0", "path.tmp.write", ("denied", "EFBIG")),
])
def test_sees_a_wall_and_its_absence(script, name, expected):
    network = "ip link set lo up; ip route add default dev lo\n"
    if probe(after(network, "-n"), name)[name]["result"] != "allowed":
        assert name == "identity.userns.mount.proc"
        pytest.skip("/proc is covered already")
    assert verdict(probe(after(network + script, "-n"), name)[name]) == expected


def test_sees_a_landlock_domain():
    plain = probe([], "path")
    if plain["path.landlock.enforce"]["result"] != "allowed":
        pytest.skip("needs Landlock")
    walled = probe(["wall", "--ro", "/", "--rw", ".", "--"], "path", "identity.userns.mount.private")
    assert int(walled["path.landlock.layers"]["value"]) == int(plain["path.landlock.layers"]["value"]) + 1
    assert verdict(walled["path.tmp.write"]) == ("denied", "EACCES")
    assert walled["identity.userns.mount.private"]["result"] != "allowed"


def test_without_proc():
    document = report(*after("mount -t tmpfs none /proc"), "heptad", "probe", "--json")
    probes = index(document)
    assert document["epoch"]["id"] and document["epoch"]["boot_id"] is None
    assert probes["identity.uid"]["value"] == "0"
    assert probes["identity.mount.tmpfs"]["result"] == probes["path.tmp.write"]["result"] == "allowed"
    for name in ("identity.uid_map", "identity.userns.map", "resource.sysctl.pid_max", "path.apparmor"):
        assert probes[name]["result"] == "unknown"


def test_few_descriptors_change_no_verdict():
    plain, tight = probe([]), probe(["prlimit", "--nofile=5"])
    for name, found in tight.items():
        assert found["result"] in (plain[name]["result"], "unknown"), name
    assert sum(found["result"] == "unknown" for found in tight.values()) < len(tight) / 4


def test_the_board_mentions_a_tight_rlimit():
    assert "64 open files" in run("prlimit", "--nofile=64", "heptad", "probe", "resource").stdout


def test_with_no_task_left_it_says_so_and_still_reads_the_limits():
    document = report(*as_user("nobody"), "prlimit", "--nproc=1", "heptad", "probe", "--json")
    probes = index(document)
    assert document["headline"] == "You cannot start a process here."
    assert verdict(probes["resource.fork"]) == ("denied", "EAGAIN")
    assert probes["resource.rlimit.nproc"]["value"] == "1"
    assert "cannot fork" in probes["identity.userns.create"]["reason"]


def test_a_probe_that_hangs_is_unknown_and_the_rest_go_on():
    script = "mkfifo pipe; mount --bind pipe /proc/sys/kernel/pid_max"
    probes = probe(after(script), "resource")
    assert "deadline" in probes["resource.sysctl.pid_max"]["reason"]
    assert probes["resource.sysctl.threads-max"]["result"] == "allowed"


def test_root_that_cannot_mount_in_a_container():
    document = report(*in_container(), "heptad", "probe", "--json")
    probes = index(document)
    assert document["headline"].startswith("You cannot mount")
    assert "uid 0, 14 capabilities, 1 seccomp filter" in document["seen_from"]
    assert document["environment"]
    assert verdict(probes["identity.mount.here"]) == ("denied", "EPERM")
    assert verdict(probes["syscall.bpf"]) == ("denied", "EPERM")
    assert probes["syscall.mount"]["result"] == "allowed"


def test_covers_every_call_that_the_container_profile_refuses():
    profile = Path("/usr/share/containers/seccomp.json")
    if not profile.exists():
        pytest.skip("needs golang-github-containers-common")
    name_of = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_num_arch
    name_of.restype = ctypes.c_char_p
    native = {name.decode() for number in range(451) if (name := name_of(0, number))}
    always_allowed = {name for rule in json.loads(profile.read_text())["syscalls"] for name in rule["names"]
                      if rule["action"] == "SCMP_ACT_ALLOW" and not rule["args"]
                      and not rule["includes"].get("caps")}
    probed = {name.split(".")[1] for name in probe([], "syscall")}
    assert native - always_allowed - probed <= {"uretprobe", "uprobe"}  # which no filter sees


@needs_root
def test_tells_the_truth_inside_gvisor():
    need("runsc")
    document = report(*GVISOR, "--root", Path("runsc").resolve(), "do", "heptad", "probe", "--json")
    probes = index(document)
    assert "gvisor" in [layer["id"] for layer in document["environment"]]
    assert filtered(probes) == {}
    assert verdict(probes["syscall.bpf"])[0] != "denied"
    assert verdict(probes["path.landlock.abi"]) == ("absent", "ENOSYS")
    assert probes["path.tmp.exec"]["result"] == probes["network.connect.unix"]["result"] == "allowed"
    # It has no time namespaces, though some versions return 0 when asked for one.
    assert probes["identity.timens.create"]["result"] != "allowed"


@pytest.mark.parametrize("prefix, expected", [
    (["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"], "bubblewrap"),
    (["env", "container=podman"], "podman"),
    (["env", "container=lxc"], "lxc"),
    (["env", "container=firejail"], "firejail"),
    (["env", "KUBERNETES_SERVICE_HOST=set"], "kubernetes"),
])
def test_names_the_environment_with_its_evidence(prefix, expected):
    need(prefix[0])
    if run(*prefix, "true").returncode:
        pytest.skip(f"{prefix[0]} does not work here")
    layers = report(*prefix, "heptad", "probe", "--json", "identity.uid")["environment"]
    assert [layer["evidence"] for layer in layers if layer["id"] == expected][0]


@pytest.mark.parametrize("cgroup, unit", [
    ("0::/system.slice/web.service", "web.service"),
    ("1:name=systemd:/system.slice/db.service/payload\n0::/", "db.service"),
    ("0::/user.slice/user-1000.slice/user@1000.service/app.slice/terminal.scope", None),
])
def test_names_a_service_but_not_a_terminal(cgroup, unit):
    Path("cgroup").write_text(cgroup + "\n")
    prefix = after("mount --bind cgroup /proc/$$/cgroup")
    layers = report(*prefix, "heptad", "probe", "--json", "identity.uid")["environment"]
    assert next((layer["name"] for layer in layers if layer["id"] == "systemd"), None) == unit


def test_keeps_a_proxys_password_out_of_the_report():
    done = run("env", "https_proxy=http://me:hunter2@proxy.invalid", "heptad", "probe", "--json", "network")
    assert "https_proxy" in done.stdout and "hunter2" not in done.stdout


def test_connects_to_a_named_target():
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        words = ["network.loopback", "--target", f"127.0.0.1:{server.getsockname()[1]}"]
        assert verdict(probe([], *words)["network.target.connect"]) == ("unknown", "ECONNREFUSED")
        server.listen()
        assert probe([], *words)["network.target.connect"]["result"] == "allowed"


def test_the_epoch_moves_with_the_confinement():
    def epoch(*prefix):
        return report(*prefix, "heptad", "probe", "--json", "identity.uid")["epoch"]["id"]

    assert epoch() == epoch() == report("heptad", "probe", "--json")["epoch"]["id"]
    assert epoch() != epoch("wall", "--errno", "acct:1", "--")


@pytest.mark.parametrize("as_json", [False, True])
def test_watch_prints_only_the_change(as_json):
    script = f"""ip link set lo up; mkfifo started
        heptad watch --interval 0.01 --until-change {'--json' if as_json else ''} network.loopback 2>started &
        read -r line <started; ip link set lo down; wait $! || exit"""
    done = run(*after(script, "-n"), "true")
    assert done.returncode == 1
    (line,) = done.stdout.splitlines()
    if as_json:
        change = json.loads(line)
        assert (change["before"]["result"], change["after"]["result"]) == ("allowed", "denied")
        assert change["guide"] == ["loopback-down"]
    else:
        assert "network.loopback was allowed, now denied" in line


@pytest.mark.parametrize("call", ["prctl", "setsid", "dup2"])
def test_a_kill_for_what_sets_a_child_up_costs_no_other_verdict(call):
    needs_no_filter()
    plain = probe(["wall", "--errno", "acct:1", "--"])
    killed = probe(["wall", "--errno", "acct:1", "--kill", call, "--"])
    assert filtered(killed) == {"syscall.acct": ("denied", "EPERM"),
                                **({"syscall.prctl": ("denied", "SIGSYS")} if call == "prctl" else {})}
    changed = [found for name, found in killed.items() if verdict(found) != verdict(plain[name])]
    assert all(found["signal"] == "SIGSYS" or found["result"] == "unknown" for found in changed)
    assert len(changed) < 20


def test_a_killed_probe_leaves_no_zombie_where_nothing_reaps():
    script = """import os, subprocess
subprocess.run("wall --kill ptrace --kill recvmsg -- heptad probe virtualization".split(), check=True)
print(*(name for name in os.listdir("/proc") if name.isdigit()))"""
    done = run(*after("", "-pf", "--mount-proc"), "python3", "-c", script)
    assert done.stdout.splitlines()[-1] == "1"
