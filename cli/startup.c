// SPDX-License-Identifier: 0BSD
/* Lets heptad start under a filter that kills for prctl().
 *
 * Before main(), libcap counts the kernel's capabilities by trying PR_CAPBSET_READ on one number
 * after another. This prctl() takes the place of libc's, and until then answers from /proc. */
#include "cli/startup.h"

#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/file.h"

static bool libraries_ready;

void startup_finish(void)
{
	libraries_ready = true;
}

int prctl(int option, ...)
{
	static uint64_t last_cap;
	unsigned long values[4];
	va_list args;

	va_start(args, option);
	for (size_t i = 0; i < ARRAY_LEN(values); i++)
		values[i] = va_arg(args, unsigned long);
	va_end(args);
	if (!libraries_ready && option == PR_CAPBSET_READ && !last_cap)
		file_read_u64(AT_FDCWD, "/proc/sys/kernel/cap_last_cap", &last_cap);
	if (libraries_ready || option != PR_CAPBSET_READ || !last_cap)
		return (int)syscall(SYS_prctl, option, values[0], values[1], values[2], values[3]);
	errno = EINVAL;
	return values[0] <= last_cap ? 1 : -1;
}
