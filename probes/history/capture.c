// SPDX-License-Identifier: 0BSD
/* A copy of the command's standard error. */
#include "probes/history/capture.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <termios.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "base/spared.h"
#include "base/strlist.h"
#include "base/text.h"
#include "probes/trace/privilege.h"
#include "probes/trace/subject.h"

enum { TAIL_SIZE = 16384, MOST_WORDS = 24, SYMBOLS_WITHIN = 512 << 10, DRAIN_MS = 300 };

struct capture_tail {
	size_t written;
	char ring[TAIL_SIZE];
};

/* The names that a program imports come near its start. */
static bool imports_ptrace(const char *path)
{
	static const char symbol[] = "\0ptrace";
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	auto_free char *head = xrealloc(NULL, 1, SYMBOLS_WITHIN);
	ssize_t len = fd < 0 ? -1 : read(fd, head, SYMBOLS_WITHIN);

	return len > 0 && memmem(head, len, symbol, sizeof(symbol));
}

bool capture_is_called_for(char *const *argv)
{
	auto_strlist struct strlist words = { 0 };
	auto_close int self = pid_dir_open(0, NULL);
	struct stat file;

	for (; *argv && words.count < MOST_WORDS; argv++)
		strlist_split(&words, *argv, " \t\n;|&()'\"");
	for (size_t i = 0; i < words.count && i < MOST_WORDS; i++) {
		auto_free char *path =
			*words.items[i] == '-' ? NULL : subject_find_program(words.items[i]);

		if (path && stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
		    file.st_mode & 0111 &&
		    (privilege_is_lost_to_tracing(path, self) || imports_ptrace(path)))
			return true;
	}
	return false;
}

/* A shell does job control through its standard error. */
static bool may_start_session(char *const *argv)
{
	bool session = false;

	for (; *argv; argv++) {
		const char *slash = strrchr(*argv, '/'), *name = slash ? slash + 1 : *argv;

		if (text_among(*argv, "-c -ec -batch --batch"))
			return false;
		session |= text_among(name, "su login newgrp gdb lldb less more") ||
			   (text_among(name, "sh bash dash ash zsh fish ksh -i -s") &&
			    (!argv[1] || *argv[1] == '-'));
	}
	return session;
}

static int open_terminal_pair(int ends[static 2])
{
	struct termios mode;
	struct winsize size;
	char name[64];

	ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (ends[0] < 0 || unlockpt(ends[0]) < 0 || ptsname_r(ends[0], name, sizeof(name)) ||
	    (ends[1] = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0) {
		fd_close(&ends[0]);
		return -1;
	}
	if (tcgetattr(ends[1], &mode) == 0) {
		mode.c_oflag &= ~OPOST;
		tcsetattr(ends[1], TCSANOW, &mode);
	}
	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
		ioctl(ends[1], TIOCSWINSZ, &size);
	return 0;
}

static _Noreturn void relay(int from, struct capture_tail *tail)
{
	static const int ignored[] = {
		SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGTSTP, SIGTTOU, SIGXFSZ
	};
	char chunk[4096];
	ssize_t len;

	for (size_t i = 0; i < ARRAY_LEN(ignored); i++)
		signal(ignored[i], SIG_IGN);
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	while ((len = TEMP_FAILURE_RETRY(read(from, chunk, sizeof(chunk)))) > 0) {
		for (ssize_t i = 0; i < len; i++)
			tail->ring[tail->written++ % TAIL_SIZE] = chunk[i] ? chunk[i] : ' ';
		file_write_all(STDERR_FILENO, chunk, len);
	}
	_exit(0);
}

void capture_start(char *const *argv, struct capture *out)
{
	bool terminal = spared_isatty(STDERR_FILENO);
	int stream[2] = { -1, -1 }, alive[2] = { -1, -1 };
	void *tail = mmap(NULL, sizeof(*out->tail), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t pid = -1;

	if (tail != MAP_FAILED && !(terminal && may_start_session(argv)) &&
	    (terminal ? open_terminal_pair(stream) : pipe2(stream, O_CLOEXEC)) == 0 &&
	    pipe2(alive, O_CLOEXEC) == 0)
		pid = child_fork(CHILD_PLAIN, NULL);
	if (pid == 0) {
		close(stream[1]);
		relay(stream[0], tail);
	}
	*out = (struct capture){ .fd = -1 };
	if (pid > 0)
		*out = (struct capture){ take_fd(&stream[1]), pid, take_fd(&alive[0]), tail };
	else if (tail != MAP_FAILED)
		munmap(tail, sizeof(*out->tail));
	for (int end = 0; end < 2; end++) {
		fd_close(&stream[end]);
		fd_close(&alive[end]);
	}
}

char *capture_finish(struct capture *capture)
{
	struct pollfd ended = { capture->relay_alive, POLLIN, 0 };
	struct strbuf text = { 0 };
	struct child_end end;

	if (capture->fd < 0)
		return NULL;
	fd_close(&capture->fd);
	/* A daemon may keep the stream open. The relay then stays, and ends when that does. */
	if (TEMP_FAILURE_RETRY(poll(&ended, 1, DRAIN_MS)) > 0)
		child_wait(capture->relay, CHILD_NO_DEADLINE, &end, NULL);
	fd_close(&capture->relay_alive);

	size_t written = capture->tail->written;
	for (size_t at = written > TAIL_SIZE ? written - TAIL_SIZE : 0; at < written; at++)
		strbuf_add(&text, &capture->tail->ring[at % TAIL_SIZE], 1);
	munmap(capture->tail, sizeof(*capture->tail));
	return strbuf_take(&text);
}
