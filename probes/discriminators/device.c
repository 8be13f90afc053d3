// SPDX-License-Identifier: 0BSD
/* The device plane, in the order of an open: node, mount, cgroup, driver. */
#include "probes/discriminators/device.h"

#include <fnmatch.h>
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/names.h"
#include "base/text.h"
#include "probes/discriminators/discriminator.h"
#include "probes/state/cgroups.h"

bool device_expected_at(const char *path, struct device_number *out)
{
	static const struct {
		const char *pattern;
		struct device_number number;
	} known[] = {
		{ "null", { 'c', 1, 3 } },
		{ "zero", { 'c', 1, 5 } },
		{ "full", { 'c', 1, 7 } },
		{ "random", { 'c', 1, 8 } },
		{ "urandom", { 'c', 1, 9 } },
		{ "kmsg", { 'c', 1, 11 } },
		{ "mem", { 'c', 1, 1 } },
		{ "tty", { 'c', 5, 0 } },
		{ "console", { 'c', 5, 1 } },
		{ "ptmx", { 'c', 5, 2 } },
		{ "pts/ptmx", { 'c', 5, 2 } },
		{ "net/tun", { 'c', 10, 200 } },
		{ "fuse", { 'c', 10, 229 } },
		{ "kvm", { 'c', 10, 232 } },
		{ "loop-control", { 'c', 10, 237 } },
		{ "mapper/control", { 'c', 10, 236 } },
		{ "vhost-net", { 'c', 10, 238 } },
		{ "vhost-vsock", { 'c', 10, 241 } },
		{ "uinput", { 'c', 10, 223 } },
		{ "ppp", { 'c', 108, 0 } },
		{ "hwrng", { 'c', 10, 183 } },
		{ "autofs", { 'c', 10, 235 } },
	};
	static const char *const varying[] = {
		"loop[0-9]*",  "tty[0-9A-Z]*", "dri/*",	    "nvidia*",	 "kfd",
		"snd/*",       "video[0-9]*",  "rtc",	    "rtc[0-9]",	 "vsock",
		"[sv]d[a-z]*", "nvme[0-9]*",   "nbd[0-9]*", "vfio/*",	 "bus/usb/*",
		"input/*",     "userfaultfd",  "tpm*",	    "watchdog*",
	};
	const char *name = path ? strstr(path, "/dev/") : NULL;

	*out = (struct device_number){ 0 };
	for (size_t i = 0; name && i < ARRAY_LEN(known); i++) {
		if (text_equal(name + strlen("/dev/"), known[i].pattern)) {
			*out = known[i].number;
			return true;
		}
	}
	for (size_t i = 0; name == path && name && i < ARRAY_LEN(varying); i++)
		if (fnmatch(varying[i], name + strlen("/dev/"), 0) == 0)
			return true;
	return false;
}

const char *device_furniture(const char *path)
{
	static const char *const usual[] = { "/dev/fd",	    "/dev/stdin", "/dev/stdout",
					     "/dev/stderr", "/dev/shm",	  "/dev/pts" };

	for (size_t i = 0; path && i < ARRAY_LEN(usual); i++)
		if (text_path_within(path, usual[i]))
			return usual[i];
	return NULL;
}

static struct device_number number_of(const struct node *node)
{
	return (struct device_number){ S_ISBLK(node->mode) ? 'b' : 'c', major(node->rdev),
				       minor(node->rdev) };
}

static void describe(const struct scene *scene, const struct place *place,
		     struct device_number number, struct verdict *out)
{
	verdict_place(out, scene, place, place_nearest(place));
	if (number.type)
		verdict_detail(out, DETAIL_DEVICE, "%c %u:%u", number.type, number.major,
			       number.minor);
}

/* The place of the device that the attempt uses: for a mount, its source. */
static const struct place *device_place(const struct scene *scene)
{
	return scene_mounts_anew(scene) ? &scene->place2 : &scene->place;
}

static bool opens_device(const struct scene *scene)
{
	return (scene->effect == EFFECT_OPEN || scene_mounts_anew(scene)) &&
	       node_is_device(&device_place(scene)->object);
}

static void furniture_absent(const struct scene *scene, const char *path, struct verdict *out)
{
	AUTO(place_free) struct place place = { 0 };

	place_walk(&scene->actor, AT_FDCWD, path, false, &place);
	if (place.errnum != ENOENT)
		return;
	verdict_set(out, WALL_INDICATED, 0, "this /dev has no %s", basename(path));
	verdict_detail(out, DETAIL_PATH, "%s", path);
	out->is_root = true;
}

