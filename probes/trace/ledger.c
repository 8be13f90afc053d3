// SPDX-License-Identifier: 0BSD
/* What a run did to each path. */
#include "probes/trace/ledger.h"

#include <dirent.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"

const char *file_use_name(enum file_use use)
{
	static const char *const names[] = { "glance", "look",	"read",	 "list",   "execute",
					     "create", "write", "alter", "remove", "connect" };

	return names[use];
}

static int compare_rows(const void *left, const void *right)
{
	const struct ledger_row *a = left, *b = right;
	const int differences[] = { strcmp(a->path, b->path), (int)a->use - (int)b->use,
				    (int)a->outcome - (int)b->outcome, a->errnum - b->errnum };

	for (size_t i = 0; i < ARRAY_LEN(differences); i++)
		if (differences[i])
			return differences[i];
	return a->inherited - b->inherited;
}

static struct ledger_row *find(const struct ledger *ledger, const struct ledger_row *key)
{
	struct ledger_row *const *found = tfind(key, &ledger->tree, compare_rows);

	return found ? *found : NULL;
}

const struct ledger_row *ledger_find(const struct ledger *ledger, const struct ledger_row *key)
{
	return find(ledger, key);
}

void ledger_add(struct ledger *ledger, const struct ledger_row *row)
{
	struct ledger_row *kept = find(ledger, row);
	size_t size = strlen(row->path) + 1;

	if (kept) {
		kept->count++;
		return;
	}
	if (ledger->count == LEDGER_ROW_LIMIT || ledger->text_bytes + size > LEDGER_TEXT_LIMIT) {
		ledger->dropped++;
		return;
	}
	kept = xcalloc(1, sizeof(*kept) + size);
	*kept = *row;
	kept->path = memcpy(kept + 1, row->path, size);
	kept->count = 1;
	if (!tsearch(kept, &ledger->tree, compare_rows))
		abort();
	ledger->count++;
	ledger->text_bytes += size;
}

static void add_use(struct ledger *ledger, const struct trace_call *call, const char *path,
		    enum file_use use)
{
	const struct trace_path *facts = path == call->attempt.path2 ? &call->path2 : &call->path;
	int errnum = call->attempt.errnum;

	/* A descriptor may be a pipe, and a missing file that was only looked for is mere noise. */
	if (!path || !*path || (facts->resolved && *path != '/') || trace_call_is_in_memory(call))
		return;
	/* Whatever it returned, it has not made what was there. Only a rename replaces things. */
	if (use == USE_CREATE && facts->existed && call->outcome == OUTCOME_UNKNOWN &&
	    call_shape(call->attempt.call)->effect != EFFECT_RENAME)
		use = USE_LOOK;
	if (use == USE_LOOK && (!ledger->keeps_looks || errnum))
		return;
	if (use == USE_LOOK && !attempt_follows(&call->attempt) &&
	    call_shape(call->attempt.call)->effect != EFFECT_LINK)
		use = USE_GLANCE;
	ledger_add(ledger,
		   &(struct ledger_row){ path, use, call->outcome, errnum,
					 .resolved = facts->resolved, .existed = facts->existed });
}

