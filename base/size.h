// SPDX-License-Identifier: 0BSD
/* Sizes as people write and read them. Every unit is a power of 1024. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct size_text {
	char text[24];
};

/* Reads "4096", "512M", "512 MiB", "1g" or "1.5GB". */
bool size_parse(const char *text, uint64_t *out);
/* "512 MiB", to one decimal place. Use as size_format(n).text within one expression. */
struct size_text size_format(uint64_t bytes);
