// SPDX-License-Identifier: 0BSD
/* The gvisor route: gVisor answers the workload's system calls, and itself runs on the host's. */
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "base/path.h"
#include "probes/report.h"
#include "routes/launch/gvisor/keeper.h"
#include "routes/launch/record.h"
#include "routes/launch/relay.h"
#include "routes/launch/vm/exec_failure.h"

static void refuse_keys(const struct intent *intent, struct assessment *out)
{
	const struct {
		bool asked;
		char *flag, *detail, *waiver;
	} keys[] = {
		{ intent->has_user && (intent->uid || intent->gid), "--user",
		  "rootless runsc shows its caller as uid 0, and has no other", NULL },
		{ intent->keep_fds.count, "--keep-fd",
		  "runsc passes on only descriptors 0, 1 and 2", NULL },
		{ intent->deny_calls.count && !intent_waives(intent, CONTROL_SECCOMP),
		  "--deny-call", "gVisor answers every call itself", "seccomp" },
		{ meaning_wants(intent, CONTROL_TCP_PORTS), "TCP port rules",
		  "Landlock would forbid the mounts that runsc makes", "tcp-ports" },
		{ meaning_wants(intent, CONTROL_PIDS), "--pids",
		  "a cgroup would count gVisor's own threads, not the workload's tasks", "pids" },
	};

	for (size_t i = 0; i < ARRAY_LEN(keys); i++)
		if (keys[i].asked)
			assessment_refuse(out, &(struct obstacle){ .asked = keys[i].flag,
								   .detail = keys[i].detail,
								   .waiver = keys[i].waiver });
}

static void refuse_grants(const struct intent *intent, struct assessment *out)
{
	for (size_t i = 0; i < intent->grant_count; i++) {
		const struct grant *grant = &intent->grants[i];
		auto_free char *asked = xasprintf("--%s %s", grant_key(grant->kind), grant->path);
		char *detail = NULL;

		if (grant->kind == GRANT_OVERLAY)
			detail = "runsc cannot overlay one folder alone";
		if (grant->kind == GRANT_TMP && meaning_caps(intent) >> CAP_SYS_ADMIN & 1 &&
		    access(grant->path, F_OK) == 0)
			detail = "a workload that may mount could uncover what lies beneath";
		if (detail)
			assessment_refuse(out,
					  &(struct obstacle){ .asked = asked, .detail = detail });
	}
}

/* Returns runsc's path, if it is installed. */
static char *prepare(const struct intent *intent, struct layout *layout, struct assessment *out)
{
	char *runsc = path_find_program("runsc");

	if (!runsc)
		assessment_refuse(out,
				  &(struct obstacle){ .asked = "gVisor",
						      .detail = "runsc is not on PATH",
						      .remedy = "sudo apt-get install runsc" });
	refuse_keys(intent, out);
	refuse_grants(intent, out);
	layout_make(intent, true, layout, out);
	return runsc;
}

static void refuse_host(struct assessment *out)
{
	static const char *const needs[] = { "identity.userns.create", "identity.userns.map",
					     "identity.userns.mount.proc",
					     "virtualization.ptrace.traceme", NULL };
	auto_probe_report struct probe_report report = { 0 };

	probe_named(needs, &report);
	for (const char *const *id = needs; *id; id++) {
		const struct finding *finding = probe_report_find(&report, *id);

		if (probe_report_allows(&report, *id))
			continue;
		assessment_refuse(out,
				  &(struct obstacle){ .asked = "namespaces and ptrace for gVisor",
						      .operation = (char *)finding->operation,
						      .errnum = finding->errnum });
		return;
	}
}

static void assess(const struct intent *intent, struct assessment *out)
{
	AUTO(layout_free) struct layout layout = { 0 };
	auto_free char *runsc = prepare(intent, &layout, out);
	struct caller caller = caller_self();

	refuse_host(out);
	if (!out->obstacle_count)
		limits_assess(intent, out);
	if (out->obstacle_count)
		return;
	strlist_addf(&out->notes, "The workload sees itself as uid 0; to the host it is uid %u",
		     meaning_identity(intent, &caller).host_uid);
	strlist_add(&out->notes,
		    "gVisor lacks some calls and flags. Debian 12's runsc (20221219) refuses "
		    "AT_NO_AUTOMOUNT, so GNU ls and stat fail there; find and busybox ls work");
	if (meaning_wants(intent, CONTROL_MEMORY))
		strlist_add(&out->notes, "The memory limit counts gVisor's own too");
	strlist_add(&out->steps, "Write an OCI bundle with an empty, read-only root");
	for (size_t i = 0; i < layout.placement_count; i++)
		if (layout.placements[i].kind == PLACE_SHARE)
			strlist_addf(&out->steps, "Share %s, %s", layout.placements[i].target,
				     layout.shares[layout.placements[i].share].writable
					     ? "writable"
					     : "read-only");
	strlist_addf(&out->steps, "Run %s --rootless --network=%s", runsc,
		     intent->host_network ? "host" : "none");
}

