# SPDX-License-Identifier: 0BSD
"""inspect against real runc, bwrap and heptad sandboxes: faithful ones, and ones with a planted drift."""
import contextlib
import os
import socket
from pathlib import Path

import pytest

from inspecting import FAMILY, can_read_filters, having, inspect, items_of, process_named, row_of, running
from support import as_user, in_container, need, report, run

EVERYONE = ("top", "child", "grandchild")
# A faithful container: what in_container() makes, with these on top.
STRICT = """.process.noNewPrivileges = true | .process.user = {uid: 1000, gid: 1000}
    | .mounts += [{destination: "/mnt", source: ($t + "/data"), type: "bind", options: ["rbind", "ro"]},
                  {destination: "/srv", source: "tmpfs", type: "tmpfs", options: ["noexec"]}]"""


@contextlib.contextmanager
def container(drift="."):
    """Gives runc's pid, and writes intent.json: the configuration as it was before the drift."""
    Path("data/cache").mkdir(parents=True)
    edit = f"{STRICT} | . as $intent | {drift} | .annotations.intent = ($intent | tojson)"
    with running(*in_container(edit), *FAMILY) as shell:
        config, = Path("..").glob("tmp.*/bundle/config.json")
        Path("intent.json").write_text(run("jq", "-r", ".annotations.intent", config).stdout)
        yield int(Path(f"/proc/{shell}/task/{shell}/children").read_text())


def test_a_faithful_container_shows_nothing_looser():
    with container() as runc:
        document = inspect(runc, "--intent", "intent.json")
        deep = inspect(process_named(document, "grandchild")["pid"], "--intent", "intent.json")
    assert document["basis"] == "oci"
    assert [process["role"] for process in document["processes"]] == ["launcher"] + 3 * ["workload"]
    assert not having(document, "looser") and not having(deep, "looser")
    assert "linux.resources.devices" in document["unchecked"]
    if can_read_filters():
        assert not having(document, "unknown")
        calls = items_of(document, "top", "filter")
        assert calls["read"]["effective"] == "allow"
        assert calls["kexec_load"]["effective"] == "EPERM"
        assert calls["personality"]["effective"].endswith("for some arguments")


def without(listing, condition):
    return f"{listing} |= map(select(({condition}) | not))"


RUNC_DRIFTS = {
    "extra capability": ('.process.capabilities.bounding += ["CAP_SYS_ADMIN"]', "caps", "CAP_SYS_ADMIN"),
    "root user": (".process.user.uid = 0", "identity", "uid 0"),
    "extra group": (".process.user.additionalGids = [6]", "identity", "groups 6"),
    "no no_new_privs": (".process.noNewPrivileges = false", "identity", "no_new_privs"),
    "shared network": (without(".linux.namespaces", '.type == "network"'), "namespaces", "net shared"),
    "shared ipc": (without(".linux.namespaces", '.type == "ipc"'), "namespaces", "ipc shared"),
    "missing filter": ("del(.linux.seccomp)", "filter", "no filter"),
    "extra call": ('.linux.seccomp.syscalls += [{names: ["io_uring_setup"], action: "SCMP_ACT_ALLOW"}]',
                   "filter", "io_uring_setup allow"),
    "extra argument": ('.linux.seccomp.syscalls += [{names: ["personality"], action: "SCMP_ACT_ALLOW",'
                       ' args: [{index: 0, value: 262144, op: "SCMP_CMP_EQ"}]}]',
                       "filter", "personality(0x40000"),
    "writable root": (".root.readonly = false", "mounts", "/ writable"),
    "writable submount": ('.mounts += [{destination: "/mnt/cache", source: "tmpfs", type: "tmpfs"}]',
                          "mounts", "/mnt/cache writable"),
    "extra mount": ('.mounts += [{destination: "/media", source: "/etc", options: ["bind", "ro"]}]',
                    "mounts", "/media"),
    "lost noexec": ('(.mounts[] | select(.destination == "/srv")).options = []',
                    "mounts", "/srv lacks noexec"),
    "writable /proc/sys": ('.linux.readonlyPaths -= ["/proc/sys"]', "mounts", "/proc/sys writable"),
    "unmasked path": ('.linux.maskedPaths -= ["/sys/firmware"]', "mounts", "/sys/firmware is not masked"),
    "extra device": ('.linux.devices = [{path: "/dev/kmsg", type: "c", major: 1, minor: 11}]',
                     "devices", "/dev/kmsg"),
    "higher rlimit": (".process.rlimits[0].hard = 2048", "cgroup", "RLIMIT_NOFILE 2048"),
}


@pytest.mark.parametrize("name", RUNC_DRIFTS)
def test_a_drift_in_a_container_is_found_and_nothing_else(name):
    drift, area, words = RUNC_DRIFTS[name]
    if name in ("extra call", "extra argument") and not can_read_filters():
        pytest.skip("needs to read filters")
    if name == "unmasked path" and not Path("/sys/firmware").exists():
        pytest.skip("needs /sys/firmware")
    with container(drift) as runc:
        document = inspect(runc, "--intent", "intent.json")
    assert having(document, "looser") == {(who, area) for who in EVERYONE}
    row = row_of(document, "grandchild", area)
    assert words in f"{row['effective']} {row['note']}"


