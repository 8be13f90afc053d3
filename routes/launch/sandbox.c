// SPDX-License-Identifier: 0BSD
/* The supervisor: starts the init, maps its ids, and sees the workload through to its end. */
#include "routes/launch/sandbox.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "probes/state/status.h"
#include "routes/launch/record.h"
#include "routes/launch/relay.h"

struct supervisor {
	struct sandbox box;
	struct relay *relay; /* NULL in a rehearsal */
	pid_t init;
	int channel, gate;
	int status; /* the workload's, or else the init's */
	bool ended, timed_out;
};

static int write_map(int dir, const char *file, unsigned inside, unsigned outside,
		     const struct sandbox *box, struct assessment *refusal)
{
	char line[48];

	snprintf(line, sizeof(line), "%u %u 1", inside, outside);
	if (file_write_line(dir, file, line) == 0)
		return 0;

	int errnum = errno;
	auto_free char *operation = xasprintf("write(/proc/PID/%s, \"%s\")", file, line);
	enum control waiver =
		box->id.stands_in && errnum == EPERM ? CONTROL_ROOT_FILES : CONTROL_USER_NAMESPACE;
	assessment_refuse(refusal, &(struct obstacle){ .asked = "id maps",
						       .operation = operation,
						       .errnum = errnum,
						       .waiver = (char *)control_name(waiver) });
	return -1;
}

static int map_ids(const struct supervisor *sup, struct assessment *refusal, struct error *err)
{
	const struct sandbox *box = &sup->box;
	auto_close int dir = pid_dir_open(sup->init, err);

	if (dir < 0)
		return -1;
	/* If this fails, the kernel refuses the gid map that needed it. */
	if (!box->drops_groups)
		file_write_line(dir, "setgroups", "deny");
	if (write_map(dir, "uid_map", box->id.uid, box->id.host_uid, box, refusal) < 0)
		return -1;
	return write_map(dir, "gid_map", box->id.gid, box->id.host_gid, box, refusal);
}

static void open_gate(const struct supervisor *sup)
{
	send(sup->gate, "", 1, MSG_NOSIGNAL);
}

static void order(const struct supervisor *sup, int signo)
{
	send(sup->channel, &signo, sizeof(signo), MSG_NOSIGNAL | MSG_DONTWAIT);
	/* The init of a PID namespace takes everything with it. Any other has to do the killing,
	 * even if the workload has stopped it. */
	if (signo == SIGKILL)
		kill(sup->init, sup->box.namespaces & CLONE_NEWPID ? SIGKILL : SIGCONT);
}

static int connect_ends(int *ours, int *theirs, struct error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, errno, "cannot make a socket pair");
	*ours = ends[0];
	*theirs = ends[1];
	return 0;
}

static int start(struct supervisor *sup, struct assessment *refusal, struct error *err)
{
	struct sandbox *box = &sup->box;
	struct error refused;

	if (connect_ends(&sup->channel, &box->channel, err) < 0 ||
	    connect_ends(&sup->gate, &box->gate, err) < 0)
		return -1;
	/* With credentials, the kernel tells us the workload's pid in our own terms. */
	if (setsockopt(sup->channel, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int)) < 0)
		return error_set(err, errno, "setsockopt(SO_PASSCRED)");
	sup->init = child_clone(box->namespaces, &refused);
	if (sup->init == 0) {
		close(sup->channel);
		close(sup->gate);
		init_main(box);
	}
	fd_close(&box->channel);
	fd_close(&box->gate);
	if (sup->init < 0) {
		namespaces_explain(box->namespaces, refused.errnum, refusal);
		return -1;
	}
	if (box->namespaces & CLONE_NEWUSER) {
		if (map_ids(sup, refusal, err) < 0)
			return -1;
		open_gate(sup);
	}
	return 0;
}

