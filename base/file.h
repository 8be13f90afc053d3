// SPDX-License-Identifier: 0BSD
/* Whole files in and out. `dir` is a directory descriptor or AT_FDCWD, as for openat(). */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/strbuf.h"

/* Appends everything up to end of file. More than `limit` bytes is EFBIG. */
int file_read_fd(int fd, size_t limit, struct strbuf *out, struct error *err);
int file_read(int dir, const char *path, size_t limit, struct strbuf *out, struct error *err);

/* Reads a text file that a person saved ("-" is standard input), as UTF-8 with \n line ends
 * whether it had a byte order mark, UTF-16, CRLF or CR. A NUL byte is an error. */
int file_read_saved(const char *path, size_t limit, struct strbuf *out, struct error *err);
/* The same conversion, in place. */
int file_normalise(struct strbuf *text, struct error *err);

/* A short kernel file, without trailing white space. Returns -1 with errno set. Never allocates. */
int file_read_line(int dir, const char *path, char *out, size_t size);
/* A kernel file that begins with a number; "max" and "-1" give UINT64_MAX. */
bool file_read_u64(int dir, const char *path, uint64_t *out);
/* The target of a symbolic link, or NULL with errno set. */
char *file_read_link(int dir, const char *path);

/* These two return -1 with errno set, and never allocate. */
int file_write_all(int fd, const void *data, size_t len);
/* One write to a file that exists, as kernel files want it. */
int file_write_line(int dir, const char *path, const char *text);

/* Whether RLIMIT_FSIZE allows a file, a memfd too, of that size. If not, errno is EFBIG, where a
 * write would have been cut short or brought SIGXFSZ. */
bool file_size_allowed(uint64_t size);

/* Saves through a temporary file and a rename, so that a failure leaves the old content whole.
 * A device, pipe or symbolic link at `path` is written through, not replaced. */
int file_save(const char *path, const void *data, size_t len, mode_t mode, struct error *err);
/* Both ends are close-on-exec. */
int file_pipe(int *read_end, int *write_end, struct error *err);
