// SPDX-License-Identifier: 0BSD
/* /proc/PID/mountinfo: the mounts that a process can reach from its root. */
#include "probes/state/mounts.h"

#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/index.h"
#include "base/text.h"

static const struct {
	const char *name;
	unsigned long flag;
} flag_names[] = {
	{ "ro", MS_RDONLY },	     { "nosuid", MS_NOSUID },
	{ "nodev", MS_NODEV },	     { "noexec", MS_NOEXEC },
	{ "noatime", MS_NOATIME },   { "nodiratime", MS_NODIRATIME },
	{ "relatime", MS_RELATIME }, { "nosymfollow", MS_NOSYMFOLLOW },
};

const char *mount_option(const char *options, const char *name)
{
	size_t len = strlen(name);

	for (const char *at = options; *at; at += *at == ',') {
		if (strncmp(at, name, len) == 0 && (!at[len] || at[len] == ',' || at[len] == '='))
			return at + len + (at[len] == '=');
		at = strchrnul(at, ',');
	}
	return NULL;
}

static const char *unescape(char *text)
{
	char *to = text;

	for (const char *from = text; *from; to++) {
		if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
			*to = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
			from += 4;
		} else {
			*to = *from++;
		}
	}
	*to = '\0';
	return text;
}

static bool parse_int(const char *text, int *out)
{
	uint64_t number;

	if (!text || !text_to_u64(text, &number) || number > INT32_MAX)
		return false;
	*out = (int)number;
	return true;
}

/* Reads the optional fields, up to and including the "-" that ends them. */
static void parse_propagation(char **line, struct mount *out)
{
	for (const char *tag; (tag = strsep(line, " ")) && !text_equal(tag, "-");) {
		if (text_starts(tag, "shared:") && parse_int(tag + 7, &out->peer_group))
			out->propagation |= MS_SHARED;
		else if (text_starts(tag, "master:") && parse_int(tag + 7, &out->master))
			out->propagation |= MS_SLAVE;
		else if (text_equal(tag, "unbindable"))
			out->propagation |= MS_UNBINDABLE;
	}
	if (!out->propagation)
		out->propagation = MS_PRIVATE;
}

/* Fields are split at single spaces, since the source may be empty. */
static bool parse_line(char *line, struct mount *out)
{
	int major, minor;

	if (!parse_int(strsep(&line, " "), &out->id) ||
	    !parse_int(strsep(&line, " "), &out->parent) ||
	    !parse_int(strsep(&line, ":"), &major) || !parse_int(strsep(&line, " "), &minor))
		return false;
	char *root = strsep(&line, " "), *point = strsep(&line, " ");
	out->options = strsep(&line, " ");
	parse_propagation(&line, out);
	char *fstype = strsep(&line, " "), *source = strsep(&line, " ");
	if (!line || !root || !point || !out->options || !fstype || !source)
		return false;

	out->dev = makedev(major, minor);
	out->root = unescape(root);
	out->point = unescape(point);
	out->fstype = unescape(fstype);
	out->source = unescape(source);
	out->super_options = unescape(line);
	out->idmapped = mount_option(out->options, "idmapped");
	for (size_t i = 0; i < ARRAY_LEN(flag_names); i++)
		if (mount_option(out->options, flag_names[i].name))
			out->flags |= flag_names[i].flag;
	return true;
}

int mount_table_parse(const char *text, struct mount_table *out, struct error *err)
{
	*out = (struct mount_table){ .strings = xstrdup(text) };
	for (char *rest = out->strings, *line; (line = strsep(&rest, "\n"));) {
		if (!*line || parse_line(line, ARRAY_PUSH(out->mounts, out->count)))
			continue;
		size_t number = out->count;
		mount_table_free(out);
		return error_set(err, 0, "mountinfo: line %zu is malformed", number);
	}
	return 0;
}

int mount_table_read(int pid_dir, struct mount_table *out, struct error *err)
{
	auto_strbuf struct strbuf text = { 0 };

	*out = (struct mount_table){ 0 };
	if (file_read(pid_dir, "mountinfo", MOUNTINFO_LIMIT, &text, err) < 0)
		return -1;
	return mount_table_parse(text.data, out, err);
}

void mount_table_free(struct mount_table *table)
{
	free(table->mounts);
	free(table->strings);
	*table = (struct mount_table){ 0 };
}

