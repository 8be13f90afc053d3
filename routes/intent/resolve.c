// SPDX-License-Identifier: 0BSD
/* Turns an intent's paths into the host's real ones, and checks what they are. */
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "routes/intent/keys.h"
#include "routes/intent/meaning.h"

static char *expand(const char *path, struct error *err)
{
	if (*path == '/')
		return xstrdup(path);
	if (text_equal(path, "~") || text_starts(path, "~/")) {
		const char *home = getenv("HOME");

		if (home && *home == '/')
			return xasprintf("%s%s", home, path + 1);
		error_set(err, 0, "HOME is not set");
		return NULL;
	}
	auto_free char *cwd = getcwd(NULL, 0);
	if (!cwd) {
		error_set(err, errno, "cannot find the working directory");
		return NULL;
	}
	return xasprintf("%s/%s", cwd, path);
}

/* Takes out ".", ".." and spare slashes, as text. */
static char *tidy(const char *path)
{
	auto_strlist struct strlist parts = { 0 };
	struct strbuf out = { 0 };

	strlist_split(&parts, path, "/");
	for (size_t i = 0; i < parts.count; i++) {
		if (text_equal(parts.items[i], "..") && out.len) {
			out.len = strrchr(out.data, '/') - out.data;
			out.data[out.len] = '\0';
		} else if (!text_among(parts.items[i], ". ..")) {
			strbuf_printf(&out, "/%s", parts.items[i]);
		}
	}
	if (!out.len)
		strbuf_puts(&out, "/");
	return strbuf_take(&out);
}

static int check_type(const char *key, const char *path, struct error *err)
{
	struct stat st;

	if (stat(path, &st) < 0)
		return error_set(err, errno, "%s", path);
	bool is_device = S_ISCHR(st.st_mode) || S_ISBLK(st.st_mode);
	if (text_among(key, "root tmp overlay save-changes") && !S_ISDIR(st.st_mode))
		return error_set(err, 0, "%s is not a folder", path);
	if (text_equal(key, "device") && !is_device)
		return error_set(err, 0, "%s is not a device node", path);
	if (text_among(key, "ro rw") && is_device)
		return error_set(err, 0, "%s is a device node (did you mean device?)", path);
	return 0;
}

/* For a path that is not there yet: the real name of as much as is, and the rest as it stands. */
static char *future_path(const char *given)
{
	auto_free char *path = tidy(given);

	for (size_t len = strlen(path); len > 0; len--) {
		auto_free char *head = path[len] == '/' ? xasprintf("%.*s", (int)len, path) : NULL;
		auto_free char *real = head ? realpath(head, NULL) : NULL;

		if (real)
			return xasprintf("%s%s", real[1] ? real : "", path + len);
	}
	return take_ptr(&path);
}

/* `given` is absolute. */
static char *real_path(const char *key, const char *given, struct error *err)
{
	/* The working directory is a path of the workload's view, which may be another root's. */
	if (text_equal(key, "workdir"))
		return tidy(given);

	auto_free char *real = realpath(given, NULL);
	if (!real && (text_equal(key, "private") ||
		      (errno == ENOENT && text_among(key, "tmp save-changes"))))
		return future_path(given);
	if (!real)
		error_set(err, errno, "%s", given);
	return !real || check_type(key, real, err) < 0 ? NULL : take_ptr(&real);
}

static int resolve_setting(const struct setting *setting, struct intent *out, struct error *err)
{
	if (key_find(setting->key, NULL)->form != KEY_PATH)
		return intent_set(out, setting->key, setting->value, setting->origin, err);

	auto_free char *given = expand(setting->value, err);
	auto_free char *real = given ? real_path(setting->key, given, err) : NULL;
	if (!real || intent_set(out, setting->key, real, setting->origin, err) < 0)
		return error_wrap(err, "%s: %s", setting->origin, setting->key);

	auto_free char *name = tidy(given);
	for (size_t i = 0; i < out->grant_count && !text_equal(name, real); i++)
		if (text_equal(out->grants[i].path, real) && !out->grants[i].alias &&
		    text_equal(grant_key(out->grants[i].kind), setting->key))
			out->grants[i].alias = xstrdup(name);
	return 0;
}

static int check_grant(const struct intent *intent, const struct grant *grant, struct error *err)
{
	if (text_path_within(grant->path, "/proc"))
		return error_set(err, 0, "the sandbox has a /proc of its own");
	if (text_equal(grant->path, "/") && (intent->root || grant->kind > GRANT_RW))
		return error_set(err, 0, "this cannot take the place of the root folder");
	if (grant->kind == GRANT_OVERLAY && intent->save_changes &&
	    (text_path_within(intent->save_changes, grant->path) ||
	     text_path_within(grant->path, intent->save_changes)))
		return error_set(err, 0, "it overlaps %s, where its changes would be saved",
				 intent->save_changes);
	for (size_t i = 0; i < intent->grant_count; i++) {
		const struct grant *outer = &intent->grants[i];

		if (outer == grant || outer->kind > GRANT_RW)
			continue;
		/* An earlier workload may have planted the link, to be granted its target. */
		if (outer->kind == GRANT_RW && grant->alias &&
		    (text_path_within(grant->alias, outer->path) ||
		     (outer->alias && text_path_within(grant->alias, outer->alias))) &&
		    !text_path_within(grant->path, outer->path))
			return error_set(
				err, 0,
				"%s is a link out of the writable %s; if you mean its target, name that",
				grant->alias, outer->path);
		if (grant->kind == GRANT_TMP && text_path_within(grant->path, outer->path) &&
		    !text_equal(outer->path, "/") && access(grant->path, F_OK) < 0)
			return error_set(err, 0, "make this folder first: it lies in the host's %s",
					 outer->path);
	}
	return 0;
}

/* With systemd-resolved or NetworkManager, /etc/resolv.conf is a link into /run. */
static void grant_resolver(struct intent *intent)
{
	auto_free char *link = file_read_link(AT_FDCWD, "/etc/resolv.conf");
	auto_free char *real = link ? realpath("/etc/resolv.conf", NULL) : NULL;

	if (!real || meaning_path(intent, real) != PATH_HIDDEN)
		return;
	auto_free char *target = xasprintf(*link == '/' ? "%s" : "/etc/%s", link);
	resolve_setting(&(struct setting){ "ro", target, "net host" }, intent, NULL);
}

static int resolve_all(const struct intent *intent, struct intent *out, struct error *err)
{
	for (size_t i = 0; i < intent->setting_count; i++)
		if (resolve_setting(&intent->settings[i], out, err) < 0)
			return -1;
	for (size_t i = 0; i < out->grant_count; i++) {
		const struct grant *grant = &out->grants[i];
		const char *key = grant_key(grant->kind);

		if (check_grant(out, grant, err) < 0)
			return error_wrap(err, "%s: %s %s", intent_origin(out, key, grant->path),
					  key, grant->path);
	}
	if (out->host_network)
		grant_resolver(out);
	return intent_check(out, err);
}

int intent_resolve(const struct intent *intent, struct intent *out, struct error *err)
{
	*out = (struct intent)INTENT_DEFAULT;
	if (resolve_all(intent, out, err) == 0)
		return 0;
	intent_free(out);
	return -1;
}
