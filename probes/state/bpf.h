// SPDX-License-Identifier: 0BSD
/* Runs seccomp's classic BPF in user space. Any sequence of instructions is safe to pass. */
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bpf_program {
	struct sock_filter *code;
	size_t count;
};

struct bpf_outcome {
	uint32_t action; /* SECCOMP_RET_* with its data */
	/* Bit N: argument N was read on the way, so other values may fare otherwise. Bit 6: the
	 * instruction pointer was. */
	unsigned read_arguments;
	/* The program did something that the kernel would not have loaded. The action is then
	 * SECCOMP_RET_KILL_PROCESS. */
	bool invalid;
};

struct bpf_outcome bpf_evaluate(const struct bpf_program *program, const struct seccomp_data *call);
/* Stacked filters, newest first: the most severe action wins, and among equals the newest filter's
 * data. No filters at all allow. */
struct bpf_outcome bpf_evaluate_stack(const struct bpf_program *programs, size_t count,
				      const struct seccomp_data *call);

/* A comparison that a program made on one 32-bit word of an argument. */
struct bpf_test {
	uint32_t offset; /* in struct seccomp_data */
	uint32_t mask, value;
	bool held;
};

struct bpf_tests {
	struct bpf_test items[128];
	size_t count; /* stops at the array's length */
};

/* bpf_evaluate_stack(), appending the comparisons that were made on the way. */
struct bpf_outcome bpf_trace_stack(const struct bpf_program *programs, size_t count,
				   const struct seccomp_data *call, struct bpf_tests *tests);

/* Whether action `a` takes precedence over `b`. */
bool bpf_action_outranks(uint32_t a, uint32_t b);
/* Whether the call runs without anyone else being asked: ALLOW or LOG. */
bool bpf_action_allows(uint32_t action);

struct bpf_action_name {
	char text[32];
};

/* "allow", "log", "trace", "notify", "trap", "kill thread", "kill process", or an errno's name. */
struct bpf_action_name bpf_action_name(uint32_t action);
