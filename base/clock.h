// SPDX-License-Identifier: 0BSD
/* Time for deadlines. */
#pragma once

#include <stdint.h>
#include <time.h>

/* Milliseconds on a clock that never steps back. */
static inline int64_t clock_now_ms(void)
{
	struct timespec now = { 0 };

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