# What this bwrap gives, as an intent.
BWRAP_INTENT = "ro = data\nwaive = seccomp\nwaive = landlock\nwaive = root-files\n"


def bwrap(*extra, unshare=("--unshare-all",)):
    need("bwrap")
    Path("data/cache").mkdir(parents=True, exist_ok=True)
    Path("intent.ini").write_text(BWRAP_INTENT)
    argv = ["bwrap", *unshare, "--cap-drop", "ALL", "--dev", "/dev", "--proc", "/proc"]
    for folder in ("/usr", "/etc", "/bin", "/lib", "/lib64"):
        if os.path.islink(folder):
            argv += ["--symlink", os.readlink(folder), folder]
        else:
            argv += ["--ro-bind-try", folder, folder]
    for part in ("sys", "sysrq-trigger", "irq", "bus"):
        argv += ["--ro-bind-try", f"/proc/{part}", f"/proc/{part}"]
    data = Path("data").resolve()
    return [*argv, "--tmpfs", "/tmp", "--ro-bind", data, data, *extra, "--remount-ro", "/", "--chdir", "/"]


@pytest.mark.parametrize("who", ["root", "nobody"])
def test_a_faithful_bwrap_shows_nothing_looser(who):
    with running(*as_user(who), *bwrap(), *FAMILY) as pid:
        document = inspect(pid, "--intent", "intent.ini", prefix=as_user(who))
    assert not having(document, "looser")
    assert document["processes"][0]["role"] == "launcher"
    for area in ("identity", "caps", "namespaces", "fds", "devices"):
        assert row_of(document, "grandchild", area)["verdict"] == "match"
    assert items_of(document, "grandchild", "mounts")["/tmp"]["flagged"]


def drifted_bwrap(argv, **options):
    with running(*as_user("nobody"), *argv, **options) as pid:
        return inspect(pid, "--intent", "intent.ini", prefix=as_user("nobody"))


def test_a_directory_leaked_to_a_grandchild_is_found_there_alone():
    leak = os.open("/var", os.O_RDONLY)
    family = ["bash", "-c", f"""
        bash -c '(until [ -e /tmp/top -a -e /tmp/child ]; do sleep 0.01; done
                  exec sh -c "echo ready; read x" grandchild) <&0 &
                 exec {leak}<&-; : >/tmp/child; wait' child <&0 &
        exec {leak}<&-; : >/tmp/top; wait""", "top"]
    document = drifted_bwrap([*bwrap(), *family], pass_fds=[leak])
    os.close(leak)
    assert having(document, "looser") == {("grandchild", "fds")}
    assert f"{leak} -> /var" in row_of(document, "grandchild", "fds")["effective"]
    assert "directory outside its root" in row_of(document, "grandchild", "fds")["note"]


@pytest.mark.parametrize("kind", ["tcp", "unix", "file", "pipe"])
def test_a_leaked_descriptor_is_explained_and_keep_fd_excuses_it(kind):
    if kind == "file":
        leak, words = open("secret", "w"), "secret (file, write)"
    elif kind == "pipe":
        reader, writer = os.pipe()
        os.close(writer)
        leak, words = open(reader), "(pipe, read)"
    elif kind == "tcp":
        leak = socket.create_server(("127.0.0.1", 0))
        words = f"tcp 127.0.0.1:{leak.getsockname()[1]} listening"
    else:
        leak, words = socket.create_server("server", family=socket.AF_UNIX), "unix server listening"
    with leak, running(*bwrap(), *FAMILY, pass_fds=[leak.fileno()]) as pid:
        number = str(leak.fileno())
        for flags in ([], ["--no-attach"]):
            document = inspect(pid, "--intent", "intent.ini", *flags)
            assert having(document, "looser") == {(who, "fds") for who in EVERYONE}
            assert words in items_of(document, "child", "fds")[number]["effective"]
        kept = inspect(pid, "--intent", "-", input=f"{BWRAP_INTENT}keep-fd = {number}\n")
    assert not having(kept, "looser")


@pytest.mark.parametrize("extra, area, words", [
    (["--bind", "{data}/cache", "{data}/cache"], "mounts", "data/cache writable"),
    (["--bind", "/tmp", "/tmp"], "mounts", "/tmp"),
    (["--share-net"], "namespaces", "net shared"),
    (["--cap-add", "CAP_NET_RAW"], "caps", "CAP_NET_RAW"),
])
def test_a_drift_in_bwrap_is_found_by_an_ordinary_user(extra, area, words):
    extra = [word.format(data=Path("data").resolve()) for word in extra]
    document = drifted_bwrap([*bwrap(*extra), *FAMILY])
    assert having(document, "looser") == {(who, area) for who in EVERYONE}
    assert words in row_of(document, "grandchild", area)["effective"]


