// SPDX-License-Identifier: 0BSD
/* The kernel modules that a guest needs. */
#include "routes/launch/vm/modules.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/strlist.h"
#include "base/text.h"
#include "routes/launch/vm/tool.h"

enum { FILE_LIMIT = 64 * MIB, DEPTH_LIMIT = 16 };

static const char *const drivers[] = {
	"virtio_pci", "virtio_console", "9pnet_virtio", "9p", "virtio_net",
};

struct catalogue {
	int dir;
	struct strbuf built_in, loadable; /* one path a line: "kernel/fs/9p/9p.ko" */
};

static void catalogue_close(struct catalogue *catalogue)
{
	fd_close(&catalogue->dir);
	strbuf_free(&catalogue->built_in);
	strbuf_free(&catalogue->loadable);
}

static int catalogue_open(const char *folder, struct catalogue *out, struct error *err)
{
	out->dir = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (out->dir < 0)
		return error_set(err, errno, "%s", folder);
	if (file_read(out->dir, "modules.builtin", FILE_LIMIT, &out->built_in, err) < 0 ||
	    file_read(out->dir, "modules.order", FILE_LIMIT, &out->loadable, err) < 0)
		return error_wrap(err, "%s", folder);
	return 0;
}

/* A module's name has underscores where its file may have dashes. */
static bool is_file_of(const char *file, const char *name)
{
	for (; *name; file++, name++)
		if (*file != *name && !(*file && strchr("-_", *file) && strchr("-_", *name)))
			return false;
	return text_starts(file, ".ko");
}

static char *line_for(const struct strbuf *lines, const char *name)
{
	for (const char *line = strbuf_text(lines), *end; *line; line = end + !!*end) {
		end = strchrnul(line, '\n');
		const char *slash = memrchr(line, '/', end - line);

		if (slash && is_file_of(slash + 1, name))
			return xstrndup(line, end - line);
	}
	return NULL;
}

/* Leaves NULL in `path` for a driver that is built in. */
static int locate(const struct catalogue *catalogue, const char *name, char **path,
		  struct error *err)
{
	static const char *const suffixes[] = { "", ".xz", ".zst", ".gz" };
	auto_free char *built_in = line_for(&catalogue->built_in, name);
	auto_free char *listed = built_in ? NULL : line_for(&catalogue->loadable, name);

	for (size_t i = 0; listed && i < ARRAY_LEN(suffixes); i++) {
		auto_free char *file = xasprintf("%s%s", listed, suffixes[i]);

		if (faccessat(catalogue->dir, file, R_OK, 0) == 0) {
			*path = take_ptr(&file);
			return 0;
		}
	}
	return built_in ? 0 : error_set(err, 0, "it has no %s driver", name);
}

int modules_check(const char *folder, struct error *err)
{
	AUTO(catalogue_close) struct catalogue catalogue = { .dir = -1 };

	if (catalogue_open(folder, &catalogue, err) < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_LEN(drivers); i++) {
		auto_free char *path = NULL;

		if (locate(&catalogue, drivers[i], &path, err) < 0)
			return -1;
	}
	return 0;
}

/* .modinfo is a run of NUL-terminated "key=value" strings, in which any may come first. */
static void dependencies(const struct strbuf *image, struct strlist *out)
{
	static const char key[] = "depends=";
	const char *found = memmem(strbuf_text(image), image->len, key, strlen(key));

	if (found)
		strlist_split(out, found + strlen(key), ",");
}

static int add(const struct catalogue *catalogue, const char *name, int depth,
	       struct module_list *list, struct error *err)
{
	auto_strbuf struct strbuf file = { 0 }, image = { 0 };
	auto_strlist struct strlist needs = { 0 };
	auto_free char *path = NULL;

	for (size_t i = 0; i < list->count; i++)
		if (text_equal(list->items[i].name, name))
			return 0;
	if (depth > DEPTH_LIMIT)
		return error_set(err, 0, "module %s depends on itself", name);
	if (locate(catalogue, name, &path, err) < 0)
		return -1;
	if (!path)
		return 0;
	if (file_read(catalogue->dir, path, FILE_LIMIT, &file, err) < 0 ||
	    tool_decompress(strbuf_text(&file), file.len, &image, err) < 0)
		return error_wrap(err, "module %s", name);
	dependencies(&image, &needs);
	for (size_t i = 0; i < needs.count; i++)
		if (add(catalogue, needs.items[i], depth + 1, list, err) < 0)
			return -1;
	*ARRAY_PUSH(list->items, list->count) =
		(struct module){ .name = xstrdup(name), .path = take_ptr(&path), .image = image };
	image = (struct strbuf){ 0 };
	return 0;
}

int modules_read(const char *folder, struct module_list *out, struct error *err)
{
	AUTO(catalogue_close) struct catalogue catalogue = { .dir = -1 };

	if (catalogue_open(folder, &catalogue, err) < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_LEN(drivers); i++)
		if (add(&catalogue, drivers[i], 0, out, err) < 0)
			return error_wrap(err, "%s", folder);
	return 0;
}

void module_list_free(struct module_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->items[i].name);
		free(list->items[i].path);
		strbuf_free(&list->items[i].image);
	}
	free(list->items);
	*list = (struct module_list){ 0 };
}
