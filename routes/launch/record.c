// SPDX-License-Identifier: 0BSD
/* The record that a supervisor holds, and the search for it. */
#include "routes/launch/record.h"

#include <dirent.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/state/namespaces.h"
#include "probes/state/status.h"

#define RECORD_NAME "heptad-launch"

enum {
	SEALS = F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE,
	RECORD_LIMIT = 4 * INTENT_FILE_LIMIT,
	ANCESTOR_LIMIT = 4096,
};

struct caller caller_self(void)
{
	struct caller caller = { geteuid(), getegid(), false };
	struct stat st;

	/* After `unshare -r` by an ordinary user, the system's files are still not uid 0's. */
	if (caller.uid == 0)
		caller.is_root = stat("/etc", &st) < 0 || st.st_uid == 0 ||
				 stat("/proc/sys", &st) < 0 || st.st_uid == 0;
	return caller;
}

int record_publish(const struct intent *intent, const struct route *route, struct error *err)
{
	auto_json json_t *record = json_document("launch");
	struct caller caller = caller_self();

	json_put(record, "supervisor", json_integer(getpid()));
	json_put_text(record, "route", route->name);
	json_put(record, "uid", json_integer(caller.uid));
	json_put(record, "gid", json_integer(caller.gid));
	json_put(record, "root", json_boolean(caller.is_root));
	json_put(record, "intent", intent_to_json(intent, false));

	auto_free char *text = json_format(record, true);
	auto_close int fd = memfd_create(RECORD_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd < 0 || !file_size_allowed(strlen(text)) ||
	    file_write_all(fd, text, strlen(text)) < 0 || fcntl(fd, F_ADD_SEALS, SEALS) < 0)
		return error_set(err, errno, "cannot record the launch");
	return take_fd(&fd);
}

/* A child of the supervisor that has not executed anything holds the record too; the pid tells. */
static int read_record(int dir, const char *name, pid_t holder, struct launch_record *out)
{
	auto_close int fd = openat(dir, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	auto_strbuf struct strbuf text = { 0 };

	if (fd < 0 || fcntl(fd, F_GET_SEALS) < 0 || (fcntl(fd, F_GET_SEALS) & SEALS) != SEALS ||
	    file_read_fd(fd, RECORD_LIMIT, &text, NULL) < 0)
		return -1;
	auto_json json_t *record = json_loads(strbuf_text(&text), 0, NULL);
	out->route = route_find(json_get_text(record, "route"));
	out->supervisor = holder;
	out->caller = (struct caller){ json_get_int(record, "uid"), json_get_int(record, "gid"),
				       json_get_bool(record, "root") };
	if (!out->route || json_get_int(record, "schema") != JSON_SCHEMA ||
	    json_get_int(record, "supervisor") != holder)
		return -1;
	return intent_from_json(json_object_get(record, "intent"), &out->intent, NULL);
}

static bool holds_record(int pid_dir, pid_t holder, struct launch_record *out)
{
	auto_close int fds = openat(pid_dir, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *list = fds < 0 ? NULL : fdopendir(fds);
	bool found = false;

	if (!list)
		return false;
	take_fd(&fds);
	for (struct dirent *entry; !found && (entry = readdir(list));) {
		auto_free char *target = file_read_link(dirfd(list), entry->d_name);

		found = text_equal(target, "/memfd:" RECORD_NAME " (deleted)") &&
			read_record(dirfd(list), entry->d_name, holder, out) == 0;
	}
	closedir(list);
	return found;
}

/* Whether the process is as free as we are, and so not something that a sandbox is holding in. */
static bool is_our_peer(int pid_dir, const struct status *status)
{
	auto_close int self = pid_dir_open(0, NULL);
	auto_status struct status ours = { 0 };

	for (enum namespace_kind kind = NAMESPACE_USER; kind <= NAMESPACE_PID; kind++)
		if (namespace_inode(pid_dir, kind) != namespace_inode(self, kind))
			return false;
	return status_read(self, &ours, NULL) == 0 && status->no_new_privs <= ours.no_new_privs &&
	       status->seccomp_filters <= ours.seccomp_filters;
}

bool record_find(pid_t pid, struct launch_record *out)
{
	bool found = false;

	*out = (struct launch_record){ .intent = INTENT_DEFAULT };
	for (unsigned depth = 0; pid > 0 && depth < ANCESTOR_LIMIT; depth++) {
		auto_close int dir = pid_dir_open(pid, NULL);
		auto_status struct status status = { 0 };
		struct launch_record record = { .depth = depth };

		if (dir < 0 || status_read(dir, &status, NULL) < 0)
			break;
		if (is_our_peer(dir, &status) && holds_record(dir, status.tgid, &record)) {
			record_free(out);
			*out = record;
			found = true;
		}
		pid = status.ppid;
	}
	return found;
}

void record_free(struct launch_record *record)
{
	intent_free(&record->intent);
	record->route = NULL;
}
