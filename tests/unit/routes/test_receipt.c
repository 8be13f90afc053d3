// SPDX-License-Identifier: 0BSD
/* A damaged receipt is refused, or else reads the same after being saved again. */
#include "routes/verify/receipt/receipt.h"

#include <stdio.h>
#include <sys/mman.h>

#include "tests/unit/unit.h"

static int reload(const json_t *document, struct receipt *out)
{
	auto_close int fd = memfd_create("receipt", MFD_CLOEXEC);
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	assert_int_equal(json_dumpfd(document, fd, 0), 0);
	return receipt_load(path, out, NULL);
}

/* Walks down at random, and puts a value of any type where it stops. */
static void damage(json_t *node, uint64_t *seed)
{
	static const char *const values[] = { "null", "-1",  "\"\"", "[]",
					      "{}",   "[1]", "[{}]", "true" };
	void *member = NULL;

	while (json_object_size(node)) {
		member = json_object_iter(node);
		for (size_t skip = random_below(seed, json_object_size(node)); skip; skip--)
			member = json_object_iter_next(node, member);

		json_t *inner = json_object_iter_value(member);
		if (json_array_size(inner))
			inner = json_array_get(inner, random_below(seed, json_array_size(inner)));
		if (!json_object_size(inner) || !random_below(seed, 8))
			break;
		node = inner;
	}
	json_object_iter_set_new(
		node, member,
		json_loads(values[random_below(seed, ARRAY_LEN(values))], JSON_DECODE_ANY, NULL));
}

TEST(damage_is_refused_or_settles)
{
	auto_json json_t *fixture = json_load_file("tests/fixtures/receipt-format-1.json", 0, NULL);
	uint64_t seed = 5;
	unsigned refused = 0, rounds = 1000;

	assert_non_null(fixture);
	for (unsigned i = 0; i < rounds; i++) {
		auto_json json_t *damaged = json_deep_copy(fixture);
		auto_receipt struct receipt first = { 0 }, second = { 0 };

		damage(damaged, &seed);
		if (reload(damaged, &first) < 0) {
			refused++;
			continue;
		}
		auto_json json_t *once = receipt_to_json(&first);
		assert_int_equal(reload(once, &second), 0);
		auto_json json_t *twice = receipt_to_json(&second);
		assert_true(json_equal(once, twice));
	}
	assert_in_range(refused, 1, rounds - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(damage_is_refused_or_settles) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
