// SPDX-License-Identifier: 0BSD
/* The namespaces route: namespaces, seccomp and Landlock on the host's kernel. */
#include <sched.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/strbuf.h"
#include "probes/state/namespaces.h"
#include "probes/state/status.h"
#include "routes/launch/record.h"
#include "routes/launch/sandbox.h"

/* The errno with which clone() refuses these flags, or 0. */
static int try_clone(unsigned long flags)
{
	struct child_end end;
	struct error err;
	pid_t pid = child_clone(flags, &err);

	if (pid == 0)
		_exit(0);
	if (pid > 0)
		child_wait(pid, CHILD_NO_DEADLINE, &end, NULL);
	return pid < 0 ? err.errnum : 0;
}

static void refuse_clone(struct assessment *refusal, const char *asked, const char *flags,
			 int errnum, const char *waiver)
{
	auto_free char *operation = xasprintf("clone(%s)", flags);

	assessment_refuse(refusal, &(struct obstacle){ (char *)asked, operation, errnum,
						       .waiver = (char *)waiver });
}

void namespaces_explain(unsigned long flags, int errnum, struct assessment *refusal)
{
	int refused[CONTROL_CGROUP_NAMESPACE] = { 0 };
	unsigned long owner = 0, working = 0;
	size_t known = refusal->obstacle_count;

	if (!flags || try_clone(0)) {
		refuse_clone(refusal, "a process", "SIGCHLD", errnum, NULL);
		return;
	}
	for (enum control control = 0; control < CONTROL_CGROUP_NAMESPACE; control++) {
		unsigned long flag = flags & namespace_kinds[control].flag;

		refused[control] = flag ? try_clone(owner | flag) : 0;
		working |= refused[control] ? 0 : flag;
		owner = working & CLONE_NEWUSER;
	}
	for (enum control control = 0; control < CONTROL_CGROUP_NAMESPACE; control++) {
		const struct namespace_info *kind = &namespace_kinds[control];
		auto_free char *asked = xasprintf("a new %s namespace", kind->long_name);

		if (refused[control])
			refuse_clone(refusal, working ? asked : "namespaces", kind->flag_name,
				     refused[control],
				     working ? control_name(control) : "namespaces");
		if (refused[control] && !working)
			break;
	}
	if (refusal->obstacle_count == known)
		refuse_clone(refusal, "namespaces", "all of them at once", errnum, "namespaces");
}

static void describe_files(const struct intent *intent, struct strlist *steps)
{
	static const char *const as[] = { "read-only", "writable", "empty and private",
					  "writable, leaving the host's copy alone",
					  "as a device" };

	if (meaning_wants(intent, CONTROL_MOUNT_NAMESPACE))
		strlist_addf(
			steps,
			"Mount %s read-only, a minimal /dev, /proc, and a private /tmp and HOME",
			intent->root ?: "the system folders");
	for (size_t i = 0; i < intent->grant_count; i++)
		strlist_addf(steps, "Grant %s, %s", intent->grants[i].path,
			     as[intent->grants[i].kind]);
}

static void describe(const struct intent *intent, struct strlist *steps)
{
	struct caller caller = caller_self();
	struct identity id = meaning_identity(intent, &caller);
	auto_free char *caps = capability_list(meaning_caps(intent)), *cwd = getcwd(NULL, 0);
	auto_strbuf struct strbuf kinds = { 0 };

	for (enum control control = 0; control <= CONTROL_CGROUP_NAMESPACE; control++)
		if (meaning_wants(intent, control))
			strbuf_join(&kinds, ", ", namespace_kinds[control].long_name);
	if (kinds.len)
		strlist_addf(steps, "Make new namespaces: %s", kinds.data);
	if (meaning_wants(intent, CONTROL_NET_NAMESPACE))
		strlist_add(steps, "Bring up loopback, and no other network");
	describe_files(intent, steps);
	strlist_addf(steps, "Become uid %u (%u on the host) with no_new_privs; capabilities: %s",
		     id.uid, id.host_uid, caps);
	if (meaning_wants(intent, CONTROL_LANDLOCK))
		strlist_add(steps, "Lock it to those paths with Landlock");
	if (meaning_wants(intent, CONTROL_TCP_PORTS))
		strlist_add(steps, "Limit its TCP ports with Landlock");
	if (meaning_wants(intent, CONTROL_SECCOMP))
		strlist_add(steps, "Load the seccomp allow-list");
	strlist_addf(steps, "Start in %s, with a clean environment", meaning_workdir(intent, cwd));
}

static void assess(const struct intent *asked, struct assessment *out)
{
	auto_intent struct intent intent = INTENT_DEFAULT;

	intent_copy(asked, &intent);
	intent_set(&intent, "isolation", isolation_name(ISOLATION_SHARED_KERNEL), NULL, NULL);
	sandbox_assess(&intent, out);
	describe(&intent, &out->steps);
	limits_assess(&intent, out);

	int abi = meaning_wants(&intent, CONTROL_LANDLOCK) ? landlock_abi() : -1;
	if (abi > 0)
		strlist_addf(&out->notes, "Landlock ABI %d%s.", abi,
			     abi < 6 ? ", which cannot scope signals or abstract sockets" : "");
}

const struct route namespaces_route = {
	.name = "namespaces",
	.isolation = ISOLATION_SHARED_KERNEL,
	.stops = "Reading or changing files that were not granted, using the network, seeing other "
		 "processes, gaining privilege, and system calls off the allow-list.",
	.does_not_stop = "An exploit of the host's kernel, side channels, or misuse of what was "
			 "granted. Memory, CPU and disk are unlimited unless you limit them.",
	.needs =
		"User namespaces, seccomp and Landlock (Linux 5.13). For limits, a cgroup that you "
		"may use.",
	.assess = assess,
	.launch = sandbox_launch,
};
