// SPDX-License-Identifier: 0BSD
/* Landlock. Rules that the tracer saw being made are evaluated; an inherited domain cannot be read,
 * so it is counted, and asked with operations that it would refuse before they do anything. */
#include <fcntl.h>
#include <netinet/in.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/child.h"
#include "probes/discriminators/refusal.h"
#include "probes/landlock_abi.h"
#include "probes/shadow.h"

enum { MOST_LAYERS = 16, WITNESS_TIMEOUT_MS = 3000, DEEPEST_FOLDER = 256 };

/* A process may have 16 layers, so the room that is left tells how many it has. */
static void count_layers(UNUSED const void *context, void *result)
{
	uint64_t handled = FS_MAKE_BLOCK;
	int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);
	int room = 0;

	if (ruleset < 0) {
		/* Under a filter, ENOSYS may be a lie. */
		if (errno == EOPNOTSUPP || (errno == ENOSYS && !shadow_filter_present()))
			*(int *)result = 0;
		return;
	}
	child_try_prctl(PR_SET_NO_NEW_PRIVS, 1);
	while (room <= MOST_LAYERS && syscall(SYS_landlock_restrict_self, ruleset, 0) == 0)
		room++;
	if (room <= MOST_LAYERS && errno == E2BIG)
		*(int *)result = MOST_LAYERS - room;
}

/* How many layers the actor has that the tracer did not see; -1 if that cannot be told. */
static int inherited_layers(const struct scene *scene)
{
	struct memo *memo = scene->memo;
	struct child_end end;

	if (!scene->actor.has_our_walls)
		return -1;
	if (!memo->landlock_counted) {
		memo->landlock_layers = -1;
		memo->landlock_counted =
			child_call(count_layers, NULL, &memo->landlock_layers, sizeof(int),
				   WITNESS_TIMEOUT_MS, &end, NULL) == 0;
	}
	return memo->landlock_layers;
}

static uint64_t granted_to(const struct layer *layer, dev_t dev, ino_t ino)
{
	uint64_t access = 0;

	for (size_t i = 0; i < layer->rule_count; i++)
		if (layer->rules[i].ino == ino && layer->rules[i].dev == dev)
			access |= layer->rules[i].access;
	return access;
}

/* Whether the layer withholds any of `wanted` at the node, counting rules on every folder above. */
static bool withholds(const struct layer *layer, const struct place *place, const struct node *node,
		      uint64_t wanted)
{
	const struct node *start = S_ISDIR(node->mode) ? node : &place->parent;
	auto_close int folder = start->exists ? fcntl(start->fd, F_DUPFD_CLOEXEC, 0) : -1;
	struct stat here, below = { 0 };

	/* Any layer with a say over files also forbids moving them between folders, unless it says
	 * otherwise. */
	wanted &= layer->handled_fs | FS_REFER;
	wanted &= ~granted_to(layer, node->dev, node->ino);
	for (int depth = 0; wanted && depth < DEEPEST_FOLDER; depth++) {
		if (fstat(folder, &here) < 0)
			return false;
		if (here.st_ino == below.st_ino && here.st_dev == below.st_dev)
			return true;
		wanted &= ~granted_to(layer, here.st_dev, here.st_ino);
		below = here;

		auto_close int left = take_fd(&folder);
		folder = openat(left, "..", O_PATH | O_CLOEXEC);
	}
	return false;
}

static uint64_t right_to_make(mode_t mode)
{
	return S_ISDIR(mode)	? FS_MAKE_DIR
	       : S_ISCHR(mode)	? FS_MAKE_CHAR
	       : S_ISBLK(mode)	? FS_MAKE_BLOCK
	       : S_ISSOCK(mode) ? FS_MAKE_SOCK
	       : S_ISFIFO(mode) ? FS_MAKE_FIFO
	       : S_ISLNK(mode)	? FS_MAKE_SYM
				: FS_MAKE_REG;
}

