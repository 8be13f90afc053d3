// SPDX-License-Identifier: 0BSD
/* What every unit test includes: cmocka, and a seeded source of test data. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/macros.h"

#define TEST(name) static void name(UNUSED void **state)

/* A number below `bound`, from xorshift64. The seed must not be 0. */
static inline uint64_t random_below(uint64_t *seed, uint64_t bound)
{
	*seed ^= *seed << 13;
	*seed ^= *seed >> 7;
	*seed ^= *seed << 17;
	return *seed % bound;
}

/* A string shorter than `size`, from `alphabet`, or from every byte but NUL if that is NULL. */
static inline void random_text(uint64_t *seed, const char *alphabet, char *out, size_t size)
{
	size_t len = random_below(seed, size);

	for (size_t i = 0; i < len; i++)
		out[i] = alphabet ? alphabet[random_below(seed, __builtin_strlen(alphabet))]
				  : (char)(1 + random_below(seed, 255));
	out[len] = '\0';
}
