// SPDX-License-Identifier: 0BSD
/* A process's open descriptors, and how far each one reaches. */
#include "probes/state/descriptors.h"

#include <ctype.h>
#include <dirent.h>
#include <linux/kcmp.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"

/* linux/magic.h lacks it. */
enum { MQUEUE_MAGIC = 0x19800202 };

const char *descriptor_kind_name(enum descriptor_kind kind)
{
	static const char *const names[DESCRIPTOR_KINDS] = {
		[DESCRIPTOR_UNKNOWN] = "unreadable",
		[DESCRIPTOR_FILE] = "file",
		[DESCRIPTOR_DIRECTORY] = "directory",
		[DESCRIPTOR_CHARACTER_DEVICE] = "character device",
		[DESCRIPTOR_BLOCK_DEVICE] = "block device",
		[DESCRIPTOR_PIPE] = "pipe",
		[DESCRIPTOR_SOCKET] = "socket",
		[DESCRIPTOR_MEMORY] = "memory file",
		[DESCRIPTOR_NAMESPACE] = "namespace",
		[DESCRIPTOR_PROCESS] = "process handle",
		[DESCRIPTOR_OBJECT] = "kernel object",
	};

	return names[kind];
}

const char *descriptor_access(const struct descriptor *descriptor)
{
	int mode = descriptor->flags & O_ACCMODE;

	if (descriptor->flags & O_PATH)
		return "path only";
	return mode == O_RDONLY ? "read" : mode == O_WRONLY ? "write" : "read-write";
}

/* What follows "\nKEY:" in fdinfo, or NULL. */
static const char *info_value(const char *info, const char *key)
{
	const char *line = strstr(info, key);

	return line ? line + strlen(key) : NULL;
}

static size_t count_words(const char *line)
{
	size_t count = 0;

	for (; *(line += strspn(line, " \t")) && *line != '\n'; line += strcspn(line, " \t\n"))
		count++;
	return count;
}

static enum descriptor_kind kind_of(const char *target, mode_t mode, const char *info)
{
	if (S_ISSOCK(mode) && *target != '/')
		return DESCRIPTOR_SOCKET;
	if (S_ISFIFO(mode))
		return DESCRIPTOR_PIPE;
	if (S_ISDIR(mode))
		return DESCRIPTOR_DIRECTORY;
	if (S_ISCHR(mode) || S_ISBLK(mode))
		return S_ISCHR(mode) ? DESCRIPTOR_CHARACTER_DEVICE : DESCRIPTOR_BLOCK_DEVICE;
	if (*target == '/')
		return DESCRIPTOR_FILE;
	if (info_value(info, "\nPid:"))
		return DESCRIPTOR_PROCESS;
	return text_starts(target, "anon_inode:") ? DESCRIPTOR_OBJECT : DESCRIPTOR_NAMESPACE;
}

/* Both live on mounts of the kernel's own, which no mountinfo lists. A name alone proves nothing:
 * any file can be called "memfd:". */
static bool is_memory(int dir, const char *name, const char *target)
{
	struct statfs info;
	auto_close int fd = openat(dir, name, O_PATH | O_CLOEXEC);
	bool named_so = text_starts(target, "/memfd:") || text_starts(target, "/secretmem");

	/* statfs() would wait for a dead server, so it is asked only of names that could be one. */
	if (fd < 0 || (strchr(target + 1, '/') && !named_so) || fstatfs(fd, &info) < 0)
		return false;
	return info.f_type == MQUEUE_MAGIC ||
	       (named_so && (info.f_type == TMPFS_MAGIC || info.f_type == HUGETLBFS_MAGIC ||
			     info.f_type == SECRETMEM_MAGIC));
}

static void find_reach(const struct descriptor_source *from, const char *link, const char *info,
		       struct descriptor *out)
{
	const char *ns_pids = info_value(info, "\nNSpid:"), *pid = info_value(info, "\nPid:");

	if (out->kind == DESCRIPTOR_PROCESS && pid) {
		out->peer = (pid_t)strtol(pid, NULL, 10);
		out->reach = out->peer < 0 ? REACH_INSIDE /* it has exited */
			     : !ns_pids	   ? REACH_UNKNOWN
			     : count_words(ns_pids) < from->pid_levels ? REACH_OUTSIDE
								       : REACH_INSIDE;
	} else if (*out->target != '/') {
		out->reach = out->kind == DESCRIPTOR_SOCKET ? REACH_UNKNOWN : REACH_INSIDE;
	} else if (view_contains(from->view, out->mount_id, out->target)) {
		out->reach = REACH_INSIDE;
	} else if (out->kind == DESCRIPTOR_FILE && is_memory(from->pid_dir, link, out->target)) {
		out->kind = DESCRIPTOR_MEMORY;
		out->reach = REACH_INSIDE;
	} else if (from->view->mountinfo && out->mount_id >= 0) {
		out->reach = REACH_OUTSIDE;
	}
}

static int by_number(const void *number, const void *descriptor)
{
	return *(const int *)number - ((const struct descriptor *)descriptor)->number;
}

