# SPDX-License-Identifier: 0BSD
"""Debian's own systemd in a guest: the system's manager, and one for an ordinary user."""
import shlex
from contextlib import contextmanager

from guest.bed import boot

USER = 65534
BUS = """[Unit]
Requires=dbus.socket
[Service]
Type=notify
ExecStart=/usr/bin/dbus-daemon --address=systemd: --nofork --nopidfile --systemd-activation """
# These are all the units there are, since the distribution's take half a minute under TCG.
UNITS = {
    "system/sysinit.target": "",
    "system/basic.target": "",
    "system/default.target": "[Unit]\nRequires=dbus.service\nAfter=dbus.service\n",
    "system/dbus.socket": "[Socket]\nListenStream=/run/dbus/system_bus_socket\n",
    "system/dbus.service": BUS + "--system\n",
    "system/user.service": f"""[Service]
Type=notify
User={USER}
Delegate=memory pids
RuntimeDirectory=user/{USER}
Environment=XDG_RUNTIME_DIR=/run/user/{USER} SYSTEMD_UNIT_PATH=/run/units/user
Environment=SYSTEMD_GENERATOR_PATH=/run/none SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/run/none
ExecStart=/lib/systemd/systemd --user
""",
    "user/basic.target": "",
    "user/default.target": "[Unit]\nRequires=dbus.service\nAfter=dbus.service\n",
    "user/dbus.socket": "[Socket]\nListenStream=%t/bus\n",
    "user/dbus.service": BUS + "--session\n",
}
# The guest's init is heptad's, so systemd is process 1 of a namespace below it.
START = """
mkdir /sys/fs/cgroup/machine; mkfifo /run/ready
cat >/run/units/system/ready.service <<END
[Unit]
After=default.target user.service
Wants=default.target user.service
[Service]
ExecStart=/bin/sh -c 'echo >/run/ready'
END
cat >/run/start <<END
mount -o remount,rw /; umount /sys/fs/cgroup; mount -t cgroup2 none /sys/fs/cgroup
exec env -i container=bed SYSTEMD_UNIT_PATH=/run/systemd/transient:/run/units/system \\
    SYSTEMD_GENERATOR_PATH=/run/none SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/run/none \\
    /lib/systemd/systemd --unit=ready.service --default-standard-output=null
END
setsid unshare --pid --fork --mount-proc sh -ec 'echo 0 >/sys/fs/cgroup/machine/cgroup.procs
    exec unshare --cgroup sh -e /run/start' >/dev/null 2>&1 &
read -r _ </run/ready
cat /proc/$!/task/$!/children
"""


def write(path, text):
    return f"mkdir -p $(dirname {path}); printf %s {shlex.quote(text)} >{path}\n"


class Manager:
    def __init__(self, bed, pid):
        self.bed, self.pid = bed, pid

    def run(self, script):
        """As from a login session: in a cgroup that is shared, and belongs to root."""
        return self.bed.run(f"""exec nsenter --target {self.pid} --pid --mount --cgroup sh -ec \\
            'echo $$ >/sys/fs/cgroup/init.scope/cgroup.procs; sh -ec "$0"' {shlex.quote(script)}""")


@contextmanager
def boot_systemd(guest_home, tools, kernel):
    with boot(guest_home, tools, kernel) as bed:
        units = "".join(write(f"/run/units/{name}", text or "[Unit]\n") for name, text in UNITS.items())
        started = bed.run(units + START)
        assert started.returncode == 0, started.stderr
        yield Manager(bed, int(started.stdout))
