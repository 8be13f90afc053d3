// SPDX-License-Identifier: 0BSD
/* A string that grows. */
#include "base/strbuf.h"

#include <string.h>

#include "base/alloc.h"

void strbuf_add(struct strbuf *buf, const void *data, size_t len)
{
	if (!buf->data || buf->len + len >= buf->capacity) {
		buf->capacity = (buf->len + len) * 2 + 32;
		buf->data = xrealloc(buf->data, buf->capacity, 1);
	}
	if (len)
		memcpy(buf->data + buf->len, data, len);
	buf->len += len;
	buf->data[buf->len] = '\0';
}

void strbuf_puts(struct strbuf *buf, const char *text)
{
	strbuf_add(buf, text, strlen(text));
}

void strbuf_printf(struct strbuf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *text = xvasprintf(format, args);
	va_end(args);
	strbuf_puts(buf, text);
}

void strbuf_join(struct strbuf *buf, const char *separator, const char *text)
{
	if (buf->len)
		strbuf_puts(buf, separator);
	strbuf_puts(buf, text);
}

void strbuf_keep_tail(struct strbuf *buf, size_t len)
{
	if (buf->len <= len)
		return;
	memmove(buf->data, buf->data + buf->len - len, len + 1);
	buf->len = len;
}

const char *strbuf_text(const struct strbuf *buf)
{
	return buf->data ? buf->data : "";
}

char *strbuf_take(struct strbuf *buf)
{
	char *text = buf->data ? buf->data : xcalloc(1, 1);

	*buf = (struct strbuf){ 0 };
	return text;
}

void strbuf_free(struct strbuf *buf)
{
	free(buf->data);
	*buf = (struct strbuf){ 0 };
}
