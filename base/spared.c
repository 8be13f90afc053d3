// SPDX-License-Identifier: 0BSD
/* The call that killed a command would kill its diagnosis too, since heptad shares its filters. */
#include "base/spared.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/alloc.h"

/* heptad puts no filter on itself, so these hold for as long as it runs. */
static struct fatal_call {
	int number;
	unsigned long request;
} * fatal_calls;
static size_t fatal_count;

void spared_mark_fatal(int number, unsigned long request)
{
	*ARRAY_PUSH(fatal_calls, fatal_count) = (struct fatal_call){ number, request };
}

static bool passes(int number, unsigned long request)
{
	for (size_t i = 0; i < fatal_count; i++)
		if (fatal_calls[i].number == number && fatal_calls[i].request == request)
			return false;
	return true;
}

bool spared(int number)
{
	return passes(number, 0);
}

bool spared_ioctl(unsigned long request)
{
	return passes(SYS_ioctl, request);
}

bool spared_isatty(int fd)
{
	return spared_ioctl(TCGETS) && isatty(fd);
}

ssize_t spared_readlinkat(int dir, const char *path, char *out, size_t size)
{
	if (spared(SYS_readlinkat))
		return readlinkat(dir, path, out, size);
#ifdef SYS_readlink
	char whole[PATH_MAX];

	if (spared(SYS_readlink) && (dir == AT_FDCWD || *path == '/'))
		return readlink(path, out, size);
	if (spared(SYS_readlink) &&
	    snprintf(whole, sizeof(whole), "/proc/self/fd/%d/%s", dir, path) < (int)sizeof(whole))
		return readlink(whole, out, size);
#endif
	errno = ENOSYS;
	return -1;
}