static void add_open(struct ledger *ledger, const struct trace_call *call)
{
	const char *path = call->attempt.path;
	uint64_t flags = attempt_flags(&call->attempt);

	if (flags & O_PATH) {
		add_use(ledger, call, path, USE_LOOK);
		return;
	}
	if ((flags & O_TMPFILE) == O_TMPFILE) {
		auto_free char *unnamed = path ? xasprintf("%s/(unnamed)", path) : NULL;

		add_use(ledger, call, unnamed, USE_CREATE);
		return;
	}
	if (flags & O_CREAT && (!call->path.existed || flags & O_EXCL))
		add_use(ledger, call, path, USE_CREATE);
	if ((flags & O_ACCMODE) != O_WRONLY)
		add_use(ledger, call, path, USE_READ);
	if ((flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC)
		add_use(ledger, call, path, USE_WRITE);
}

void ledger_add_call(struct ledger *ledger, const struct trace_call *call)
{
	/* What each effect does to the call's first path, and to its second. */
	static const struct {
		enum effect effect;
		enum file_use first, second;
	} uses[] = {
		{ EFFECT_LOOK, USE_LOOK, USE_LOOK },
		{ EFFECT_ACCESS, USE_LOOK, USE_LOOK },
		{ EFFECT_ENTER, USE_LOOK, USE_LOOK },
		{ EFFECT_EXEC, USE_EXECUTE, USE_LOOK },
		{ EFFECT_CREATE, USE_CREATE, USE_LOOK },
		{ EFFECT_BIND, USE_CREATE, USE_LOOK },
		{ EFFECT_REMOVE, USE_REMOVE, USE_LOOK },
		{ EFFECT_RENAME, USE_REMOVE, USE_CREATE },
		{ EFFECT_LINK, USE_LOOK, USE_CREATE },
		{ EFFECT_ALTER, USE_ALTER, USE_LOOK },
		{ EFFECT_TRUNCATE, USE_WRITE, USE_LOOK },
		{ EFFECT_MOUNT, USE_LOOK, USE_LOOK },
		{ EFFECT_CONNECT, USE_CONNECT, USE_LOOK },
		{ EFFECT_SEND, USE_CONNECT, USE_LOOK },
	};
	const struct attempt *attempt = &call->attempt;
	enum effect effect = call_shape(attempt->call)->effect;

	if (effect == EFFECT_OPEN)
		add_open(ledger, call);
	if (text_starts(attempt->call, "getdents"))
		add_use(ledger, call, attempt->path, USE_LIST);
	/* A look through a descriptor adds nothing to the open that made it. */
	if (effect == EFFECT_LOOK && (!call->path.given || !*call->path.given))
		return;
	for (size_t i = 0; i < ARRAY_LEN(uses); i++) {
		if (uses[i].effect == effect) {
			add_use(ledger, call, attempt->path, uses[i].first);
			add_use(ledger, call, attempt->path2, uses[i].second);
		}
	}
}

static void add_descriptor(struct ledger *ledger, int pid_dir, const char *number, bool all)
{
	auto_free char *link = xasprintf("fd/%s", number);
	auto_free char *info = xasprintf("fdinfo/%s", number);
	auto_free char *path = file_read_link(pid_dir, link);
	struct ledger_row row = { path, .outcome = OUTCOME_OK, .inherited = true,
				  .resolved = true };
	char text[256] = "";

	if (!path || (!all && *path != '/') ||
	    file_read_line(pid_dir, info, text, sizeof(text)) < 0)
		return;

	const char *field = strstr(text, "flags:");
	unsigned long flags = field ? strtoul(field + strlen("flags:"), NULL, 8) : O_CLOEXEC;
	if (flags & O_CLOEXEC)
		return;
	row.use = USE_READ;
	if ((flags & O_ACCMODE) != O_WRONLY)
		ledger_add(ledger, &row);
	row.use = USE_WRITE;
	if ((flags & O_ACCMODE) != O_RDONLY)
		ledger_add(ledger, &row);
}

void ledger_add_inherited(struct ledger *ledger, int pid_dir, bool all)
{
	auto_close int fd = openat(pid_dir, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *descriptors = fd < 0 ? NULL : fdopendir(fd);

	if (!descriptors)
		return;
	take_fd(&fd);
	for (const struct dirent *entry; (entry = readdir(descriptors));)
		if (entry->d_name[0] != '.')
			add_descriptor(ledger, pid_dir, entry->d_name, all);
	closedir(descriptors);
}

static void copy_row(const void *node, VISIT visit, void *cursor)
{
	if (visit == postorder || visit == leaf)
		*(*(struct ledger_row **)cursor)++ = **(const struct ledger_row *const *)node;
}

struct ledger_row *ledger_rows(const struct ledger *ledger)
{
	struct ledger_row *rows = xcalloc(ledger->count + 1, sizeof(*rows)), *cursor = rows;

	twalk_r(ledger->tree, copy_row, &cursor);
	return rows;
}

json_t *ledger_to_json(const struct ledger *ledger)
{
	auto_free struct ledger_row *rows = ledger_rows(ledger);
	json_t *array = json_array();

	for (const struct ledger_row *row = rows; row < rows + ledger->count; row++)
		if (row->use > USE_LOOK)
			json_array_append_new(
				array,
				json_pack("{s:o, s:s, s:s, s:o, s:I, s:b, s:b}", "path",
					  json_text(row->path), "use", file_use_name(row->use),
					  "outcome", outcome_name(row->outcome), "errno",
					  json_errno(row->errnum), "count", (json_int_t)row->count,
					  "inherited", row->inherited, "resolved", row->resolved));
	return array;
}

void ledger_free(struct ledger *ledger)
{
	tdestroy(ledger->tree, free);
	*ledger = (struct ledger){ 0 };
}
