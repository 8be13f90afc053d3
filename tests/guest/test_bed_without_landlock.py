# SPDX-License-Identifier: 0BSD
"""A kernel that has Landlock, but was booted without it."""
import json

from guest.bed import boot


def test_landlock_switched_off(guest_home, tools):
    with boot(guest_home, tools, "6.1", "lsm=yama,apparmor") as bed:
        probes = {row["id"]: row for row in json.loads(bed.run("heptad probe --json path").stdout)["probes"]}
        refused = bed.run("heptad run -- echo ran")
        waived = bed.run("heptad run --waive landlock -- echo ran")
    assert probes["path.landlock.abi"]["errno"] == "EOPNOTSUPP"
    assert probes["path.landlock.enforce"]["result"] != "allowed"
    assert (refused.returncode, refused.stdout) == (125, "") and "--waive landlock" in refused.stderr
    assert (waived.returncode, waived.stdout) == (0, "ran\n")
