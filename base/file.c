// SPDX-License-Identifier: 0BSD
/* Whole files in and out. */
#include "base/file.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/size.h"
#include "base/spared.h"
#include "base/text.h"

int file_read_fd(int fd, size_t limit, struct strbuf *out, struct error *err)
{
	char chunk[16384];

	for (size_t total = 0;;) {
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)));

		if (got < 0)
			return error_set(err, errno, "cannot read");
		total += got;
		if (total > limit)
			return error_set(err, EFBIG, "past the limit of %s",
					 size_format(limit).text);
		strbuf_add(out, chunk, got);
		if (got == 0)
			return 0;
	}
}

int file_read(int dir, const char *path, size_t limit, struct strbuf *out, struct error *err)
{
	auto_close int fd = openat(dir, path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	if (fd < 0)
		return error_set(err, errno, "%s", path);
	return file_read_fd(fd, limit, out, err) < 0 ? error_wrap(err, "%s", path) : 0;
}

static void add_utf8(struct strbuf *out, uint32_t code)
{
	static const unsigned char lead[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	unsigned char bytes[4] = { lead[more] | code >> (6 * more) };

	for (int i = 1; i <= more; i++)
		bytes[i] = 0x80 | (code >> (6 * (more - i)) & 0x3f);
	strbuf_add(out, bytes, more + 1);
}

static void from_utf16(struct strbuf *text, bool big_endian)
{
	const unsigned char *bytes = (const unsigned char *)text->data;
	struct strbuf out = { 0 };
	uint32_t high = 0;

	strbuf_puts(&out, "");
	for (size_t at = 2; at + 1 < text->len; at += 2) {
		uint32_t unit = bytes[at + !big_endian] << 8 | bytes[at + big_endian];

		if ((unit & 0xfc00) == 0xdc00 && high)
			add_utf8(&out, 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)));
		else if ((unit & 0xfc00) != 0xd800)
			add_utf8(&out, unit);
		high = (unit & 0xfc00) == 0xd800 ? unit : 0;
	}
	strbuf_free(text);
	*text = out;
}

int file_normalise(struct strbuf *text, struct error *err)
{
	size_t kept = 0, line = 1;

	strbuf_puts(text, "");
	if (text_starts(text->data, "\xff\xfe") || text_starts(text->data, "\xfe\xff"))
		from_utf16(text, text->data[0] == '\xfe');
	for (size_t at = text_starts(text->data, "\xef\xbb\xbf") ? 3 : 0; at < text->len; at++) {
		char byte = text->data[at];

		if (!byte)
			return error_set(err, 0, "line %zu holds a NUL byte: this is not text",
					 line);
		if (byte == '\r' && text->data[at + 1] == '\n')
			continue;
		line += byte == '\r' || byte == '\n';
		text->data[kept++] = byte == '\r' ? '\n' : byte;
	}
	text->data[text->len = kept] = '\0';
	return 0;
}

int file_read_saved(const char *path, size_t limit, struct strbuf *out, struct error *err)
{
	bool piped = text_equal(path, "-");

	if (!piped && file_read(AT_FDCWD, path, limit, out, err) < 0)
		return -1;
	if ((piped && file_read_fd(STDIN_FILENO, limit, out, err) < 0) ||
	    file_normalise(out, err) < 0)
		return error_wrap(err, "%s", piped ? "standard input" : path);
	return 0;
}

int file_read_line(int dir, const char *path, char *out, size_t size)
{
	auto_close int fd = openat(dir, path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	ssize_t len = fd < 0 ? -1 : TEMP_FAILURE_RETRY(read(fd, out, size - 1));

	while (len > 0 && isspace((unsigned char)out[len - 1]))
		len--;
	out[len < 0 ? 0 : len] = '\0';
	return len < 0 ? -1 : 0;
}

bool file_read_u64(int dir, const char *path, uint64_t *out)
{
	char text[64];

	if (file_read_line(dir, path, text, sizeof(text)) < 0)
		return false;
	text[strcspn(text, " \t\n")] = '\0';
	if (!text_among(text, "max -1"))
		return text_to_u64(text, out);
	*out = UINT64_MAX;
	return true;
}

char *file_read_link(int dir, const char *path)
{
	char target[PATH_MAX];
	ssize_t len = spared_readlinkat(dir, path, target, sizeof(target));

	return len < 0 ? NULL : xstrndup(target, len);
}

int file_write_all(int fd, const void *data, size_t len)
{
	for (size_t done = 0; done < len;) {
		ssize_t wrote =
			TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, len - done));

		if (wrote < 0)
			return -1;
		done += wrote;
	}
	return 0;
}

int file_write_line(int dir, const char *path, const char *text)
{
	auto_close int fd = openat(dir, path, O_WRONLY | O_CLOEXEC | O_NOCTTY);

	return fd < 0 || write(fd, text, strlen(text)) < 0 ? -1 : 0;
}

bool file_size_allowed(uint64_t size)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_FSIZE, &limit) < 0 || size <= limit.rlim_cur)
		return true;
	errno = EFBIG;
	return false;
}

int file_save(const char *path, const void *data, size_t len, mode_t mode, struct error *err)
{
	struct stat old;
	bool exists = lstat(path, &old) == 0;

	if (!file_size_allowed(len))
		return error_set(err, EFBIG, "cannot write %s within RLIMIT_FSIZE", path);
	if (exists && !S_ISREG(old.st_mode)) {
		auto_close int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);

		if (fd < 0 || file_write_all(fd, data, len) < 0)
			return error_set(err, errno, "cannot write %s", path);
		return 0;
	}

	auto_free char *temporary = xasprintf("%s.XXXXXX", path);
	auto_close int fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return error_set(err, errno, "cannot write %s", path);
	mode_t mask = umask(0);
	umask(mask);
	if (fchmod(fd, mode & (exists ? old.st_mode : ~mask)) == 0 &&
	    file_write_all(fd, data, len) == 0 && rename(temporary, path) == 0)
		return 0;
	error_set(err, errno, "cannot write %s", path);
	unlink(temporary);
	return -1;
}

int file_pipe(int *read_end, int *write_end, struct error *err)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_set(err, errno, "cannot make a pipe");
	*read_end = ends[0];
	*write_end = ends[1];
	return 0;
}