static uint64_t rights_for(const struct scene *scene, const struct demand *demand)
{
	const struct place *place = demand->place;
	uint64_t rights = 0;

	if (demand->node == &place->barrier)
		return 0;
	if (demand->victim)
		rights = S_ISDIR(demand->victim->mode) ? FS_REMOVE_DIR : FS_REMOVE_FILE;
	switch (scene->effect) {
	case EFFECT_EXEC:
		return FS_EXECUTE | FS_READ_FILE;
	case EFFECT_TRUNCATE:
		return FS_TRUNCATE;
	case EFFECT_OPEN:
		if (scene_creates(scene))
			return (demand->node == &place->parent ? FS_MAKE_REG : 0) |
			       ((scene->flags & O_ACCMODE) != O_RDONLY ? FS_WRITE_FILE : 0);
		return (demand->access & R_OK
				? S_ISDIR(demand->node->mode) ? FS_READ_DIR : FS_READ_FILE
				: 0) |
		       (demand->access & W_OK ? FS_WRITE_FILE : 0) |
		       (scene->flags & O_TRUNC && S_ISREG(demand->node->mode) ? FS_TRUNCATE : 0);
	case EFFECT_CREATE:
		return right_to_make(scene_is(scene, "mkdir mkdirat") ? S_IFDIR
				     : scene_is(scene, "symlink symlinkat")
					     ? S_IFLNK
					     : attempt_argument(&scene->attempt, 'M', 0));
	case EFFECT_BIND:
		return FS_MAKE_SOCK;
	case EFFECT_LINK:
	case EFFECT_RENAME:
		return rights |
		       (place == &scene->place2 ? right_to_make(scene->place.object.mode) : 0);
	default:
		return rights;
	}
}

static bool changes_folder(const struct scene *scene)
{
	const struct node *from = &scene->place.parent, *to = &scene->place2.parent;

	return (scene->effect == EFFECT_LINK || scene->effect == EFFECT_RENAME) && from->exists &&
	       to->exists && from->mount_id == to->mount_id && from->ino != to->ino;
}

static bool changes_mounts(const struct scene *scene)
{
	return scene_is(scene, "mount umount2 pivot_root move_mount");
}

static bool seen_layer_refuses(const struct scene *scene, const struct layer *layer,
			       struct verdict *out)
{
	struct demand demands[MOST_DEMANDS];
	size_t count = scene_demands(scene, demands);
	enum wall wall = layer->incomplete ? WALL_DEDUCED : WALL_MEASURED;

	if (changes_mounts(scene)) {
		verdict_set(
			out, WALL_MEASURED, EPERM,
			"the command entered a Landlock domain with a say over files, and that forbids changing mounts");
		return true;
	}
	for (const struct demand *demand = demands; demand < demands + count; demand++) {
		if (withholds(layer, demand->place, demand->node, rights_for(scene, demand))) {
			verdict_set(
				out, wall, EACCES,
				"the command entered a Landlock domain that has no rule allowing this at %s",
				demand->node->path);
			verdict_place(out, scene, demand->place, demand->node);
			return true;
		}
	}
	if (!changes_folder(scene) ||
	    !(withholds(layer, &scene->place, &scene->place.parent, FS_REFER) ||
	      withholds(layer, &scene->place2, &scene->place2.parent, FS_REFER)))
		return false;
	verdict_set(
		out, wall, EXDEV,
		"the command entered a Landlock domain that does not allow links or renames between these folders");
	return true;
}

/* A mount with no type is EINVAL, unless Landlock, which is asked first, has said EPERM. */
static void try_empty_mount(UNUSED const void *context, void *result)
{
	int control = (int)syscall(SYS_fsopen, "", 0) < 0 ? errno : 0;

	/* fsopen wants the same capability and is no concern of Landlock's. */
	if (control == EPERM && unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0)
		return;
	if (mount(NULL, "", NULL, 0, NULL) < 0 && errno == ENOENT &&
	    mount(NULL, "/", NULL, 0, NULL) < 0)
		*(int *)result = errno;
}

static void inherited_over_mounts(const struct scene *scene, struct verdict *out)
{
	struct child_end end;
	int errnum = 0;

	child_call(try_empty_mount, NULL, &errnum, sizeof(errnum), WITNESS_TIMEOUT_MS, &end, NULL);
	if (errnum == EPERM)
		verdict_set(
			out, WALL_MEASURED, EPERM,
			"in an inherited Landlock domain, even an empty mount call that has the capability gets EPERM");
	else if (errnum == EINVAL)
		verdict_absent(out, "the inherited Landlock domain has no say over files");
	else
		verdict_set(
			out, scene->attempt.errnum == EPERM ? WALL_INDICATED : WALL_SUSPECTED,
			EPERM,
			"it inherited a Landlock domain, and any that has a say over files forbids changing mounts");
}

