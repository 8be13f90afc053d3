// SPDX-License-Identifier: 0BSD
/* heptad vm: guest kernels, boot snapshots and fleets. */
#include <string.h>

#include "base/alloc.h"
#include "base/size.h"
#include "base/text.h"
#include "cli/intent_flags.h"
#include "cli/print.h"
#include "routes/launch/vm/fleet.h"
#include "routes/launch/vm/guest/init.h"
#include "routes/launch/vm/machine.h"
#include "routes/launch/vm/setup.h"

enum { BAR_WIDTH = 32 };

static json_t *kernel_json(const struct kernel *kernel)
{
	json_t *row = json_object();

	json_put_text(row, "release", kernel->release);
	json_put_text(row, "image", kernel->image);
	json_put(row, "cached", json_boolean(kernel->cached));
	return row;
}

static int run_setup(const struct arguments *args, struct error *err)
{
	const char *source = args->words.count > 1 ? args->words.items[1] : NULL;
	AUTO(kernel_free) struct kernel kernel = { 0 };

	if (isatty(STDERR_FILENO))
		print_line(stderr, INK_PLAIN, "Unpacking %s into the cache. Nothing is installed.",
			   source ? source : "the distribution's kernel");
	if (setup_kernel(source, &kernel, err) < 0)
		return -1;
	if (args->json) {
		json_t *document = json_document("vm setup");

		json_put(document, "kernel", kernel_json(&kernel));
		print_json(document);
		return 0;
	}
	print_line(stdout, INK_GOOD, "Linux %s is ready: %s", kernel.release, kernel.image);
	print_line(stdout, INK_PLAIN, "$ heptad run --isolation guest-kernel -- uname -r");
	return 0;
}

static json_t *list_json(const struct kernel_list *kernels, const struct boot_snapshot *snapshots,
			 size_t count)
{
	json_t *document = json_document("vm list"), *found = json_array(), *saved = json_array();

	for (size_t i = 0; i < kernels->count; i++)
		json_array_append_new(found, kernel_json(&kernels->items[i]));
	for (size_t i = 0; i < count; i++) {
		const struct boot_snapshot *one = &snapshots[i];
		json_t *row = json_object();

		json_put_text(row, "id", one->label.id);
		json_put_text(row, "kernel", one->damaged ? NULL : one->label.kernel);
		json_put_text(row, "machine", one->damaged ? NULL : one->label.machine);
		json_put(row, "bytes", json_integer((json_int_t)one->file_bytes));
		json_put(row, "used_at", json_integer(one->used_at));
		json_put(row, "damaged", json_boolean(one->damaged));
		json_array_append_new(saved, row);
	}
	json_put(document, "kernels", found);
	json_put(document, "snapshots", saved);
	return document;
}

static int run_list(const struct arguments *args, UNUSED struct error *err)
{
	AUTO(kernel_list_free) struct kernel_list kernels = { 0 };
	auto_free struct boot_snapshot *snapshots = NULL;
	size_t count = boot_snapshot_list(&snapshots);

	kernel_list(&kernels);
	if (args->json) {
		print_json(list_json(&kernels, snapshots, count));
		return 0;
	}
	if (kernels.count)
		print_line(stdout, INK_BOLD, "  %-24s %s", "KERNEL", "IMAGE");
	else
		print_line(stdout, INK_PLAIN, "No usable kernel. To get one: heptad vm setup");
	for (size_t i = 0; i < kernels.count; i++)
		print_line(stdout, INK_PLAIN, "%c %-24s %s", i ? ' ' : '*',
			   kernels.items[i].release, kernels.items[i].image);
	if (*kernels.rejected.text)
		print_field(stdout, INK_UNKNOWN, 10, "Left out", "%s", kernels.rejected.text);
	print_blank(stdout);
	if (count)
		print_line(stdout, INK_BOLD, "  %-16s  %-8s  %-24s %s", "SNAPSHOT", "SIZE",
			   "KERNEL", "MACHINE");
	else
		print_line(stdout, INK_PLAIN, "No snapshot. The first run in a guest leaves one.");
	for (const struct boot_snapshot *one = snapshots; count--; one++)
		print_line(stdout, INK_PLAIN, "  %-16s  %-8s  %-24s %s", one->label.id,
			   size_format(one->file_bytes).text,
			   one->damaged ? "?" : one->label.kernel,
			   one->damaged ? "damaged; it will be rebuilt" : one->label.machine);
	return 0;
}

