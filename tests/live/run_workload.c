// SPDX-License-Identifier: 0BSD
/* A workload that makes one raw system call, and prints its errno's name or "ok".
 *
 *   run_workload native|compat CALL [ARGUMENT]...    arguments are numbers
 */
#include <errno.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long compat_call(long number, const unsigned long *args)
{
	long result = -ENOSYS;

#ifdef __x86_64__
	__asm__ volatile("int $0x80"
			 : "=a"(result)
			 : "a"(number), "b"(args[0]), "c"(args[1]), "d"(args[2])
			 : "memory");
#endif
	errno = (int)-result;
	return result < 0 ? -1 : result;
}

int main(int argc, char **argv)
{
	unsigned long args[6] = { 0 };

	if (argc < 3 || argc > 9)
		return 2;
	for (int i = 3; i < argc; i++)
		args[i - 3] = strtoul(argv[i], NULL, 0);

	int compat = strcmp(argv[1], "compat") == 0;
	long number =
		strtol(argv[2], NULL, 0)
			?: seccomp_syscall_resolve_name_arch(compat ? SCMP_ARCH_X86 : 0, argv[2]);
	long result =
		compat ? compat_call(number, args)
		       : syscall(number, args[0], args[1], args[2], args[3], args[4], args[5]);
	puts(result < 0 ? strerrorname_np(errno) : "ok");
	return 0;
}