/* access() is no concern of Landlock's, so it is the control for an open() that changes nothing.
 * Returns 1 if Landlock refuses, 0 if the open worked, and -1 if that could not be tried. */
static int try_opening(const struct node *node, bool writing)
{
	if (!node->exists || !(S_ISDIR(node->mode) || (S_ISREG(node->mode) && !writing)) ||
	    faccessat(AT_FDCWD, node_name(node).path, writing ? W_OK | X_OK : R_OK, 0) < 0)
		return -1;

	auto_close int fd = node_open(node, writing ? O_TMPFILE | O_WRONLY : O_RDONLY | O_NONBLOCK);
	return fd >= 0 ? 0 : errno == EACCES ? 1 : -1;
}

/* A read-only mount answers before Landlock is asked. But what a rule allows in a folder it allows
 * below, so the nearest writable folder above speaks for all that has no rule of its own. */
static bool inherited_behind_read_only(const struct demand *demand, const struct actor *actor,
				       struct verdict *out)
{
	auto_free char *path = xstrdup(demand->node->path);

	for (char *slash; (slash = strrchr(path, '/')) && path[1];) {
		AUTO(place_free) struct place above = { 0 };

		slash[slash == path] = '\0';
		place_walk(actor, AT_FDCWD, path, true, &above);

		int refused = try_opening(&above.object, true);
		if (refused < 0)
			continue;
		if (!refused) {
			verdict_absent(
				out,
				"the inherited Landlock domain allows writing in %s, and so below it",
				path);
			return true;
		}
		/* A rule that allows writing allows reading too, all but always. */
		verdict_set(
			out,
			try_opening(demand->node, false) == 1 ? WALL_INDICATED : WALL_SUSPECTED,
			EACCES,
			"in an inherited Landlock domain, access() allows writing in %s and open() gets EACCES",
			path);
		strlist_add(
			&out->evidence,
			"a rule further down may allow it, and cannot be tried on a read-only mount");
		out->is_hidden = true;
		return true;
	}
	return false;
}

static void inherited_over_files(const struct scene *scene, const struct demand *demand,
				 struct verdict *out)
{
	const struct node *node = demand->node;
	bool writing = demand->access & W_OK;
	int refused = try_opening(node, writing);
	bool exact = refused >= 0;

	if (demand->modifies && node->filesystem.f_flags & ST_RDONLY &&
	    inherited_behind_read_only(demand, &scene->actor, out))
		return verdict_place(out, scene, demand->place, node);
	if (!exact)
		refused = try_opening(&demand->place->parent, writing);
	if (refused == 1)
		verdict_set(
			out,
			exact ? WALL_MEASURED
			: scene->attempt.errnum == EACCES &&
					node_allows(&scene->actor, node, demand->access)
				? WALL_DEDUCED
				: WALL_INDICATED,
			EACCES,
			"in an inherited Landlock domain, access() allows %s %s and open() gets EACCES",
			writing ? "writing in" : "reading",
			exact ? node->path : demand->place->parent.path);
	else if (refused == 0 &&
		 (scene->reported || (exact && scene->effect == EFFECT_OPEN && !writing)))
		verdict_absent(out,
			       "the inherited Landlock domain lets heptad open the same place");
	else
		verdict_set(out, WALL_DEDUCED, EACCES,
			    "it inherited a Landlock domain, whose rules cannot be read");
	verdict_place(out, scene, demand->place, node);
}