/* Returns how many things `name` named. With `removed` they are removed too, and listed there. */
static int remove_named(const char *name, struct strlist *removed, struct error *err)
{
	AUTO(kernel_list_free) struct kernel_list kernels = { 0 };
	auto_free struct boot_snapshot *snapshots = NULL;
	size_t count = boot_snapshot_list(&snapshots);
	int named = 0;

	kernel_list(&kernels);
	for (const struct boot_snapshot *one = snapshots; count--; one++) {
		if (name && !text_equal(name, one->label.id) &&
		    !text_equal(name, one->label.kernel))
			continue;
		named++;
		if (removed && boot_snapshot_remove(one->label.id, err) < 0)
			return -1;
		if (removed)
			strlist_add(removed, one->label.id);
	}
	for (size_t i = 0; i < kernels.count; i++) {
		if (!kernels.items[i].cached || !text_equal(name, kernels.items[i].release))
			continue;
		named++;
		if (removed && setup_remove(&kernels.items[i], err) < 0)
			return -1;
		if (removed)
			strlist_add(removed, name);
	}
	return named;
}

static int run_remove(const struct arguments *args, struct error *err)
{
	auto_strlist struct strlist removed = { 0 };
	bool all = arguments_get(args, "all");

	if (all == (args->words.count > 1))
		return error_set(err, 0, "name what to remove, or give --all for every snapshot");
	for (size_t i = 1; i < args->words.count; i++)
		if (remove_named(args->words.items[i], NULL, err) == 0)
			return error_set(err, 0, "the cache holds no %s: see heptad vm list",
					 args->words.items[i]);
	for (size_t i = !all; i < args->words.count; i++)
		if (remove_named(all ? NULL : args->words.items[i], &removed, err) < 0)
			return -1;
	if (args->json) {
		json_t *document = json_document("vm remove");

		json_put(document, "removed", json_texts(&removed));
		print_json(document);
		return 0;
	}
	for (size_t i = 0; i < removed.count; i++)
		print_line(stdout, INK_PLAIN, "Removed %s", removed.items[i]);
	return 0;
}

/* Redraws one line on a terminal. In a log, each change is a line. */
static void show_progress(const struct fleet *fleet)
{
	size_t running = fleet_count(fleet, MEMBER_RUNNING);
	size_t done = fleet->size - running - fleet_count(fleet, MEMBER_WAITING);
	bool redraw = isatty(STDERR_FILENO);
	char bar[BAR_WIDTH + 1] = "";

	for (size_t i = 0; i < BAR_WIDTH; i++) {
		size_t member = i * fleet->size / BAR_WIDTH;

		bar[i] = member < done ? '#' : member < done + running ? '>' : '.';
	}
	fprintf(stderr, "%s[%s] %zu of %zu done, %zu running, %zu failed%s", redraw ? "\r" : "",
		bar, done, fleet->size, running, fleet_failures(fleet),
		!redraw		     ? "\n"
		: done < fleet->size ? "  "
				     : "  \n");
}

static void print_output(FILE *to, size_t member, const struct strbuf *bytes)
{
	for (size_t at = 0, len; at < bytes->len; at += len + 1) {
		len = strcspn(bytes->data + at, "\n");
		print_line(to, INK_PLAIN, "%3zu | %.*s", member, (int)len, bytes->data + at);
	}
}

static void print_fleet(const struct fleet *fleet)
{
	for (size_t i = 0; i < fleet->size; i++) {
		print_output(stdout, i + 1, &fleet->members[i].output);
		fflush(stdout);
		print_output(stderr, i + 1, &fleet->members[i].errors);
	}
	print_line(stdout, INK_BOLD, "MEMBER  STATUS   SECONDS");
	for (size_t i = 0; i < fleet->size; i++) {
		const struct launch_result *result = &fleet->members[i].result;

		if (fleet->members[i].state == MEMBER_REFUSED)
			print_line(stdout, INK_UNKNOWN, "%6zu  no run         -  %s", i + 1,
				   result->message);
		else
			print_line(stdout, result->exit_code ? INK_REFUSED : INK_GOOD,
				   "%6zu  %6d  %8.1f%s%s", i + 1, result->exit_code,
				   (double)result->elapsed_ms / 1000, *result->message ? "  " : "",
				   result->message);
	}
}

