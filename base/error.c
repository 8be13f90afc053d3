// SPDX-License-Identifier: 0BSD
/* Errors that keep their errno and gain context as they rise. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* An overlong context is cut, so that the reason after it always survives. */
static void compose(struct error *err, const char *reason, const char *format, va_list args)
	PRINTF_LIKE(3, 0);

static void compose(struct error *err, const char *reason, const char *format, va_list args)
{
	size_t tail = *reason ? strnlen(reason, sizeof(err->text) * 3 / 4) + 2 : 0;

	vsnprintf(err->text, sizeof(err->text) - tail, format, args);
	if (tail)
		snprintf(err->text + strlen(err->text), tail + 1, ": %s", reason);
}

void error_format(struct error *err, int errnum, const char *format, ...)
{
	va_list args;

	if (!err)
		return;
	err->errnum = errnum;
	va_start(args, format);
	compose(err, errnum ? strerror(errnum) : "", format, args);
	va_end(args);
}

void error_prefix(struct error *err, const char *format, ...)
{
	va_list args;

	if (!err)
		return;
	struct error inner = *err;
	va_start(args, format);
	compose(err, inner.text, format, args);
	va_end(args);
}
