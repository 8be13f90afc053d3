// SPDX-License-Identifier: 0BSD
/* Cgroups for one launch. Each is locked while in use, which is how a stale one is known. */
#include "routes/launch/limits.h"

#include <dirent.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "base/tree.h"
#include "probes/state/status.h"
#include "routes/intent/meaning.h"

#define GROUP_PREFIX "heptad-run."
#define INNER "workload"

enum { CPU_PERIOD_US = 100000, MAKE_TRIES = 16, REMOVE_TRIES = 200 };

static int PRINTF_LIKE(4, 5) put(const struct limit_group *group, const char *file,
				 struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvasprintf(format, args);
	va_end(args);
	if (file_write_line(group->dir, file, text) < 0)
		return error_set(err, errno, "write(%s/%s, %s)", group->path, file, text);
	return 0;
}

static int set_memory(const struct limit_group *group, const struct intent *intent,
		      struct error *err)
{
	const char *swap = group->v2 ? "memory.swap.max" : "memory.memsw.limit_in_bytes";
	uintmax_t bytes = intent->memory_bytes;
	struct sysinfo machine;

	if (put(group, group->v2 ? "memory.max" : "memory.limit_in_bytes", err, "%ju", bytes) < 0)
		return -1;
	/* A kernel that does not account for swap will do only while it has none. */
	if (faccessat(group->dir, swap, F_OK, 0) < 0 && sysinfo(&machine) == 0 &&
	    !machine.totalswap)
		return 0;
	return put(group, swap, err, "%ju", group->v2 ? 0 : bytes);
}

static int set_pids(const struct limit_group *group, const struct intent *intent, struct error *err)
{
	return put(group, "pids.max", err, "%ju", (uintmax_t)intent->pids);
}

static int set_cpu(const struct limit_group *group, const struct intent *intent, struct error *err)
{
	uintmax_t quota_us = intent->cpu_millis * CPU_PERIOD_US / 1000;

	if (group->v2)
		return put(group, "cpu.max", err, "%ju %d", quota_us, CPU_PERIOD_US);
	if (put(group, "cpu.cfs_period_us", err, "%d", CPU_PERIOD_US) < 0)
		return -1;
	return put(group, "cpu.cfs_quota_us", err, "%ju", quota_us);
}

static int set_disk(const struct limit_group *group, const char *disk, uintmax_t rate,
		    struct error *err)
{
	if (group->v2)
		return put(group, "io.max", err, "%s rbps=%ju wbps=%ju", disk, rate, rate);
	if (put(group, "blkio.throttle.read_bps_device", err, "%s %ju", disk, rate) < 0)
		return -1;
	return put(group, "blkio.throttle.write_bps_device", err, "%s %ju", disk, rate);
}

static int set_io(const struct limit_group *group, const struct intent *intent, struct error *err)
{
	DIR *disks = opendir("/sys/block");
	int result = 0, count = 0;

	for (struct dirent *entry; disks && result == 0 && (entry = readdir(disks));) {
		auto_close int disk = openat(dirfd(disks), entry->d_name, O_PATH | O_CLOEXEC);
		uint64_t sectors;
		char number[32];

		if (file_read_u64(disk, "size", &sectors) && sectors > 0 &&
		    file_read_line(disk, "dev", number, sizeof(number)) >= 0) {
			result = set_disk(group, number, intent->io_bytes_per_s, err);
			count++;
		}
	}
	if (disks)
		closedir(disks);
	return count ? result : error_set(err, 0, "/sys/block shows no disk to limit");
}

static const struct kind {
	enum control control;
	const char *v1, *v2; /* the controller's names */
	int (*set)(const struct limit_group *group, const struct intent *intent, struct error *err);
} kinds[] = {
	{ CONTROL_MEMORY, "memory", "memory", set_memory },
	{ CONTROL_PIDS, "pids", "pids", set_pids },
	{ CONTROL_CPU, "cpu", "cpu", set_cpu },
	{ CONTROL_IO, "blkio", "io", set_io },
};