static void device_absent(const struct scene *scene, struct verdict *out)
{
	const struct place *place = device_place(scene);
	const char *furniture = device_furniture(scene->attempt.path);
	struct device_number number;

	if (furniture && scene->effect == EFFECT_OPEN)
		furniture_absent(scene, furniture, out);
	if (out->is_root || scene->effect == EFFECT_CREATE || scene->effect == EFFECT_REMOVE ||
	    !device_expected_at(place->path, &number))
		return;
	if (place->errnum == ENOENT) {
		/* With O_CREAT the complaint is about the folder instead, and beside the point.
		 * EPERM is no folder's answer, and so was about a node that is gone. */
		out->is_root = scene_creates(scene) && scene->attempt.errnum != EPERM;
		verdict_set(out, number.type ? WALL_MEASURED : WALL_INDICATED,
			    out->is_root ? 0 : ENOENT, "there is nothing at %s", place->path);
	} else if (place->object.exists) {
		verdict_absent(out, "%s exists", place->path);
	}
	describe(scene, place, number, out);
}

static void device_not_a_node(const struct scene *scene, struct verdict *out)
{
	const struct node *node = &scene->place.object;
	struct device_number number;

	if (!device_expected_at(scene->place.path, &number) || !node->exists ||
	    scene->effect == EFFECT_CREATE || scene->effect == EFFECT_REMOVE)
		return;
	if (S_ISREG(node->mode) || (S_ISDIR(node->mode) && number.type)) {
		verdict_set(out, WALL_MEASURED, 0, "%s is a %s, not a device", node->path,
			    S_ISDIR(node->mode) ? "folder" : "regular file");
		out->is_root = true;
	} else {
		verdict_absent(out, "%s is a device node", node->path);
	}
	describe(scene, &scene->place, number, out);
}

static bool is_own_terminal(const struct node *node)
{
	return S_ISCHR(node->mode) && node->rdev == makedev(5, 0);
}

static void device_no_driver(const struct scene *scene, struct verdict *out)
{
	const struct place *place = device_place(scene);
	struct device_number number = number_of(&place->object);
	int errnum = scene->attempt.errnum;

	if (!opens_device(scene) || is_own_terminal(&place->object) ||
	    (errnum != ENXIO && errnum != ENODEV))
		return;
	verdict_set(
		out, WALL_DEDUCED, errnum,
		"the node is there, and opening %c %u:%u gets %s: no driver answers for that number",
		number.type, number.major, number.minor, errno_name(errnum));
	describe(scene, place, number, out);
}

static void no_controlling_terminal(const struct scene *scene, struct verdict *out)
{
	char stat[1024];
	int terminal;

	if (scene->effect != EFFECT_OPEN || !is_own_terminal(&scene->place.object))
		return;
	file_read_line(scene->actor.dir, "stat", stat, sizeof(stat));

	const char *fields = strrchr(stat, ')');
	if (!fields || sscanf(fields, ") %*c %*d %*d %*d %d", &terminal) != 1)
		verdict_set(out, WALL_DEDUCED, ENXIO,
			    "/dev/tty answers ENXIO only to a session without a terminal");
	else if (terminal)
		verdict_absent(out, "its session has a controlling terminal");
	else
		verdict_set(out, WALL_MEASURED, ENXIO, "its session has no controlling terminal");
	verdict_place(out, scene, &scene->place, NULL);
}

static void mount_nodev(const struct scene *scene, struct verdict *out)
{
	const struct place *place = device_place(scene);
	const struct mount *mount = scene_mount(scene, &place->object);

	if (!opens_device(scene))
		return;
	if (place->object.filesystem.f_flags & ST_NODEV)
		verdict_set(out, WALL_MEASURED, EACCES, "the mount at %s is nodev",
			    mount ? mount->point : place->path);
	else if (!scene->actor.initial_userns)
		verdict_set(
			out, WALL_SUSPECTED, EACCES,
			"a filesystem mounted inside a user namespace is nodev without saying so");
	else
		verdict_absent(out, "the node's mount allows devices");
	describe(scene, place, number_of(&place->object), out);
}

static bool field_covers(const char *field, unsigned value)
{
	return *field == '*' || strtoul(field, NULL, 10) == value;
}

/* Reads a v1 cgroup's devices.list, and returns its path; NULL if there is none. */
static char *read_list(const struct scene *scene, struct strbuf *out)
{
	struct cgroup cgroup;

	if (cgroup_find(scene->actor.dir, "devices", &cgroup, NULL) < 0 || cgroup.version != 1)
		return NULL;

	auto_free char *file = xasprintf("%s/devices.list", cgroup.dir);
	return file_read(AT_FDCWD, file, MIB, out, NULL) < 0 ? NULL : take_ptr(&file);
}

/* What a deny-list denies is not shown: the file reads as if all were allowed. */
static bool has_deny_list(const struct scene *scene)
{
	auto_strbuf struct strbuf list = { 0 };
	auto_free char *file = read_list(scene, &list);

	return file && text_starts(list.data, "a *:* rwm");
}

static bool list_refuses(const struct scene *scene, struct device_number number, const char *wanted,
			 struct verdict *out)
{
	auto_strbuf struct strbuf list = { 0 };
	auto_free char *file = read_list(scene, &list);
	char type, major[16], minor[16], access[4];

