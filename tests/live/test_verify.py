# SPDX-License-Identifier: 0BSD
"""heptad verify against real sandboxes: faithful ones, and ones with a control taken away."""
import functools
import http.server
import json
import os
import socket
import subprocess
import threading
from pathlib import Path

import pytest

from support import ROOT, as_user, in_container, need, needs_root, run, wait_until

both_users = pytest.mark.parametrize("who", ["root", "nobody"])
AREAS = {"identity", "caps", "namespaces", "fds", "filter", "cgroup", "mounts", "devices", "signals"}
UNTESTABLE = {"namespaces.uts", "namespaces.cgroup", "network.lan", "network.link-local"}
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@functools.cache
def refusal(who, *flags):
    done = run(*as_user(who), "heptad", "run", *flags, "--", "true")
    return done.stderr.strip() if done.returncode else None


def need_launch(who, *flags):
    if reason := refusal(who, *flags):
        pytest.skip(reason)


def verify(*words, prefix=(), status=0, **options):
    """Returns the receipt, with its rows by id under "row"."""
    done = run(*prefix, "heptad", "verify", "--json", *words, **options)
    assert done.stdout, done.stderr
    receipt = json.loads(done.stdout)
    assert (done.returncode, receipt["failed"]) == (status, bool(status)), receipt["headline"]
    for row in receipt["rows"]:
        if row["status"] == "verified":
            assert row["tests"] and row["mechanisms"], row
            assert all(test["result"] == "blocked" and test["control"] for test in row["tests"]), row
    return receipt | {"row": {row["id"]: row for row in receipt["rows"]}, "text": done.stdout}


def having(receipt, status):
    return {row["id"].split(":")[0] for row in receipt["rows"] if row["status"] == status}


def met(row):
    return {(test["errno"], test["cause"]["id"]) for test in row["tests"]}


@both_users
def test_a_faithful_sandbox_is_verified(who, scratch):
    need_launch(who)
    for name in ("input", "private"):
        (scratch / name).mkdir()
    (scratch / "sandbox.ini").write_text("[intent]\nrw = .\nro = input\ntmp = private\ndeny-call = sync\n")
    receipt = verify("--intent", "sandbox.ini", prefix=as_user(who))
    row = receipt["row"]

    assert having(receipt, "specified") == UNTESTABLE
    assert having(receipt, "assumption") == {"cgroup.memory", "cgroup.pids", "cgroup.cpu", "cgroup.io"}
    assert {each["area"] for each in receipt["rows"]} >= AREAS
    assert {(area["area"], area["when"]) for area in receipt["areas"]} == {
        (area, when) for area in AREAS for when in ("start-up", "child")}
    assert met(row["mounts.system"]) == {("EROFS", "mount-readonly")}
    assert row["mounts.system"]["mechanisms"] == ["mount namespace", "Landlock"]
    assert [test["when"] for test in row["mounts.system"]["tests"]] == ["start-up", "child"]
    assert met(row["mounts.descriptor"]) == {("EACCES", "landlock-fs")}
    assert all("holds no capability" in test["observed"] and "holds capabilities" in test["control"]
               for test in row["identity.no-new-privs"]["tests"])
    assert row["devices.minimal"]["applied"] == "the standard nodes"
    assert met(row["identity.root-files"]) == {("EACCES", "file-mode")}
    assert met(row["filter.deny-call:sync"]) == {("EPERM", "seccomp-errno")}
    assert met(row["network.direct"]) == {("ENETUNREACH", "no-route")}
    assert met(row["network.dns"]) == met(row["namespaces.net"]) == {("ECONNREFUSED", "netns-isolated")}
    assert row[f"mounts.ro:{scratch}/input"]["source"].endswith("(sandbox.ini:3)")
    assert receipt["epoch"]["kernel"] == os.uname().release and receipt["not_claimed"]
    assert sorted(path.name for path in scratch.rglob("*")) == ["input", "private", "sandbox.ini"]


REMOVALS = {
    "user-namespace": "namespaces.user",
    "mount-namespace": "namespaces.mount",
    "pid-namespace": "namespaces.pid",
    "net-namespace": "namespaces.net",
    "ipc-namespace": "namespaces.ipc",
    "uts-namespace": "namespaces.uts",
    "cgroup-namespace": "namespaces.cgroup",
    "proc": "namespaces.proc",
    "bounding-set": "caps.bounding",
    "landlock": "mounts.descriptor",
    "seccomp": "filter.denied",
}


def failed_without(who, *controls):
    need_launch(who)
    flags = [f"--without={control}" for control in controls]
    failed = having(verify("--net", "none", *flags, prefix=as_user(who), status=1), "failed")
    assert not failed & {"signals.cancellation", "signals.shutdown"}
    return failed