static void kill_members(int dir, const char *file)
{
	auto_strbuf struct strbuf text = { 0 };
	auto_strlist struct strlist pids = { 0 };
	uint64_t pid;

	file_read(dir, file, 64 * MIB, &text, NULL);
	strlist_split(&pids, strbuf_text(&text), "\n");
	for (size_t i = 0; i < pids.count; i++)
		if (text_to_u64(pids.items[i], &pid) && pid > 1 && (pid_t)pid != getpid())
			kill((pid_t)pid, SIGKILL);
}

/* A process that has been killed keeps its cgroup busy for a moment. */
static void remove_group(int dir, const char *path, int tries)
{
	while (tree_remove(AT_FDCWD, path) < 0 && errno == EBUSY && tries-- > 0) {
		if (file_write_line(dir, "cgroup.kill", "1") < 0) {
			kill_members(dir, "cgroup.procs");
			kill_members(dir, INNER "/cgroup.procs");
		}
		usleep(5000);
	}
}

static void sweep(const char *parent)
{
	DIR *list = access(parent, W_OK) == 0 ? opendir(parent) : NULL;

	for (struct dirent *entry; list && (entry = readdir(list));) {
		if (!text_starts(entry->d_name, GROUP_PREFIX))
			continue;
		auto_free char *path = xasprintf("%s/%s", parent, entry->d_name);
		auto_close int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (dir >= 0 && flock(dir, LOCK_EX | LOCK_NB) == 0)
			remove_group(dir, path, REMOVE_TRIES / 20);
	}
	if (list)
		closedir(list);
}

void limits_sweep(void)
{
	auto_close int self = pid_dir_open(0, NULL);
	auto_mount_table struct mount_table mounts = { 0 };
	auto_strbuf struct strbuf membership = { 0 };
	auto_strlist struct strlist done = { 0 };
	struct cgroup own;

	if (file_read(self, "cgroup", MIB, &membership, NULL) < 0 ||
	    mount_table_read(self, &mounts, NULL) < 0)
		return;
	for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
		if (cgroup_locate(strbuf_text(&membership), &mounts, kinds[i].v1, &own, NULL) ==
			    0 &&
		    !strlist_has(&done, own.dir)) {
			strlist_add(&done, own.dir);
			sweep(own.dir);
		}
	}
}

/* Another launch's sweep may take the folder between mkdir and flock; then we make another. */
static int make_group(const char *parent, struct limit_group *out, struct error *err)
{
	for (int tries = 0; tries < MAKE_TRIES; tries++) {
		auto_free char *path = xasprintf("%s/" GROUP_PREFIX "XXXXXX", parent);

		if (!mkdtemp(path))
			return error_set(err, errno, "mkdir(%s/" GROUP_PREFIX "*)", parent);
		auto_close int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (dir >= 0 && flock(dir, LOCK_EX | LOCK_NB) == 0 &&
		    faccessat(dir, "cgroup.procs", F_OK, 0) == 0 && fchmod(dir, 0755) == 0) {
			*out = (struct limit_group){ take_ptr(&path), take_fd(&dir), -1, false };
			return 0;
		}
		rmdir(path);
	}
	return error_set(err, EAGAIN, "cannot lock a new cgroup in %s", parent);
}

static struct limit_group *group_in(struct limits *limits, const char *parent, bool v2, bool nested,
				    struct error *err)
{
	struct limit_group *group = limits->groups;

	for (; group < limits->groups + limits->count; group++)
		if (text_path_within(group->path, parent))
			return group;
	if (make_group(parent, group, err) < 0)
		return NULL;
	limits->count++;
	group->v2 = v2;
	if (!nested || mkdirat(group->dir, INNER, 0755) == 0)
		group->procs = openat(group->dir, nested ? INNER "/cgroup.procs" : "cgroup.procs",
				      O_WRONLY | O_CLOEXEC);
	if (group->procs < 0)
		error_set(err, errno, "open(%s/cgroup.procs)", group->path);
	return group->procs < 0 ? NULL : group;
}