static void landlock_fs(const struct scene *scene, struct verdict *out)
{
	struct demand demands[MOST_DEMANDS];
	size_t count = scene_demands(scene, demands);
	int errnum = scene->attempt.errnum;
	bool concerned = changes_mounts(scene) || changes_folder(scene) ||
			 scene_failed(scene, "ftruncate ioctl", EACCES);

	for (size_t i = 0; i < count; i++)
		concerned |= rights_for(scene, &demands[i]) != 0;
	if (!concerned || (!errnum && !scene->reported))
		return;
	for (const struct layer *layer = scene->actor.layers; layer; layer = layer->older)
		if (layer->handled_fs && seen_layer_refuses(scene, layer, out))
			return;

	int layers = inherited_layers(scene);
	if (layers < 0) {
		verdict_unknown(out,
				"whether it has a Landlock domain cannot be read from outside");
	} else if (layers == 0) {
		verdict_absent(out, "no Landlock domain restricts this");
	} else if (changes_mounts(scene)) {
		inherited_over_mounts(scene, out);
	} else if (changes_folder(scene) && errnum == EXDEV) {
		verdict_set(
			out, WALL_DEDUCED, EXDEV,
			"both names are on one mount, and an inherited Landlock domain answers EXDEV for a change of folder");
		verdict_place(out, scene, &scene->place2, &scene->place2.parent);
	} else {
		verdict_set(out, WALL_DEDUCED, EACCES,
			    "it inherited a Landlock domain, whose rules cannot be read");
		verdict_place(out, scene, &scene->place, place_nearest(&scene->place));
		for (size_t i = 0;
		     i < count && (out->wall == WALL_DEDUCED || out->wall == WALL_ABSENT); i++)
			if (rights_for(scene, &demands[i]))
				inherited_over_files(scene, &demands[i], out);
	}
}

/* Landlock looks at the port alone, and before the kernel looks at the address. An address that
 * nobody can bind, or that TCP cannot reach, then fails without a packet. */
static int try_port(bool binds, uint16_t port)
{
	const uint32_t reserved = 0xf0000001, multicast = 0xe0000001;
	struct sockaddr_in address = {
		AF_INET, htons(port), { htonl(binds ? reserved : multicast) }, { 0 }
	};
	auto_close int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0)
		return 0;
	return (binds ? bind : connect)(fd, (struct sockaddr *)&address, sizeof(address)) < 0
		       ? errno
		       : 0;
}

static void scoped_socket(const struct scene *scene, struct verdict *out)
{
	bool scoped = false;

	for (const struct layer *layer = scene->actor.layers; layer; layer = layer->older)
		scoped |= layer->scoped & SCOPE_ABSTRACT_SOCKET;
	if (scoped || inherited_layers(scene) > 0)
		verdict_set(
			out, WALL_DEDUCED, EPERM, "%s",
			scoped ? "the command entered a Landlock domain that keeps abstract sockets outside it out of reach"
			       : "it inherited a Landlock domain, and those can keep abstract sockets outside them out of reach");
	verdict_address(out, scene);
}

static void landlock_net(const struct scene *scene, struct verdict *out)
{
	bool binds = scene->effect == EFFECT_BIND;
	uint64_t right = binds ? NET_BIND_TCP : NET_CONNECT_TCP;
	const char *verb = binds ? "bind" : "connect";
	int port = scene->address.port;

	if (!binds && scene->address.host[0] == '@' && scene->attempt.errnum == EPERM)
		return scoped_socket(scene, out);
	if ((!binds && scene->effect != EFFECT_CONNECT) || port < 0 ||
	    (scene->attempt.socket_type && scene->attempt.socket_type != SOCK_STREAM))
		return;
	verdict_address(out, scene);
	for (const struct layer *layer = scene->actor.layers; layer; layer = layer->older) {
		bool allowed = !(layer->handled_net & right);

		for (size_t i = 0; i < layer->rule_count; i++)
			allowed |= !layer->rules[i].ino && layer->rules[i].port == (uint64_t)port &&
				   layer->rules[i].access & right;
		if (!allowed) {
			verdict_set(
				out, WALL_MEASURED, EACCES,
				"the command entered a Landlock domain with no rule to %s TCP port %d",
				verb, port);
			return;
		}
	}

	int layers = inherited_layers(scene);
	if (layers < 0)
		verdict_unknown(out,
				"whether it has a Landlock domain cannot be read from outside");
	else if (layers > 0 && try_port(binds, port) == EACCES)
		verdict_set(
			out, WALL_MEASURED, EACCES,
			"in an inherited Landlock domain, a %s on TCP port %d gets EACCES even with an impossible address",
			verb, port);
	else
		verdict_absent(out, "no Landlock domain restricts this port");
}

const struct discriminator landlock_discriminators[] = {
	{ .name = "landlock-fs", .ask = landlock_fs },
	{ .name = "landlock-net", .ask = landlock_net },
	{ 0 },
};
