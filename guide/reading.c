// SPDX-License-Identifier: 0BSD
/* Links probes to the guide. */
#include "guide/reading.h"

/* The first rule that fits decides. */
static const struct rule {
	const char *probes;
	int errnum; /* 0 for any outcome */
	const char *entries;
} rules[] = {
	{ "syscall.*", 0, "seccomp-errno" },
	{ "*", EROFS, "mount-readonly" },

	{ "identity.*.create identity.userns.nested", ENOSPC, "namespace-limit" },
	{ "identity.sysctl.max_*", 0, "namespace-limit" },
	{ "identity.sysctl.* identity.userns.use", 0, "userns-disabled" },
	{ "identity.userns.create identity.userns.nested", 0, "userns-disabled userns-in-chroot" },
	{ "identity.userns.map", 0, "cap-missing userns-disabled" },
	{ "identity.?id_map", 0, "id-unmapped" },
	{ "identity.setuid path.tmp.chown", EINVAL, "id-unmapped" },
	{ "identity.setgroups.switch", 0, "setgroups-denied" },
	{ "identity.setgroups", 0, "cap-missing setgroups-denied" },
	{ "identity.no_new_privs", 0, "no-new-privs" },
	{ "identity.*.owner identity.userns.current", 0, "cap-foreign-userns" },
	{ "identity.*mount.* identity.*pivot_root", EACCES, "apparmor selinux" },
	{ "identity.proc.covered identity.*mount.proc identity.*mount.sysfs", 0,
	  "proc-overmounted" },
	{ "identity.*mount.overlay", 0, "fs-unsupported fs-not-userns-mountable" },
	{ "identity.*mount.* identity.*pivot_root", EINVAL, "mount-topology" },
	{ "identity.mount.here", 0, "cap-missing cap-foreign-userns landlock-fs" },
	{ "identity.*mount.* identity.*pivot_root", 0, "landlock-fs mount-locked" },
	{ "identity.hostname.here identity.clock.set", 0, "cap-missing cap-foreign-userns" },
	{ "identity.* path.tmp.chown network.socket.raw network.socket.packet", 0, "cap-missing" },

	{ "path.apparmor", 0, "apparmor" },
	{ "path.selinux", 0, "selinux" },
	{ "path.landlock.*", 0, "landlock-fs" },
	{ "*.sysctl.protected_* path.memfd.exec", 0, "sysctl-limit" },
	{ "path.*.mount", 0, "mount-readonly mount-noexec mount-nosuid mount-nodev" },
	{ "path.*.mode", 0, "file-mode file-immutable" },
	{ "path.*.exec", 0, "mount-noexec landlock-fs" },
	{ "path.tmp.xattr", 0, "fs-unsupported" },
	{ "path.*", ENOSPC, "disk-full inodes-full" },
	{ "path.*", EFBIG, "rlimit" },
	{ "path.*", EPERM, "file-immutable" },
	{ "path.*", 0, "file-mode landlock-fs apparmor selinux" },

	{ "network.*", ENETUNREACH, "no-route" },
	{ "network.loopback *.disable_ipv6", 0, "loopback-down" },
	{ "network.bind.*", EADDRNOTAVAIL, "loopback-down" },
	{ "*.ip_unprivileged_port_start", 0, "port-privileged" },
	{ "network.bind.port80", 0, "port-privileged landlock-net cgroup-bpf-net" },
	{ "network.bind.*", 0, "landlock-net cgroup-bpf-net" },
	{ "network.*connect*", 0, "firewall landlock-net cgroup-bpf-net" },
	{ "network.socket.icmp *.ping_group_range", 0, "sysctl-limit" },
	{ "network.socket.*", 0, "cgroup-bpf-net apparmor" },
	{ "network.resolver*", 0, "dns-unconfigured" },
	{ "network.*", 0, "no-route" },

	{ "device.*.driver device.*.ioctl", 0, "device-no-driver" },
	{ "device.*.node", ENOENT, "device-absent" },
	{ "device.*.node", 0, "file-mode device-not-a-node" },
	{ "device.*.mknod", 0, "cap-missing cap-foreign-userns device-cgroup" },
	{ "device.*", EPERM, "device-cgroup" },
	{ "device.*", EACCES, "file-mode mount-nodev landlock-fs" },
	{ "device.* virtualization.kvm.*", 0, "device-no-driver" },

	{ "resource.fork virtualization.child", 0, "cgroup-pids rlimit" },
	{ "resource.cgroup.pids", 0, "cgroup-pids" },
	{ "resource.cgroup.cpu", 0, "cgroup-rt-budget" },
	{ "resource.cgroup.writable", 0, "file-mode" },
	{ "resource.cgroup.*", 0, "cgroup-memory" },
	{ "resource.blocks.*", 0, "disk-full" },
	{ "resource.inodes.*", 0, "inodes-full" },
	{ "resource.sysctl.*", 0, "sysctl-limit" },
	{ "resource.realtime", 0, "cap-missing rlimit cgroup-rt-budget" },
	{ "resource.*", 0, "rlimit" },

	{ "virtualization.memory.*", 0, "seccomp-errno selinux" },
	{ "virtualization.kernel virtualization.hypervisor", 0, "syscall-unimplemented" },
	{ "virtualization.inside", 0, "cap-missing seccomp-errno" },
	{ "virtualization.qemu virtualization.runsc", 0, "not-confinement" },
	{ "virtualization.seccomp.* *.notify.listener *.notify.handover", 0, "seccomp-errno" },
	{ "virtualization.*", 0, "ptrace-denied" },
};

static bool rule_fits(const struct rule *rule, const struct finding *finding)
{
	return (!rule->errnum || rule->errnum == finding->errnum) &&
	       finding_matches(finding, rule->probes);
}

void reading_for_finding(const struct finding *finding, bool filtered, struct strlist *out)
{
	auto_strlist struct strlist entries = { 0 };
	int errnum = finding->errnum;

	if (finding->result == RESULT_DENIED && finding->signo) {
		strlist_add_once(out, "seccomp-kill");
		return;
	}
	if (finding->result == RESULT_ABSENT &&
	    (errnum == ENOSYS || finding->plane == PLANE_SYSCALL)) {
		strlist_add_once(out, "syscall-unimplemented");
		return;
	}
	for (size_t i = 0; i < ARRAY_LEN(rules) && !entries.count; i++)
		if (rule_fits(&rules[i], finding))
			strlist_split(&entries, rules[i].entries, " ");
	if (filtered && finding->result == RESULT_DENIED &&
	    (errnum == EPERM || errnum == ENOSYS || errnum == EAFNOSUPPORT))
		strlist_add(&entries, "seccomp-errno");
	for (size_t i = 0; i < entries.count; i++)
		strlist_add_once(out, entries.items[i]);
}

void reading_for_difference(const struct diff_row *row, struct strlist *out)
{
	for (size_t i = 0; i < row->count; i++) {
		const struct finding *finding = &row->outcomes[i].finding;

		if (finding->result == RESULT_DENIED || finding->result == RESULT_ABSENT)
			reading_for_finding(finding, row->outcomes[i].filtered, out);
	}
	if (!out->count)
		reading_for_finding(&row->outcomes[0].finding, false, out);
}
