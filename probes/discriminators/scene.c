// SPDX-License-Identifier: 0BSD
/* One failure with everything around it. */
#include "probes/discriminators/scene.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/text.h"
#include "probes/interpreter.h"

enum { FSCONFIG_CREATE = 6, FSCONFIG_CREATE_EXCLUSIVE = 8 };

bool scene_is(const struct scene *scene, const char *calls)
{
	return attempt_is(&scene->attempt, calls);
}

bool scene_failed(const struct scene *scene, const char *calls, int errnum)
{
	return scene->attempt.errnum == errnum && scene_is(scene, calls);
}

const struct mount *scene_mount(const struct scene *scene, const struct node *node)
{
	return node && node->exists ? mount_by_id(&scene->actor.mounts, node->mount_id) : NULL;
}

uint64_t scene_new_namespaces(const struct scene *scene)
{
	uint64_t all = 0;

	for (enum namespace_kind kind = 0; kind < NAMESPACE_KINDS; kind++)
		all |= namespace_kinds[kind].flag;
	/* In clone's flags the time namespace's bit belongs to the exit signal. */
	if (scene_is(scene, "clone"))
		all &= ~(uint64_t)CSIGNAL;
	return scene_is(scene, "unshare clone clone3") ? scene->flags & all : 0;
}

bool scene_mounts_anew(const struct scene *scene)
{
	const unsigned long other =
		MS_REMOUNT | MS_BIND | MS_MOVE | MS_SHARED | MS_PRIVATE | MS_SLAVE | MS_UNBINDABLE;
	uint64_t command = scene->attempt.args[1];

	if (scene_is(scene, "fsconfig"))
		return command == FSCONFIG_CREATE || command == FSCONFIG_CREATE_EXCLUSIVE;
	return scene_is(scene, "fsopen fsmount") ||
	       (scene_is(scene, "mount") && !(scene->flags & other));
}

bool scene_creates(const struct scene *scene)
{
	if (scene->effect == EFFECT_OPEN && (scene->flags & O_TMPFILE) == O_TMPFILE)
		return true;
	return !scene->place.object.exists &&
	       (scene->effect == EFFECT_CREATE ||
		(scene->effect == EFFECT_BIND && scene->place.path) ||
		(scene->effect == EFFECT_OPEN && scene->flags & O_CREAT));
}

static void survey_program(struct scene *scene)
{
	const struct node *program = &scene->place.object;
	auto_close int fd = S_ISREG(program->mode) ? node_open(program, O_RDONLY | O_NONBLOCK) : -1;
	char name[PATH_MAX];
	enum interpreter_kind kind = fd < 0 ? INTERPRETER_NONE : interpreter_read(fd, name);

	scene->is_script = kind == INTERPRETER_SCRIPT;
	if (!scene->is_script && program->exists &&
	    !privilege_read(node_name(program).path, &scene->privilege))
		scene->privilege = (struct privilege){ 0 };
	scene->setid_unmapped = (scene->privilege.sets_uid || scene->privilege.sets_gid) &&
				!node_is_mapped(&scene->actor, program);
	scene->is_data = kind == INTERPRETER_NONE && fd >= 0 && !(program->mode & S_IXUSR);
	if (kind == INTERPRETER_NONE)
		return;
	scene->interpreter = xstrdup(name);
	if (*name)
		place_walk(&scene->actor, AT_FDCWD, name, true, &scene->place2);
}

static int directory_of(const struct scene *scene, char letter)
{
	return scene->reported ? AT_FDCWD : attempt_directory(&scene->attempt, letter);
}

void scene_survey(struct scene *scene)
{
	const struct attempt *attempt = &scene->attempt;
	const struct actor *actor = &scene->actor;
	int fd = scene->reported ? -1 : (int)attempt_argument(attempt, 'f', -1);
	int family = attempt->address_len ? attempt->address.ss_family : AF_UNSPEC;

	scene->effect = call_shape(attempt->call)->effect;
	scene->flags = attempt_flags(attempt);
	scene->address = attempt_address(attempt);
	if (attempt->path && (*attempt->path || directory_of(scene, 'p') != AT_FDCWD))
		place_walk(actor, directory_of(scene, 'p'), attempt->path, attempt_follows(attempt),
			   &scene->place);
	else if (family == AF_INET || family == AF_INET6)
		netview_read(actor, attempt, &scene->net);
	else if (family == AF_UNIX && scene->address.host[0] && scene->address.host[0] != '@')
		place_walk(actor, AT_FDCWD, scene->address.host, true, &scene->place);
	else if (directory_of(scene, 'p') >= 0)
		place_walk(actor, directory_of(scene, 'p'), "", true, &scene->place);
	else if (fd >= 0 && !(scene->effect == EFFECT_MAP && scene->flags & MAP_ANONYMOUS))
		place_walk(actor, fd, "", true, &scene->place);

	/* A new filesystem's source is a path only if it looks like one. */
	if (attempt->path2 && *attempt->path2 &&
	    (!scene_mounts_anew(scene) || *attempt->path2 == '/'))
		place_walk(actor, directory_of(scene, 'q'), attempt->path2,
			   scene->effect == EFFECT_MOUNT, &scene->place2);
	if (scene->effect == EFFECT_EXEC)
		survey_program(scene);
}

void scene_detach(struct scene *scene)
{
	place_detach(&scene->place);
	place_detach(&scene->place2);
	actor_detach(&scene->actor);
}

void scene_free(struct scene *scene)
{
	place_free(&scene->place);
	place_free(&scene->place2);
	actor_free(&scene->actor);
	attempt_free(&scene->attempt);
	free(scene->interpreter);
}
