// SPDX-License-Identifier: 0BSD
/* Folding needs. The folders do not exist, so only a crowd of entries folds. */
#include <stdio.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/text.h"
#include "routes/trace/needs.h"
#include "tests/unit/unit.h"

/* The innermost line decides, as in a sandbox. */
static const struct need *line_for(const struct needs *needs, const char *path)
{
	const struct need *inner = NULL;

	for (const struct need *one = needs->items; one < needs->items + needs->count; one++)
		if (text_path_within(path, one->path) &&
		    (!inner || strlen(one->path) > strlen(inner->path)))
			inner = one;
	return inner;
}

static void add_random_need(uint64_t *seed, struct needs *asked, struct needs *folded)
{
	static const char *const names[] = { "a", "a-b", "a.b", "b" };
	enum need_kind kind = random_below(seed, NEED_DEVICE);
	char path[64] = "/nonexistent/top";

	for (uint64_t depth = 1 + random_below(seed, 3); depth > 0; depth--)
		snprintf(path + strlen(path), 8, "/%s",
			 names[random_below(seed, ARRAY_LEN(names))]);
	needs_add(asked, path, kind, "asked");
	needs_add(folded, path, kind, "asked");
}

TEST(folding_loses_nothing_and_invents_no_path)
{
	uint64_t seed = 3;

	for (int round = 0; round < 2000; round++) {
		AUTO(needs_free) struct needs asked = { 0 }, folded = { 0 };

		for (uint64_t count = 1 + random_below(&seed, 12); count > 0; count--)
			add_random_need(&seed, &asked, &folded);
		needs_fold(&folded);
		for (const struct need *one = asked.items; one < asked.items + asked.count; one++) {
			const struct need *line = line_for(&folded, one->path);

			if (one->kind == NEED_SCRATCH)
				assert_true(line && (line->kind == NEED_SCRATCH ||
						     line->kind == NEED_WRITE));
			else if (one->kind != NEED_FOLDER)
				assert_true(line && line->kind >= one->kind);
		}
		for (size_t i = 0; i < folded.count; i++)
			assert_string_equal(line_for(&asked, folded.items[i].path)->path,
					    folded.items[i].path);
	}
}

TEST(a_crowd_becomes_its_folder_unless_that_is_wide)
{
	AUTO(needs_free) struct needs needs = { 0 };
	char path[64];

	for (int i = 0; i < 34; i++) {
		snprintf(path, sizeof(path), "/nonexistent%s/%d", i % 2 ? "/crowd" : "", i);
		needs_add(&needs, path, NEED_READ, "read");
	}
	needs_fold(&needs);
	assert_int_equal(needs.count, 18);
	assert_string_equal(line_for(&needs, "/nonexistent/crowd/1")->path, "/nonexistent/crowd");
	assert_null(line_for(&needs, "/nonexistent/other"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(folding_loses_nothing_and_invents_no_path),
		cmocka_unit_test(a_crowd_becomes_its_folder_unless_that_is_wide),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
