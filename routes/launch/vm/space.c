// SPDX-License-Identifier: 0BSD
/* Whether a large file can be written. */
#include "routes/launch/vm/space.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#include "base/file.h"
#include "base/size.h"

uint64_t space_file_limit(void)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

static int check_file_size(uint64_t size, struct error *err)
{
	if (size <= space_file_limit())
		return 0;
	return error_set(err, 0, "it takes a file of %s, and RLIMIT_FSIZE (ulimit -f) is %s",
			 size_format(size).text, size_format(space_file_limit()).text);
}

int space_check(const char *folder, uint64_t total, uint64_t largest, struct error *err)
{
	struct statvfs disk;

	if (statvfs(folder, &disk) == 0 && disk.f_blocks && disk.f_bavail * disk.f_frsize < total)
		return error_set(err, 0, "it takes %s, and %s has %s free", size_format(total).text,
				 folder, size_format(disk.f_bavail * disk.f_frsize).text);
	return check_file_size(largest, err);
}

int space_memfd(const char *name, const void *data, size_t len, struct error *err)
{
	if (check_file_size(len, err) < 0)
		return error_wrap(err, "%s", name);

	auto_close int fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd < 0 || file_write_all(fd, data, len) < 0 ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) < 0)
		return error_set(err, errno, "cannot hold %s in a memfd", name);
	return take_fd(&fd);
}
