// SPDX-License-Identifier: 0BSD
/* The kernels that a guest can boot. */
#include "routes/launch/vm/kernel.h"

#include <dirent.h>
#include <elf.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/cache.h"
#include "base/file.h"
#include "base/text.h"
#include "routes/launch/vm/modules.h"
#include "routes/launch/vm/tool.h"

/* Offsets in a bzImage, from Documentation/arch/x86/boot.rst. */
enum {
	SETUP_SECTORS = 0x1f1,
	SECTOR = 0x200,
	HEADER_MAGIC = 0x202,
	VERSION_POINTER = 0x20e,
	PAYLOAD_OFFSET = 0x248,
	PAYLOAD_LENGTH = 0x24c,
	SETUP_LIMIT = 0x10200,
};

enum { IMAGE_LIMIT = 256 * MIB };

static uint32_t field(const char *image, size_t at, size_t len)
{
	uint32_t value = 0;

	while (len--)
		value = value << 8 | (unsigned char)image[at + len];
	return value;
}

static int read_release(const char *image, char out[static 65], struct error *err)
{
	static const char spelling[] = "0123456789abcdefghijklmnopqrstuvwxyz"
				       "ABCDEFGHIJKLMNOPQRSTUVWXYZ.+-_~";
	auto_close int fd = open(image, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	auto_free char *setup = xcalloc(SETUP_LIMIT + 1, 1);

	if (fd < 0 || pread(fd, setup, SETUP_LIMIT, 0) < 0)
		return error_set(err, errno, "cannot read it");
	const char *version = setup + SECTOR + field(setup, VERSION_POINTER, 2);
	size_t len = strspn(version, spelling);
	if (memcmp(setup + HEADER_MAGIC, "HdrS", 4) || len > 64 || *version < '1' || *version > '9')
		return error_set(err, 0, "it is not an x86 kernel image (vmlinuz, bzImage)");
	text_copy(out, len + 1, version);
	return 0;
}

static char *find_modules(const char *image, const char *release)
{
	auto_free char *copy = xstrdup(image);
	const char *beside = dirname(copy);
	char *places[] = {
		xstrdup(beside),
		xasprintf("%s/../lib/modules/%s", beside, release),
		xasprintf("%s/../usr/lib/modules/%s", beside, release),
		xasprintf("/lib/modules/%s", release),
	};
	char *found = NULL;

	for (size_t i = 0; i < ARRAY_LEN(places); i++) {
		auto_free char *place = places[i];
		auto_free char *order = xasprintf("%s/modules.order", place);

		if (!found && access(order, F_OK) == 0)
			found = realpath(place, NULL);
	}
	return found;
}

static int examine(const char *image, struct kernel *out, struct error *err)
{
	if (read_release(image, out->release, err) < 0)
		return -1;
	out->image = xstrdup(image);
	out->modules = find_modules(image, out->release);
	if (!out->modules)
		return error_set(err, 0, "its modules are not in ../lib/modules/%s or /lib/modules",
				 out->release);
	return modules_check(out->modules, err);
}

int kernel_open(const char *image, struct kernel *out, struct error *err)
{
	*out = (struct kernel){ 0 };
	if (examine(image, out, err) == 0)
		return 0;
	kernel_free(out);
	return error_wrap(err, "%s", image);
}

bool kernel_release_matches(const char *release, const char *wanted)
{
	return text_starts(release, wanted) && strchr(".-+", release[strlen(wanted)]);
}

/* Stops after `enough`, so that a launch examines no more kernels than it must. */
static void scan(const char *folder, bool cached, const char *wanted, size_t enough,
		 struct kernel_list *out)
{
	const char *prefix = cached ? "" : "vmlinuz-";
	struct dirent **entries = NULL;

	for (int i = scandir(folder, &entries, NULL, versionsort); i-- > 0;) {
		auto_free struct dirent *entry = entries[i];
		const char *name = entry->d_name;
		struct kernel kernel;

		if (out->count >= enough || *name == '.' || !text_starts(name, prefix) ||
		    (wanted && !kernel_release_matches(name + strlen(prefix), wanted)))
			continue;
		auto_free char *image =
			xasprintf("%s/%s%s", folder, name, cached ? "/vmlinuz" : "");
		struct error why;
		if (kernel_open(image, &kernel, &why) == 0) {
			kernel.cached = cached;
			*ARRAY_PUSH(out->items, out->count) = kernel;
		} else if (!*out->rejected.text) {
			out->rejected = why;
		}
	}
	free(entries);
}

static void gather(const char *wanted, size_t enough, struct kernel_list *out)
{
	auto_free char *cache = cache_folder(KERNEL_CACHE, NULL);

	*out = (struct kernel_list){ 0 };
	scan("/boot", false, wanted, enough, out);
	if (cache)
		scan(cache, true, wanted, enough, out);
}

void kernel_list(struct kernel_list *out)
{
	gather(NULL, SIZE_MAX, out);
}

int kernel_find(const char *wanted, struct kernel *out, struct error *err)
{
	AUTO(kernel_list_free) struct kernel_list list = { 0 };
	struct stat file;

	if (wanted && (strchr(wanted, '/') || (stat(wanted, &file) == 0 && S_ISREG(file.st_mode))))
		return kernel_open(wanted, out, err);
	gather(wanted, 1, &list);
	if (!list.count)
		return error_set(err, 0, "no usable kernel %s%sis in /boot or in the cache%s%s",
				 wanted ? wanted : "", wanted ? " " : "",
				 *list.rejected.text ? "; " : "", list.rejected.text);
	*out = list.items[--list.count];
	return 0;
}

/* QEMU enters an ELF kernel at the address in its XEN_ELFNOTE_PHYS32_ENTRY note (CONFIG_PVH). */
static bool has_pvh_entry(const struct strbuf *elf)
{
	static const char note_type_and_name[] = "\x12\0\0\0Xen";

	return text_starts(strbuf_text(elf), ELFMAG) &&
	       memmem(elf->data, elf->len, note_type_and_name, sizeof(note_type_and_name));
}

static bool extract_elf(const struct strbuf *image, struct strbuf *out)
{
	if (image->len < PAYLOAD_LENGTH + 4)
		return false;
	size_t start = (field(image->data, SETUP_SECTORS, 1) + 1) * (size_t)SECTOR +
		       field(image->data, PAYLOAD_OFFSET, 4);
	size_t len = field(image->data, PAYLOAD_LENGTH, 4);
	if (len < 4 || start + len > image->len)
		return false;
	/* The build appends the size to every format but gzip, which ends in it anyway. */
	if (!text_starts(image->data + start, "\x1f\x8b"))
		len -= 4;
	return tool_decompress(image->data + start, len, out, NULL) == 0 && has_pvh_entry(out);
}

int kernel_load(const struct kernel *kernel, uint64_t limit, struct strbuf *out, struct error *err)
{
	auto_strbuf struct strbuf image = { 0 }, elf = { 0 };

	if (file_read(AT_FDCWD, kernel->image, IMAGE_LIMIT, &image, err) < 0)
		return -1;
	struct strbuf *chosen = extract_elf(&image, &elf) && elf.len <= limit ? &elf : &image;
	*out = *chosen;
	*chosen = (struct strbuf){ 0 };
	return 0;
}

void kernel_free(struct kernel *kernel)
{
	free(kernel->image);
	free(kernel->modules);
	*kernel = (struct kernel){ 0 };
}

void kernel_list_free(struct kernel_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		kernel_free(&list->items[i]);
	free(list->items);
	*list = (struct kernel_list){ 0 };
}