	if (!file)
		return false;
	for (char *rest = list.data, *line; (line = strsep(&rest, "\n"));)
		if (sscanf(line, "%c %15[^:]:%15s %3s", &type, major, minor, access) == 4 &&
		    (type == 'a' || type == number.type) && field_covers(major, number.major) &&
		    field_covers(minor, number.minor) && strspn(wanted, access) == strlen(wanted))
			return false;
	verdict_set(out, WALL_MEASURED, EPERM, "%s has no entry that allows \"%s\" on %c %u:%u",
		    file, wanted, number.type, number.major, number.minor);
	verdict_detail(out, DETAIL_WHERE, "%s", file);
	return true;
}

static bool shares_cgroups(const struct actor *actor)
{
	auto_strbuf struct strbuf ours = { 0 };
	auto_strbuf struct strbuf theirs = { 0 };

	file_read(AT_FDCWD, "/proc/self/cgroup", MIB, &ours, NULL);
	file_read(actor->dir, "cgroup", MIB, &theirs, NULL);
	return text_equal(strbuf_text(&ours), strbuf_text(&theirs));
}

/* access() asks the device cgroup after the mode, ignores nodev, and never reaches the driver.
 * Returns its errno; EACCES when it cannot speak for the actor. */
static int ask_by_access(const struct scene *scene, const char *path, int access)
{
	if (!shares_cgroups(&scene->actor) || faccessat(AT_FDCWD, "/", F_OK, 0) < 0)
		return EACCES;
	return faccessat(AT_FDCWD, path, access, 0) < 0 ? errno : 0;
}

/* The cgroup goes by number, so the system's own node for that number can stand in for another. */
static bool refuses_twin(const struct scene *scene, struct device_number number,
			 struct verdict *out)
{
	auto_free char *uevent =
		xasprintf("/sys/dev/%s/%u:%u/uevent", number.type == 'c' ? "char" : "block",
			  number.major, number.minor);
	char text[256];
	const char *name = file_read_line(AT_FDCWD, uevent, text, sizeof(text)) < 0
				   ? NULL
				   : strstr(text, "DEVNAME=");

	if (!name)
		return false;
	name += strlen("DEVNAME=");

	auto_free char *twin = xasprintf("/dev/%.*s", (int)strcspn(name, "\n"), name);
	if (ask_by_access(scene, twin, R_OK) != EPERM)
		return false;
	verdict_set(out, WALL_INDICATED, EPERM,
		    "the device cgroup refuses %s, which has the same number", twin);
	return true;
}

static void device_cgroup_for_mknod(const struct scene *scene, struct verdict *out)
{
	mode_t mode = attempt_argument(&scene->attempt, 'M', 0);
	struct node wanted = { .mode = mode,
			       .rdev = (uint32_t)attempt_argument(&scene->attempt, 'x', 0) };

	if (!node_is_device(&wanted))
		return;
	if (!wanted.rdev || !list_refuses(scene, number_of(&wanted), "m", out))
		verdict_set(out, WALL_DEDUCED, EPERM,
			    "after the capability, only the device cgroup refuses mknod");
	/* An allow-list usually grants mknod for everything and little else, so there a twin says
	 * nothing. */
	if (out->wall == WALL_DEDUCED && !actor_has(&scene->actor, CAP_MKNOD) &&
	    has_deny_list(scene))
		refuses_twin(scene, number_of(&wanted), out);
	describe(scene, &scene->place, number_of(&wanted), out);
}

static void device_cgroup(const struct scene *scene, struct verdict *out)
{
	const struct place *place = device_place(scene);
	int mode = scene->effect == EFFECT_OPEN ? (int)scene->flags & O_ACCMODE : O_RDONLY;
	int access = mode == O_RDONLY ? R_OK : mode == O_WRONLY ? W_OK : R_OK | W_OK;
	const char *wanted = mode == O_RDONLY ? "r" : mode == O_WRONLY ? "w" : "rw";
	struct device_number number = number_of(&place->object);

	if (scene_is(scene, "mknod mknodat"))
		return device_cgroup_for_mknod(scene, out);
	if (!opens_device(scene))
		return;

	int answer = ask_by_access(scene, node_name(&place->object).path, access);
	if (answer == EPERM)
		verdict_set(
			out, WALL_MEASURED, EPERM,
			"the mode allows it, yet access() gets EPERM for %c %u:%u without reaching the driver",
			number.type, number.major, number.minor);
	else if (!answer)
		verdict_absent(out, "the device cgroup lets access() through for this node");
	else if (!list_refuses(scene, number, wanted, out) && !refuses_twin(scene, number, out))
		verdict_set(out, WALL_SUSPECTED, EPERM,
			    "the device cgroup's rules cannot be read, and it answers EPERM");
	describe(scene, place, number, out);
}

const struct discriminator device_discriminators[] = {
	{ .name = "device-absent", .ask = device_absent },
	{ .name = "device-not-a-node", .ask = device_not_a_node },
	{ .name = "device-no-driver", .ask = device_no_driver },
	{ .name = "no-controlling-terminal", .ask = no_controlling_terminal },
	{ .name = "mount-nodev", .ask = mount_nodev },
	{ .name = "device-cgroup", .ask = device_cgroup },
	{ 0 },
};
