// SPDX-License-Identifier: 0BSD
/* A string that grows. A zeroed one is empty. */
#pragma once

#include <stddef.h>

#include "base/cleanup.h"
#include "base/macros.h"

struct strbuf {
	char *data; /* NUL-terminated, or NULL while nothing was added */
	size_t len, capacity;
};

void strbuf_add(struct strbuf *buf, const void *data, size_t len);
void strbuf_puts(struct strbuf *buf, const char *text);
void strbuf_printf(struct strbuf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds `text`, after `separator` unless the buffer is empty. */
void strbuf_join(struct strbuf *buf, const char *separator, const char *text);
/* Drops bytes from the front until at most `len` remain. */
void strbuf_keep_tail(struct strbuf *buf, size_t len);
const char *strbuf_text(const struct strbuf *buf) NEVER_NULL;
/* Hands the string to the caller, and leaves the buffer empty. */
char *strbuf_take(struct strbuf *buf) NEVER_NULL;
void strbuf_free(struct strbuf *buf);

#define auto_strbuf AUTO(strbuf_free)
