// SPDX-License-Identifier: 0BSD
/* The state that a process is meant to be in. */
#include "routes/intent/intended.h"

#include <fcntl.h>

#include "base/alloc.h"
#include "base/strbuf.h"
#include "base/text.h"

/* "a//b/./c/" gives "/a/b/c". */
static char *tidy_path(const char *path)
{
	auto_strlist struct strlist names = { 0 };
	struct strbuf tidy = { 0 };

	strlist_split(&names, path, "/");
	for (size_t i = 0; i < names.count; i++)
		if (!text_equal(names.items[i], "."))
			strbuf_printf(&tidy, "/%s", names.items[i]);
	return tidy.len ? strbuf_take(&tidy) : xstrdup("/");
}

struct intended_mount *intended_add_mount(struct intended *intended, const char *path,
					  enum mount_access access)
{
	struct intended_mount *mount = ARRAY_PUSH(intended->mounts, intended->mount_count);

	mount->path = tidy_path(path);
	mount->access = access;
	return mount;
}

struct intended_mount *intended_add_private(struct intended *intended, const char *path,
					    const char *fstype)
{
	struct intended_mount *mount = intended_add_mount(intended, path, MOUNT_ANY);

	mount->fstype = xstrdup(fstype);
	mount->private = true;
	return mount;
}

void intended_mount_bind(struct intended_mount *mount, const char *source)
{
	struct place place = { 0 };

	if (!source || *source != '/')
		return;
	mount->source = realpath(source, NULL) ?: tidy_path(source);
	if (place_stat(AT_FDCWD, source, &place) == 0) {
		mount->source_dev = place.dev;
		mount->source_inode = place.inode;
	}
}

struct intended_device *intended_add_device(struct intended *intended, const char *path)
{
	struct intended_device *device = ARRAY_PUSH(intended->devices, intended->device_count);

	device->path = tidy_path(path);
	return device;
}

void intended_bind_devices(struct intended *intended, const char *source, const char *path)
{
	auto_free char *below = xasprintf("%s/dev", path);

	if (source && text_path_within(source, "/dev"))
		intended_add_device(intended, path);
	else if (text_equal(source, "/"))
		intended_add_device(intended, below);
}

uint32_t abi_arch(int abi)
{
	return abi == ABI_NATIVE ? ARCH_NATIVE : ARCH_COMPAT;
}

bool intended_set_call(struct intended_filter *filter, const char *name, enum call_rule rule)
{
	bool known = false;

	for (int abi = 0; abi < ABI_COUNT; abi++) {
		int number = arch_call_number(abi_arch(abi), name);

		if (number < 0 || number >= ARCH_CALL_LIMIT)
			continue;
		filter->rules[abi][number] = rule;
		known = true;
	}
	return known;
}

void intended_free(struct intended *intended)
{
	for (size_t i = 0; i < intended->mount_count; i++) {
		free(intended->mounts[i].path);
		free(intended->mounts[i].fstype);
		free(intended->mounts[i].source);
	}
	for (size_t i = 0; i < intended->device_count; i++)
		free(intended->devices[i].path);
	free(intended->mounts);
	free(intended->identity.groups);
	free(intended->identity.label);
	idmap_free(&intended->identity.uid_map);
	idmap_free(&intended->identity.gid_map);
	free(intended->kept_fds);
	free(intended->filter.program.code);
	free(intended->devices);
	strlist_free(&intended->unchecked);
	*intended = (struct intended){ 0 };
}
