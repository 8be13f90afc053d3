// SPDX-License-Identifier: 0BSD
/* Inquiries into an attempt that is known only from text. */
#include "probes/discriminators/reported.h"

#include <glob.h>
#include <linux/capability.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/discriminators/network.h"
#include "probes/state/filters.h"
#include "probes/state/processes.h"
#include "probes/trace/subject.h"

enum { LITTLE_ROOM = 64 << 20 };

void reported_context_read_filters(struct reported_context *context)
{
	auto_close int dir = context->pid ? pid_dir_open(context->pid, NULL) : -1;
	auto_close int own_dir = pid_dir_open(0, NULL);
	auto_status struct status ours = { 0 };
	auto_status struct status theirs = { 0 };
	auto_free struct filter *read = NULL;
	struct process_stat stat;
	size_t count = 0;

	if (status_read(dir, &theirs, NULL) < 0 || theirs.seccomp_filters <= 0 ||
	    status_read(own_dir, &ours, NULL) < 0 ||
	    filters_out_of_reach(&ours, namespace_inode(own_dir, NAMESPACE_USER)) ||
	    !process_stat_read(dir, "stat", &stat))
		return;

	struct filter_target target = { context->pid, theirs.seccomp_filters, stat.start_time, 0 };
	filters_read(&target, 1, &read, &count);

	struct filter *filter = &read[target.filter];
	context->filter_count = filter->count;
	context->filters = filter->count ? xcalloc(filter->count, sizeof(struct layer)) : NULL;
	for (size_t i = 0; i < filter->count; i++) {
		context->filters[i].older = i + 1 < filter->count ? &context->filters[i + 1] : NULL;
		context->filters[i].filter = filter->programs[i];
		filter->programs[i] = (struct bpf_program){ 0 };
	}
	for (size_t i = 0; i < count; i++)
		shape_free(filter_shape, &read[i]);
}

void reported_context_free(struct reported_context *context)
{
	for (size_t i = 0; i < context->filter_count; i++)
		free(context->filters[i].filter.code);
	free(context->filters);
}

static bool is_reachable(const struct actor *actor, const char *path, bool must_exist)
{
	AUTO(place_free) struct place place = { 0 };

	place_walk(actor, AT_FDCWD, path, false, &place);
	return place.object.exists || place.errnum == EACCES ||
	       (!must_exist && place.parent.exists);
}

/* The first match for the path one or two folders below our own, or NULL. */
static char *find_below(const char *path)
{
	auto_free char *pattern = xasprintf("{*,*/*}/%s", path);
	glob_t found = { 0 };
	char *match = !strpbrk(path, "*?[{\\") && glob(pattern, GLOB_BRACE, NULL, &found) == 0
			      ? xstrdup(found.gl_pathv[0])
			      : NULL;

	globfree(&found);
	return match;
}

/* A log from another checkout, or from a script that changed folder, names the same file by another
 * path. Returns the likeliest such path from here, or NULL. */
static char *relocate(const struct actor *actor, const char *path, int errnum)
{
	if (!path || errnum == ENOENT || is_reachable(actor, path, *path != '/') ||
	    text_path_within(path, "/dev") || text_path_within(path, "/proc"))
		return NULL;
	if (*path != '/')
		return actor->has_our_walls ? find_below(path) : NULL;
	for (const char *tail = path; (tail = strchr(tail, '/')) && *++tail;) {
		auto_free char *top = xstrndup(tail, strcspn(tail, "/"));

		if (*top && is_reachable(actor, top, true))
			return xstrdup(is_reachable(actor, tail, false) ? tail : top);
	}
	return NULL;
}

static bool replace_path(char **path, char *better)
{
	if (better) {
		free(*path);
		*path = better;
	}
	return better;
}

/* A tool that builds a sandbox without privilege mounts from inside a user namespace of its own. */
static void assume_own_user_namespace(struct actor *actor)
{
	actor->initial_userns = false;
	actor->status.caps[CAPS_EFFECTIVE] = UINT64_MAX;
	for (enum namespace_kind kind = 0; kind < NAMESPACE_KINDS; kind++)
		actor->namespaces[kind].owner = actor->namespaces[NAMESPACE_USER].inode;
}

