// SPDX-License-Identifier: 0BSD
/* `heptad watch`: print a line when a verdict changes. */
#include "probes/watch.h"

#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "guide/reading.h"
#include "probes/shadow.h"

struct schedule {
	double interval_s;
	uint64_t rounds;
};

static int read_schedule(const struct arguments *args, struct schedule *out, struct error *err)
{
	const char *interval = arguments_get(args, "interval"),
		   *count = arguments_get(args, "count");
	char *end = "";

	*out = (struct schedule){ .interval_s = interval ? strtod(interval, &end) : 5,
				  .rounds = UINT64_MAX };
	if (*end || !(out->interval_s >= 0.01 && out->interval_s <= 86400))
		return error_set(err, 0, "--interval '%s' is not from 0.01 to 86400 seconds",
				 interval);
	if (count && (!text_to_u64(count, &out->rounds) || out->rounds == 0))
		return error_set(err, 0, "--count '%s' is not a whole number above 0", count);
	return 0;
}

static void print_change_json(const struct watch_change *change, const struct strlist *entries)
{
	auto_json json_t *event = json_document("watch");

	json_put(event, "at", json_integer(time(NULL)));
	json_put_text(event, "id", change->after.id);
	json_put(event, "before", finding_to_json(&change->before));
	json_put(event, "after", finding_to_json(&change->after));
	json_put(event, "guide", json_texts(entries));

	auto_free char *line = json_format(event, true);
	fputs(line, stdout);
}

static void print_change_text(const struct watch_change *change, const struct strlist *entries)
{
	auto_free char *ids = strlist_join(entries, ", ");
	bool same_result = change->before.result == change->after.result;
	time_t now = time(NULL);
	char when[32] = "";
	struct tm utc;

	if (gmtime_r(&now, &utc))
		strftime(when, sizeof(when), "%Y-%m-%dT%H:%M:%SZ", &utc);
	print_line(stdout, INK_PLAIN, "%s %s was %s, now %s: %s (guide: %s)", when,
		   change->after.id,
		   same_result ? finding_outcome(&change->before).text
			       : result_name(change->before.result),
		   same_result ? finding_outcome(&change->after).text
			       : result_name(change->after.result),
		   finding_evidence(&change->after).text, ids);
}

static void print_change(const struct watch_change *change, bool json)
{
	auto_strlist struct strlist entries = { 0 };
	bool lifted = change->after.result == RESULT_ALLOWED;

	reading_for_finding(lifted ? &change->before : &change->after, shadow_filter_present(),
			    &entries);
	(json ? print_change_json : print_change_text)(change, &entries);
}

static void rest(double seconds)
{
	struct timespec left = { .tv_sec = (time_t)seconds };

	left.tv_nsec = (long)((seconds - (double)left.tv_sec) * 1e9);
	TEMP_FAILURE_RETRY(nanosleep(&left, &left));
}

static int run(const struct arguments *args, struct error *err)
{
	auto_watch struct watch watch = { 0 };
	struct schedule schedule;
	bool changed = false;

	if (args->workload.count)
		return error_set(err, 0, "watch runs no command; it takes planes and probes");
	if (read_schedule(args, &schedule, err) < 0 ||
	    probe_select(&args->words, &watch.ids, err) < 0)
		return -1;
	watch_round(&watch);
	print_line(stderr, INK_PLAIN, "Watching %zu probes every %g s, as heptad itself sees them.",
		   watch.latest.count, schedule.interval_s);
	for (; schedule.rounds > 0; schedule.rounds--) {
		rest(schedule.interval_s);
		watch_round(&watch);
		for (size_t i = 0; i < watch.change_count; i++)
			print_change(&watch.changes[i], args->json);
		if (fflush(stdout) == EOF)
			return error_set(err, errno, "cannot write to standard output");
		changed |= watch.change_count > 0;
		if (changed && arguments_get(args, "until-change"))
			break;
	}
	return changed ? EXIT_CONTRADICTED : EXIT_MATCHED;
}

const struct command watch_command = {
	.name = "watch",
	.summary = "Print a line when a probe's verdict changes",
	.usage = "[FLAGS] [PLANE|PROBE...]",
	.about =
		"Runs the epoch's canaries again and again, or the planes and probes that you name, "
		"and prints only when a verdict or a setting changes. With --json each change is one "
		"line of JSON. When it stops by itself, the status is 1 if anything changed.",
	.example =
		"heptad watch --count 1 --interval 0.1\nheptad watch --until-change network resource",
	.flags =
		(const struct flag[]){
			{ "interval", "SECONDS", "Wait this long between rounds (default 5)" },
			{ "count", "N", "Stop after N rounds, not counting the first look" },
			{ "until-change", NULL, "Stop after the first round that finds a change" },
			{ 0 },
		},
	.run = run,
};