static int supervise(struct relay *relay, pid_t keeper, int report, struct error *err)
{
	struct relay_event event = { .kind = RELAY_CHILD };

	if (relay_start(relay, err) < 0)
		return -1;
	while (event.kind != RELAY_READY) {
		if (relay_wait(relay, report, &event, err) < 0)
			return -1;
		if (event.kind == RELAY_SIGNAL || event.kind == RELAY_KILL)
			kill(keeper, event.kind == RELAY_KILL ? KEEPER_END : event.signo);
	}
	return 0;
}

static int run(const struct launch_request *request, struct keeper_request *keeping,
	       struct launch_result *out, struct error *err)
{
	/* Only pipes: runsc changes the owner of its streams, and rewinds files. */
	AUTO(relay_close) struct relay *relay = relay_open(request, RELAY_PIPES, err);
	struct keeper_report words = { .err.text = "the process that keeps runsc was killed" };
	auto_close int report = -1;
	struct child_end end;

	if (!relay)
		return -1;
	keeping->streams = relay_inner(relay);
	keeping->terminal = relay_terminal(relay);
	keeping->bundle.on_terminal = isatty(keeping->streams[0]) && isatty(keeping->streams[1]) &&
				      isatty(keeping->streams[2]);
	pid_t keeper = runsc_keeper_start(keeping, &report, err);
	if (keeper < 0)
		return -1;
	int supervised = supervise(relay, keeper, report, err);
	kill(keeper, KEEPER_END);
	child_wait(keeper, CHILD_NO_DEADLINE, &end, NULL);
	enum limit fired = relay_finish(relay);
	if (supervised < 0)
		return -1;
	if (read(report, &words, sizeof(words)) < 0 || (!words.started && !words.exec_errno))
		return error_set(err, 0, "%s", words.err.text);
	if (words.exec_errno) {
		exec_failure_describe(request->argv[0], words.exec_errno, out);
		return 0;
	}
	fired = fired ? fired : limits_fired(keeping->limits);
	launch_result_set(out, request->intent, fired == LIMIT_MEMORY ? SIGKILL : words.status,
			  fired);
	relay_report_loss(relay, out);
	return 0;
}

/* runsc cannot execute a descriptor, so the file behind it is shared. */
static int share_program(int fd, struct layout *layout, struct bundle_request *bundle,
			 struct error *err)
{
	auto_free char *link = xasprintf("/proc/self/fd/%d", fd), *path = realpath(link, NULL);

	if (!path)
		return error_set(err, errno, "cannot find the program's file");
	bundle->program = "/.program";
	layout_place(layout, PLACE_SHARE, layout_share(layout, path, false), "", bundle->program);
	return 0;
}

static int launch(const struct launch_request *request, struct launch_result *out,
		  struct error *err)
{
	const struct intent *intent = request->intent;
	AUTO(assessment_free) struct assessment refusals = { .route = &gvisor_route };
	AUTO(layout_free) struct layout layout = { 0 };
	AUTO(limits_remove) struct limits limits = { 0 };
	auto_free char *runsc = prepare(intent, &layout, &refusals);
	struct caller caller = caller_self();
	struct identity identity = meaning_identity(intent, &caller);
	struct keeper_request keeping = {
		.bundle = { .intent = intent,
			    .layout = &layout,
			    .program = request->argv[0],
			    .argv = request->argv,
			    .identity = identity,
			    .switches_user = identity.host_uid != caller.uid },
		.runsc = runsc,
		.limits = &limits,
	};

	if (refusals.obstacle_count)
		return assessment_error(&refusals, err);
	if (request->before_exec || request->extra_fds.count)
		return error_set(err, 0, "gVisor's processes are out of the host's reach");
	if (request->program_fd > STDERR_FILENO &&
	    share_program(request->program_fd, &layout, &keeping.bundle, err) < 0)
		return -1;
	if (limits_create(intent, &limits, err) < 0)
		return -1;
	return run(request, &keeping, out, err);
}

const struct route gvisor_route = {
	.name = "gvisor",
	.isolation = ISOLATION_APPLICATION_KERNEL,
	.stops = "Direct use of the host kernel: gVisor answers the workload's system calls, and "
		 "shows it only the granted files.",
	.does_not_stop = "A flaw in gVisor, which itself runs on the host kernel behind namespaces "
			 "and a filter.",
	.needs = "runsc, user namespaces and ptrace. Programs that use calls or flags that gVisor "
		 "lacks will fail.",
	.assess = assess,
	.launch = launch,
};
