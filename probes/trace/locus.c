// SPDX-License-Identifier: 0BSD
/* Resolves a call's paths in the context of the thread that made it. */
#include "probes/trace/locus.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/trace/tracee.h"

void locus_leave(struct locus *locus)
{
	fd_close(&locus->dir);
	locus->tid = 0;
}

void locus_enter(struct locus *locus, pid_t tid)
{
	if (locus->tid != tid)
		locus_leave(locus);
	locus->tid = tid;
}

/* A folder that was kept open may belong to an earlier thread of the same number. */
static char *read_link(struct locus *locus, const char *name)
{
	char *target = locus->dir < 0 ? NULL : file_read_link(locus->dir, name);

	if (target)
		return target;
	fd_close(&locus->dir);
	locus->dir = tracee_dir_open(locus->tid);
	return file_read_link(locus->dir, name);
}

static char *read_descriptor(struct locus *locus, int fd)
{
	char name[32] = "cwd";

	if (fd != AT_FDCWD)
		snprintf(name, sizeof(name), "fd/%d", fd);
	return read_link(locus, name);
}

char *locus_route(struct locus *locus, const char *path)
{
	auto_free char *root = read_link(locus, "root");

	if (!root || !path || !text_path_within(path, root))
		return NULL;
	return xasprintf("/proc/self/fd/%d/root/%s", locus->dir, path + strlen(root));
}

bool locus_stat(struct locus *locus, const char *path, bool follow, struct stat *out)
{
	auto_free char *route = locus_route(locus, path);

	return route && fstatat(AT_FDCWD, route, out, follow ? 0 : AT_SYMLINK_NOFOLLOW) == 0;
}

/* Applies ".." where that is exact: to what the kernel gave us (the first `trusted` bytes), or to a
 * real folder. After a symbolic link it leads somewhere else, and stays as it is. */
static bool step_up(struct locus *locus, struct strbuf *path, size_t trusted)
{
	auto_free char *root = read_link(locus, "root");
	struct stat last;

	if (!path->len || text_equal(path->data, root))
		return true;
	if (path->len > trusted &&
	    (text_ends(path->data, "/..") || !locus_stat(locus, path->data, false, &last) ||
	     !S_ISDIR(last.st_mode)))
		return false;
	path->len = strrchr(path->data, '/') - path->data;
	path->data[path->len] = '\0';
	return true;
}

static char *resolve(struct locus *locus, int directory, const char *given)
{
	auto_free char *base =
		*given == '/' ? read_link(locus, "root") : read_descriptor(locus, directory);
	struct strbuf path = { 0 };

	if (!base || !*given)
		return take_ptr(&base);
	if (*base != '/')
		return NULL;
	strbuf_puts(&path, base[1] ? base : "");
	for (size_t len, trusted = path.len; *(given += strspn(given, "/")); given += len) {
		len = strcspn(given, "/");
		if (len == 1 && *given == '.')
			continue;
		if (len == 2 && text_starts(given, "..") && step_up(locus, &path, trusted)) {
			trusted = path.len < trusted ? path.len : trusted;
			continue;
		}
		strbuf_puts(&path, "/");
		strbuf_add(&path, given, len);
	}
	if (!path.len)
		strbuf_puts(&path, "/");
	return strbuf_take(&path);
}

/* An empty or NULL path names the directory descriptor only where the call says so. */
static bool names_the_descriptor(const struct attempt *attempt, char letter, bool is_null)
{
	enum effect effect = call_shape(attempt->call)->effect;

	if (attempt_directory(attempt, letter) == AT_FDCWD && is_null)
		return false;
	if (effect == EFFECT_OPEN || !strchr(call_shape(attempt->call)->arguments, 'd'))
		return false;
	return is_null || attempt_flags(attempt) & AT_EMPTY_PATH ||
	       attempt_is(attempt, "readlinkat move_mount mount_setattr fspick");
}

static void resolve_argument(struct locus *locus, struct trace_call *call, char letter)
{
	struct attempt *attempt = &call->attempt;
	char **text = letter == 'p' ? &attempt->path : &attempt->path2;
	struct trace_path *path = letter == 'p' ? &call->path : &call->path2;
	bool is_null = !attempt_argument(attempt, letter, 0);
	const char *given = is_null ? "" : *text;

	call->unreadable |= !given;
	if (!given || (!*given && !names_the_descriptor(attempt, letter, is_null)))
		return;
	/* The source of a mount is often a mere word, such as "tmpfs". */
	if (letter == 'q' && attempt_is(attempt, "mount") && *given != '/' &&
	    !(attempt_flags(attempt) & (MS_BIND | MS_MOVE)))
		return;

	char *resolved = resolve(locus, attempt_directory(attempt, letter), given);
	path->resolved = resolved;
	path->given = *text;
	*text = resolved ? resolved : xstrdup(*text);
}

