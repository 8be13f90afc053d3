// SPDX-License-Identifier: 0BSD
/* Preloaded into heptad, it makes the launch step named in $SABOTAGE report success and do nothing,
 * as a bug in the launcher would. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <linux/mount.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *target;
static char **callers_environment;

int mount_setattr(int dir, const char *path, unsigned flags, struct mount_attr *attributes,
		  size_t size);

__attribute__((constructor)) static void begin(void)
{
	target = getenv("SABOTAGE");
	unsetenv("LD_PRELOAD");
}

static bool is(const char *step)
{
	return target && strcmp(target, step) == 0;
}

static long real(long number, const long args[static 6])
{
	long (*call)(long, ...) = dlsym(RTLD_NEXT, "syscall");

	return call(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}

static long intercept(long number, long args[static 6])
{
	if ((is("landlock") && number == SYS_landlock_restrict_self) ||
	    (is("seccomp") &&
	     (number == SYS_seccomp || (number == SYS_prctl && args[0] == PR_SET_SECCOMP))) ||
	    (is("no-new-privs") && number == SYS_prctl && args[0] == PR_SET_NO_NEW_PRIVS) ||
	    (is("reaper") && number == SYS_prctl && args[0] == PR_SET_CHILD_SUBREAPER) ||
	    (is("descriptors") && number == SYS_close_range && args[2]))
		return 0;
	if (is("read-only") && number == SYS_mount_setattr)
		((struct mount_attr *)args[3])->attr_set &= ~MOUNT_ATTR_RDONLY;
	if (is("environment") && number == SYS_clone && !callers_environment)
		callers_environment = environ;
	if (is("environment") && number == SYS_execveat)
		args[3] = (long)callers_environment;
	return real(number, args);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
long syscall(long number, ...)
{
	long args[6];
	va_list list;

	va_start(list, number);
	for (int i = 0; i < 6; i++)
		args[i] = va_arg(list, long);
	va_end(list);
	return intercept(number, args);
}

int prctl(int option, ...)
{
	long args[6] = { option };
	va_list list;

	va_start(list, option);
	for (int i = 1; i < 5; i++)
		args[i] = va_arg(list, long);
	va_end(list);
	return (int)intercept(SYS_prctl, args);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int close_range(unsigned first, unsigned last, int flags)
{
	return (int)intercept(SYS_close_range, (long[6]){ first, last, flags });
}

int mount_setattr(int dir, const char *path, unsigned flags, struct mount_attr *attributes,
		  size_t size)
{
	return (int)intercept(SYS_mount_setattr,
			      (long[6]){ dir, (long)path, flags, (long)attributes, (long)size });
}

int cap_set_proc(cap_t caps)
{
	int (*call)(cap_t) = dlsym(RTLD_NEXT, "cap_set_proc");

	return is("capabilities") ? 0 : call(caps);
}
