// SPDX-License-Identifier: 0BSD
/* What executing a file would grant. */
#include "probes/trace/privilege.h"

#include <endian.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "base/spared.h"

bool privilege_read(const char *path, struct privilege *out)
{
	struct vfs_ns_cap_data caps = { 0 };
	struct statvfs filesystem;
	struct stat file;

	if (stat(path, &file) < 0 || !S_ISREG(file.st_mode) || !(file.st_mode & 0111))
		return false;
	*out = (struct privilege){
		.uid = file.st_uid,
		.gid = file.st_gid,
		.sets_uid = file.st_mode & S_ISUID,
		.sets_gid = (file.st_mode & (S_ISGID | S_IXGRP)) == (S_ISGID | S_IXGRP),
	};
	if (spared(SYS_getxattr) &&
	    getxattr(path, "security.capability", &caps, sizeof(caps)) > 0) {
		out->caps = (uint64_t)le32toh(caps.data[1].permitted) << 32 |
			    le32toh(caps.data[0].permitted);
		out->caps_effective = le32toh(caps.magic_etc) & VFS_CAP_FLAGS_EFFECTIVE;
	}
	if (!out->sets_uid && !out->sets_gid && !out->caps)
		return false;
	out->nosuid = statvfs(path, &filesystem) == 0 && filesystem.f_flag & ST_NOSUID;
	return true;
}

bool privilege_is_gain(const struct privilege *privilege, const struct status *status)
{
	return (privilege->sets_uid && privilege->uid != status->uid[ID_EFFECTIVE]) ||
	       (privilege->sets_gid && privilege->gid != status->gid[ID_EFFECTIVE]) ||
	       (privilege->caps & status->caps[CAPS_BOUNDING] & ~status->caps[CAPS_PERMITTED]);
}

bool privilege_is_lost_to_tracing(const char *path, int pid_dir)
{
	auto_status struct status ours = { 0 };
	auto_status struct status theirs = { 0 };
	struct privilege privilege;

	if (!privilege_read(path, &privilege) || privilege.nosuid)
		return false;

	auto_close int own_dir = pid_dir_open(0, NULL);
	/* When in doubt, the program's behaviour comes before our view of it. */
	if (status_read(own_dir, &ours, NULL) < 0 || status_read(pid_dir, &theirs, NULL) < 0)
		return true;
	return !status_has_cap(&ours, CAPS_EFFECTIVE, CAP_SYS_PTRACE) && theirs.no_new_privs != 1 &&
	       privilege_is_gain(&privilege, &theirs);
}
