// SPDX-License-Identifier: 0BSD
/* An error means that heptad could not do its job. A refusal by the kernel is data, not an error.
 */
#pragma once

#include "base/macros.h"

struct error {
	int errnum;	/* 0 when no system call is to blame */
	char text[768]; /* one line, outermost context first; not yet escaped */
};

/* Describes the failure, adding strerror(errnum) unless errnum is 0. `err` may be NULL. */
void error_format(struct error *err, int errnum, const char *format, ...) PRINTF_LIKE(3, 4);
/* Puts "CONTEXT: " before the text. */
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same two as expressions worth -1, which the analyzer can see: `return error_set(...)`. */
#define error_set(...) error_result((error_format(__VA_ARGS__), -1))
#define error_wrap(...) error_result((error_prefix(__VA_ARGS__), -1))

static inline int error_result(int result)
{
	return result;
}
