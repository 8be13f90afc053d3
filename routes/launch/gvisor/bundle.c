// SPDX-License-Identifier: 0BSD
/* The OCI bundle that says an intent to runsc. */
#include "routes/launch/gvisor/bundle.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "probes/state/status.h"
#include "routes/launch/sandbox.h"

/* gVisor refuses a name that it does not know, and this is the last that every release knows. */
enum { LAST_CAPABILITY = CAP_AUDIT_READ };

static json_t *json_mount(const char *type, const char *source, const char *target,
			  const char *options)
{
	auto_strlist struct strlist list = { 0 };

	strlist_split(&list, options, ",");
	return json_pack("{ss so so so}", "type", type, "source", json_text(source), "destination",
			 json_text(target), "options", json_texts(&list));
}

/* Puts a share where the other user can reach it. A grant is id-mapped, as in the namespaces route,
 * so that the workload stands in for its owner. */
static int stage(const struct bundle_request *request, const struct placement *placement,
		 char *source, const char *point, struct error *err)
{
	const struct grant *grant = meaning_grant(request->intent, placement->target);
	struct piece piece = { .kind = PIECE_BIND,
			       .source = source,
			       .granted = true,
			       .tree = -1,
			       .access = request->layout->shares[placement->share].writable
						 ? PATH_WRITE
						 : PATH_READ };
	struct sandbox box = { .id = request->identity, .view = { .pieces = &piece, .count = 1 } };
	struct stat file;

	box.id.stands_in &= grant && text_equal(grant->path, placement->target);
	view_open_as_root(&box);

	auto_close int tree = piece.tree;
	if (tree < 0 || fstat(tree, &file) < 0 ||
	    (S_ISDIR(file.st_mode) ? mkdir(point, 0755) : mknod(point, S_IFREG | 0644, 0)) < 0 ||
	    move_mount(tree, "", AT_FDCWD, point, MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return error_set(err, errno, "cannot stage %s", source);
	return 0;
}

static int add_share(const struct bundle_request *request, const char *bundle, size_t index,
		     json_t *mounts, struct error *err)
{
	const struct placement *placement = &request->layout->placements[index];
	const struct share *share = &request->layout->shares[placement->share];
	auto_free char *source =
		xasprintf("%s%s%s", share->path, *placement->source ? "/" : "", placement->source);
	auto_free char *point = xasprintf("%s/share%zu", bundle, index);

	if (request->switches_user && stage(request, placement, source, point, err) < 0)
		return -1;
	json_array_append_new(mounts, json_mount("bind", request->switches_user ? point : source,
						 placement->target,
						 share->writable ? "rbind,rw" : "rbind,ro"));
	return 0;
}

static int add_link(const char *bundle, const struct placement *link, struct error *err)
{
	auto_free char *path = xasprintf("%s/root%s", bundle, link->target);

	path_make_parents(path);
	if (symlink(link->source, path) < 0 && errno != EEXIST)
		return error_set(err, errno, "cannot link %s", link->target);
	return 0;
}

/* runsc would make a missing mount point, and must not do so in one of the host's folders. */
static bool has_point(const struct layout *layout, size_t index)
{
	const char *target = layout->placements[index].target;

	while (index-- > 0) {
		const struct placement *outer = &layout->placements[index];

		if (!text_path_within(target, outer->target))
			continue;
		if (outer->kind != PLACE_SHARE)
			return true;

		auto_free char *path = xasprintf("%s/%s%s", layout->shares[outer->share].path,
						 outer->source, target + strlen(outer->target));
		return access(path, F_OK) == 0;
	}
	return true;
}

static int add_mounts(const struct bundle_request *request, const char *bundle, json_t *mounts,
		      struct error *err)
{
	json_array_append_new(mounts, json_mount("proc", "proc", "/proc", ""));
	for (size_t i = 0; i < request->layout->placement_count; i++) {
		const struct placement *one = &request->layout->placements[i];

		if (one->kind != PLACE_LINK && !has_point(request->layout, i)) {
			if (one->kind != PLACE_PRIVATE)
				return error_set(err, ENOENT, "cannot place %s", one->target);
		} else if (one->kind == PLACE_TMP || one->kind == PLACE_PRIVATE) {
			json_array_append_new(
				mounts, json_mount("tmpfs", "tmpfs", one->target, "mode=1777"));
		} else if (one->kind == PLACE_LINK
				   ? add_link(bundle, one, err) < 0
				   : add_share(request, bundle, i, mounts, err) < 0) {
			return -1;
		}
	}
	return 0;
}

static int check_unicode(const struct strlist *texts, struct error *err)
{
	for (size_t i = 0; i < texts->count; i++) {
		auto_free char *valid = escape_invalid(texts->items[i]);

		if (!text_equal(valid, texts->items[i]))
			return error_set(err, 0, "runsc takes only UTF-8, which %.60s is not",
					 valid);
	}
	return 0;
}

static json_t *json_process(const struct bundle_request *request, struct error *err)
{
	auto_strlist struct strlist argv = { 0 }, env = { 0 }, caps = { 0 };
	auto_free char *cwd = getcwd(NULL, 0);

	strlist_add(&argv, request->program);
	strlist_extend(&argv, request->argv + 1);
	meaning_environment(request->intent, environ, &env);
	if (check_unicode(&argv, err) < 0 || check_unicode(&env, err) < 0)
		return NULL;
	for (int cap = 0; cap <= LAST_CAPABILITY; cap++)
		if (meaning_caps(request->intent) >> cap & 1)
			strlist_add(&caps, capability_name(cap).text);

	auto_json json_t *set = json_texts(&caps);
	return json_pack("{so so so sb sb s{si si} s{sO sO sO sO}}", "args", json_texts(&argv),
			 "env", json_texts(&env), "cwd",
			 json_text(meaning_workdir(request->intent, cwd)), "terminal",
			 request->on_terminal, "noNewPrivileges", true, "user", "uid", 0, "gid", 0,
			 "capabilities", "bounding", set, "permitted", set, "effective", set,
			 "inheritable", set);
}

static int write_config(const struct bundle_request *request, const char *bundle, struct error *err)
{
	auto_json json_t *process = json_process(request, err), *mounts = json_array();
	auto_free char *path = xasprintf("%s/config.json", bundle);

	if (!process || add_mounts(request, bundle, mounts, err) < 0)
		return -1;

	json_t *namespaces = json_pack("[{ss} {ss} {ss} {ss}]", "type", "pid", "type", "ipc",
				       "type", "uts", "type", "mount");
	if (!request->intent->host_network)
		json_array_append_new(namespaces, json_pack("{ss}", "type", "network"));

	auto_json json_t *config =
		json_pack("{ss ss s{ss sb} sO sO s{so}}", "ociVersion", "1.0.2", "hostname",
			  "localhost", "root", "path", "root", "readonly", true, "process", process,
			  "mounts", mounts, "linux", "namespaces", namespaces);
	return json_save(config, path, err);
}

static int map_self(const char *file, unsigned id)
{
	auto_free char *map = xasprintf("%u %u 1", id, id);

	return file_write_line(AT_FDCWD, file, map);
}

static int leave_mount_namespace(struct error *err)
{
	uid_t uid = geteuid();
	gid_t gid = getegid();

	if (unshare(CLONE_NEWNS) == 0)
		return 0;
	if (unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0 ||
	    file_write_line(AT_FDCWD, "/proc/self/setgroups", "deny") < 0 ||
	    map_self("/proc/self/uid_map", uid) < 0 || map_self("/proc/self/gid_map", gid) < 0)
		return error_set(err, errno, "cannot make namespaces for runsc");
	return 0;
}

/* On a tmpfs of its own the environment never reaches a disk. It is neither nosuid nor nodev, as
 * /tmp may be: runsc remounts the root without them, which a user namespace would refuse. */
static int mount_bundle(const struct bundle_request *request, const char *path, struct error *err)
{
	auto_free char *options = xasprintf("mode=700,uid=%u,gid=%u", request->identity.host_uid,
					    request->identity.host_gid);

	if (leave_mount_namespace(err) < 0)
		return -1;
	if (mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) < 0 ||
	    mount("bundle", path, "tmpfs", 0, options) < 0)
		return error_set(err, errno, "cannot mount a tmpfs for the bundle");
	return 0;
}

int bundle_make(const struct bundle_request *request, struct bundle *out, struct error *err)
{
	auto_free char *path = xstrdup("/tmp/heptad-gvisor.XXXXXX");

	*out = (struct bundle){ 0 };
	if (!mkdtemp(path))
		return error_set(err, errno, "cannot make a bundle in /tmp");
	out->path = take_ptr(&path);
	if (mount_bundle(request, out->path, err) < 0)
		return -1;

	auto_free char *root = xasprintf("%s/root", out->path);
	mode_t mask = umask(022);
	int result = mkdir(root, 0755) < 0 || chown(root, request->identity.host_uid,
						    request->identity.host_gid) < 0
			     ? error_set(err, errno, "cannot make %s", root)
			     : write_config(request, out->path, err);
	umask(mask);
	return result;
}

void bundle_remove(struct bundle *bundle)
{
	if (!bundle->path)
		return;
	umount2(bundle->path, MNT_DETACH);
	rmdir(bundle->path);
	free(take_ptr(&bundle->path));
}