static int add_limit(struct limits *limits, const struct kind *kind, const struct intent *intent,
		     struct error *err)
{
	/* A workload that can mount its own cgroup must find the limits one level out of reach. */
	bool nested = meaning_caps(intent) & (1ULL << CAP_SYS_ADMIN);
	auto_close int self = pid_dir_open(0, err);
	struct cgroup own;

	if (self < 0 || cgroup_find(self, kind->v1, &own, err) < 0)
		return -1;
	bool v2 = own.version == 2;
	if (v2 && delegation_obtain(&limits->delegation, &own, kind->v2, err) < 0)
		return -1;
	struct limit_group *group =
		group_in(limits, v2 ? limits->delegation.parent : own.dir, v2, nested, err);
	return group ? kind->set(group, intent, err) : -1;
}

int limits_create(const struct intent *intent, struct limits *out, struct error *err)
{
	bool swept = false;

	*out = (struct limits){ .has_memory = meaning_wants(intent, CONTROL_MEMORY),
				.has_pids = meaning_wants(intent, CONTROL_PIDS) };
	for (const struct kind *kind = kinds; kind < kinds + ARRAY_LEN(kinds); kind++) {
		const char *name = control_name(kind->control);

		if (!meaning_wants(intent, kind->control))
			continue;
		if (!swept)
			limits_sweep();
		swept = true;
		if (add_limit(out, kind, intent, err) < 0) {
			limits_remove(out);
			out->failed = kind->control;
			return error_wrap(err, "cannot give --%s %s", name,
					  intent_get(intent, name));
		}
	}
	return 0;
}

int limits_join(const struct limits *limits)
{
	for (size_t i = 0; i < limits->count; i++)
		if (write(limits->groups[i].procs, "0", 1) != 1)
			return -1;
	return 0;
}

static bool counted(const struct limits *limits, const char *file, const char *counter)
{
	for (size_t i = 0; i < limits->count * 2; i++) {
		char path[64], text[512] = "\n";

		snprintf(path, sizeof(path), i % 2 ? INNER "/%s" : "%s", file);
		if (file_read_line(limits->groups[i / 2].dir, path, text + 1, sizeof(text) - 1) < 0)
			continue;
		const char *line = strstr(text, counter);
		if (line && line[strlen(counter)] != '0')
			return true;
	}
	return false;
}

enum limit limits_fired(const struct limits *limits)
{
	if (limits->has_memory && (counted(limits, "memory.events", "\noom_kill ") ||
				   counted(limits, "memory.oom_control", "\noom_kill ")))
		return LIMIT_MEMORY;
	return limits->has_pids && counted(limits, "pids.events", "\nmax ") ? LIMIT_PIDS
									    : LIMIT_NONE;
}

void limits_remove(struct limits *limits)
{
	for (struct limit_group *group = limits->groups; group < limits->groups + limits->count;
	     group++) {
		fd_close(&group->procs);
		remove_group(group->dir, group->path, REMOVE_TRIES);
		fd_close(&group->dir);
		free(group->path);
	}
	delegation_release(&limits->delegation);
	*limits = (struct limits){ 0 };
}

void limits_assess(const struct intent *intent, struct assessment *out)
{
	struct limits trial = { 0 };

	for (const struct kind *kind = kinds; kind < kinds + ARRAY_LEN(kinds); kind++) {
		const char *name = control_name(kind->control);
		struct error err;

		if (!meaning_wants(intent, kind->control))
			continue;
		auto_free char *asked = xasprintf("--%s %s", name, intent_get(intent, name));
		strlist_addf(&out->steps, "Put it in a cgroup that enforces %s", asked);
		if (add_limit(&trial, kind, intent, &err) == 0)
			continue;
		assessment_refuse(
			out,
			&(struct obstacle){
				.asked = asked,
				.detail = err.text,
				.cause = err.errnum == EACCES  ? "file-mode"
					 : err.errnum == EROFS ? "mount-readonly"
							       : NULL,
				.waiver = (char *)name,
				.remedy = "start heptad in a cgroup that is delegated to you" });
	}
	if (trial.delegation.in_scope)
		strlist_add(&out->notes, "It runs in a new systemd scope, where the limits of your "
					 "own cgroup no longer bind it.");
	limits_remove(&trial);
}
