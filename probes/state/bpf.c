// SPDX-License-Identifier: 0BSD
/* Runs seccomp's classic BPF in user space: the instructions that seccomp_check_filter() admits. */
#include "probes/state/bpf.h"

#include <stdio.h>
#include <string.h>

#include "base/names.h"

struct machine {
	uint32_t a, x, memory[BPF_MEMWORDS];
	const struct seccomp_data *call;
	unsigned read_arguments;
	uint32_t source, mask; /* A holds these bits of the word at this offset; no bits if not */
};

static bool load_field(struct machine *machine, uint32_t offset)
{
	if (offset % 4 || offset >= sizeof(*machine->call))
		return false;
	memcpy(&machine->a, (const char *)machine->call + offset, 4);
	if (offset >= offsetof(struct seccomp_data, args))
		machine->read_arguments |= 1U << (offset - offsetof(struct seccomp_data, args)) / 8;
	else if (offset >= offsetof(struct seccomp_data, instruction_pointer))
		machine->read_arguments |= 1U << 6;
	return true;
}

static bool move(struct machine *machine, const struct sock_filter *step)
{
	uint32_t *target = BPF_CLASS(step->code) == BPF_LD ? &machine->a : &machine->x;

	switch (step->code) {
	case BPF_LD | BPF_W | BPF_ABS:
		return load_field(machine, step->k);
	case BPF_LD | BPF_W | BPF_LEN:
	case BPF_LDX | BPF_W | BPF_LEN:
		*target = sizeof(*machine->call);
		return true;
	case BPF_LD | BPF_IMM: // NOLINT(misc-redundant-expression): both are 0
	case BPF_LDX | BPF_IMM:
		*target = step->k;
		return true;
	case BPF_LD | BPF_MEM:
	case BPF_LDX | BPF_MEM:
		*target = machine->memory[step->k % BPF_MEMWORDS];
		return step->k < BPF_MEMWORDS;
	case BPF_ST:
	case BPF_STX:
		machine->memory[step->k % BPF_MEMWORDS] =
			step->code == BPF_ST ? machine->a : machine->x;
		return step->k < BPF_MEMWORDS;
	case BPF_MISC | BPF_TAX:
		machine->x = machine->a;
		return true;
	case BPF_MISC | BPF_TXA:
		machine->a = machine->x;
		return true;
	default:
		return false;
	}
}

static bool calculate(uint32_t *a, int operation, uint32_t operand)
{
	switch (operation) {
	case BPF_ADD:
		*a += operand;
		return true;
	case BPF_SUB:
		*a -= operand;
		return true;
	case BPF_MUL:
		*a *= operand;
		return true;
	case BPF_DIV:
		*a = operand ? *a / operand : 0;
		return operand != 0;
	case BPF_AND:
		*a &= operand;
		return true;
	case BPF_OR:
		*a |= operand;
		return true;
	case BPF_XOR:
		*a ^= operand;
		return true;
	case BPF_LSH:
		*a <<= operand & 31;
		return true;
	case BPF_RSH:
		*a >>= operand & 31;
		return true;
	case BPF_NEG:
		*a = -*a;
		return true;
	default:
		return false;
	}
}

/* How many instructions to skip, or -1. */
static int64_t jump(const struct sock_filter *step, uint32_t a, uint32_t operand)
{
	switch (BPF_OP(step->code)) {
	case BPF_JA:
		return step->k;
	case BPF_JEQ:
		return a == operand ? step->jt : step->jf;
	case BPF_JGT:
		return a > operand ? step->jt : step->jf;
	case BPF_JGE:
		return a >= operand ? step->jt : step->jf;
	case BPF_JSET:
		return a & operand ? step->jt : step->jf;
	default:
		return -1;
	}
}

/* Follows a word of an argument from its load, through masks, to a comparison. */
static void watch(struct machine *machine, const struct sock_filter *step, uint32_t operand,
		  struct bpf_tests *tests)
{
	bool is_jump = BPF_CLASS(step->code) == BPF_JMP, bits = BPF_OP(step->code) == BPF_JSET;