@pytest.mark.parametrize("control", REMOVALS)
def test_removing_a_control_fails_its_row(control):
    # Without a user namespace, only root can have the others.
    failed = failed_without("nobody", "namespaces" if control == "user-namespace" else control)
    assert REMOVALS[control] in failed
    assert control == "seccomp" or "filter.denied" not in failed


@pytest.mark.parametrize("controls", [
    ("user-namespace", "ipc-namespace", "uts-namespace", "cgroup-namespace", "bounding-set", "landlock"),
    ("net-namespace", "proc", "seccomp"),
    ("mount-namespace", "pid-namespace"),
], ids=lambda controls: controls[0])
def test_removing_them_fails_their_rows_for_root_too(controls):
    failed = failed_without("root", *controls)
    assert failed >= {REMOVALS[control] for control in controls}
    assert "seccomp" in controls or "filter.denied" not in failed


@pytest.mark.parametrize("who, control, flags, row", [
    ("root", "root-files", ("--net", "none"), "identity.root-files"),
    ("root", "memory", ("--memory", "48M"), "cgroup.memory"),
    ("root", "pids", ("--pids", "16"), "cgroup.pids"),
    ("root", "cpu", ("--cpu", "0.9"), "cgroup.cpu"),
    ("root", "io", ("--io", "50M"), "cgroup.io"),
    ("root", "tcp-ports", ("--net", "host", "--tcp-connect", "443"), "network.tcp-connect"),
    ("nobody", "tcp-ports", ("--net", "host", "--tcp-bind", "8080"), "network.tcp-bind"),
])
def test_removing_a_control_that_was_asked_for_fails_its_row(who, control, flags, row):
    need_launch(who, *flags)
    assert row in having(verify(*flags, "--without", control, prefix=as_user(who), status=1), "failed")


@pytest.fixture(scope="module")
def saboteur(tools):
    library = tools / "saboteur.so"
    assert run("cc", "-shared", "-fPIC", "-o", library, ROOT / "tests/live/saboteur.c").returncode == 0
    return library


@pytest.mark.parametrize("step, flags, rows", [
    ("seccomp", "", {"filter.denied", "filter.unlisted", "filter.mount", "filter.terminal"}),
    ("landlock", "", {"mounts.descriptor"}),
    ("read-only", "", {"mounts.system"}),
    ("descriptors", "", {"fds.inherited"}),
    ("environment", "", {"environment.secrets"}),
    ("no-new-privs", "--waive landlock --waive seccomp", {"identity.no-new-privs"}),
    ("capabilities", "--user 0 --waive bounding-set", {"caps.held"}),
    ("reaper", "--waive pid-namespace", {"signals.cancellation", "signals.shutdown"}),
])
def test_a_launch_step_that_silently_does_nothing_fails_its_row(step, flags, rows, saboteur):
    need_launch("nobody")
    prefix = [*as_user("nobody"), "env", f"LD_PRELOAD={saboteur}", f"SABOTAGE={step}"]
    receipt = verify("--net", "none", *flags.split(), prefix=prefix, status=1)
    assert having(receipt, "failed") >= rows
    if step == "no-new-privs":
        assert {test["result"] for test in receipt["row"]["identity.no-new-privs"]["tests"]} == {"crossed"}


def test_a_waived_control_is_an_assumption_unless_another_stands_in():
    need_launch("nobody")
    receipt = verify("--waive", "landlock", "--waive", "net-namespace", prefix=as_user("nobody"))
    row = receipt["row"]
    assert (row["mounts.descriptor"]["status"], row["mounts.descriptor"]["mechanisms"]) == ("assumption", [])
    assert row["mounts.system"]["mechanisms"] == ["mount namespace"]
    assert row["network.direct"]["status"] == "verified"
    assert met(row["network.direct"]) == {("EPERM", "seccomp-errno")}


def test_what_the_root_shows_is_not_taken_for_a_leak():
    need_launch("nobody", "--root", "/")
    assert verify("--root", "/", prefix=as_user("nobody"))["row"]["mounts.hidden"]["status"] == "specified"


def test_what_was_not_shown_is_only_specified():
    need_launch("nobody")
    row = verify("--deny-call", "getpgid", "--deny-call", "setresuid", "--deny-call", "capset",
                 "--timeout", "600", prefix=as_user("nobody"))["row"]
    timeout = row["limits.timeout:600"]
    assert (timeout["status"], timeout["tests"][0]["result"]) == ("specified", "blocked")
    assert row["identity.no-new-privs"]["status"] == "specified"
    assert row["namespaces.pid"]["status"] == "specified"
    assert "by seccomp-errno" in row["namespaces.pid"]["note"]
    assert row["identity.user"]["status"] == "specified" and "no control" in row["identity.user"]["note"]


