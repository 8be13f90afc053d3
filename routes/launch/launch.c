// SPDX-License-Identifier: 0BSD
/* What every launch has in common, whatever its route. */
#include "routes/launch/launch.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/clock.h"
#include "base/names.h"
#include "base/redact.h"
#include "probes/epoch.h"
#include "routes/launch/record.h"

void launch_vet(const struct intent *intent, struct assessment *refusal)
{
	if (meaning_can_exfiltrate(intent) && !intent_waives(intent, CONTROL_EXFILTRATION))
		assessment_refuse(
			refusal,
			&(struct obstacle){
				.asked = "private data, untrusted input and the network together",
				.detail =
					"the input could steer the workload into sending the data out",
				.waiver = (char *)control_name(CONTROL_EXFILTRATION),
				.remedy = "give up one of the three, as with --net none" });
	for (size_t i = 0; i < intent->keep_fds.count; i++) {
		int fd = intent->keep_fds.items[i], flags = fcntl(fd, F_GETFD);
		auto_free char *asked = xasprintf("--keep-fd %d", fd);

		/* One that is close-on-exec was not inherited: it is heptad's own. */
		if (flags < 0 || (flags & FD_CLOEXEC))
			assessment_refuse(
				refusal,
				&(struct obstacle){ .asked = asked,
						    .detail = "that descriptor is not open" });
	}
}

/* Otherwise something of ours would be opened under a stream's number, and handed on; so would the
 * O_PATH descriptor with which main() keeps the number. Opened the wrong way round, /dev/null fails
 * as a closed stream does. */
static int fill_closed_streams(struct error *err)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		int flags = fcntl(fd, F_GETFL);

		if (flags >= 0 && !(flags & O_PATH))
			continue;
		close(fd);
		if (open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd)
			return error_set(err, errno, "cannot open /dev/null for descriptor %d", fd);
	}
	return 0;
}

int launch_run(const struct launch_request *request, struct launch_result *out, struct error *err)
{
	AUTO(assessment_free) struct assessment refusal = { 0 };
	auto_intent struct intent intent = INTENT_DEFAULT;
	struct launch_request resolved = *request;
	const struct route *route = route_for(request->intent->isolation);
	int64_t start_ms = clock_now_ms();

	*out = (struct launch_result){ 0 };
	if (!request->argv || !request->argv[0])
		return error_set(err, 0, "there is no command to run");
	if (fill_closed_streams(err) < 0 || intent_resolve(request->intent, &intent, err) < 0)
		return -1;
	launch_vet(&intent, &refusal);
	if (refusal.obstacle_count)
		return assessment_error(&refusal, err);

	/* Without the record `inspect` must be told the intent; nothing is any looser. */
	auto_close int record UNUSED = record_publish(&intent, route, NULL);
	resolved.intent = &intent;
	if (route->launch(&resolved, out, err) < 0)
		return -1;
	out->route = route->name;
	out->elapsed_ms = clock_now_ms() - start_ms;
	return 0;
}

const char *limit_name(enum limit limit)
{
	static const char *const names[] = { NULL, "timeout", "max-output", "memory", "pids" };

	return names[limit];
}

void launch_result_set(struct launch_result *result, const struct intent *intent, int status,
		       enum limit limit)
{
	static const char *const effects[] = { NULL, "the workload was killed",
					       "the workload was killed, and its output cut short",
					       "the kernel killed a process",
					       "the kernel refused a new process or thread" };

	/* Output that was cut short is never a success, even if the workload had finished. */
	if (limit == LIMIT_OUTPUT)
		status = SIGKILL;
	result->exit_code = child_exit_code(status);
	result->signo = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	result->limit = limit;
	if (limit != LIMIT_NONE)
		snprintf(result->message, sizeof(result->message), "--%s %.40s was reached: %s",
			 limit_name(limit), intent_get(intent, limit_name(limit)) ?: "",
			 effects[limit]);
}

static json_t *epoch_now(void)
{
	json_t *object = json_object();
	struct epoch epoch;

	epoch_read(&epoch);
	json_put_text(object, "id", epoch.id);
	json_put_text(object, "boot_id", epoch.boot_id);
	json_put_text(object, "kernel", epoch.kernel);
	return object;
}

json_t *launch_report(const struct intent *intent, char *const *argv,
		      const struct launch_result *result, const char *refusal)
{
	auto_strlist struct strlist command = { 0 }, waivers = { 0 };
	auto_free char *message = redact_text(refusal ?: result->message);
	json_t *report = json_document("run");

	redact_words(argv, &command);
	for (enum control control = 0; control < CONTROL_COUNT; control++)
		if (intent_waives(intent, control))
			strlist_add(&waivers, control_name(control));
	json_put(report, "command", json_texts(&command));
	json_put(report, "intent", intent_to_json(intent, true));
	json_put(report, "waivers", json_texts(&waivers));
	json_put_text(report, "route", refusal ? NULL : result->route);
	json_put(report, "epoch", epoch_now());
	json_put(report, "started", json_boolean(!refusal && !result->never_ran));
	json_put(report, "status", json_integer(refusal ? 125 : result->exit_code));
	json_put_text(report, "signal", result->signo ? signal_name(result->signo) : NULL);
	json_put_text(report, "limit", limit_name(result->limit));
	json_put(report, "elapsed_ms", json_integer(result->elapsed_ms));
	json_put_text(report, "message", *message ? message : NULL);
	return report;
}
