# SPDX-License-Identifier: 0BSD
"""inspect against bundles with a root folder of their own, as `runc spec` writes them, and against drifts
that leave every flag and path name as intended."""
import contextlib
import json
import os
import pty
from pathlib import Path

import pytest

from inspecting import FAMILY, can_read_filters, having, inspect, items_of, process_named, row_of, running
from support import as_user, need, run

LIBRARIES = [path for path in ("/usr", "/bin", "/lib", "/lib64") if os.path.exists(path)]
# A loop device that no machine has, since only the node is looked at.
LOOP = '.linux.devices = [{path: "/dev/disk", type: "b", major: 7, minor: 9000}]'


def bind(source, destination, access="ro"):
    options = json.dumps(["rbind", access])
    return f'.mounts += [{{destination: "{destination}", source: ({source}), options: {options}}}]'


DATA = bind('$here + "/data"', "/data", "rw")


@contextlib.contextmanager
def bundle(intent=".", drift=".", who="root", name="bundle"):
    """Gives runc's pid. NAME/intent.json is the configuration as it was before the drift."""
    need("runc", "jq")
    prefix = as_user(who)
    assert not run(*prefix, "mkdir", "-p", f"{name}/rootfs/secrets", "data/part", "other").returncode
    Path(name, "rootfs").chmod(0o777)
    run(*prefix, "runc", "spec", "-b", name, *["--rootless"] * (who != "root"))
    edits = [".process += {terminal: false, args: $ARGS.positional}", 'del(.linux.resources)',
             *(bind(f'"{path}"', path) for path in LIBRARIES), intent]
    spec = Path(name, "config.json").read_text()
    for file, last in (("intent.json", "."), ("config.json", drift)):
        edited = run("jq", "--arg", "here", Path.cwd(), " | ".join([*edits, last]), "--args", "--", *FAMILY,
                     input=spec)
        assert edited.stdout, edited.stderr
        Path(name, file).unlink(missing_ok=True)
        Path(name, file).write_text(edited.stdout)
    with running(*prefix, "runc", "--root", f"{name}/state", "run", "-b", name,
                 f"{name}-{os.getpid()}") as pid:
        yield pid


def areas(document, verdict):
    return {area for _, area in having(document, verdict)}


MAPPED = """.linux.namespaces += [{type: "user"}] | .process.user = {uid: 1000, gid: 1000}
    | .linux.uidMappings = [{containerID: 0, hostID: 100000, size: 65536}]
    | .linux.gidMappings = .linux.uidMappings"""
FAITHFUL = {
    "plain": ("root", "."),
    "rootless": ("nobody", DATA),
    "mapped": ("root", f"{MAPPED} | {DATA}"),
    "no capabilities": ("root", "del(.process.capabilities)"),
    "limits and hooks": ("root", """.linux.resources = {pids: {limit: 50}, memory: {limit: 100000000},
        cpu: {quota: 33333, period: 100000}} | .hooks.prestart = [{path: "/bin/true"}]"""),
    "devices": ("root", f"{LOOP} | " + bind('"/"', "/host", "rw")),
    "relative source": ("root", bind('"../data"', "/data")),
}


@pytest.mark.parametrize("name", FAITHFUL)
def test_a_faithful_bundle_shows_nothing_looser_to_anyone(name):
    who, intent = FAITHFUL[name]
    with bundle(intent, who=who) as runc:
        whole = inspect(runc, "--intent", "bundle/intent.json")
        outsider = inspect(runc, "--intent", "bundle/intent.json", prefix=as_user("nobody"))
    assert not having(whole, "looser") and not having(outsider, "looser")
    assert not having(whole, "unknown") and "root.path" not in whole["unchecked"]
    if who == "root":
        assert areas(outsider, "unknown") >= {"fds", "namespaces", "devices"}


DRIFTS = {
    "another source": (DATA, '.mounts[-1].source = $here + "/other"', "mounts", "/data shows"),
    "the source's parent": (DATA, ".mounts[-1].source = $here", "mounts", "/data shows"),
    "a stranger below a bind": (DATA, bind('"/etc"', "/data/part"), "mounts", "/data/part shows /etc"),
    "another root": ('.root.path = $here + "/bundle/rootfs"', '.root.path = $here + "/other"',
                     "mounts", "/ shows"),
    "the host's proc": (".", '(.mounts[] | select(.type == "proc")) += {type: "bind", source: "/proc",'
                        ' options: ["bind"]}', "mounts", "/proc is shared"),
    "a mask with files in it": ('.linux.maskedPaths += ["/secrets"]', '.linux.maskedPaths -= ["/secrets"] | '
                                + bind('"/dev/shm"', "/secrets"), "mounts", "/secrets is not masked"),
    "another device": (LOOP, ".linux.devices[0].minor = 9001", "devices", "7:9001"),
    "another group": (".", ".process.user.gid = 6", "identity", "gid 6"),
    "unasked capabilities": ("del(.process.capabilities)",
                             '.process.capabilities.bounding = ["CAP_KILL"]', "caps", "CAP_KILL"),
}


