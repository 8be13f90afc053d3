// SPDX-License-Identifier: 0BSD
/* The file that --report names. */
#include "routes/launch/report.h"

#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

static bool names_descriptor(const char *path)
{
	return text_starts(path, "/dev/std") || text_starts(path, "/dev/fd/") ||
	       text_starts(path, "/proc/self/fd/");
}

int report_file_open(const char *path, struct report_file *out, struct error *err)
{
	struct stat st;

	if (stat(path, &st) == 0 && (!S_ISREG(st.st_mode) || names_descriptor(path))) {
		out->fd = open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
	} else {
		auto_free char *head = xstrdup(path), *tail = xstrdup(path);
		const char *folder = dirname(head);

		out->name = xstrdup(basename(tail));
		if (access(folder, W_OK) == 0)
			out->fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
		/* Should we be killed, an earlier run's report must not pass for this one's. */
		if (out->fd >= 0 && unlinkat(out->fd, out->name, 0) < 0 && errno != ENOENT)
			return error_set(err, errno, "cannot replace the report %s", path);
	}
	return out->fd < 0 ? error_set(err, errno, "cannot write the report %s", path) : 0;
}

int report_file_write(const struct report_file *file, const json_t *report, struct error *err)
{
	auto_free char *text = json_format(report, false);
	auto_free char *draft =
		xasprintf(".heptad-report.%d.%jd", getpid(), (intmax_t)clock_now_ms());

	if (!file->name)
		return file_write_all(file->fd, text, strlen(text)) < 0
			       ? error_set(err, errno, "cannot write the report")
			       : 0;
	auto_close int fd = openat(file->fd, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd >= 0 && file_size_allowed(strlen(text)) &&
	    file_write_all(fd, text, strlen(text)) == 0 &&
	    renameat(file->fd, draft, file->fd, file->name) == 0)
		return 0;
	error_set(err, errno, "cannot write the report %s", file->name);
	if (fd >= 0)
		unlinkat(file->fd, draft, 0);
	return -1;
}

void report_file_close(struct report_file *file)
{
	fd_close(&file->fd);
	free(take_ptr(&file->name));
}
