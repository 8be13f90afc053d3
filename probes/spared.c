// SPDX-License-Identifier: 0BSD
/* The call that killed a command would kill its diagnosis too, since heptad shares its filters. */
#include "probes/spared.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/nsfs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <termios.h>
#include <unistd.h>

#include "base/macros.h"
#include "probes/shadow.h"

static const struct shadow_call dispensable[] = {
	{ .number = SYS_getxattr },
	{ .number = SYS_ioctl, .args = { STDERR_FILENO, TCGETS } },
	{ .number = SYS_ioctl, .args = { 0, NS_GET_USERNS } },
#ifdef SYS_readlink
	{ .number = SYS_readlink },
#endif
	{ .number = SYS_readlinkat },
	{ .number = SYS_sched_yield },
	{ .number = SYS_statx },
	{ .number = SYS_uname },
};

/* heptad puts no filter on itself, so these hold for as long as it runs. */
static struct shadow_answer answers[ARRAY_LEN(dispensable)];

void spared_survey(void)
{
	if (answers->verdict == SHADOW_UNKNOWN)
		shadow_ask_all(dispensable, ARRAY_LEN(dispensable), answers);
}

/* `second` is the call's second argument, which tells the rows for ioctl apart. */
static bool passes(int number, uint64_t second)
{
	for (size_t i = 0; i < ARRAY_LEN(dispensable); i++)
		if (dispensable[i].number == number && dispensable[i].args[1] == second)
			return answers[i].verdict != SHADOW_KILLS;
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

/* These two take the place of libc's, since they are called from every layer. */
int isatty(int fd)
{
	struct termios mode;

	errno = ENOTTY;
	return spared_ioctl(TCGETS) && tcgetattr(fd, &mode) == 0;
}

ssize_t readlinkat(int fd, const char *restrict path, char *restrict buf, size_t len)
{
	if (spared(SYS_readlinkat))
		return syscall(SYS_readlinkat, fd, path, buf, len);
#ifdef SYS_readlink
	char whole[PATH_MAX];

	if (spared(SYS_readlink) && (fd == AT_FDCWD || *path == '/'))
		return readlink(path, buf, len);
	if (spared(SYS_readlink) &&
	    snprintf(whole, sizeof(whole), "/proc/self/fd/%d/%s", fd, path) < (int)sizeof(whole))
		return readlink(whole, buf, len);
#endif
	errno = ENOSYS;
	return -1;
}
