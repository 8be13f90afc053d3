// SPDX-License-Identifier: 0BSD
/* Runs a filter on every call number, and writes the answers as a binary search over ranges. */
#include "routes/launch/filter_table.h"

#include <errno.h>

#include "base/macros.h"
#include "probes/arch.h"

/* A table ends with one return for each of these. The place after them is the way on. */
static const uint32_t actions[] = { SECCOMP_RET_ALLOW, SECCOMP_RET_ERRNO | EPERM,
				    SECCOMP_RET_ERRNO | ENOSYS };

enum { PASS_ON = ARRAY_LEN(actions), RANGE_LIMIT = UINT8_MAX - PASS_ON };

struct table {
	struct {
		uint32_t first;
		size_t answer; /* an index into actions, or PASS_ON */
	} ranges[ARCH_CALL_LIMIT + 1];
	size_t count;
	struct sock_filter search[RANGE_LIMIT]; /* count - 1 comparisons */
};

static size_t answer_to(const struct bpf_program *whole, uint32_t arch, int number)
{
	struct bpf_outcome outcome =
		bpf_evaluate(whole, &(struct seccomp_data){ .nr = number, .arch = arch });
	size_t answer = 0;

	if (number < 0 || number >= ARCH_CALL_LIMIT || outcome.read_arguments)
		return PASS_ON;
	while (answer < PASS_ON && actions[answer] != outcome.action)
		answer++;
	return answer;
}

bool filter_table_answers(const struct bpf_program *whole, uint32_t arch, int number)
{
	return answer_to(whole, arch, number) != PASS_ON;
}

/* Writes, from `at`, the search among `count` ranges from `low`. Returns where to jump for it. */
static size_t write_search(struct table *table, size_t at, size_t low, size_t count)
{
	if (count == 1)
		return table->count - 1 + table->ranges[low].answer;

	size_t half = count / 2;
	size_t below = write_search(table, at + 1, low, half);
	size_t above = write_search(table, at + half, low + half, count - half);
	table->search[at] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K,
							 table->ranges[low + half].first,
							 above - at - 1, below - at - 1);
	return at;
}

bool filter_table_add(const struct bpf_program *whole, uint32_t arch, struct strbuf *out)
{
	struct table table = { 0 };

	for (int number = 0; number <= ARCH_CALL_LIMIT; number++) {
		size_t answer = answer_to(whole, arch, number);

		if (table.count && table.ranges[table.count - 1].answer == answer)
			continue;
		table.ranges[table.count].first = number;
		table.ranges[table.count++].answer = answer;
	}
	if (table.count < 2 || table.count > RANGE_LIMIT)
		return false;
	write_search(&table, 0, 0, table.count);

	const struct sock_filter head[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, arch, 0, table.count + PASS_ON),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
	};
	strbuf_add(out, head, sizeof(head));
	strbuf_add(out, table.search, (table.count - 1) * sizeof(*table.search));
	for (size_t i = 0; i < ARRAY_LEN(actions); i++) {
		const struct sock_filter answer = BPF_STMT(BPF_RET | BPF_K, actions[i]);

		strbuf_add(out, &answer, sizeof(answer));
	}
	return true;
}
