// SPDX-License-Identifier: 0BSD
/* The host's own programs, which fetch and unpack a kernel so that heptad need not link them. */
#include "routes/launch/vm/tool.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"

enum { OUTPUT_LIMIT = 512 * MIB, COMPLAINT_KEPT = 400, NOT_FOUND = 127 };

static const struct {
	const char *magic;
	char *program;
} compressors[] = {
	{ "\xfd\x37\x7a\x58\x5a", "xz" },
	{ "\x28\xb5\x2f\xfd", "zstd" },
	{ "\x1f\x8b", "gzip" },
};

struct exchange {
	const char *input;
	size_t input_left;
	struct strbuf *output, complaint;
	struct pollfd streams[3];
};

static void feed(struct exchange *exchange)
{
	int *fd = &exchange->streams[STDIN_FILENO].fd;
	ssize_t sent =
		send(*fd, exchange->input, exchange->input_left, MSG_NOSIGNAL | MSG_DONTWAIT);

	if (sent > 0) {
		exchange->input += sent;
		exchange->input_left -= sent;
	}
	if (!exchange->input_left || (sent < 0 && errno != EAGAIN))
		fd_close(fd);
}

static void collect(int *fd, struct strbuf *into)
{
	char chunk[65536];
	ssize_t got = TEMP_FAILURE_RETRY(read(*fd, chunk, sizeof(chunk)));

	if (got <= 0 || (into && into->len > OUTPUT_LIMIT))
		fd_close(fd);
	else if (into)
		strbuf_add(into, chunk, got);
}

static void converse(struct exchange *exchange)
{
	struct pollfd *streams = exchange->streams;

	while (streams[STDOUT_FILENO].fd >= 0 || streams[STDERR_FILENO].fd >= 0) {
		if (TEMP_FAILURE_RETRY(poll(streams, 3, -1)) < 0)
			return;
		if (streams[STDIN_FILENO].revents)
			feed(exchange);
		if (streams[STDOUT_FILENO].revents)
			collect(&streams[STDOUT_FILENO].fd, exchange->output);
		if (streams[STDERR_FILENO].revents)
			collect(&streams[STDERR_FILENO].fd, &exchange->complaint);
		strbuf_keep_tail(&exchange->complaint, COMPLAINT_KEPT);
	}
}

static pid_t start(char *const *argv, const char *folder, struct pollfd streams[3],
		   struct error *err)
{
	int theirs[3] = { -1, -1, -1 }, pair[2], made = 0;

	for (; made < 3 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0; made++) {
		streams[made] = (struct pollfd){ pair[0], made ? POLLIN : POLLOUT, 0 };
		theirs[made] = pair[1];
	}
	pid_t pid = made < 3 ? error_set(err, errno, "socketpair") : child_fork(CHILD_PLAIN, err);
	if (pid == 0) {
		child_follow_parent(SIGKILL);
		for (int fd = 0; fd < 3; fd++)
			dup2(theirs[fd], fd);
		if (!folder || chdir(folder) == 0)
			execvp(argv[0], argv);
		_exit(NOT_FOUND);
	}
	for (int fd = 0; fd < 3; fd++)
		fd_close(&theirs[fd]);
	return pid;
}

static int run(char *const *argv, const char *folder, struct exchange *exchange, struct error *err)
{
	struct child_end end;

	for (int fd = 0; fd < 3; fd++)
		exchange->streams[fd].fd = -1;
	pid_t pid = start(argv, folder, exchange->streams, err);
	if (pid > 0)
		converse(exchange);
	for (int fd = 0; fd < 3; fd++)
		fd_close(&exchange->streams[fd].fd);

	auto_free char *complaint = strbuf_take(&exchange->complaint);
	if (pid < 0 || child_wait(pid, CHILD_NO_DEADLINE, &end, err) < 0)
		return -1;
	int code = child_exit_code(end.status);
	if (code == NOT_FOUND && !*complaint)
		return error_set(err, 0, "%s is not installed", argv[0]);
	for (char *newline; (newline = strchr(complaint, '\n'));)
		*newline = ' ';
	return code ? error_set(err, 0, "%s ended with status %d: %s", argv[0], code,
				text_trim(complaint))
		    : 0;
}

int tool_run(char *const *argv, const char *folder, struct strbuf *out, struct error *err)
{
	return run(argv, folder, &(struct exchange){ .input = "", .output = out }, err);
}

int tool_decompress(const void *data, size_t len, struct strbuf *out, struct error *err)
{
	struct exchange exchange = { .input = data, .input_left = len, .output = out };

	for (size_t i = 0; i < ARRAY_LEN(compressors); i++) {
		const char *magic = compressors[i].magic;

		if (len >= strlen(magic) && !memcmp(data, magic, strlen(magic)))
			return run((char *[]){ compressors[i].program, "-dc", NULL }, NULL,
				   &exchange, err);
	}
	strbuf_add(out, data, len);
	return 0;
}
