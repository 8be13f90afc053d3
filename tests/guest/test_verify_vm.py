# SPDX-License-Identifier: 0BSD
"""heptad verify on the vm route."""
from support import report


def test_a_guest_is_tested_from_within():
    receipt = report("heptad", "verify", "--json", "--isolation", "guest-kernel", "--rw", ".", "--pids", "16",
                     timeout=900)
    verified = {row["id"].split(":")[0] for row in receipt["rows"] if row["status"] == "verified"}
    assert (receipt["route"], receipt["failed"]) == ("vm", False), receipt["headline"]
    assert verified >= {"mounts.system", "mounts.hidden", "mounts.rw", "namespaces.net", "caps.held",
                        "cgroup.pids", "signals.cancellation", "signals.shutdown"}