def test_a_working_directory_left_outside_a_chroot_is_found():
    need("unshare")
    os.mkdir("jail")
    script = "import os; os.chroot('jail'); print('ready', flush=True); os.read(0, 1)"
    with running("unshare", "-r", "/usr/bin/python3", "-c", script, "jailed") as pid:
        document = inspect(pid)
    assert items_of(document, "jailed", "fds")["cwd"]["verdict"] == "looser"


UNIT = """[Unit]
Description=An example
[Service]
ExecStart=/usr/bin/example --token abc
User=nobody
NoNewPrivileges=yes
CapabilityBoundingSet=
PrivateNetwork=yes
PrivateTmp=yes
ProtectSystem=full
ProtectHome=yes
RestrictRealtime=yes
"""


@pytest.mark.parametrize("left_out, area",
                         [(None, None), ("--unshare-net", "namespaces"), ("/var/tmp", "mounts")])
def test_a_unit_is_compared_with_a_sandbox_like_systemd_s(left_out, area):
    need("bwrap")
    Path("example.service").write_text(UNIT)
    argv = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--chdir", "/"]
    argv += ["--unshare-net"] * (left_out != "--unshare-net")
    for folder in {"/tmp", "/var/tmp", "/home", "/root", "/run/user"} - {left_out}:
        argv += ["--tmpfs", folder, "--remount-ro", folder] * os.path.isdir(folder)
    as_user("root")
    with running(*as_user("nobody"), *argv, *FAMILY) as pid:
        document = inspect(pid, "--intent", "example.service")
    assert (document["basis"], document["unchecked"]) == ("systemd", ["RestrictRealtime="])
    assert having(document, "looser") == {(who, area) for who in EVERYONE if area}


LAUNCHES = [[], ["--rw", ".", "--net", "host", "--tmp", "/scratch", "--cap", "NET_RAW"],
            ["--ro", "/", "--allow-mount"], ["--overlay", ".", "--user", "1234"], ["--root", "/"]]


@pytest.mark.parametrize("who, flags", [*((who, flags) for who in ("root", "nobody") for flags in LAUNCHES),
                                        ("root", ["--isolation", "none", "--root", "/"])])
def test_a_launch_brings_its_own_intent(who, flags):
    with running(*as_user(who), "heptad", "run", *flags, "--", *FAMILY) as pid:
        whole = inspect(pid, prefix=as_user(who))
        deep = inspect(process_named(whole, "grandchild")["pid"], prefix=as_user(who))
    assert [process["role"] for process in whole["processes"]] == 2 * ["launcher"] + 3 * ["workload"]
    for document in (whole, deep):
        assert document["basis"] == "launched"
        assert not having(document, "looser") and not having(document, "tighter")
        readable = who == "root" and can_read_filters()
        assert {area for _, area in having(document, "unknown")} == (set() if readable else {"filter"})


@pytest.mark.parametrize("who", ["root", "nobody"])
def test_paths_that_only_landlock_guards_are_unknown(who):
    launch = [*as_user(who), "heptad", "run", "--waive", "namespaces"]
    if run(*launch, "--", "true").returncode:
        pytest.skip("needs Landlock")
    with running(*launch, "--", *FAMILY) as pid:
        document = inspect(pid, prefix=as_user(who))
    assert not having(document, "looser")
    assert "Landlock" in row_of(document, "child", "mounts")["note"]


def test_a_launch_is_looser_than_a_stricter_file():
    Path("strict.ini").write_text("deny-call = uname\npids = 10\n")
    with running("heptad", "run", "--rw", ".", "--net", "host", "--", *FAMILY) as pid:
        document = inspect(pid, "--intent", "strict.ini")
    found = {area for _, area in having(document, "looser")}
    assert found >= {"mounts", "namespaces"} | ({"filter"} if can_read_filters() else set())
    assert row_of(document, "top", "cgroup")["verdict"] in ("looser", "unknown")


def test_cgroup_limits_are_read_with_the_file_that_sets_them():
    limits = ["--memory", "200M", "--pids", "40", "--cpu", "0.5"]
    if run("heptad", "run", *limits, "--", "true").returncode:
        pytest.skip("needs cgroups of its own")
    with running("heptad", "run", *limits, "--", *FAMILY) as pid:
        own = items_of(inspect(pid), "child", "cgroup")
        document = inspect(pid, "--intent", "-", input="memory = 100M\npids = 400\n")
    other = items_of(document, "child", "cgroup")
    assert [own[name]["verdict"] for name in ("memory", "pids", "cpu")] == 3 * ["match"]
    assert "pids.max" in own["pids"]["note"]
    assert other["pids"]["verdict"] == "tighter"
    assert other["memory"]["verdict"] == "looser" or "above" in other["memory"]["note"]


def test_from_inside_a_container_its_namespaces_are_unknown():
    Path("intent.json").write_text('{"ociVersion": "1", "linux": {"namespaces": [{"type": "network"}]}}')
    document = report(*in_container(), "sh", "-c", "heptad inspect $$ --json --intent intent.json; :", "top")
    assert "from outside" in row_of(document, "top", "namespaces")["note"]
    assert {row_of(document, "top", area)["verdict"] for area in ("namespaces", "filter")} == {"unknown"}
