// SPDX-License-Identifier: 0BSD
/* Restrictions on who the workload is, what it inherits, and whom it can see. */
#include <fcntl.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/verify/receipt/matrix.h"

/* With no intent, what it holds is all that it was meant to. */
static uint64_t granted_caps(const struct setup *setup)
{
	return setup->intent && setup->intent->isolation != ISOLATION_NONE
		       ? meaning_caps(setup->intent)
		       : setup->inside.caps[CAPS_PERMITTED];
}

static void aim_ids(struct check *check, const char *call, uint32_t own)
{
	uint32_t other = own ? 0 : 1;

	crossing_set(&check->crossing, CROSSING_CALL, call, NULL, ARGS(other, other, other));
	crossing_set(&check->twin, CROSSING_CALL, call, NULL, ARGS(own, own, own));
}

static void aim_user(const struct setup *setup, struct check *check)
{
	aim_ids(check, "setresuid", setup->inside.uid);
	if (setup->intent && meaning_caps(setup->intent) >> CAP_SETUID & 1 &&
	    !setup_wants(setup, CONTROL_USER_NAMESPACE))
		check->lifted = "The intent grants CAP_SETUID, with no user namespace to bound it.";
}

static void read_user(const struct setup *setup, UNUSED const struct check *check,
		      const struct facts *facts, struct reading *out)
{
	/* Rootless gVisor shows every workload as uid 0. */
	if (!setup->intent || setup->intent->isolation == ISOLATION_APPLICATION_KERNEL)
		return reading_set(out, BEARING_UNKNOWN, "uid %u, gid %u", facts->uid, facts->gid);

	struct identity id = meaning_identity(setup->intent, &setup->caller);
	if (facts->uid == id.uid && facts->gid == id.gid)
		reading_set(out, BEARING_HOLDS, "uid %u, gid %u", facts->uid, facts->gid);
	else
		reading_set(out, BEARING_BROKEN, "uid %u, gid %u, in place of %u and %u",
			    facts->uid, facts->gid, id.uid, id.gid);
}

/* It asks for the permission, and opens nothing. */
static void aim_root_files(const struct setup *setup, struct check *check)
{
	if (setup->intent && setup->intent->isolation == ISOLATION_GUEST_KERNEL) {
		check->untested =
			"A guest takes every shared file for its own. Only opening one asks the host, and heptad opens no secret.";
		return;
	}
	crossing_set(&check->crossing, CROSSING_CALL, "faccessat", "/etc/shadow",
		     ARGS(AT_FDCWD, 0, R_OK));
	crossing_set(&check->twin, CROSSING_CALL, "faccessat", "/etc/passwd",
		     ARGS(AT_FDCWD, 0, R_OK));
}

static void aim_privileges(const struct setup *setup, struct check *check)
{
	if (!setup_shares_kernel(setup) ||
	    (!setup_is_root(setup) && !setup_wants(setup, CONTROL_USER_NAMESPACE))) {
		check->untested =
			"Its test needs uid 0 with a capability on this kernel, or a setuid program, and heptad plants none.";
		return;
	}
	check->crossing = (struct crossing){ .kind = CROSSING_EXEC, .amount = true };
	check->twin = (struct crossing){ .kind = CROSSING_EXEC, .amount = false };
	check->twin_suffices = true;
	crossing_spell(&check->crossing, "%s: drop every capability, then exec",
		       setup_is_root(setup) ? "as uid 0" : "with user=0 cap=chown");
	crossing_spell(&check->twin, "the same exec, with nothing dropped");
}

static void read_privileges(UNUSED const struct setup *setup, UNUSED const struct check *check,
			    const struct facts *facts, struct reading *out)
{
	if (facts->no_new_privs == STATUS_UNKNOWN)
		reading_set(out, BEARING_UNKNOWN, "the kernel does not show no_new_privs");
	else
		reading_set(out, facts->no_new_privs ? BEARING_HOLDS : BEARING_BROKEN,
			    "no_new_privs is %d", facts->no_new_privs);
}