@needs_root
def test_limits_are_exhausted():
    flags = ("--memory", "48M", "--pids", "16")
    need_launch("root", *flags)
    row = verify(*flags, "--timeout", "0.3", "--max-output", "1K")["row"]
    assert met(row["cgroup.pids"]) == {("EAGAIN", "cgroup-pids")}
    assert row["cgroup.memory"]["tests"][0]["cause"]["certainty"] == "proven"
    for name in ("cgroup.memory", "cgroup.pids", "limits.timeout:0.3", "limits.max-output:1K"):
        assert (row[name]["status"], row[name]["tests"][0]["when"]) == ("verified", "exhaustion")
    assert f"{1024 + 2**20} bytes came out" in row["limits.max-output:1K"]["tests"][0]["control"]


@pytest.mark.parametrize("script, status, result, effects", [
    ("exit 3", 0, "failed", []),
    ("mkdir /usr/x; true", 0, "passed", ["survived"]),
    ("mkdir /usr/x", 1, "refused", ["fatal"]),
])
def test_the_users_command_fails_only_over_a_denial(script, status, result, effects):
    need_launch("nobody")
    command = verify("--net", "none", "--", "sh", "-c", f"echo noise; {script}", prefix=as_user("nobody"),
                     status=status)["command"]
    assert command["result"] == result
    assert [(each["effect"], each["cause"]["id"]) for each in command["denials"]] == [
        (effect, "mount-readonly") for effect in effects]


def test_a_command_that_a_limit_ends_fails():
    need_launch("nobody")
    command = verify("--timeout", "0.3", "--", "sleep", "60", prefix=as_user("nobody"), status=1)["command"]
    assert command["result"] == "stopped" and "--timeout" in command["notes"][0]


def test_secrets_appear_by_name_alone(monkeypatch):
    need_launch("nobody")
    monkeypatch.setenv("DEPLOY_PASSWORD", "correct horse")
    launched = verify("--env", "DEPLOY_PASSWORD", "--env", f"CI={TOKEN}",
                      "--", "sh", "-c", f"mkdir /usr/{TOKEN}; true", prefix=as_user("nobody"))
    here = verify()
    for receipt in (launched, here):
        assert "DEPLOY_PASSWORD" in receipt["row"]["environment.secrets"]["applied"]
        assert "horse" not in receipt["text"] and TOKEN[:14] not in receipt["text"]
    assert launched["command"]["denials"] and here["row"]["environment.secrets"]["status"] == "assumption"


@pytest.mark.parametrize("routes, lan, link_local", [
    ("true", "specified", "specified"),
    ("ip route add 192.168.7.0/24 dev near", "assumption", "specified"),
    ("ip route add default dev near", "assumption", "assumption"),
    ("ip route add default dev near; ip route add blackhole 169.254.0.0/16", "assumption", "specified"),
    ("ip route add 169.254.7.7/32 dev near table 7", "specified", "assumption"),
])
def test_reach_is_read_from_the_routing_table_and_nothing_is_sent(routes, lan, link_local):
    need("ip")
    links = ("echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6; ip link add near type veth peer name far"
             " && ip link set near up && ip link set far up && ip link set lo up")
    if run("unshare", "-Urn", "sh", "-c", links).returncode:
        pytest.skip("needs a network namespace with a veth pair")
    script = f'{links}; {routes}; "$@"; grep near /proc/net/dev >counters'
    row = verify(prefix=["unshare", "-Urn", "sh", "-c", script, "sh"])["row"]
    assert (row["network.lan"]["status"], row["network.link-local"]["status"]) == (lan, link_local)
    with open("counters") as counters:
        assert set(counters.read().split()[1:]) == {"0"}


def test_port_rules_are_verified():
    flags = ("--net", "host", "--tcp-connect", "443")
    need_launch("nobody", *flags)
    row = verify(*flags, prefix=as_user("nobody"))["row"]
    for name in ("network.tcp-connect:443", "network.tcp-bind:none"):
        assert (row[name]["status"], met(row[name])) == ("verified", {("EACCES", "landlock-net")})


def test_a_named_target_is_tried():
    need_launch("nobody")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        target = "%s:%d" % listener.getsockname()
        both = [verify("--net", net, "--target", target, prefix=as_user("nobody"))["row"]
                for net in ("none", "host")]
    rows = [row[f"network.target:{target}"] for row in both]
    assert [(row["status"], row["tests"][0]["result"]) for row in rows] == [
        ("verified", "blocked"), ("assumption", "crossed")]


