// SPDX-License-Identifier: 0BSD
/* The guest's first filesystem, in the format of the kernel's early-userspace/buffer-format.rst. */
#include "routes/launch/vm/initramfs.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/alloc.h"
#include "base/file.h"
#include "routes/launch/vm/modules.h"

enum { PROGRAM_LIMIT = 128 * MIB };

struct program {
	struct strlist sources, targets;
};

static void pad(struct strbuf *archive)
{
	strbuf_add(archive, "\0\0\0", -archive->len % 4);
}

static void add_entry(struct strbuf *archive, const char *path, mode_t mode, dev_t device,
		      const struct strbuf *content)
{
	size_t size = content ? content->len : 0;

	/* inode, mode, uid, gid, links, time, size, the file's device, the node's, name, checksum
	 */
	strbuf_printf(archive, "070701%08x%08x%08x%08x%08x%08x%08zx%08x%08x%08x%08x%08zx%08x", 0,
		      mode, 0, 0, 1, 0, size, 0, 0, major(device), minor(device), strlen(path) + 1,
		      0);
	strbuf_add(archive, path, strlen(path) + 1);
	pad(archive);
	if (size)
		strbuf_add(archive, content->data, size);
	pad(archive);
}

static void add_file(struct strbuf *archive, const char *path, const struct strbuf *content)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		auto_free char *folder = xstrndup(path, slash - path);

		add_entry(archive, folder, S_IFDIR | 0755, 0, NULL);
	}
	add_entry(archive, path, S_IFREG | 0755, 0, content);
}

static int note_library(struct dl_phdr_info *object, UNUSED size_t size, void *context)
{
	struct program *program = context;
	const char *name = strrchr(object->dlpi_name, '/');

	if (!name)
		return 0; /* the program itself, or the vDSO */
	strlist_add(&program->sources, object->dlpi_name);
	if (object->dlpi_addr == getauxval(AT_BASE))
		strlist_add(&program->targets, object->dlpi_name);
	else
		strlist_addf(&program->targets, INITRAMFS_LIBRARIES "%s", name);
	return 0;
}

static void program_list(struct program *out)
{
	strlist_add(&out->sources, "/proc/self/exe");
	strlist_add(&out->targets, INITRAMFS_INIT);
	dl_iterate_phdr(note_library, out);
}

static void program_free(struct program *program)
{
	strlist_free(&program->sources);
	strlist_free(&program->targets);
}

void initramfs_sources(struct strlist *out)
{
	AUTO(program_free) struct program program = { 0 };

	program_list(&program);
	strlist_extend(out, program.sources.items);
}

int initramfs_build(const struct kernel *kernel, struct strbuf *out, struct error *err)
{
	AUTO(module_list_free) struct module_list modules = { 0 };
	AUTO(program_free) struct program program = { 0 };

	add_entry(out, "/dev", S_IFDIR | 0755, 0, NULL);
	add_entry(out, "/dev/console", S_IFCHR | 0600, makedev(5, 1), NULL);
	add_entry(out, INITRAMFS_MODULES, S_IFDIR | 0755, 0, NULL);
	program_list(&program);
	for (size_t i = 0; i < program.sources.count; i++) {
		auto_strbuf struct strbuf content = { 0 };

		if (file_read(AT_FDCWD, program.sources.items[i], PROGRAM_LIMIT, &content, err) < 0)
			return error_wrap(err, "cannot copy heptad into the guest");
		add_file(out, program.targets.items[i], &content);
	}
	if (modules_read(kernel->modules, &modules, err) < 0)
		return -1;
	for (size_t i = 0; i < modules.count; i++) {
		auto_free char *path = xasprintf(INITRAMFS_MODULES "/%zu", i);

		add_file(out, path, &modules.items[i].image);
	}
	add_entry(out, "TRAILER!!!", 0, 0, NULL);
	return 0;
}
