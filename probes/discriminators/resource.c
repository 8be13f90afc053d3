// SPDX-License-Identifier: 0BSD
/* The resource plane: cgroup limits, and space on a filesystem. */
#include "probes/discriminators/resource.h"

#include <inttypes.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/names.h"
#include "base/size.h"
#include "base/text.h"
#include "probes/discriminators/discriminator.h"
#include "probes/discriminators/need.h"
#include "probes/state/cgroups.h"

/* A counter from a file of "name value" lines; 0 if it is not there. */
static uint64_t counter(const struct cgroup *cgroup, const char *file, const char *name)
{
	auto_free char *path = xasprintf("%s/%s", cgroup->dir, file);
	auto_free char *key = xasprintf("\n%s ", name);
	char text[512] = "\n";

	file_read_line(AT_FDCWD, path, text + 1, sizeof(text) - 1);
	const char *found = strstr(text, key);
	return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

/* The cgroup that is charged for the process's memory: in v2, the nearest with the controller on.
 */
static int find_charged(int pid_dir, struct cgroup *out)
{
	if (cgroup_find(pid_dir, "memory", out, NULL) < 0)
		return -1;
	while (out->version == 2) {
		auto_free char *events = xasprintf("%s/memory.events", out->dir);

		if (access(events, F_OK) == 0 || !cgroup_ascend(out))
			break;
	}
	return 0;
}

static uint64_t oom_kills(const struct cgroup *cgroup)
{
	return counter(cgroup, cgroup->version == 1 ? "memory.oom_control" : "memory.events",
		       "oom_kill");
}

void resource_note_start(struct memo *memo)
{
	auto_close int dir = pid_dir_open(0, NULL);
	struct cgroup cgroup;

	if (find_charged(dir, &cgroup) < 0)
		return;
	memo->oom_kills = oom_kills(&cgroup);
	text_copy(memo->oom_cgroup, sizeof(memo->oom_cgroup), cgroup.dir);
}

static void describe_limit(enum cgroup_resource resource, const struct cgroup_limit *limit,
			   struct verdict *out)
{
	auto_free char *value = cgroup_limit_format(resource, limit->value);
	auto_free char *used = cgroup_limit_format(resource, limit->used);
	const char *name = strrchr(limit->file, '/');

	if (!name)
		return;
	strlist_addf(&out->evidence, "%s is %s, with %s in use", limit->file, value, used);
	verdict_detail(out, DETAIL_LIMIT, "%s", name + 1);
	verdict_detail(out, DETAIL_VALUE, "%s", value);
	verdict_detail(out, DETAIL_USE, "%s", used);
	verdict_detail(out, DETAIL_WHERE, "%s", limit->file);
	verdict_detail(out, DETAIL_WANT, "%" PRIu64, MAX(limit->value, 1) * 4);
}

static void cgroup_pids(const struct scene *scene, struct verdict *out)
{
	struct cgroup_limit level, fullest = { .value = CGROUP_UNLIMITED };
	struct cgroup cgroup;
	uint64_t refusals = 0;

	if (scene->effect != EFFECT_FORK || scene->attempt.errnum != EAGAIN)
		return;
	if (cgroup_find(scene->actor.dir, "pids", &cgroup, NULL) < 0) {
		verdict_set(out, WALL_SUSPECTED, EAGAIN, "its pids cgroup is out of sight");
		return;
	}
	do {
		refusals += counter(&cgroup, "pids.events", "max");
		if (cgroup_limit_here(&cgroup, CGROUP_PIDS, &level, NULL) == 0 &&
		    level.value != CGROUP_UNLIMITED &&
		    (fullest.value == CGROUP_UNLIMITED ||
		     level.value + fullest.used < fullest.value + level.used))
			fullest = level;
	} while (cgroup_ascend(&cgroup));

	if (fullest.used >= fullest.value)
		verdict_set(out, WALL_MEASURED, EAGAIN, "the cgroup's task limit is reached");
	else if (refusals && (fullest.value != CGROUP_UNLIMITED || cgroup.hidden_above))
		verdict_set(out, scene->reported ? WALL_INDICATED : WALL_DEDUCED, EAGAIN,
			    "pids.events counts %" PRIu64 " refused forks", refusals);
	else if (scene->reported && fullest.value != CGROUP_UNLIMITED)
		verdict_set(out,
			    fullest.value < scene->actor.limits.of[RLIMIT_NPROC].rlim_cur ||
					    actor_is_root(&scene->actor)
				    ? WALL_INDICATED
				    : WALL_SUSPECTED,
			    EAGAIN, "the cgroup has a task limit");
	else
		verdict_absent(out, "no cgroup in sight is at its task limit");
	describe_limit(CGROUP_PIDS, &fullest, out);
	if (out->wall > WALL_ABSENT && !scene->reported)
		strlist_add(&out->evidence,
			    "threads count as tasks, and so does heptad while it watches");
}

static void cgroup_memory(const struct scene *scene, struct verdict *out)
{
	struct cgroup_limit limit = { .value = CGROUP_UNLIMITED };
	struct cgroup cgroup;

	if (scene->attempt.signo != SIGKILL)
		return;
	if (find_charged(scene->actor.dir, &cgroup) < 0) {
		verdict_unknown(out, "its memory cgroup is out of sight");
		return;
	}
	cgroup_limit_tightest(&cgroup, CGROUP_MEMORY, &limit, NULL);

	uint64_t kills =
		oom_kills(&cgroup) -
		(text_equal(cgroup.dir, scene->memo->oom_cgroup) ? scene->memo->oom_kills : 0);
	bool limited = limit.value != CGROUP_UNLIMITED;
	/* The counter also moves when the whole machine runs out, so the limit must have been met.
	 */
	struct cgroup setter = cgroup;
	if (limited)
		text_copy(setter.dir, strrchr(limit.file, '/') - limit.file + 1, limit.file);
	bool met = cgroup.version == 1 || counter(&setter, "memory.events", "max");
	if (kills)
		verdict_set(out, limited && met ? wall_if_live(scene) : WALL_INDICATED, 0,
			    "the OOM killer struck %" PRIu64 " time%s in its cgroup%s", kills,
			    kills == 1 ? "" : "s", scene->reported ? "" : " while the command ran");
	else if (scene->reported && limited)
		verdict_set(out, WALL_SUSPECTED, 0, "its cgroup has a memory limit");
	else
		verdict_absent(out, "its cgroup counts no OOM kill");
	describe_limit(CGROUP_MEMORY, &limit, out);
}

static void cgroup_rt_budget(const struct scene *scene, struct verdict *out)
{
	struct cgroup cgroup;
	uint64_t budget;

	if (!need_realtime_priority(scene))
		return;

	auto_free char *file = cgroup_find(scene->actor.dir, "cpu", &cgroup, NULL) < 0
				       ? NULL
				       : xasprintf("%s/cpu.rt_runtime_us", cgroup.dir);
	if (!file) {
		verdict_set(out, WALL_SUSPECTED, EPERM, "its cpu cgroup is out of sight");
	} else if (!file_read_u64(AT_FDCWD, file, &budget) || budget) {
		verdict_absent(out, "its cpu cgroup does not withhold real-time scheduling");
	} else {
		verdict_set(out, WALL_MEASURED, EPERM, "%s is 0", file);
		verdict_detail(out, DETAIL_LIMIT, "cpu.rt_runtime_us");
		verdict_detail(out, DETAIL_VALUE, "0");
		verdict_detail(out, DETAIL_WHERE, "%s", file);
		verdict_detail(out, DETAIL_WANT, "50000");
	}
}

/* The file or folder whose filesystem was asked for room, or NULL if the scene is not about room.
 */
static const struct node *short_of_room(const struct scene *scene, const struct place **place)
{
	const struct attempt *attempt = &scene->attempt;

	*place = scene->effect == EFFECT_LINK || scene->effect == EFFECT_RENAME ? &scene->place2
										: &scene->place;
	const struct node *node = place_nearest(*place);
	if (attempt->errnum != ENOSPC && attempt->errnum != EDQUOT && attempt->signo != SIGBUS &&
	    !attempt->short_write)
		return NULL;
	if (!node || scene_is(scene, "inotify_add_watch") || scene->effect == EFFECT_MOUNT)
		return NULL;
	return S_ISREG(node->mode) || S_ISDIR(node->mode) ? node : NULL;
}

static bool is_out_of_inodes(const struct scene *scene, const struct node *node)
{
	return node->filesystem.f_files && !node->filesystem.f_ffree &&
	       (scene_creates(scene) || scene->effect == EFFECT_LINK || scene->reported);
}

/* The folder in which another wall refused to make a file, if its filesystem counts its room. */
static const struct node *refused_before_room(const struct scene *scene)
{
	const struct node *folder = &scene->place.parent;
	long type = folder->filesystem.f_type;

	if (scene->reported || !folder->exists || !scene_creates(scene) ||
	    !text_among(errno_name(scene->attempt.errnum), "EROFS EACCES EPERM"))
		return NULL;
	return type == TMPFS_MAGIC || type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC ? folder
											  : NULL;
}

static void disk_full(const struct scene *scene, struct verdict *out)
{
	const struct place *place;
	const struct node *node = short_of_room(scene, &place);
	const struct node *waiting =
		scene->effect == EFFECT_OPEN ? refused_before_room(scene) : NULL;

	if (waiting && waiting->filesystem.f_blocks && !waiting->filesystem.f_bfree)
		node = waiting;
	if (!node) {
		if (scene->reported && !scene_new_namespaces(scene) &&
		    (scene->attempt.errnum == ENOSPC || scene->attempt.signo == SIGBUS))
			verdict_set(out, WALL_SUSPECTED, 0,
				    "the text does not say on which filesystem");
		return;
	}

	const struct statfs *fs = &node->filesystem;
	uint64_t free_bytes = fs->f_bavail * fs->f_bsize, total = fs->f_blocks * fs->f_bsize;
	uint64_t asked =
		scene_is(scene, "fallocate") ? scene->attempt.args[3] : (uint64_t)fs->f_bsize;
	enum wall wall = total && free_bytes < asked ? WALL_MEASURED : WALL_DEDUCED;
	if (wall == WALL_DEDUCED && (!total || is_out_of_inodes(scene, node) ||
				     scene->attempt.short_write || scene->attempt.signo))
		wall = total && scene->reported && !is_out_of_inodes(scene, node) ? WALL_SUSPECTED
										  : WALL_ABSENT;
	/* Blocks that are free may still be out of reach, by a quota or a reserve. */
	verdict_set(out, wall == WALL_DEDUCED ? WALL_SUSPECTED : wall, node == waiting ? ENOSPC : 0,
		    "the filesystem has %s free of %s", size_format(free_bytes).text,
		    size_format(total).text);
	verdict_place(out, scene, place, node);
	verdict_detail(out, DETAIL_VALUE, "%s", size_format(total).text);
	verdict_detail(out, DETAIL_USE, "%s", size_format(total - free_bytes).text);
	verdict_detail(out, DETAIL_WANT, "%llu", (total + asked) / MIB * MIB * 4 + MIB);
}

/* The files may have been removed since. Where each of a few free inodes has many blocks to spare,
 * it is the inodes that a tree of small files uses up. */
static bool are_inodes_scarcer(const struct statfs *fs)
{
	enum { FEW_INODES = 10000, BLOCKS_TO_SPARE = 8 };

	return fs->f_files && fs->f_ffree < FEW_INODES &&
	       (!fs->f_blocks || fs->f_bavail / BLOCKS_TO_SPARE > fs->f_ffree);
}

static void inodes_full(const struct scene *scene, struct verdict *out)
{
	const struct place *place;
	const struct node *node = short_of_room(scene, &place);
	const struct node *waiting = refused_before_room(scene);

	if (waiting && is_out_of_inodes(scene, waiting))
		node = waiting;
	else if (!node || scene->attempt.errnum != ENOSPC)
		return;

	uint64_t total = node->filesystem.f_files, unused = node->filesystem.f_ffree;
	enum wall wall = is_out_of_inodes(scene, node) ? WALL_MEASURED : WALL_ABSENT;

	if (wall == WALL_ABSENT && scene->reported && scene->effect != EFFECT_WRITE &&
	    are_inodes_scarcer(&node->filesystem))
		wall = WALL_DEDUCED;
	verdict_set(out, wall, ENOSPC, "the filesystem has %" PRIu64 " inodes free of %" PRIu64,
		    unused, total);
	verdict_place(out, scene, place, node);
	verdict_detail(out, DETAIL_VALUE, "%" PRIu64, total);
	verdict_detail(out, DETAIL_USE, "%" PRIu64, total - unused);
	verdict_detail(out, DETAIL_WANT, "%" PRIu64, total * 4);
}

const struct discriminator resource_discriminators[] = {
	{ .name = "cgroup-pids", .ask = cgroup_pids },
	{ .name = "cgroup-memory", .ask = cgroup_memory },
	{ .name = "cgroup-rt-budget", .ask = cgroup_rt_budget },
	{ .name = "disk-full", .ask = disk_full },
	{ .name = "inodes-full", .ask = inodes_full },
	{ 0 },
};
