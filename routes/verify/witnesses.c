// SPDX-License-Identifier: 0BSD
/* What two stacks of filters do with one call, over arguments chosen to take every branch. */
#include "routes/verify/witnesses.h"

#include <string.h>

#include "base/alloc.h"
#include "base/index.h"
#include "base/strbuf.h"

enum { MOST_WITNESSES = 20000 };

struct search {
	struct seccomp_data *queue;
	size_t count;
	struct index tried, paths;
	bool incomplete;
};

static bool is_new(struct index *seen, const void *key, size_t len)
{
	size_t unused;

	if (index_find(seen, key, len, &unused))
		return false;
	index_add(seen, key, len, 0);
	return true;
}

static void offer(struct search *search, struct seccomp_data call, const struct bpf_test *test,
		  uint32_t value)
{
	char *at = (char *)&call + test->offset;
	uint32_t word;

	memcpy(&word, at, sizeof(word));
	word = (word & ~test->mask) | (value & test->mask);
	memcpy(at, &word, sizeof(word));
	if (search->count >= MOST_WITNESSES)
		search->incomplete = true;
	else if (is_new(&search->tried, call.args, sizeof(call.args)))
		*ARRAY_PUSH(search->queue, search->count) = call;
}

static void branch(struct search *search, struct seccomp_data call, const struct bpf_tests *tests)
{
	auto_strbuf struct strbuf path = { 0 };

	for (const struct bpf_test *test = tests->items; test < tests->items + tests->count; test++)
		strbuf_add(&path, (uint32_t[]){ test->offset, test->mask, test->value, test->held },
			   16);
	/* Arguments that took a known path have nothing new to suggest. */
	if (!tests->count || !is_new(&search->paths, path.data, path.len))
		return;
	search->incomplete |= tests->count == ARRAY_LEN(tests->items);
	for (const struct bpf_test *test = tests->items; test < tests->items + tests->count;
	     test++) {
		offer(search, call, test, test->value);
		offer(search, call, test, test->value + 1);
		offer(search, call, test, test->value - 1);
		for (int bit = 0; test->mask != UINT32_MAX && bit < 32; bit++)
			if (test->mask >> bit & 1)
				offer(search, call, test, test->value ^ 1U << bit);
	}
}

static enum passage observe(const struct filter *filter, const struct seccomp_data *call,
			    struct bpf_tests *tests, struct call_behaviour *out)
{
	uint32_t action = bpf_trace_stack(filter->programs, filter->count, call, tests).action;
	uint32_t kind = action & SECCOMP_RET_ACTION_FULL;
	enum passage passage = bpf_action_allows(action) ? PASSAGE_ALLOWED
			       : kind == SECCOMP_RET_TRACE || kind == SECCOMP_RET_USER_NOTIF
				       ? PASSAGE_ASKS
				       : PASSAGE_DENIED;

	if (passage <= out->least) {
		out->least = passage;
		out->refusal = action;
	}
	if (passage > out->most)
		out->most = passage;
	return passage;
}

struct call_contrast call_contrast(const struct filter *intended, const struct filter *effective,
				   uint32_t arch, int number)
{
	struct call_contrast contrast = { .intended.least = PASSAGE_ALLOWED,
					  .effective.least = PASSAGE_ALLOWED };
	struct search search = { 0 };
	struct bpf_tests tests;

	*ARRAY_PUSH(search.queue, search.count) =
		(struct seccomp_data){ .nr = number, .arch = arch };
	for (size_t i = 0; i < search.count; i++) {
		struct seccomp_data call = search.queue[i];

		tests.count = 0;
		enum passage wanted = observe(intended, &call, &tests, &contrast.intended);
		enum passage got = observe(effective, &call, &tests, &contrast.effective);
		if (got > wanted && !contrast.looser)
			contrast.witness = call;
		contrast.looser |= got > wanted;
		contrast.tighter |= got < wanted;
		branch(&search, call, &tests);
	}
	contrast.incomplete = search.incomplete;
	free(search.queue);
	index_free(&search.tried);
	index_free(&search.paths);
	return contrast;
}
