// SPDX-License-Identifier: 0BSD
/* The user's own command. */
#include "routes/verify/receipt/command.h"

#include <string.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "base/names.h"
#include "base/redact.h"
#include "base/shape.h"
#include "guide/engine/relevance.h"
#include "probes/history/observation.h"
#include "routes/verify/receipt/venue.h"
#include "routes/verify/receipt/wall.h"

static bool add_denial(const char *operation, unsigned count, bool fatal,
		       const struct named_wall *wall, struct receipt_command *out)
{
	if (!*wall->id)
		return false;

	struct receipt_denial *denial = ARRAY_PUSH(out->denials, out->denial_count);
	denial->operation = redact_text(operation);
	denial->count = count;
	denial->effect = xstrdup(fatal ? "fatal" : "survived");
	wall_to_cause(wall, &denial->cause);
	return fatal;
}

/* Returns whether the command failed over one of them. */
static bool list_denials(struct observation *run, struct receipt_command *out)
{
	struct named_wall wall;
	bool refused = false;

	for_each_incident(&run->history, incident) {
		bool mattered =
			run->status && relevance_of(&run->history, incident) >= STANDING_LIKELY;

		wall_name_inquiry(&incident->inquiry, &wall);
		if (wall.firm || mattered)
			refused |=
				add_denial(incident->text, incident->count, mattered, &wall, out);
	}
	if (run->history.incident_count == HISTORY_INCIDENTS)
		strlist_addf(&out->notes,
			     "Only %d failed calls are kept, so earlier denials may be missing.",
			     HISTORY_INCIDENTS);
	if (!run->traced && run->status && run->error_output) {
		wall_name_text(run->error_output, &wall);
		refused |= add_denial("(known only from its error output)", 1, true, &wall, out);
	}
	return refused;
}

static void describe(struct observation *run, struct receipt_command *out)
{
	bool refused = list_denials(run, out), signalled = WIFSIGNALED(run->status);
	/* A failure that was not watched from end to end cannot be cleared of a denial. */
	bool unseen = !run->traced || run->history.let_go.count;

	out->result = xstrdup(!run->status ? "passed"
			      : refused	   ? "refused"
			      : unseen	   ? "unexplained"
					   : "failed");
	out->ending = signalled ? xasprintf("died of %s", signal_name(WTERMSIG(run->status)))
				: xasprintf("exited with status %d", WEXITSTATUS(run->status));
	strlist_extend(&out->notes, run->history.let_go.items);
	if (!run->traced)
		strlist_addf(&out->notes,
			     "It could not be traced (%s), so its denials were not seen.",
			     run->refusal.text);
	if (run->status && !refused && run->history.last_routine_at) {
		auto_free char *call = attempt_format(&run->history.last_routine);
		auto_free char *masked = redact_text(call);

		strlist_addf(
			&out->notes,
			"Its last call to fail was %s. A path that is not granted looks missing, and is no denial.",
			masked);
	}
}

int command_watch(char *const *argv)
{
	AUTO(observation_free) struct observation run = { 0 };
	struct receipt_command command = { 0 };
	struct error err;

	if (observation_run(argv, true, &run, &err) == 0) {
		describe(&run, &command);
	} else {
		command.result = xstrdup("stopped");
		command.ending = xasprintf("could not be run: %s", err.text);
	}
	auto_json json_t *answer = shape_to_json(receipt_command_shape, &command);
	auto_free char *text = json_format(answer, true);
	shape_free(receipt_command_shape, &command);
	return file_write_all(STDOUT_FILENO, text, strlen(text)) < 0;
}

int command_verify(const struct intent *intent, char *const *argv, struct receipt_command *out,
		   struct error *err)
{
	AUTO(venue_free) struct venue venue = { 0 };
	auto_strbuf struct strbuf text = { 0 };

	if (venue_open(&(struct venue_request){ .intent = intent, .command = argv }, &venue, err) <
	    0)
		return -1;
	venue_hang_up(&venue);
	file_read_fd(venue.answers, RECEIPT_FILE_LIMIT, &text, NULL);
	if (venue_wait(&venue, err) < 0)
		return -1;

	auto_json json_t *answer = json_loads(strbuf_text(&text), 0, NULL);
	const struct launch_result *result = &venue.shared->result;
	if (!answer || shape_from_json(receipt_command_shape, answer, out, NULL) < 0) {
		shape_free(receipt_command_shape, out);
		*out = (struct receipt_command){ 0 };
		out->result = xstrdup("stopped");
		out->ending =
			xasprintf("was cut off with its sandbox (status %d)", result->exit_code);
	} else if (result->limit != LIMIT_NONE && strcmp(out->result, "failed") == 0) {
		free(out->result);
		out->result = xstrdup("refused");
	}
	if (*result->message)
		strlist_add(&out->notes, result->message);
	free(out->line);
	out->line = redact_command(argv);
	return 0;
}