/* Returns false if the workload ended instead. */
static bool stop_at_exec(pid_t workload)
{
	int status;

	while (TEMP_FAILURE_RETRY(waitpid(workload, &status, __WALL)) > 0 && WIFSTOPPED(status)) {
		if (status >> 16 == PTRACE_EVENT_EXEC)
			return true;
		ptrace(PTRACE_CONT, workload, NULL, (long)(status >> 16 ? 0 : WSTOPSIG(status)));
	}
	return false;
}

static int run_hooks(struct supervisor *sup, pid_t workload, struct error *err)
{
	const struct launch_request *request = sup->box.request;

	if (request->before_exec && request->before_exec(request->context, workload, err) < 0)
		return -1;
	bool seized = request->at_exec &&
		      ptrace(PTRACE_SEIZE, workload, NULL, (long)PTRACE_O_TRACEEXEC) == 0;
	if (request->at_exec && !seized && request->at_exec(request->context, workload, err) < 0)
		return -1;
	open_gate(sup);
	if (!seized || !stop_at_exec(workload))
		return 0;
	int result = request->at_exec(request->context, workload, err);
	if (result < 0)
		kill(workload, SIGKILL);
	if (ptrace(PTRACE_DETACH, workload, NULL, NULL) < 0)
		waitpid(workload, NULL, __WALL); /* its init cannot reap it until we have */
	return result;
}

/* Returns 0 once the init has gone, and 1 while there may be more. */
static int take_notice(struct supervisor *sup, struct error *err)
{
	struct notice notice;
	struct iovec data = { &notice, sizeof(notice) };
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))];
	struct msghdr message = { .msg_iov = &data,
				  .msg_iovlen = 1,
				  .msg_control = control,
				  .msg_controllen = sizeof(control) };
	struct ucred sender = { 0 };
	ssize_t got;

	/* An init that exits with an order unread leaves ECONNRESET ahead of its last notice. */
	do
		got = recvmsg(sup->channel, &message, 0);
	while (got < 0 && (errno == EINTR || errno == ECONNRESET));
	if (got != sizeof(notice))
		return 0;
	switch (notice.kind) {
	case NOTICE_HELD:
		if (CMSG_FIRSTHDR(&message))
			memcpy(&sender, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof(sender));
		if (sender.pid <= 0)
			return error_set(err, 0, "the kernel did not give the workload's pid");
		return run_hooks(sup, sender.pid, err) < 0 ? -1 : 1;
	case NOTICE_STOPPED:
		if (sup->relay && relay_suspend(sup->relay))
			order(sup, SIGCONT);
		return 1;
	case NOTICE_TIMED_OUT:
		sup->timed_out = true;
		return 1;
	default:
		sup->status = notice.status;
		sup->ended = true;
		return 0;
	}
}

static int watch(struct supervisor *sup, struct error *err)
{
	int going = 1;

	if (sup->relay && relay_start(sup->relay, err) < 0)
		return -1;
	/* The children are busy, so this costs no time. */
	if (sup->relay && sup->box.limits.count == 0)
		limits_sweep();
	while (going > 0) {
		struct relay_event event = { .kind = RELAY_READY };

		if (sup->relay && relay_wait(sup->relay, sup->channel, &event, err) < 0)
			return -1;
		if (event.kind == RELAY_READY)
			going = take_notice(sup, err);
		else if (event.kind == RELAY_SIGNAL || event.kind == RELAY_KILL)
			order(sup, event.kind == RELAY_KILL ? SIGKILL : event.signo);
	}
	return going;
}

static void describe_exec_failure(const struct sandbox *box, struct launch_result *out)
{
	const struct progress *progress = box->progress;
	const char *name = box->request->argv[0];

	if (*progress->object)
		snprintf(out->message, sizeof(out->message),
			 "%.200s needs the loader or interpreter %.200s, which is not there", name,
			 progress->object);
	else if (progress->errnum == ENOENT && box->intent->isolation != ISOLATION_NONE)
		snprintf(out->message, sizeof(out->message),
			 "%.200s: not found in the sandbox (--ro PATH grants what is outside)",
			 name);
	else
		snprintf(out->message, sizeof(out->message), "%.200s: %s", name,
			 strerror(progress->errnum));
}

