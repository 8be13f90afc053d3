// SPDX-License-Identifier: 0BSD
/* Sizes as people write and read them. */
#include "base/size.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

bool size_parse(const char *text, uint64_t *out)
{
	static const char units[] = "kmgt";
	uint64_t digits = 0, divisor = 1, unit = 1;
	bool fraction = false;

	text += strspn(text, " \t");
	if (!isdigit((unsigned char)*text))
		return false;
	for (; isdigit((unsigned char)*text) || (*text == '.' && !fraction); text++) {
		if (*text == '.') {
			fraction = true;
			continue;
		}
		if (__builtin_mul_overflow(digits, 10, &digits) ||
		    __builtin_add_overflow(digits, *text - '0', &digits) ||
		    (fraction && __builtin_mul_overflow(divisor, 10, &divisor)))
			return false;
	}
	text += strspn(text, " \t");

	const char *letter = *text ? strchr(units, tolower((unsigned char)*text)) : NULL;
	if (letter) {
		unit <<= 10 * (letter - units + 1);
		text += tolower((unsigned char)text[1]) == 'i' ? 2 : 1;
	}
	text += tolower((unsigned char)*text) == 'b';
	if (text[strspn(text, " \t")] || (fraction && !letter) ||
	    __builtin_mul_overflow(digits, unit, &digits))
		return false;
	*out = digits / divisor;
	return true;
}

struct size_text size_format(uint64_t bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	struct size_text out;
	unsigned unit = 0;

	while (unit < 6 && bytes >> (10 * (unit + 1)))
		unit++;
	uint64_t one = 1ULL << (10 * unit);
	snprintf(out.text, sizeof(out.text), "%.*f %s", bytes % one ? 1 : 0,
		 (double)bytes / (double)one, units[unit]);
	return out;
}