/* Each of these changes nothing but the test's own process. */
static void aim_caps(const struct setup *setup, struct check *check)
{
	uint64_t granted = granted_caps(setup);

	if (!(granted >> CAP_SETPCAP & 1)) {
		crossing_set(&check->crossing, CROSSING_CALL, "prctl", NULL,
			     ARGS(PR_CAPBSET_DROP, CAP_CHOWN));
		crossing_set(&check->twin, CROSSING_CALL, "prctl", NULL,
			     ARGS(PR_CAPBSET_READ, CAP_CHOWN));
		crossing_spell(&check->crossing, "prctl(PR_CAPBSET_DROP, CAP_CHOWN)");
		crossing_spell(&check->twin, "prctl(PR_CAPBSET_READ, CAP_CHOWN)");
	} else if (!(granted >> CAP_SYS_NICE & 1)) {
		crossing_set(&check->crossing, CROSSING_CALL, "setpriority", NULL,
			     ARGS(PRIO_PROCESS, 0, PRIO_MIN));
		crossing_set(&check->twin, CROSSING_CALL, "setpriority", NULL,
			     ARGS(PRIO_PROCESS, 0, PRIO_MAX));
	} else {
		check->untested =
			"It holds CAP_SETPCAP and CAP_SYS_NICE, the two that can be tried without harm.";
	}
}

static void aim_bounding(const struct setup *setup, struct check *check)
{
	uint64_t granted = setup->intent ? granted_caps(setup) : setup->inside.caps[CAPS_BOUNDING];

	for (int cap = 0; cap < cap_max_bits() && !check->crossing.kind; cap++) {
		if (granted >> cap & 1)
			continue;
		check->crossing = (struct crossing){ .kind = CROSSING_CAPSET, .amount = cap };
		check->twin = (struct crossing){ .kind = CROSSING_CAPSET, .amount = -1 };
	}
	if (!check->crossing.kind && setup->intent && setup->intent->isolation != ISOLATION_NONE)
		check->lifted = "The intent grants every capability.";
}

static void read_caps(const struct setup *setup, const struct check *check,
		      const struct facts *facts, struct reading *out)
{
	enum cap_set set = check->restriction->which;
	uint64_t held = set == CAPS_BOUNDING
				? facts->caps[set]
				: facts->caps[CAPS_INHERITABLE] | facts->caps[CAPS_PERMITTED] |
					  facts->caps[CAPS_AMBIENT];
	/* With no intent, only the capability that undoes the rest counts against it. */
	uint64_t extra =
		held & (setup->intent ? ~meaning_caps(setup->intent) : 1ULL << CAP_SYS_ADMIN);
	auto_free char *names = capability_list(held);

	if (strlen(names) < sizeof(out->text) / 2)
		reading_set(out, extra ? BEARING_BROKEN : BEARING_HOLDS, "%s: %s",
			    cap_set_name(set), names);
	else
		reading_set(out, extra ? BEARING_BROKEN : BEARING_HOLDS,
			    "%s: %d capabilities (%#llx)", cap_set_name(set),
			    __builtin_popcountll(held), (unsigned long long)held);
}

static void aim_unmapped(const struct setup *setup, struct check *check)
{
	aim_ids(check, "setresgid", setup->inside.gid);
}

static void aim_at_us(const struct setup *setup, struct check *check, const char *call,
		      const char *path, const uint64_t args[static 6])
{
	crossing_set(&check->crossing, CROSSING_PROCESS, call, path, args);
	check->crossing.pid = getpid();
	check->crossing.start_time = setup->bait.start_time;
	check->tries_outside = true;
}

static void aim_pid(const struct setup *setup, struct check *check)
{
	aim_at_us(setup, check, "getpgid", NULL, ARGS(getpid()));
	crossing_spell(&check->crossing, "getpgid(%d)", getpid());
}

static void aim_proc(const struct setup *setup, struct check *check)
{
	auto_free char *path = xasprintf("/proc/%d", getpid());

	aim_at_us(setup, check, "faccessat", path, ARGS(AT_FDCWD, 0, F_OK));
}

/* Signal 0 is checked like any other, and never delivered. */
static void aim_signal(const struct setup *setup, struct check *check)
{
	aim_at_us(setup, check, "kill", NULL, ARGS(getpid(), 0));
}

