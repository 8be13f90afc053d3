// SPDX-License-Identifier: 0BSD
/* Every process in sight, for a picker and for finding descendants. */
#include "probes/state/processes.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/redact.h"
#include "base/strlist.h"
#include "base/text.h"
#include "probes/state/status.h"

/* Task flags, from include/linux/sched.h. */
enum { PF_EXITING = 0x4, PF_KTHREAD = 0x200000 };
/* Fields as proc(5) numbers them. */
enum { AT_PPID = 4, AT_SESSION = 6, AT_TERMINAL = 7, AT_FLAGS = 9, AT_THREADS = 20, AT_START = 22 };
enum { COMMAND_LIMIT = 1024 };

bool process_stat_parse(const char *text, struct process_stat *out)
{
	/* The name may hold anything, parentheses too, but nothing after it does. */
	const char *at = strrchr(text, ')');
	uint64_t fields[AT_START + 1];

	if (!at || at[1] != ' ' || !at[2])
		return false;
	char state = at[2];
	at += 3;
	for (int i = AT_PPID; i <= AT_START; i++) {
		char *end;

		fields[i] = strtoull(at, &end, 10);
		if (end == at)
			return false;
		at = end;
	}
	*out = (struct process_stat){
		.pid = (pid_t)strtol(text, NULL, 10),
		.ppid = (pid_t)fields[AT_PPID],
		.session = (pid_t)fields[AT_SESSION],
		.terminal = fields[AT_TERMINAL],
		.start_time = fields[AT_START],
		.threads = fields[AT_THREADS],
		.exiting = fields[AT_FLAGS] & PF_EXITING || state == 'Z' || state == 'X',
		.kernel_thread = fields[AT_FLAGS] & PF_KTHREAD,
	};
	return true;
}

bool process_stat_read(int dir, const char *path, struct process_stat *out)
{
	char text[1024];

	return file_read_line(dir, path, text, sizeof(text)) == 0 && process_stat_parse(text, out);
}

char *process_command(int pid_dir, const char *name)
{
	auto_close int fd = openat(pid_dir, "cmdline", O_RDONLY | O_CLOEXEC);
	auto_strlist struct strlist argv = { 0 };
	/* More is masked than is shown, so that the cut cannot leave half a token unrecognised. */
	char text[2 * COMMAND_LIMIT];
	ssize_t len = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);

	while (len > 0 && !text[len - 1])
		len--;
	if (len <= 0)
		return xasprintf("[%s]", name);
	text[len] = '\0';
	for (const char *word = text; word < text + len; word += strlen(word) + 1)
		strlist_add(&argv, word);

	char *command = redact_command(argv.items);
	if (strlen(command) > COMMAND_LIMIT)
		text_copy(command + COMMAND_LIMIT - 3, 4, "...");
	return command;
}

static bool describe(int proc, const char *name, struct process_entry *entry)
{
	auto_close int dir = openat(proc, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	auto_status struct status status = { 0 };

	if (dir < 0 || status_read(dir, &status, NULL) < 0)
		return false;
	entry->uid = status.uid[ID_EFFECTIVE];
	entry->command = process_command(dir, status.name);
	entry->confined =
		status.seccomp_mode > 0 || status.no_new_privs > 0 || status.ns_pid_count > 1;
	return true;
}

static int by_pid(const void *a, const void *b)
{
	pid_t left = ((const struct process_entry *)a)->stat.pid;
	pid_t right = ((const struct process_entry *)b)->stat.pid;

	return (left > right) - (left < right);
}

int process_list_read(enum process_detail detail, struct process_list *out, struct error *err)
{
	auto_free char *self = file_read_link(AT_FDCWD, "/proc/self");
	DIR *proc = opendir("/proc");

	*out = (struct process_list){ 0 };
	if (!proc)
		return error_set(err, errno, "/proc");
	for (const struct dirent *file; (file = readdir(proc));) {
		struct process_entry entry = { 0 };
		char path[NAME_MAX + 8];
		uint64_t pid;

		if (!text_to_u64(file->d_name, &pid) || text_equal(file->d_name, self))
			continue;
		snprintf(path, sizeof(path), "%s/stat", file->d_name);
		if (process_stat_read(dirfd(proc), path, &entry.stat) &&
		    !entry.stat.kernel_thread &&
		    (detail == PROCESSES_BARE || describe(dirfd(proc), file->d_name, &entry)))
			*ARRAY_PUSH(out->entries, out->count) = entry;
	}
	closedir(proc);
	if (out->count)
		qsort(out->entries, out->count, sizeof(*out->entries), by_pid);
	return 0;
}

const struct process_entry *process_list_find(const struct process_list *list, pid_t pid)
{
	struct process_entry key = { .stat.pid = pid };

	return list->count ? bsearch(&key, list->entries, list->count, sizeof(key), by_pid) : NULL;
}

void process_list_free(struct process_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->entries[i].command);
	free(list->entries);
	*list = (struct process_list){ 0 };
}

struct family {
	struct family *parent, *first_child, *next_sibling;
};

/* One for each entry, and a last one that adopts whatever has no parent in sight. */
static struct family *link_families(const struct process_list *list)
{
	struct family *all = xcalloc(list->count + 1, sizeof(*all));

	for (size_t i = list->count; i--;) {
		const struct process_stat *child = &list->entries[i].stat;
		const struct process_entry *parent = process_list_find(list, child->ppid);
		/* A parent that is younger than its child has only been given the pid since. */
		bool real = parent && parent->stat.start_time <= child->start_time;

		all[i].parent = &all[real ? (size_t)(parent - list->entries) : list->count];
		all[i].next_sibling = all[i].parent->first_child;
		all[i].parent->first_child = &all[i];
	}
	return all;
}

struct process_branch *process_list_tree(const struct process_list *list, pid_t root, size_t *count)
{
	const struct process_entry *first = process_list_find(list, root);
	struct process_branch *branches = xcalloc(list->count, sizeof(*branches));
	auto_free struct family *all = link_families(list);
	const struct family *top = &all[first ? (size_t)(first - list->entries) : list->count];
	const struct family *at = first ? top : root ? NULL : top->first_child;
	unsigned depth = 0;

	/* No recursion: a chain of processes can be as long as the list. */
	for (*count = 0; at && *count < list->count;) {
		branches[(*count)++] = (struct process_branch){ &list->entries[at - all], depth };
		if (at->first_child) {
			at = at->first_child;
			depth++;
			continue;
		}
		for (; at != top && !at->next_sibling; at = at->parent)
			depth--;
		at = at == top ? NULL : at->next_sibling;
	}
	return branches;
}
