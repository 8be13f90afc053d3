// SPDX-License-Identifier: 0BSD
/* The process picker. */
#include "tui/widgets/picker.h"

#include <stdio.h>

#include "base/alloc.h"
#include "base/text.h"
#include "probes/state/processes.h"

enum { DEEPEST_INDENT = 8 };

struct picker {
	const char *headline, *own_row;
	picker_done *done;
	pid_t heptad;
	struct job job;
	json_t *processes; /* of [pid, uid, depth, confined, command] */
	char *failure, *sought;
	struct table table;
};

static const struct column columns[] = {
	{ "PID", CUT_NEVER, 0 },
	{ "UID", CUT_NEVER, 0 },
	{ "LOOKS", CUT_NEVER, 0 },
	{ "COMMAND", CUT_END, 0 },
	{ 0 },
};

static int list_processes(const void *state, int channel, struct error *err)
{
	const struct picker *picker = state;
	auto_process_list struct process_list list = { 0 };
	json_t *rows = json_array();
	size_t count;

	if (process_list_read(PROCESSES_DESCRIBED, &list, err) < 0)
		return -1;
	auto_free struct process_branch *tree = process_list_tree(&list, 0, &count);
	for (size_t i = 0; i < count; i++) {
		const struct process_entry *entry = tree[i].entry;

		if (entry->stat.pid != picker->heptad)
			json_array_append_new(rows, json_pack("[iIibo]", entry->stat.pid,
							      (json_int_t)entry->uid, tree[i].depth,
							      entry->confined,
							      json_text(entry->command ?: "")));
	}
	job_send(channel, json_pack("{s:o}", "processes", rows));
	return 0;
}

static void fill(struct picker *picker)
{
	struct table *table = &picker->table;
	const char *sought = picker->sought ?: "";
	const json_t *row;
	size_t i;

	table_clear(table);
	if (picker->own_row) {
		table_add(table, "0", 0);
		for (int blank = 0; blank < 3; blank++)
			table_cell(table, INK_PLAIN, "%s", "");
		table_cell(table, INK_PLAIN, "%s", picker->own_row);
	}
	json_array_foreach(picker->processes, i, row) {
		int pid = 0, depth = 0, confined = 0;
		const char *command = "";
		json_int_t uid = 0;
		char key[16];

		json_unpack((json_t *)row, "[iIibs]", &pid, &uid, &depth, &confined, &command);
		snprintf(key, sizeof(key), "%d", pid);
		table_add(table, key, pid);
		table_cell(table, INK_PLAIN, "%s", key);
		table_cell(table, INK_PLAIN, "%lld", (long long)uid);
		table_cell(table, INK_PLAIN, "%s", confined ? "confined" : "");
		table_cell(table, INK_PLAIN, "%*s%s",
			   *sought		    ? 0
			   : depth < DEEPEST_INDENT ? depth
						    : DEEPEST_INDENT,
			   "", command);
	}
	table_filter(table, sought);
	table->selected = 0;
	table_select(table, sought);
}

static void receive(UNUSED struct app *app, void *state, json_t *message)
{
	struct picker *picker = state;

	picker->processes = json_incref(json_object_get(message, "processes"));
	fill(picker);
}

static void listed(UNUSED struct app *app, void *state, const char *failure)
{
	((struct picker *)state)->failure = xstrdup(failure);
}

static const struct job_kind listing = {
	.name = "listing processes", .work = list_processes, .receive = receive, .end = listed
};

static void typed(UNUSED struct app *app, void *state, const char *text)
{
	struct picker *picker = state;

	free(picker->sought);
	picker->sought = xstrdup(text);
	fill(picker);
}

static void picked(struct app *app, void *state, const char *text);

static const struct prompt search_prompt = { .label = "Search by pid, uid or command:",
					     .accept = "Pick",
					     .done = picked,
					     .changed = typed,
					     .closes_layer = true };

static void picked(struct app *app, void *state, const char *text)
{
	struct picker *picker = state;
	const struct table_row *row = table_selected(&picker->table);
	picker_done *done = picker->done;
	uint64_t pid = row ? row->tag : 0;

	/* A pid that is typed counts even if the list lacks it: it may be younger than the list. */
	if (!row && (!text_to_u64(text, &pid) || !pid || pid > INT32_MAX)) {
		app_ask(app, &search_prompt, text);
		return;
	}
	app_pop(app);
	done(app, app_layer(app)->state, (pid_t)pid);
}

static void describe(void *state, struct page *out)
{
	struct picker *picker = state;

	strbuf_printf(&out->view, "Seen from: heptad itself, uid %u", geteuid());
	page_headline(out, INK_BOLD, "%s", picker->headline);
	out->list = &picker->table;
	if (picker->failure)
		prose_add(&out->lead, INK_UNKNOWN, "? %s", picker->failure);
	else if (picker->job.pid)
		strbuf_puts(&out->age, "listing");
	else if (!json_array_size(picker->processes))
		prose_add(
			&out->lead, INK_PLAIN,
			"heptad is the only process in sight. To see a running container's processes, start heptad inside it (docker exec) or on its host.");
	else if (!picker->table.count)
		prose_add(&out->lead, INK_PLAIN, "No process matches.");
	else
		strbuf_printf(&out->age, "%zu shown", picker->table.count);
}

static void release(struct app *app, void *state)
{
	auto_free struct picker *picker = state;

	job_drop(app, &picker->job);
	json_decref(picker->processes);
	table_free(&picker->table);
	free(picker->failure);
	free(picker->sought);
}

static const struct screen picker_screen = { .describe = describe, .close = release };

void picker_open(struct app *app, const char *headline, const char *own_row, picker_done *done)
{
	struct picker *picker = xcalloc(1, sizeof(*picker));

	*picker = (struct picker){ .headline = headline,
				   .own_row = own_row,
				   .done = done,
				   .heptad = getpid(),
				   .table.columns = columns };
	app_push(app, &picker_screen, picker);
	app_ask(app, &search_prompt, NULL);
	job_start(app, &picker->job, &listing, JOB_SILENT, picker);
}
