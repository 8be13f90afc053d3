// SPDX-License-Identifier: 0BSD
/* Runs a command once, and watches it. */
#include "probes/history/observation.h"

#include <signal.h>

#include "base/child.h"
#include "probes/discriminators/resource.h"
#include "probes/history/capture.h"
#include "probes/history/observer.h"
#include "probes/trace/subject.h"

/* Starts the subject at its gate, and takes hold of it if `traced`. */
static int start(struct subject_request *request, struct capture *capture, bool traced,
		 struct subject *out, struct error *err)
{
	if (capture->fd < 0 && (!traced || capture_is_called_for(request->argv)))
		capture_start(request->argv, capture);
	request->stderr_fd = capture->fd;
	if (subject_start(request, out, err) == 0)
		return 0;
	/* With tasks nearly used up, the command comes before the copy of its output. */
	if (capture->fd < 0)
		return -1;
	free(capture_finish(capture));
	request->stderr_fd = -1;
	return subject_start(request, out, err);
}

int observation_run(char *const *argv, bool stdout_to_stderr, struct observation *out,
		    struct error *err)
{
	struct subject_request request = { .argv = argv, .stdout_to_stderr = stdout_to_stderr };
	struct capture capture = { .fd = -1 };
	struct subject subject;

	resource_note_start(&out->history.memo);
	out->traced = tracer_check(&out->refusal) == 0;
	int started = start(&request, &capture, out->traced, &subject, err);
	if (started == 0 && out->traced && tracer_seize(subject.pid, &out->refusal) < 0) {
		/* Nothing has run yet, so that child can be exchanged for one whose output we can
		 * read. */
		child_kill(subject.pid);
		subject_end(&subject);
		out->traced = false;
		started = start(&request, &capture, false, &subject, err);
	}
	out->status = -1;
	if (started == 0) {
		subject_release(&subject);
		out->status = out->traced
				      ? tracer_run(subject.pid, &observer_hooks, &out->history, err)
				      : subject_wait(subject.pid, err);
		subject_end(&subject);
	}
	out->error_output = capture_finish(&capture);
	return out->status < 0 ? -1 : 0;
}

void observation_free(struct observation *run)
{
	history_free(&run->history);
	free(run->error_output);
}
