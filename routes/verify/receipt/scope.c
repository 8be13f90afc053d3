// SPDX-License-Identifier: 0BSD
/* What a receipt is about, and what it does not claim. */
#include "routes/verify/receipt/scope.h"

#include <time.h>

#include "base/alloc.h"
#include "base/redact.h"
#include "base/version.h"
#include "probes/environment.h"
#include "probes/epoch.h"
#include "routes/route.h"

static void stamp(struct receipt *out)
{
	char made[sizeof("2026-01-31T09:30:00Z")] = "";
	time_t now = time(NULL);
	struct epoch epoch;
	struct tm utc;

	strftime(made, sizeof(made), "%FT%TZ", gmtime_r(&now, &utc));
	epoch_read(&epoch);
	out->made = xstrdup(made);
	out->build = xstrdup(HEPTAD_VERSION);
	out->epoch = (struct receipt_epoch){ xstrdup(epoch.id), xstrdup(epoch.boot_id),
					     xstrdup(epoch.kernel) };
}

static void describe_here(struct receipt *out)
{
	struct environment environment;

	environment_detect(0, &environment);

	enum environment_kind kind = environment_innermost(&environment);
	out->scope = xasprintf("whatever confines heptad itself, as uid %u (%s%s)", geteuid(),
			       kind == ENVIRONMENT_NONE ? "no runtime has left a mark"
							: "it looks like ",
			       kind == ENVIRONMENT_NONE ? "" : environment_title(kind));
	strlist_add(&out->not_claimed,
		    "That this is what anybody intended: there was no intent to compare with.");
	strlist_add(
		&out->not_claimed,
		"That limits hold when they are reached, or what happens on cancellation and at shutdown. No limit was exhausted.");
	strlist_add(
		&out->not_claimed,
		"That files and processes outside are out of reach: nothing could be set up there.");
}

static void describe_launch(const struct verify_request *request, const struct intent *intent,
			    struct receipt *out)
{
	const struct route *route = route_for(intent->isolation);
	auto_free char *without = strlist_join(&request->without, ", ");
	auto_free char *command = intent_command(intent, "run", (char *[]){ "sh", NULL });

	out->route = xstrdup(route ? route->name : isolation_name(intent->isolation));
	out->intent = redact_text(command);
	out->scope = xasprintf(
		"sandboxes that uid %u launched by the %s route, with heptad as their workload%s%s",
		geteuid(), out->route, *without ? ", and on purpose WITHOUT " : "", without);
	if (route)
		strlist_addf(&out->not_claimed, "That the route stops any of these. %s",
			     route->does_not_stop);
	if (intent->isolation > ISOLATION_SHARED_KERNEL)
		strlist_add(
			&out->not_claimed,
			"That what runs the other kernel is itself confined. The tests and values come from inside.");
	if (intent->isolation == ISOLATION_GUEST_KERNEL)
		strlist_add(
			&out->not_claimed,
			"That the nine areas are from the very moments named. They are the guest's latest report at each.");
	if (intent->timeout_ms || intent->max_output_bytes || intent->redact ||
	    intent->save_changes)
		strlist_add(
			&out->not_claimed,
			"That redact and save-changes work. They were set aside for the tests, and so were timeout and max-output, but for their own rows.");
	if (intent->private_paths.count)
		strlist_add(
			&out->not_claimed,
			"That private data stays in: a granted path, the output and any open port are ways out.");
}

void scope_describe(const struct verify_request *request, const struct intent *intent,
		    struct receipt *out)
{
	stamp(out);
	strlist_add(
		&out->not_claimed,
		"That there is no other way across. Each row tries one operation, and none tries a kernel bug or a side channel.");
	strlist_add(
		&out->not_claimed,
		"That any of this holds in another epoch: after a restart, for another user, or with another kernel or heptad.");
	strlist_add(&out->not_claimed, "That the receipt is authentic. It is not signed.");
	if (intent)
		describe_launch(request, intent, out);
	else
		describe_here(out);
	if (!request->targets.count)
		strlist_add(
			&out->not_claimed,
			"What a firewall or a proxy lets through. No packet left the machine; --target names a host to try.");
	if (request->argv)
		strlist_add(
			&out->not_claimed,
			"That the command's list of denials is whole or honest. It covers one run, and was made inside the sandbox, where a hostile command could forge it.");
}
