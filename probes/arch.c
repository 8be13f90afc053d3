// SPDX-License-Identifier: 0BSD
/* Everything that differs between architectures. */
#include "probes/arch.h"

#include <elf.h>
#include <seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "base/cleanup.h"
#include "base/macros.h"
#include "base/text.h"

/* Since Linux 5.1 a new call has the same number everywhere. libseccomp 2.5.4 stops before these.
 */
enum { FIRST_RECENT_CALL = 451 };
static const char *const recent_calls[] = {
	"cachestat",	     "fchmodat2",	  "map_shadow_stack", "futex_wake",
	"futex_wait",	     "futex_requeue",	  "statmount",	      "listmount",
	"lsm_get_self_attr", "lsm_set_self_attr", "lsm_list_modules", "mseal",
	"setxattrat",	     "getxattrat",	  "listxattrat",      "removexattrat",
	"open_tree_attr",    "file_getattr",	  "file_setattr",
};

int arch_call_number(uint32_t arch, const char *name)
{
	int number = seccomp_syscall_resolve_name_arch(arch, name);

	for (size_t i = 0; number < 0 && i < ARRAY_LEN(recent_calls); i++)
		if (text_equal(name, recent_calls[i]))
			number = FIRST_RECENT_CALL + (int)i;
	return number < 0 ? -1 : number;
}

bool arch_call_exists(const char *name)
{
	return arch_call_number(AUDIT_ARCH_X86_64, name) >= 0 ||
	       arch_call_number(AUDIT_ARCH_AARCH64, name) >= 0;
}

bool arch_call_name(uint32_t arch, uint64_t number, char out[static 32])
{
	auto_free char *known = number < ARCH_CALL_LIMIT
					? seccomp_syscall_resolve_num_arch(arch, (int)number)
					: NULL;
	const char *name = known;

	if (!name && number - FIRST_RECENT_CALL < ARRAY_LEN(recent_calls))
		name = recent_calls[number - FIRST_RECENT_CALL];
	if (name)
		text_copy(out, 32, name);
	else
		snprintf(out, 32, "syscall_%llu", (unsigned long long)number);
	return name;
}

#if defined(__x86_64__)

int arch_registers_read(pid_t tid, struct arch_registers *out)
{
	enum { CODE_SEGMENT_32 = 0x23 };
	struct user_regs_struct regs = { 0 };

	if (ptrace(PTRACE_GETREGS, tid, NULL, &regs) < 0)
		return -1;
	if (regs.cs == CODE_SEGMENT_32)
		*out = (struct arch_registers){ ARCH_COMPAT,
						regs.orig_rax,
						{ regs.rbx, regs.rcx, regs.rdx, regs.rsi, regs.rdi,
						  regs.rbp },
						(int32_t)regs.rax };
	else
		*out = (struct arch_registers){ ARCH_NATIVE,
						regs.orig_rax,
						{ regs.rdi, regs.rsi, regs.rdx, regs.r10, regs.r8,
						  regs.r9 },
						(int64_t)regs.rax };
	return 0;
}

int arch_call_skip(pid_t tid)
{
	return (int)ptrace(PTRACE_POKEUSER, tid, offsetof(struct user, regs.orig_rax), -1L);
}

int arch_call_set_result(pid_t tid, int64_t result)
{
	return (int)ptrace(PTRACE_POKEUSER, tid, offsetof(struct user, regs.rax), result);
}

int arch_call_replace(pid_t tid, uint32_t arch, int number, const uint64_t args[static 2])
{
	struct user_regs_struct regs = { 0 };

	if (ptrace(PTRACE_GETREGS, tid, NULL, &regs) < 0)
		return -1;
	regs.orig_rax = number;
	*(arch == ARCH_NATIVE ? &regs.rdi : &regs.rbx) = args[0];
	*(arch == ARCH_NATIVE ? &regs.rsi : &regs.rcx) = args[1];
	return (int)ptrace(PTRACE_SETREGS, tid, NULL, &regs);
}

#elif defined(__aarch64__)

/* A 32-bit tracee has a shorter register set, and is refused. */
static int transfer(int request, pid_t tid, long set, void *data, size_t size)
{
	struct iovec span = { data, size };

	return ptrace(request, tid, set, &span) < 0 || span.iov_len != size ? -1 : 0;
}

int arch_registers_read(pid_t tid, struct arch_registers *out)
{
	struct user_regs_struct regs = { 0 };

	if (transfer(PTRACE_GETREGSET, tid, NT_PRSTATUS, &regs, sizeof(regs)) < 0)
		return -1;
	*out = (struct arch_registers){ ARCH_NATIVE, regs.regs[8],
					.result = (int64_t)regs.regs[0] };
	memcpy(out->args, regs.regs, sizeof(out->args));
	return 0;
}

int arch_call_skip(pid_t tid)
{
	int none = -1;

	return transfer(PTRACE_SETREGSET, tid, NT_ARM_SYSTEM_CALL, &none, sizeof(none));
}

int arch_call_set_result(pid_t tid, int64_t result)
{
	struct user_regs_struct regs = { 0 };

	if (transfer(PTRACE_GETREGSET, tid, NT_PRSTATUS, &regs, sizeof(regs)) < 0)
		return -1;
	regs.regs[0] = result;
	return transfer(PTRACE_SETREGSET, tid, NT_PRSTATUS, &regs, sizeof(regs));
}

int arch_call_replace(pid_t tid, UNUSED uint32_t arch, int number, const uint64_t args[static 2])
{
	struct user_regs_struct regs = { 0 };

	if (transfer(PTRACE_GETREGSET, tid, NT_PRSTATUS, &regs, sizeof(regs)) < 0)
		return -1;
	memcpy(regs.regs, args, 2 * sizeof(*args));
	if (transfer(PTRACE_SETREGSET, tid, NT_PRSTATUS, &regs, sizeof(regs)) < 0)
		return -1;
	return transfer(PTRACE_SETREGSET, tid, NT_ARM_SYSTEM_CALL, &number, sizeof(number));
}

#endif