@pytest.mark.parametrize("name", DRIFTS)
def test_a_drift_behind_the_intended_name_is_found(name):
    intent, drift, area, words = DRIFTS[name]
    with bundle(intent, drift) as runc:
        documents = [inspect(runc, "--intent", "bundle/intent.json", prefix=as_user(who))
                     for who in ["root"] + ["nobody"] * (area != "devices")]
    for document in documents:
        assert areas(document, "looser") == {area}
        assert words in json.dumps(items_of(document, "grandchild", area))


def test_a_namespace_taken_from_another_container_is_looser_for_the_taker_alone():
    with bundle(name="first") as first:
        owner = process_named(inspect(first), "top")["pid"]
        join = f'(.linux.namespaces[] | select(.type == "network")).path = "/proc/{owner}/ns/net"'
        with bundle(drift=join) as second:
            taker = inspect(second, "--intent", "bundle/intent.json")
            assert not having(inspect(second, "--intent", "bundle/config.json"), "looser")
            assert not having(inspect(first, "--intent", "first/intent.json"), "looser")
    assert areas(taker, "looser") == {"namespaces"}
    assert f"pid {owner}" in row_of(taker, "child", "namespaces")["note"]


def test_a_guard_on_the_wrong_argument_is_looser():
    if not can_read_filters():
        pytest.skip("needs to read filters")
    with running("wall", "--errno-if", "unshare:1:0:0x20000", "--errno-if", "clone:1:0:0x10000000", "--",
                 *FAMILY) as pid:
        calls = items_of(inspect(pid, "--intent", "script"), "top", "filter")
    assert calls["clone"]["verdict"] == "match"
    assert calls["unshare"]["verdict"] == "looser" and "CLONE_NEWUSER" in calls["unshare"]["note"]


BWRAP = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--chdir", "/"]


@pytest.mark.parametrize("flags, verdict", [([], "looser"), (["--new-session"], "match")])
def test_the_launchers_terminal_is_looser(flags, verdict):
    need("bwrap")
    master, slave = pty.openpty()
    with open(master), open(slave), running("sh", "-c", f': <{os.ttyname(slave)}; exec "$@"', "sh", *BWRAP,
                                            *flags, *FAMILY) as pid:
        assert row_of(inspect(pid, "--intent", "script"), "child", "signals")["verdict"] == verdict


def test_an_inherited_kernel_object_is_looser():
    need("bwrap")
    with open(os.eventfd(0)) as leak, running("sh", "-c", '"$@"; :', "sh", *BWRAP, *FAMILY,
                                              pass_fds=[leak.fileno()]) as shell:
        bwrap = Path(f"/proc/{shell}/task/{shell}/children").read_text().strip()
        fds = items_of(inspect(bwrap, "--intent", "script"), "child", "fds")
        assert fds[str(leak.fileno())]["verdict"] == "looser"


@pytest.mark.parametrize("directives, looser", [
    ("SupplementaryGroups=6", set()),
    ("", {"identity"}),
    ("SupplementaryGroups=6\nSendSIGKILL=no", {"signals"}),
    ("SupplementaryGroups=6\nSendSIGKILL=no\nKillSignal=SIGUSR1", set()),
])
def test_a_units_groups_and_its_only_stop_signal_are_judged(directives, looser):
    with running(*as_user("root"), "setpriv", "--reuid=65534", "--regid=65534", "--groups=6",
                 "env", "--ignore-signal=TERM", *FAMILY) as pid:
        document = inspect(pid, "--intent", "-", input=f"[Service]\nUser=nobody\n{directives}\n")
    assert areas(document, "looser") == looser


@pytest.mark.parametrize("flags, verdict", [([], "unknown"), (["--cap-add", "CAP_NET_ADMIN"], "looser")])
def test_an_uncovered_proc_sys_is_looser_only_with_some_power(flags, verdict):
    need("bwrap")
    with running(*as_user("nobody"), *BWRAP, "--proc", "/proc", *flags, *FAMILY) as pid:
        mounts = items_of(inspect(pid, "--intent", "script"), "child", "mounts")
    assert mounts["/proc/sys"]["verdict"] == verdict


def test_another_users_launch_is_not_said_to_have_no_intent():
    with running(*as_user("root"), "heptad", "run", "--", *FAMILY) as pid:
        assert "this user may read" in inspect(pid, prefix=as_user("nobody"))["source"]
