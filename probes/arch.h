// SPDX-License-Identifier: 0BSD
/* Everything that differs between architectures, and the call numbers that old headers lack. */
#pragma once

#include <linux/audit.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#if defined(__x86_64__)
#define ARCH_NAME "x86_64"
#define ARCH_NATIVE AUDIT_ARCH_X86_64
#define ARCH_COMPAT AUDIT_ARCH_I386
#define ARCH_COMPAT_ALIGNS_PAIRS 0
/* A result comes back in the register that held the number, and not the first argument. */
#define ARCH_RESULT_REPLACES_NUMBER 1
#elif defined(__aarch64__)
#define ARCH_NAME "aarch64"
#define ARCH_NATIVE AUDIT_ARCH_AARCH64
#define ARCH_COMPAT AUDIT_ARCH_ARM
/* A 64-bit argument of a 32-bit call begins in an even register (syscall(2)). */
#define ARCH_COMPAT_ALIGNS_PAIRS 1
#define ARCH_RESULT_REPLACES_NUMBER 0
#else
#error "heptad knows x86_64 and aarch64; add this architecture to probes/arch.h and probes/arch.c"
#endif

/* Every call's number is below this. `arch` is an AUDIT_ARCH_* value throughout. */
enum { ARCH_CALL_LIMIT = 512 };

/* The call's number, or -1 if that architecture has no such call. */
int arch_call_number(uint32_t arch, const char *name);
/* Whether any architecture has a call of that name: text may come from another machine. */
bool arch_call_exists(const char *name);
/* Writes the call's name, or "syscall_N" and returns false if it has none. */
bool arch_call_name(uint32_t arch, uint64_t number, char out[static 32]);

struct arch_registers {
	uint32_t arch;
	uint64_t number;
	uint64_t args[6]; /* valid at a call's entry */
	int64_t result;	  /* valid at its exit */
};

/* Reads a tracee that is stopped at a call, where PTRACE_GET_SYSCALL_INFO is missing. */
int arch_registers_read(pid_t tid, struct arch_registers *out);
/* At a call's entry: keeps the call from running. At its exit: replaces what it returns. */
int arch_call_skip(pid_t tid);
int arch_call_set_result(pid_t tid, int64_t result);
/* Sets the call's number and first two arguments: at its entry to make another call of it, and at
 * its exit, before the result, to put them back. */
int arch_call_replace(pid_t tid, uint32_t arch, int number, const uint64_t args[static 2]);