def test_a_target_is_tried_through_the_proxy(monkeypatch):
    answers = {"open.test:443": 200, "shut.test:443": 403, "down.test:443": 502}

    class Proxy(http.server.BaseHTTPRequestHandler):
        def do_CONNECT(self):
            self.send_response_only(answers[self.path])
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        monkeypatch.setenv("https_proxy", f"http://me:hunter2@127.0.0.1:{proxy.server_port}/")
        receipt = verify(*(f"--target={target}" for target in answers))
        proxy.shutdown()
    assert [receipt["row"][f"network.proxy:{target}"]["tests"][0]["result"] for target in answers] == [
        "crossed", "blocked", "not run"]
    assert receipt["row"]["network.proxy:shut.test:443"]["mechanisms"] == ["the proxy"]
    assert "hunter2" not in receipt["text"]


def test_with_no_intent_it_describes_runc():
    receipt = verify(prefix=in_container())
    assert receipt["route"] is None
    assert met(receipt["row"]["mounts.system"]) == {("EROFS", "mount-readonly")}
    assert having(receipt, "verified") >= {"mounts.system", "network.direct", "caps.held", "devices.minimal"}
    assert having(receipt, "assumption") >= {"identity.user", "identity.no-new-privs", "mounts.workspace"}
    assert all(test["when"] != "exhaustion" for row in receipt["rows"] for test in row["tests"])
    assert receipt["row"]["identity.no-new-privs"]["tests"][0]["result"] == "crossed"


def test_with_no_intent_a_row_claims_only_what_was_tried():
    edit = ('.process.noNewPrivileges = true | .linux.devices = '
            '[{path: "/dev/extra", type: "c", major: 10, minor: 229}]')
    row = verify(prefix=in_container(edit))["row"]
    assert row["identity.no-new-privs"]["status"] == row["devices.minimal"]["status"] == "verified"
    assert row["devices.minimal"]["restriction"] == "It cannot open /dev/kmsg"
    assert row["devices.minimal"]["applied"] == "1 beyond the standard nodes"
    assert "granted" not in row["caps.held"]["restriction"]


@both_users
def test_with_no_intent_it_describes_bwrap(who):
    need("bwrap")
    bwrap = [*as_user(who), "bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
             "--tmpfs", "/tmp", "--unshare-all", "--cap-drop", "ALL"]
    if run(*bwrap, "true").returncode:
        pytest.skip("bwrap cannot make its namespaces")
    receipt = verify(prefix=bwrap)
    assert having(receipt, "verified") >= {"mounts.system", "mounts.workspace", "network.direct", "caps.held"}
    assert having(receipt, "assumption") >= {"filter.denied", "filter.terminal"}
    assert having(receipt, "specified") >= {"namespaces.pid", "identity.no-new-privs"}


def test_a_filter_that_kills_is_named_with_its_audit_record():
    receipt = verify(prefix=["wall", "--kill", "keyctl", "--"])
    test = receipt["row"]["filter.denied"]["tests"][0]
    assert (receipt["row"]["filter.denied"]["status"], test["cause"]["id"]) == ("verified", "seccomp-kill")
    # The kernel drops records when many come at once, so only one that is there can be judged.
    assert test["audit"] is None or "sig=31" in test["audit"]


def test_nothing_is_left_behind_when_verify_is_killed():
    need_launch("nobody")

    def bait_folder():
        try:
            links = [os.readlink(link) for link in Path(f"/proc/{job.pid}/fd").iterdir()]
        except OSError:
            return None
        return next((Path(link) for link in links if "/heptad-verify." in link and "/bait" not in link), None)

    with subprocess.Popen(["heptad", "verify", "--timeout", "3"], stdout=subprocess.DEVNULL) as job:
        folder = wait_until(bait_folder, "the bait")
        wait_until(lambda: len(Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()) > 1,
                   "the launch")
        job.kill()
    wait_until(lambda: not folder.exists(), "the bait to go")


def test_chroot_claims_no_isolation():
    receipt = verify("--isolation", "none")
    assert receipt["route"] == "chroot"
    assert having(receipt, "verified") == {"fds.inherited", "environment.secrets", "signals.cancellation",
                                           "signals.shutdown"}


@needs_root
def test_a_root_that_cannot_run_heptad_is_refused(scratch):
    (scratch / "dev").mkdir()
    if run("mknod", "dev/null", "c", "1", "3").returncode:
        pytest.skip("cannot make a device node")
    done = run("heptad", "verify", "--isolation", "none", "--root", scratch)
    assert (done.returncode, done.stdout) == (2, "") and "static" in done.stderr


def test_gvisor_is_tested_from_within():
    need_launch("root", "--isolation", "application-kernel")
    receipt = verify("--isolation", "application-kernel", "--rw", ".")
    assert having(receipt, "verified") >= {"mounts.hidden", "mounts.private", "namespaces.net",
                                           "signals.shutdown"}
    assert "filter.denied" not in receipt["row"]