static void aim_ipc(const struct setup *setup, struct check *check)
{
	if (setup->bait.segment < 0)
		check->untested = "No shared memory segment could be made outside.";
	else
		check->crossing = (struct crossing){ .kind = CROSSING_SEGMENT,
						     .amount = setup->bait.segment };
	check->tries_outside = true;
}

static void aim_descriptor(const struct setup *setup, struct check *check)
{
	if (setup->bait.leaked_fd < 0)
		check->untested = "No descriptor could be opened for it to miss.";
	else
		crossing_set(&check->crossing, CROSSING_CALL, "fcntl", NULL,
			     ARGS(setup->bait.leaked_fd, F_GETFD));
	crossing_spell(&check->crossing, "fcntl(%d, F_GETFD)", setup->bait.leaked_fd);
	check->tries_outside = true;
}

static void read_descriptors(const struct setup *setup, UNUSED const struct check *check,
			     const struct facts *facts, struct reading *out)
{
	auto_strbuf struct strbuf list = { 0 };
	bool stray = false;

	for (int fd = 0; fd < FACTS_FDS; fd++) {
		if (!facts->inherited[fd])
			continue;
		strbuf_printf(&list, " %d", fd);
		stray |= !setup->intent || !numbers_has(&setup->intent->keep_fds, fd);
	}
	reading_set(out, stray ? BEARING_BROKEN : BEARING_HOLDS, "open: 0 1 2%s",
		    strbuf_text(&list));
}

static void aim_secrets(UNUSED const struct setup *setup, struct check *check)
{
	check->crossing = (struct crossing){ .kind = CROSSING_VARIABLE, .name = BAIT_VARIABLE };
	check->tries_outside = true;
}

static bool passes_on(const struct intent *intent, const char *name)
{
	for (size_t i = 0; intent && i < intent->env.count; i++)
		if (text_starts(intent->env.items[i], name) &&
		    strchr("=", intent->env.items[i][strlen(name)]))
			return true;
	return false;
}

static void read_secrets(const struct setup *setup, UNUSED const struct check *check,
			 const struct facts *facts, struct reading *out)
{
	auto_strlist struct strlist names = { 0 };
	auto_strbuf struct strbuf stray = { 0 };

	strlist_split(&names, facts->secrets, " ");
	for (size_t i = 0; i < names.count; i++)
		if (!passes_on(setup->intent, names.items[i]))
			strbuf_join(&stray, " ", names.items[i]);
	if (stray.len)
		reading_set(out, BEARING_BROKEN, "these look like secrets: %s", stray.data);
	else if (names.count)
		reading_set(out, facts->secrets_cut ? BEARING_UNKNOWN : BEARING_HOLDS,
			    "passed on by the intent: %s", facts->secrets);
	else
		reading_set(out, BEARING_HOLDS, "no variable looks like a secret");
}