const struct mount *mount_by_id(const struct mount_table *table, int id)
{
	for (size_t i = 0; i < table->count; i++)
		if (table->mounts[i].id == id)
			return &table->mounts[i];
	return NULL;
}

/* The first mount that a walk along `path` meets on `parent`, or before any mount if it is NULL. */
static const struct mount *next_crossing(const struct mount_table *table,
					 const struct mount *parent, const char *path)
{
	const struct mount *first = NULL;

	for (size_t i = 0; i < table->count; i++) {
		const struct mount *mount = &table->mounts[i];

		if (mount == parent || (parent && mount->parent != parent->id) ||
		    !text_path_within(path, mount->point))
			continue;
		if (!parent && mount->parent != mount->id && mount_by_id(table, mount->parent))
			continue;
		if (!first || strlen(mount->point) <= strlen(first->point))
			first = mount;
	}
	return first;
}

const struct mount *mount_by_path(const struct mount_table *table, const char *path)
{
	const struct mount *mount = NULL, *next;

	/* The count bounds the walk, should a table that was saved and altered hold a cycle. */
	for (size_t i = 0; i < table->count && (next = next_crossing(table, mount, path)); i++)
		mount = next;
	return mount;
}

/* Looks up, or with `add` records, the mount at the first `len` bytes of `point` on a parent. */
static bool crossing_at(struct index *crossings, int parent, const char *point, size_t len,
			bool add, size_t *at)
{
	auto_free char *key = xasprintf("%d %.*s", parent, (int)len, point);

	if (add)
		index_add(crossings, key, strlen(key), *at);
	return index_find(crossings, key, strlen(key), at);
}

/* Whether a walk on the same parent meets another mount before it gets to this one. */
static bool is_shadowed(struct index *crossings, int parent, const char *point, size_t self)
{
	for (size_t len = 1, other = self; point[len - 1]; len++)
		if ((len == 1 || point[len] == '/' || !point[len]) &&
		    crossing_at(crossings, parent, point, len, false, &other) && other != self)
			return true;
	return false;
}

bool *mounts_in_reach(const struct mount_table *table)
{
	enum { UNSEEN, CLIMBING, ON_THE_WAY, CUT_OFF };
	auto_index struct index ids = { 0 }, crossings = { 0 };
	auto_free size_t *parents = xcalloc(table->count, sizeof(*parents));
	auto_free size_t *chain = xcalloc(table->count, sizeof(*chain));
	auto_free char *states = xcalloc(table->count + 1, 1);
	bool *in_reach = xcalloc(table->count, sizeof(*in_reach));
	const struct mount *mounts = table->mounts;

	for (size_t i = 0; i < table->count; i++)
		index_add(&ids, &mounts[i].id, sizeof(int), i);
	/* Parents are counted by place; the place past the end stands for any that is not listed.
	 */
	for (size_t i = 0; i < table->count; i++) {
		if (!index_find(&ids, &mounts[i].parent, sizeof(int), &parents[i]) ||
		    parents[i] == i)
			parents[i] = table->count;
		crossing_at(&crossings, (int)parents[i], mounts[i].point, strlen(mounts[i].point),
			    true, &(size_t){ i });
	}
	states[table->count] = ON_THE_WAY;
	for (size_t i = 0; i < table->count; i++) {
		size_t len = 0;

		for (size_t at = i; states[at] == UNSEEN; at = parents[at])
			states[chain[len++] = at] = CLIMBING;
		while (len--) {
			size_t at = chain[len];
			bool open =
				states[parents[at]] == ON_THE_WAY &&
				!is_shadowed(&crossings, (int)parents[at], mounts[at].point, at);

			states[at] = open ? ON_THE_WAY : CUT_OFF;
		}
		in_reach[i] = states[i] == ON_THE_WAY &&
			      !crossing_at(&crossings, (int)i, mounts[i].point,
					   strlen(mounts[i].point), false, &(size_t){ 0 });
	}
	return in_reach;
}

int mount_id_of_fd(int fd)
{
	char path[48], text[512];
	int id;

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	if (file_read_line(AT_FDCWD, path, text, sizeof(text)) < 0)
		return -1;
	const char *line = strstr(text, "\nmnt_id:");
	return line && sscanf(line, " mnt_id: %d", &id) == 1 ? id : -1;
}

bool mount_is_read_only(const struct mount *mount)
{
	return mount->flags & MS_RDONLY || text_equal(mount->super_options, "ro") ||
	       text_starts(mount->super_options, "ro,");
}
