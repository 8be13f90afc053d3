// SPDX-License-Identifier: 0BSD
/* Puts a distribution's kernel in the user's cache, and takes it out. */
#include "routes/launch/vm/setup.h"

#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/cache.h"
#include "base/file.h"
#include "base/strlist.h"
#include "base/text.h"
#include "base/tree.h"
#include "routes/launch/vm/modules.h"
#include "routes/launch/vm/space.h"
#include "routes/launch/vm/tool.h"

/* Debian's 6.1 is a package of 68 MiB that unpacks to 390 MiB; its 6.12 is 103 and 106. */
enum { ROOM_NEEDED = 600 * MIB, LARGEST_FILE = 128 * MIB };

static int remove_tree(const char *path, struct error *err)
{
	if (tree_remove(AT_FDCWD, path) < 0 && errno != ENOENT)
		return error_set(err, errno, "cannot remove %s", path);
	return 0;
}

static bool is_kernel_package(const char *name)
{
	return text_starts(name, "linux-image-") || text_starts(name, "linux-binary-") ||
	       text_starts(name, "linux-modules-");
}

/* A metapackage names the current build, whose modules may be in a package of their own. */
static int add_package(const char *name, struct strlist *packages, struct error *err)
{
	char *argv[] = { "env", "LC_ALL=C", "apt-cache", "depends", "--", (char *)name, NULL };
	auto_strbuf struct strbuf answer = { 0 };
	auto_strlist struct strlist words = { 0 };

	if (strlist_has(packages, name))
		return 0;
	if (tool_run(argv, NULL, &answer, err) < 0 || !text_starts(strbuf_text(&answer), name))
		return error_set(err, 0,
				 "apt knows no package %s: run apt-get update, or name a .deb file",
				 name);
	strlist_add(packages, name);
	strlist_split(&words, answer.data, " \n");
	for (size_t i = 1; i < words.count; i++)
		if (text_equal(words.items[i - 1], "Depends:") &&
		    is_kernel_package(words.items[i]) &&
		    add_package(words.items[i], packages, err) < 0)
			return -1;
	return 0;
}

static int download(const char *package, const char *work, struct error *err)
{
	auto_strlist struct strlist packages = { 0 }, argv = { 0 };

	/* Debian's name, then Ubuntu's; the complaint is about the first. */
	if (add_package(package ? package : "linux-image-amd64", &packages, err) < 0 &&
	    (package || add_package("linux-image-generic", &packages, NULL) < 0))
		return -1;
	strlist_split(&argv, "apt-get -qq download --", " ");
	strlist_extend(&argv, packages.items);
	return tool_run(argv.items, work, NULL, err);
}

static int extract(const char *archive, const char *work, struct error *err)
{
	char *argv[] = { "dpkg-deb", "-x", "--", (char *)archive, (char *)work, NULL };

	return tool_run(argv, NULL, NULL, err);
}

static int find_files(const char *work, char *pattern, struct strlist *out, struct error *err)
{
	char *argv[] = { "find", ".", "-type", "f", "-name", pattern, NULL };
	auto_strbuf struct strbuf listing = { 0 };
	auto_strlist struct strlist names = { 0 };

	if (tool_run(argv, work, &listing, err) < 0)
		return -1;
	strlist_split(&names, strbuf_text(&listing), "\n");
	for (size_t i = 0; i < names.count; i++)
		strlist_addf(out, "%s/%s", work, names.items[i] + strlen("./"));
	return 0;
}

static int unpack(const char *source, const char *work, struct kernel *out, struct error *err)
{
	auto_strlist struct strlist archives = { 0 }, images = { 0 };

	if (source && (text_ends(source, ".deb") || strchr(source, '/')))
		strlist_add(&archives, source);
	else if (download(source, work, err) < 0 || find_files(work, "*.deb", &archives, err) < 0)
		return -1;
	for (size_t i = 0; i < archives.count; i++)
		if (extract(archives.items[i], work, err) < 0)
			return -1;
	if (find_files(work, "vmlinuz*", &images, err) < 0)
		return -1;
	if (!images.count)
		return error_set(err, 0, "%s holds no kernel", source ? source : "the package");
	return kernel_open(images.items[0], out, err);
}

/* The modules are kept decompressed, so that a boot needs no program to read them. */
static int keep(const struct kernel *kernel, const char *folder, struct error *err)
{
	AUTO(module_list_free) struct module_list modules = { 0 };
	auto_strbuf struct strbuf order = { 0 };
	auto_free char *image = xasprintf("%s/vmlinuz", folder);
	auto_free char *listing = xasprintf("%s/modules.order", folder);
	auto_free char *built_in = xasprintf("%s/modules.builtin", kernel->modules);
	auto_free char *built_in_kept = xasprintf("%s/modules.builtin", folder);

	if (modules_read(kernel->modules, &modules, err) < 0)
		return -1;
	if (mkdir(folder, 0755) < 0 || rename(kernel->image, image) < 0 ||
	    rename(built_in, built_in_kept) < 0)
		return error_set(err, errno, "cannot fill %s", folder);
	for (size_t i = 0; i < modules.count; i++) {
		const struct module *module = &modules.items[i];
		auto_free char *path = xasprintf("%s/%s.ko", folder, module->name);

		strbuf_printf(&order, "./%s.ko\n", module->name);
		if (file_save(path, module->image.data, module->image.len, 0644, err) < 0)
			return -1;
	}
	return file_save(listing, strbuf_text(&order), order.len, 0644, err);
}

static int install(const char *source, const char *cache, const char *work, struct kernel *out,
		   struct error *err)
{
	AUTO(kernel_free) struct kernel unpacked = { 0 };
	auto_free char *kept = xasprintf("%s/kept", work);

	if (space_check(cache, ROOM_NEEDED, LARGEST_FILE, err) < 0)
		return error_wrap(err, "cannot unpack a kernel");
	if (mkdir(work, 0700) < 0)
		return error_set(err, errno, "cannot make %s", work);
	if (unpack(source, work, &unpacked, err) < 0 || keep(&unpacked, kept, err) < 0)
		return -1;

	auto_free char *folder = xasprintf("%s/%s", cache, unpacked.release);
	auto_free char *image = xasprintf("%s/vmlinuz", folder);
	if (remove_tree(folder, err) < 0)
		return -1;
	if (rename(kept, folder) < 0)
		return error_set(err, errno, "cannot make %s", folder);
	if (kernel_open(image, out, err) < 0)
		return -1;
	out->cached = true;
	return 0;
}

int setup_kernel(const char *source, struct kernel *out, struct error *err)
{
	auto_free char *cache = cache_folder(KERNEL_CACHE, err);

	if (!cache)
		return -1;
	/* One at a time, so that whatever is in the work folder was left by one that was killed. */
	auto_close int lock = open(cache, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (lock < 0 || flock(lock, LOCK_EX) < 0)
		return error_set(err, errno, "cannot lock %s", cache);

	auto_free char *work = xasprintf("%s/.unpacking", cache);
	int result = remove_tree(work, err) < 0 ? -1 : install(source, cache, work, out, err);
	remove_tree(work, NULL);
	return result;
}

int setup_remove(const struct kernel *kernel, struct error *err)
{
	if (!kernel->cached)
		return error_set(err, 0, "%s is the system's, not in the cache", kernel->image);

	auto_free char *folder =
		xstrndup(kernel->image, strrchr(kernel->image, '/') - kernel->image);
	return remove_tree(folder, err);
}