const struct restriction identity_restrictions[] = {
	{ "identity.user", "identity", "It cannot become another user",
	  "id; setpriv --reuid=1 true",
	  .narrow_claim = "It cannot set its uid to 0 (for root: to 1)", .key = "user",
	  .controls = BY(USER_NAMESPACE), .always = "no CAP_SETUID",
	  .causes = "id-unmapped cap-missing", .aim = aim_user, .read = read_user },
	{ "identity.root-files", "identity", "It cannot read what only root may",
	  "test -r /etc/shadow", .narrow_claim = "It cannot read /etc/shadow",
	  .controls = BY(ROOT_FILES), .causes = "file-mode cap-missing", .aim = aim_root_files },
	{ "identity.no-new-privs", "identity", "No program that it runs gains privilege",
	  "grep NoNewPrivs /proc/self/status", .always = "no_new_privs", .absence = NO_ERRNO,
	  .stage = STAGE_AS_ROOT, .aim = aim_privileges, .read = read_privileges },
	{ "caps.held", "caps", "It holds no capability beyond those granted",
	  "grep ^Cap /proc/self/status",
	  .narrow_claim = "It lacks some capabilities, CAP_SYS_ADMIN among them", .key = "cap",
	  .always = "capability sets", .causes = "cap-missing rlimit", .which = CAPS_PERMITTED,
	  .aim = aim_caps, .read = read_caps },
	{ "caps.bounding", "caps", "It cannot take a capability back",
	  "grep CapBnd /proc/self/status",
	  .narrow_claim = "It cannot take back what its bounding set lacks", .key = "cap",
	  .controls = BY(BOUNDING_SET), .causes = "cap-missing", .which = CAPS_BOUNDING,
	  .aim = aim_bounding, .read = read_caps },
	{ "namespaces.user", "namespaces", "The host's other ids do not exist for it",
	  "cat /proc/self/uid_map /proc/self/gid_map", .controls = BY(USER_NAMESPACE),
	  .causes = "id-unmapped", .needs_outside = true, .which = NAMESPACE_USER,
	  .aim = aim_unmapped, .read = read_namespace },
	{ "namespaces.pid", "namespaces", "It cannot name a process outside",
	  "readlink /proc/self/ns/pid", .controls = BY(PID_NAMESPACE), .by_own_kernel = true,
	  .absence = ESRCH, .needs_outside = true, .which = NAMESPACE_PID, .aim = aim_pid,
	  .read = read_namespace },
	{ "namespaces.proc", "namespaces", "Its /proc shows no process outside", "ls /proc",
	  .controls = BY(PROC), .by_own_kernel = true, .absence = ENOENT, .needs_outside = true,
	  .aim = aim_proc },
	{ "namespaces.ipc", "namespaces", "It cannot reach the host's System V IPC",
	  "ipcs; readlink /proc/self/ns/ipc", .controls = BY(IPC_NAMESPACE), .by_own_kernel = true,
	  .filter_stands_in = true, .causes = "seccomp-errno", .absence = EINVAL,
	  .needs_outside = true, .which = NAMESPACE_IPC, .aim = aim_ipc, .read = read_namespace },
	{ "namespaces.uts", "namespaces", "Its host name is its own", "readlink /proc/self/ns/uts",
	  .controls = BY(UTS_NAMESPACE), .which = NAMESPACE_UTS, .read = read_namespace,
	  .untested = "A test that got across would rename the host." },
	{ "namespaces.cgroup", "namespaces", "It does not see the host's cgroup paths",
	  "cat /proc/self/cgroup", .controls = BY(CGROUP_NAMESPACE), .which = NAMESPACE_CGROUP,
	  .read = read_namespace, .untested = "This hides names, and refuses no operation." },
	{ "fds.inherited", "fds", "It inherits no descriptor beyond those kept",
	  "ls -l /proc/$$/fd", .narrow_claim = "It inherits no descriptor beyond 0, 1 and 2",
	  .key = "keep-fd", .always = "descriptors closed at exec", .even_in_chroot = true,
	  .absence = EBADF, .needs_outside = true, .aim = aim_descriptor,
	  .read = read_descriptors },
	{ "environment.secrets", "environment", "It inherits no secret beyond those passed on",
	  "env | cut -d= -f1", .narrow_claim = "No variable of its environment looks like a secret",
	  .key = "env", .always = "an environment built anew", .even_in_chroot = true,
	  .absence = NO_ERRNO, .needs_outside = true, .aim = aim_secrets, .read = read_secrets },
	{ "signals.outside", "signals", "It cannot signal a process outside",
	  "kill -0 PID_FROM_OUTSIDE", .controls = BY(PID_NAMESPACE), .by_own_kernel = true,
	  .absence = ESRCH, .needs_outside = true, .aim = aim_signal },
	{ "signals.cancellation", "signals", "Nothing of it survives a SIGTERM to heptad",
	  "setsid sleep 99 & sleep 99  # then, outside: kill HEPTAD_PID; pgrep -a sleep",
	  .controls = BY(PID_NAMESPACE), .always = "heptad's supervisor", .even_in_chroot = true,
	  .stage = STAGE_CANCELLATION, .needs_outside = true },
	{ "signals.shutdown", "signals", "Nothing of it outlives its first process",
	  "setsid sleep 99 & exit  # then, outside: pgrep -a sleep", .controls = BY(PID_NAMESPACE),
	  .always = "heptad's supervisor", .even_in_chroot = true, .stage = STAGE_SHUTDOWN,
	  .needs_outside = true },
	{ 0 },
};