/* The bytes that a filesystem can still take, at a block for each file. */
static uint64_t room_at(const struct actor *actor, const char *path)
{
	AUTO(place_free) struct place place = { 0 };

	place_walk(actor, AT_FDCWD, path, true, &place);

	const struct node *node = place_nearest(&place);
	if (!node || !node->filesystem.f_blocks)
		return UINT64_MAX;

	const struct statfs *fs = &node->filesystem;
	return MIN(fs->f_bavail, fs->f_files ? fs->f_ffree : UINT64_MAX) * fs->f_bsize;
}

/* "No space" with a relative path, or none, may be about a volume below the working directory.
 * Returns a path on the one with the least room, if that is little; or NULL. */
static char *find_cramped(const struct scene *scene)
{
	const struct attempt *attempt = &scene->attempt;
	const struct mount_table *table = &scene->actor.mounts;
	const char *tightest = NULL;

	if (attempt->errnum != ENOSPC || !attempt->path || *attempt->path == '/' ||
	    !scene_is(scene, "write openat mkdirat"))
		return NULL;

	auto_free char *here = file_read_link(scene->actor.dir, "cwd");
	uint64_t least = MIN(room_at(&scene->actor, attempt->path), LITTLE_ROOM);
	for (size_t i = 0; here && !text_equal(here, "/") && i < table->count; i++) {
		const struct mount *mount = &table->mounts[i];

		/* A network filesystem may keep us waiting. */
		if (!text_path_within(mount->point, here) || mount_is_read_only(mount) ||
		    !text_among(mount->fstype, "tmpfs ext4 xfs btrfs overlay"))
			continue;

		uint64_t room = room_at(&scene->actor, mount->point);
		if (room < least) {
			least = room;
			tightest = mount->point;
		}
	}
	return tightest ? xasprintf("%s/%s", tightest, basename(attempt->path)) : NULL;
}

/* Many programs name the host and not the port. Returns whether it was replaced by a likelier. */
static bool replace_port(struct scene *scene, const char *text)
{
	struct address_text address = attempt_address(&scene->attempt);
	char digits[16];

	snprintf(digits, sizeof(digits), "%d", address.port);
	if (!scene_is(scene, "connect") || !text_among(address.host, "127.0.0.1 ::1") ||
	    address.port <= 0 || !text || strstr(text, digits))
		return false;

	int port = network_likeliest_port(&scene->actor);
	/* Both families keep the port in the same place. */
	if (port)
		((struct sockaddr_in *)&scene->attempt.address)->sin_port = htons(port);
	return port;
}

int inquiry_open_reported(const struct attempt *attempt, const struct reported_context *context,
			  struct inquiry *out, bool *guessed, struct error *err)
{
	struct scene *scene = &out->scene;
	struct actor *actor = &scene->actor;
	int dir = pid_dir_open(context->pid, err);

	if (dir < 0 && context->pid)
		return -1;
	*out = (struct inquiry){ .scene = { .memo = context->memo, .reported = true } };
	actor_read(dir, actor);
	actor->has_our_walls = !context->pid;
	actor->layers = context->filters;
	attempt_copy(attempt, &scene->attempt);

	if (attempt_is(attempt, "execve") && attempt->path)
		replace_path(&scene->attempt.path, subject_find_program(attempt->path));
	*guessed = replace_path(&scene->attempt.path,
				relocate(actor, scene->attempt.path, attempt->errnum));
	*guessed |= replace_path(&scene->attempt.path2,
				 relocate(actor, scene->attempt.path2, attempt->errnum));
	*guessed |= replace_path(&scene->attempt.path, find_cramped(scene));
	*guessed |= scene->port_guessed = replace_port(scene, context->text);
	if (call_shape(attempt->call)->effect == EFFECT_MOUNT && !actor_has(actor, CAP_SYS_ADMIN) &&
	    context->program &&
	    text_among(context->program, "bwrap unshare crun nsjail rootlesskit")) {
		assume_own_user_namespace(actor);
		*guessed = true;
	}
	inquiry_open(out);
	return 0;
}