static int conclude(struct supervisor *sup, struct launch_result *out, struct assessment *refusal)
{
	const struct sandbox *box = &sup->box;
	enum limit limit = sup->relay ? relay_finish(sup->relay) : LIMIT_NONE;

	if (sup->timed_out)
		limit = LIMIT_TIMEOUT;
	if (!box->progress->executing && (box->progress->failed || limit == LIMIT_NONE)) {
		steps_explain(box, sup->status, refusal);
		return -1;
	}
	launch_result_set(out, box->intent, sup->status, limit ?: limits_fired(&box->limits));
	out->never_ran = !box->progress->executing || box->progress->failed;
	if (box->progress->failed)
		describe_exec_failure(box, out);
	if (sup->relay)
		relay_report_loss(sup->relay, out);
	return 0;
}

static int supervise(struct supervisor *sup, struct launch_result *out, struct assessment *refusal,
		     struct error *err)
{
	struct child_end end;

	if (sandbox_prepare(&sup->box, refusal, err) < 0)
		return -1;
	int result = start(sup, refusal, err) < 0 ? -1 : watch(sup, err);
	if (sup->init <= 0)
		return -1;
	if (result < 0)
		order(sup, SIGKILL);
	fd_close(&sup->gate);
	if (child_wait(sup->init, CHILD_NO_DEADLINE, &end, result < 0 ? NULL : err) < 0 ||
	    result < 0)
		return -1;
	if (!sup->ended)
		sup->status = end.status;
	return conclude(sup, out, refusal);
}

int sandbox_run(const struct launch_request *request, struct launch_result *out,
		struct assessment *refusal, struct error *err)
{
	struct supervisor sup = {
		.box = { request, request->intent, caller_self(), .streams = { 0, 1, 2 },
			 .terminal = -1, .channel = -1, .gate = -1 },
		.channel = -1,
		.gate = -1,
	};
	struct sandbox *box = &sup.box;

	box->id = meaning_identity(box->intent, &box->caller);
	if (request->argv) {
		/* Another user could not open the caller's file again as /dev/stdout. */
		sup.relay = relay_open(
			request, box->id.host_uid != box->caller.uid ? RELAY_OUTPUT_FILES : 0, err);
		if (!sup.relay)
			return -1;
		memcpy(box->streams, relay_inner(sup.relay), sizeof(box->streams));
		box->terminal = relay_terminal(sup.relay);
	}
	int result = supervise(&sup, out, refusal, err);
	fd_close(&sup.channel);
	fd_close(&sup.gate);
	sandbox_free(box);
	relay_close(&sup.relay);
	return result;
}

int sandbox_launch(const struct launch_request *request, struct launch_result *out,
		   struct error *err)
{
	AUTO(assessment_free) struct assessment refusal = { 0 };

	return sandbox_run(request, out, &refusal, err) < 0 ? assessment_error(&refusal, err) : 0;
}

void sandbox_assess(const struct intent *intent, struct assessment *out)
{
	auto_intent struct intent trial = INTENT_DEFAULT;
	struct launch_request rehearsal = { .intent = &trial };
	struct launch_result result;
	struct error err;

	intent_copy(intent, &trial);
	for (;;) {
		size_t known = out->obstacle_count;
		uint32_t waived = trial.waived;

		if (sandbox_run(&rehearsal, &result, out, &err) == 0)
			return;
		if (out->obstacle_count == known)
			assessment_refuse(
				out, &(struct obstacle){ .asked = "a launch", .detail = err.text });
		for (size_t i = known; i < out->obstacle_count; i++)
			if (out->obstacles[i].waiver)
				intent_set(&trial, "waive", out->obstacles[i].waiver, NULL, NULL);
		if (trial.waived != waived)
			continue;
		/* It fails even with that waived, so the waiver is no way past it. */
		for (size_t i = known; i < out->obstacle_count; i++)
			free(take_ptr(&out->obstacles[i].waiver));
		return;
	}
}