	if (step->code == (BPF_LD | BPF_W | BPF_ABS)) {
		machine->source = step->k;
		machine->mask = step->k >= offsetof(struct seccomp_data, args) ? UINT32_MAX : 0;
	} else if (step->code == (BPF_ALU | BPF_AND | BPF_K)) {
		machine->mask &= step->k;
	} else if (is_jump && BPF_OP(step->code) != BPF_JA && machine->mask &&
		   tests->count < ARRAY_LEN(tests->items)) {
		tests->items[tests->count++] = (struct bpf_test){
			machine->source, machine->mask & (bits ? operand : UINT32_MAX),
			bits ? 0 : operand, jump(step, machine->a, operand) == step->jt
		};
	}
}

static struct bpf_outcome run(const struct bpf_program *program, const struct seccomp_data *call,
			      struct bpf_tests *tests)
{
	struct machine machine = { .call = call };
	int64_t skip = 0;

	/* Jumps only go forward, so this ends. */
	for (size_t at = 0; skip >= 0 && at < program->count; at += 1 + skip) {
		const struct sock_filter *step = &program->code[at];
		uint32_t operand = BPF_SRC(step->code) == BPF_X ? machine.x : step->k;

		if (step->code == (BPF_RET | BPF_K) || step->code == (BPF_RET | BPF_A))
			return (struct bpf_outcome){ BPF_RVAL(step->code) == BPF_A ? machine.a
										   : step->k,
						     machine.read_arguments, false };
		/* The kernel ends a program that divides by a zero X, with the result 0. */
		if (step->code == (BPF_ALU | BPF_DIV | BPF_X) && !operand)
			return (struct bpf_outcome){ 0, machine.read_arguments, false };
		if (tests)
			watch(&machine, step, operand, tests);
		if (BPF_CLASS(step->code) == BPF_JMP)
			skip = jump(step, machine.a, operand);
		else if (BPF_CLASS(step->code) == BPF_ALU)
			skip = calculate(&machine.a, BPF_OP(step->code), operand) ? 0 : -1;
		else
			skip = move(&machine, step) ? 0 : -1;
	}
	return (struct bpf_outcome){ SECCOMP_RET_KILL_PROCESS, machine.read_arguments, true };
}

struct bpf_outcome bpf_evaluate(const struct bpf_program *program, const struct seccomp_data *call)
{
	return run(program, call, NULL);
}

bool bpf_action_outranks(uint32_t a, uint32_t b)
{
	return (int32_t)(a & SECCOMP_RET_ACTION_FULL) < (int32_t)(b & SECCOMP_RET_ACTION_FULL);
}

struct bpf_outcome bpf_trace_stack(const struct bpf_program *programs, size_t count,
				   const struct seccomp_data *call, struct bpf_tests *tests)
{
	struct bpf_outcome all = { .action = SECCOMP_RET_ALLOW };

	for (size_t i = 0; i < count; i++) {
		struct bpf_outcome one = run(&programs[i], call, tests);

		if (bpf_action_outranks(one.action, all.action))
			all.action = one.action;
		all.read_arguments |= one.read_arguments;
		all.invalid |= one.invalid;
	}
	return all;
}

struct bpf_outcome bpf_evaluate_stack(const struct bpf_program *programs, size_t count,
				      const struct seccomp_data *call)
{
	return bpf_trace_stack(programs, count, call, NULL);
}

bool bpf_action_allows(uint32_t action)
{
	action &= SECCOMP_RET_ACTION_FULL;
	return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;
}

struct bpf_action_name bpf_action_name(uint32_t action)
{
	static const struct {
		uint32_t action;
		struct bpf_action_name name;
	} names[] = {
		{ SECCOMP_RET_ALLOW, { "allow" } }, { SECCOMP_RET_LOG, { "log" } },
		{ SECCOMP_RET_TRACE, { "trace" } }, { SECCOMP_RET_USER_NOTIF, { "notify" } },
		{ SECCOMP_RET_TRAP, { "trap" } },   { SECCOMP_RET_KILL_THREAD, { "kill thread" } },
	};
	struct bpf_action_name name = { "kill process" }; /* as for any action that is undefined */
	int data = (int)(action & SECCOMP_RET_DATA);

	action &= SECCOMP_RET_ACTION_FULL;
	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (names[i].action == action)
			return names[i].name;
	if (action == SECCOMP_RET_ERRNO && data >= 1 && data <= ERRNO_LAST)
		snprintf(name.text, sizeof(name.text), "%s", errno_name(data));
	else if (action == SECCOMP_RET_ERRNO)
		snprintf(name.text, sizeof(name.text), "errno %d", data);
	return name;
}