static int read_count(const char *text, const char *what, size_t *out, struct error *err)
{
	uint64_t count;

	if (!text || !text_to_u64(text, &count) || !count || count > FLEET_LIMIT)
		return error_set(err, 0, "%s is a number from 1 to %d", what, FLEET_LIMIT);
	*out = count;
	return 0;
}

static int run_fleet(const struct arguments *args, struct error *err)
{
	auto_intent struct intent intent = INTENT_DEFAULT;
	AUTO(fleet_free) struct fleet fleet = { 0 };
	const char *at_once = arguments_get(args, "at-once");
	struct fleet_request request = { .intent = &intent,
					 .argv = args->workload.items,
					 .at_once = 16,
					 .progress = show_progress };

	if (read_count(args->words.items[1], "a fleet's size", &request.size, err) < 0 ||
	    (at_once && read_count(at_once, "--at-once", &request.at_once, err) < 0) ||
	    intent_from_flags(args, &intent, err) < 0)
		return -1;
	if (!request.argv)
		return error_set(err, 0, "no command: heptad vm fleet N -- COMMAND...");
	if (fleet_run(&request, &fleet, err) < 0) {
		if (isatty(STDERR_FILENO))
			print_blank(stderr);
		return -1;
	}
	if (args->json)
		print_json(fleet_to_json(&fleet));
	else
		print_fleet(&fleet);
	return fleet_count(&fleet, MEMBER_REFUSED) ? EXIT_TROUBLE
	       : fleet_failures(&fleet)		   ? EXIT_CONTRADICTED
						   : EXIT_MATCHED;
}

static const struct verb {
	const char *name;
	size_t most_operands;
	const char *flags;
	int (*run)(const struct arguments *args, struct error *err);
} verbs[] = {
	{ "list", 0, "", run_list },
	{ "setup", 1, "", run_setup },
	{ "remove", SIZE_MAX - 1, "all", run_remove },
	{ "fleet", 1, "at-once", run_fleet },
};

static int run_verb(const struct verb *verb, const struct arguments *args, struct error *err)
{
	if (args->words.count > verb->most_operands + 1)
		return error_set(err, 0, "unexpected %s",
				 args->words.items[verb->most_operands + 1]);
	if (verb->run != run_fleet && (args->workload.count || intent_flags_given(args)))
		return error_set(err, 0, "only fleet takes an intent and a command");
	for (const struct verb *other = verbs; other < verbs + ARRAY_LEN(verbs); other++)
		if (other != verb && arguments_get(args, other->flags))
			return error_set(err, 0, "only %s takes --%s", other->name, other->flags);
	return verb->run(args, err);
}

static int run(const struct arguments *args, struct error *err)
{
	struct suggestion meant = { .word = args->words.count ? args->words.items[0] : "list" };

	if (text_equal(meant.word, MACHINE_INIT_VERB) && guest_is_init())
		guest_init();
	for (size_t i = 0; i < ARRAY_LEN(verbs); i++) {
		if (text_equal(meant.word, verbs[i].name))
			return run_verb(&verbs[i], args, err);
		suggestion_offer(&meant, verbs[i].name);
	}
	if (meant.best)
		return error_set(err, 0, "there is no %s; did you mean %s?", meant.word,
				 meant.best);
	return error_set(err, 0, "%s is not one of list, setup, remove and fleet", meant.word);
}

const struct command vm_command = {
	.name = "vm",
	.summary = "Manage guest kernels and snapshots, and run fleets",
	.usage = "[list]\n"
		 "setup [PACKAGE | FILE.deb]\n"
		 "remove SNAPSHOT... | RELEASE... | --all\n"
		 "fleet N [--intent FILE] [FLAGS] -- COMMAND...",
	.about =
		"Looks after what --isolation guest-kernel needs. setup unpacks the distribution's "
		"kernel into your cache, without installing it. list shows the kernels, the "
		"default first, and the boot snapshots that make later runs fast. fleet runs a "
		"command in N clones of one snapshot, each with HEPTAD_MEMBER set, and exits 1 if "
		"any of them failed.",
	.example = "heptad vm setup\n"
		   "heptad vm fleet 8 --ro . -- sh -c './test --shard $HEPTAD_MEMBER'\n"
		   "heptad vm remove --all",
	.flags = (const struct flag[]){ { "all", NULL, "remove: every snapshot, but no kernel" },
					{ "at-once", "N", "fleet: run at most N at a time (16)" },
					{ 0 } },
	.shared_flag = intent_flag,
	.run = run,
};