static bool copy_from_sibling(const struct descriptor_source *from, uint64_t inode, int mount_id,
			      struct descriptor *out)
{
	const struct descriptor_list *list = from->sibling;
	const struct descriptor *twin =
		list && list->count
			? bsearch(&out->number, list->items, list->count, sizeof(*twin), by_number)
			: NULL;
	int flags = out->flags;

	/* Kernel objects share one inode, so it cannot show that the sibling still has what we
	 * read. */
	if (!twin || twin->inode != inode || twin->mount_id != mount_id ||
	    twin->kind > DESCRIPTOR_MEMORY || twin->kind == DESCRIPTOR_UNKNOWN ||
	    (out->number != DESCRIPTOR_CWD && syscall(SYS_kcmp, from->pid, from->sibling_pid,
						      KCMP_FILE, out->number, out->number) != 0))
		return false;
	*out = *twin;
	out->target = xstrdup(twin->target);
	out->flags = flags;
	out->copied = true;
	return true;
}

static uint64_t info_number(const char *info, const char *key, int base)
{
	const char *value = info_value(info, key);

	return value ? strtoull(value, NULL, base) : 0;
}

static bool keep_unreadable(int errnum, struct descriptor *out)
{
	if (errnum == ENOENT || errnum == ESRCH)
		return false;
	out->errnum = errnum;
	out->target = xstrdup("");
	return true;
}

static bool is_consistent(const struct descriptor_source *from, const char *link,
			  const char *target, const struct place *before, const struct place *after)
{
	const char *bracket = *target != '/' ? strstr(target, ":[") : NULL;
	bool has_path = !S_ISFIFO(after->mode) && !S_ISSOCK(after->mode);

	if (after->mount_id != before->mount_id)
		return false;
	/* "pipe:[7]" names its inode. */
	if (bracket && isdigit((unsigned char)bracket[2]))
		return strtoull(bracket + 2, NULL, 10) == after->inode &&
		       before->inode == after->inode;
	if (after->inode == before->inode && has_path && *target == '/')
		return true;
	/* On overlayfs, fdinfo and stat() may give different inodes for one file. */
	auto_free char *again = file_read_link(from->pid_dir, link);
	return text_equal(again, target);
}

/* Three reads describe a descriptor, and it may be closed and reused between them: the link is read
 * in the middle, and the inode on either side of it. False if they disagree, or if it is gone. */
static bool read_once(const struct descriptor_source *from, int number, struct descriptor *out)
{
	char link[32] = "cwd", path[32], info[512] = "";
	struct place before = { 0 }, place = { 0 };

	*out = (struct descriptor){ .number = number };
	if (number != DESCRIPTOR_CWD) {
		snprintf(link, sizeof(link), "fd/%d", number);
		snprintf(path, sizeof(path), "fdinfo/%d", number);
		if (file_read_line(from->pid_dir, path, info, sizeof(info)) < 0)
			return keep_unreadable(errno, out);
		out->flags = (int)info_number(info, "\nflags:", 8);
		before.inode = info_number(info, "\nino:", 10);
		before.mount_id = (int)info_number(info, "\nmnt_id:", 10);
	}
	if (!before.inode && place_stat(from->pid_dir, link, &before) < 0) /* before Linux 5.14 */
		return keep_unreadable(before.errnum, out);
	if (copy_from_sibling(from, before.inode, before.mount_id, out))
		return true;

	auto_free char *target = file_read_link(from->pid_dir, link);
	if (!target || place_stat(from->pid_dir, link, &place) < 0)
		return keep_unreadable(target ? place.errnum : errno, out);
	if (!is_consistent(from, link, target, &before, &place))
		return false;

	out->kind = kind_of(target, place.mode, info);
	out->target = take_ptr(&target);
	out->mount_id = place.mount_id;
	out->dev = place.dev;
	out->inode = place.inode;
	out->rdev = place.rdev;
	find_reach(from, link, info, out);
	return true;
}

static void add(const struct descriptor_source *from, int number, struct descriptor_list *out)
{
	struct descriptor descriptor;

	if (read_once(from, number, &descriptor))
		*ARRAY_PUSH(out->items, out->count) = descriptor;
}

void descriptors_read(const struct descriptor_source *from, struct descriptor_list *out)
{
	auto_close int fds = openat(from->pid_dir, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	_Alignas(struct dirent64) char entries[8192];
	ssize_t len = -1;

	*out = (struct descriptor_list){ 0 };
	if (fds >= 0)
		add(from, DESCRIPTOR_CWD, out);
	/* Not readdir(), which costs three more calls and 32 KiB for each of thousands of
	 * processes. */
	while (fds >= 0 && (len = getdents64(fds, entries, sizeof(entries))) > 0) {
		for (const char *at = entries; at < entries + len;) {
			const struct dirent64 *entry = (const void *)at;

			if (*entry->d_name != '.')
				add(from, (int)strtol(entry->d_name, NULL, 10), out);
			at += entry->d_reclen;
		}
	}
	if (len < 0)
		out->errnum = errno;
}
