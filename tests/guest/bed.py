# SPDX-License-Identifier: 0BSD
"""A guest that stays up, with a root shell that runs one script after another."""
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support import KIT

# As under systemd, the shell shares a cgroup with others, well below the root. It leads
# the session, so field 6 of stat is its pid.
PREPARE = """
mount -t securityfs securityfs /sys/kernel/security
cd /sys/fs/cgroup
mkdir -p user/session
for group in . user; do echo '+memory +pids +cpu' >$group/cgroup.subtree_control; done
cut -d" " -f6 /proc/$$/stat >user/session/cgroup.procs
"""


class Bed:
    def __init__(self, folder, shell, tools):
        self.folder, self.shell, self.tools, self.count = folder, shell, tools, 0

    def run(self, script):
        self.count += 1
        stem = self.folder / str(self.count)
        stem.write_text(script)
        print(f"true | timeout -s KILL 300 sh -e {stem} >{stem}.out 2>{stem}.err; echo $?",
              file=self.shell.stdin, flush=True)
        status = self.shell.stdout.readline()
        assert status, "the guest has ended"
        out, err = (Path(f"{stem}.{name}").read_text(errors="replace") for name in ("out", "err"))
        return subprocess.CompletedProcess(script, int(status), out, err)


@contextmanager
def boot(guest_home, tools, kernel, arguments=None):
    env = {"PATH": f"{tools}:/usr/sbin:/usr/bin:/sbin:/bin", "XDG_CACHE_HOME": str(guest_home / "cache"),
           "HEPTAD_VM_ACCEL": "tcg", **({"HEPTAD_VM_KERNEL_ARGS": arguments} if arguments else {})}
    with tempfile.TemporaryDirectory(prefix="heptad-bed.", dir="/var/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        shutil.copytree(KIT, folder / "kit")
        shutil.copytree(Path(__file__).parent / "cases", folder / "cases")
        argv = [tools / "heptad", "run", "--isolation", "guest-kernel", "--kernel", kernel, "--user", "0",
                "--cap", "all", "--ro", tools, "--rw", folder, "--env", f"KIT={folder}/kit",
                "--env", "HEPTAD_GUEST=1", "--tmp", "/run", "--", "sh"]
        with subprocess.Popen(argv, env=env, cwd=os.sep, text=True, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as shell:
            bed = Bed(folder, shell, tools)
            prepared = bed.run(PREPARE)
            assert prepared.returncode == 0, prepared.stderr
            yield bed