/* Whether one of the run's sockets listens on the port. Listeners head the kernel's table. */
static bool is_served_within(const struct locus *locus, const char *table, int port)
{
	enum { LOCAL_ADDRESS = 1, STATE = 3, INODE = 9 };
	auto_free char *path = xasprintf("/proc/self/fd/%d/net/%s", locus->dir, table);
	FILE *file = fopen(path, "re");
	bool found = false;
	char line[512];

	while (file && !found && fgets(line, sizeof(line), file)) {
		auto_strlist struct strlist fields = { 0 };

		strlist_split(&fields, line, " ");
		const char *colon =
			fields.count > INODE ? strchr(fields.items[LOCAL_ADDRESS], ':') : NULL;
		if (!colon)
			continue;
		if (!text_equal(fields.items[STATE], "0A"))
			break;
		for (size_t i = 0; i < MIN(locus->listener_count, ARRAY_LEN(locus->listeners)); i++)
			found |= strtol(colon + 1, NULL, 16) == port &&
				 strtoull(fields.items[INODE], NULL, 10) == locus->listeners[i];
	}
	if (file)
		fclose(file);
	return found;
}

void locus_match_listeners(struct locus *locus, struct trace_call *call)
{
	const struct attempt *attempt = &call->attempt;
	int port = attempt->address_len ? attempt_address(attempt).port : -1;

	if (text_equal(attempt->call, "listen")) {
		auto_free char *target = read_descriptor(locus, (int)attempt->args[0]);

		if (target && text_starts(target, "socket:["))
			locus->listeners[locus->listener_count++ % ARRAY_LEN(locus->listeners)] =
				strtoull(target + strlen("socket:["), NULL, 10);
	} else if (port > 0 && locus->listener_count && text_equal(attempt->call, "connect")) {
		call->served_within = is_served_within(locus, "tcp", port) ||
				      is_served_within(locus, "tcp6", port);
	}
}

static void describe_socket(struct locus *locus, struct trace_call *call)
{
	struct attempt *attempt = &call->attempt;
	struct address_text address = attempt_address(attempt);
	auto_free char *target = read_descriptor(locus, (int)attempt->args[0]);
	char protocol[32];

	if (target && tracee_socket_protocol(locus->dir, (int)attempt->args[0], protocol))
		attempt->socket_type = strstr(protocol, "TCP") || strstr(protocol, "STREAM")
					       ? SOCK_STREAM
					       : SOCK_DGRAM;
	if (address.port >= 0 || !address.host[0] || address.host[0] == '@')
		return;
	call->path.given = xstrdup(address.host);
	attempt->path = resolve(locus, AT_FDCWD, address.host);
	call->path.resolved = attempt->path;
	if (!attempt->path)
		attempt->path = xstrdup(address.host);
}

void locus_decode(struct locus *locus, const struct task *task, struct trace_call *out)
{
	const char *letters = task->shape->arguments;

	*out = (struct trace_call){ 0 };
	task_decode(task, &out->attempt);
	locus_enter(locus, task->tid);
	if (strchr(letters, 'p'))
		resolve_argument(locus, out, 'p');
	if (strchr(letters, 'q'))
		resolve_argument(locus, out, 'q');
	if (out->attempt.address_len)
		describe_socket(locus, out);
	else if (attempt_argument(&out->attempt, 'a', 0))
		out->unreadable = true;
}

void locus_describe_descriptor(struct locus *locus, struct trace_call *call)
{
	struct attempt *attempt = &call->attempt;
	int fd = (int)attempt_argument(attempt, 'f', -1);
	bool anonymous = call_shape(attempt->call)->effect == EFFECT_MAP &&
			 attempt_flags(attempt) & MAP_ANONYMOUS;

	if (fd < 0 || anonymous || attempt->path || attempt->address_len)
		return;
	attempt->path = read_descriptor(locus, fd);
	call->path.resolved = attempt->path;
}

void trace_call_free(struct trace_call *call)
{
	attempt_free(&call->attempt);
	free(call->path.given);
	free(call->path2.given);
	*call = (struct trace_call){ 0 };
}
