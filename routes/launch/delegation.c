// SPDX-License-Identifier: 0BSD
/* A cgroup v2 folder that is ours to divide. */
#include "routes/launch/delegation.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/state/status.h"

/* As long as D-Bus itself waits for a reply. */
enum { SYSTEMD_PATIENCE_MS = 25000 };

static bool lists(const char *folder, const char *file, const char *word)
{
	auto_free char *path = xasprintf("%s/%s", folder, file);
	char words[512];

	return file_read_line(AT_FDCWD, path, words, sizeof(words)) >= 0 && text_among(word, words);
}

static int put(const char *folder, const char *file, const char *text, struct error *err)
{
	auto_free char *path = xasprintf("%s/%s", folder, file);

	return file_write_line(AT_FDCWD, path, text) < 0
		       ? error_set(err, errno, "write(%s, %s)", path, text)
		       : 0;
}

/* Only the true root, which may hold processes and divide controllers too, has no type. */
static bool is_root(const char *folder)
{
	auto_free char *path = xasprintf("%s/cgroup.type", folder);

	return access(path, F_OK) < 0;
}

static bool is_ours_alone(const char *folder)
{
	auto_free char *path = xasprintf("%s/cgroup.procs", folder);
	char text[64];
	uint64_t pid;

	return access(path, W_OK) == 0 && file_read_line(AT_FDCWD, path, text, sizeof(text)) >= 0 &&
	       text_to_u64(text, &pid) && pid == (uint64_t)getpid();
}

/* busctl comes with systemd, and spares us a D-Bus library that could not be linked statically. */
static bool call_systemd(const char *unit)
{
	auto_strlist struct strlist argv = { 0 };
	auto_free char *line = xasprintf(
		"busctl %s call org.freedesktop.systemd1 /org/freedesktop/systemd1 "
		"org.freedesktop.systemd1.Manager StartTransientUnit ssa(sv)a(sa(sv)) %s fail 3 "
		"PIDs au 1 %d Delegate b true CollectMode s inactive-or-failed 0",
		geteuid() == 0 ? "--system" : "--user", unit, getpid());
	struct child_end end;

	strlist_split(&argv, line, " ");
	pid_t pid = child_fork(CHILD_THROWAWAY, NULL);
	if (pid == 0) {
		execvp(argv.items[0], argv.items);
		_exit(127);
	}
	return pid > 0 && child_wait(pid, SYSTEMD_PATIENCE_MS, &end, NULL) == 0 && end.status == 0;
}

/* The call only queues a job, and nothing tells a process that it has been moved. */
static char *enter_scope(void)
{
	int64_t start_ms = clock_now_ms();
	auto_free char *unit = xasprintf("heptad-%d-%jd.scope", getpid(), (intmax_t)start_ms);
	auto_close int self = pid_dir_open(0, NULL);
	struct cgroup now;

	if (access("/run/systemd/system", F_OK) < 0 || !call_systemd(unit))
		return NULL;
	while (clock_now_ms() - start_ms < SYSTEMD_PATIENCE_MS) {
		if (cgroup_find(self, NULL, &now, NULL) == 0 && text_ends(now.dir, unit) &&
		    is_ours_alone(now.dir))
			return xstrdup(now.dir);
		usleep(2000);
	}
	return NULL;
}

static int step_aside(struct delegation *delegation, const struct cgroup *own, struct error *err)
{
	if (is_root(own->dir) && access(own->dir, W_OK) == 0) {
		delegation->parent = xstrdup(own->dir);
		return 0;
	}
	bool alone = is_ours_alone(own->dir);

	delegation->parent = alone ? xstrdup(own->dir) : enter_scope();
	delegation->in_scope = !alone && delegation->parent;
	if (!delegation->parent)
		return error_set(err, 0,
				 "the cgroup %s is not ours alone, and systemd gave no scope",
				 own->dir);

	auto_free char *leaf = xasprintf("%s/heptad-supervisor", delegation->parent);
	if (mkdir(leaf, 0755) < 0 && errno != EEXIST)
		return error_set(err, errno, "mkdir(%s)", leaf);
	delegation->leaf = take_ptr(&leaf);
	return put(delegation->leaf, "cgroup.procs", "0", err);
}

int delegation_obtain(struct delegation *delegation, const struct cgroup *own,
		      const char *controller, struct error *err)
{
	auto_free char *change = xasprintf("+%s", controller);

	if (!delegation->parent && step_aside(delegation, own, err) < 0)
		return -1;
	if (lists(delegation->parent, "cgroup.subtree_control", controller))
		return 0;
	if (!lists(delegation->parent, "cgroup.controllers", controller))
		return error_set(err, 0, "the %s controller is not delegated to %s", controller,
				 delegation->parent);
	if (put(delegation->parent, "cgroup.subtree_control", change, err) < 0)
		return -1;
	/* In the root, other launches may come to rely on it. */
	if (delegation->leaf)
		strlist_addf(&delegation->enabled, "-%s", controller);
	return 0;
}

void delegation_release(struct delegation *delegation)
{
	for (size_t i = 0; i < delegation->enabled.count; i++)
		put(delegation->parent, "cgroup.subtree_control", delegation->enabled.items[i],
		    NULL);
	if (delegation->leaf) {
		put(delegation->parent, "cgroup.procs", "0", NULL);
		rmdir(delegation->leaf);
	}
	strlist_free(&delegation->enabled);
	free(take_ptr(&delegation->parent));
	free(take_ptr(&delegation->leaf));
}
