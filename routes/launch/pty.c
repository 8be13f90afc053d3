// SPDX-License-Identifier: 0BSD
/* A private pty that stands in for the caller's terminal. */
#include "routes/launch/pty.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "base/cleanup.h"

/* The modes of a terminal that no program has taken for itself. */
enum { COOKED = ICANON | ECHO | ISIG };

static bool is_cooked(int terminal)
{
	struct termios modes;

	return tcgetattr(terminal, &modes) == 0 && (modes.c_lflag & COOKED) == COOKED;
}

int pty_open(struct pty *pty, struct error *err)
{
	int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
	struct termios modes;
	char name[64];

	pty->master = posix_openpt(flags | O_NONBLOCK);
	if (pty->master < 0 || unlockpt(pty->master) < 0)
		return error_set(err, errno, "cannot open a private pty");
	pty->slave = ioctl(pty->master, TIOCGPTPEER, flags);
	if (pty->slave < 0 && ptsname_r(pty->master, name, sizeof(name)) == 0)
		pty->slave = open(name, flags);
	if (pty->slave < 0 || tcgetattr(pty->outer, &modes) < 0)
		return error_set(err, errno, "cannot open a private pty");
	/* One of the two turns \n into \r\n: the outer one, unless we make it wholly raw. */
	if (!pty->has_keyboard || !pty->has_screen)
		modes.c_oflag &= ~OPOST;
	/* EXTPROC says that lines come edited and echoed. The pager may have been here first. */
	if (pty->by_line) {
		modes.c_lflag |= COOKED | EXTPROC;
		modes.c_iflag |= ICRNL;
	}
	pty->was_by_line = pty->by_line;
	tcsetattr(pty->slave, TCSANOW, &modes);
	pty_copy_size(pty);
	return 0;
}

/* A terminal that is not our controlling one has no foreground, and no objection. */
static bool in_foreground(const struct pty *pty)
{
	pid_t foreground = tcgetpgrp(pty->outer);

	return foreground < 0 || foreground == getpgrp();
}

bool pty_take(struct pty *pty)
{
	pty->by_line = pty->by_line && is_cooked(pty->slave);
	if (!pty->has_keyboard || pty->by_line || !in_foreground(pty))
		return pty->raw = false;
	if (!pty->raw && tcgetattr(pty->outer, &pty->saved) < 0)
		return false;

	struct termios modes = pty->saved;
	cfmakeraw(&modes);
	if (!pty->has_screen)
		modes.c_oflag = pty->saved.c_oflag;
	return pty->raw = tcsetattr(pty->outer, TCSANOW, &modes) == 0;
}

bool pty_listens(const struct pty *pty)
{
	struct pollfd unread = { pty->slave, POLLIN, 0 };
	int typed = 0;

	if (!pty->by_line)
		return pty->raw;
	/* Reading the keyboard from the background would stop us. */
	if (!in_foreground(pty) || !is_cooked(pty->outer))
		return false;
	/* Under EXTPROC a Ctrl-D ends the input only if nothing is queued before it (n_tty.c). */
	return (ioctl(pty->outer, FIONREAD, &typed) == 0 && typed > 0) || poll(&unread, 1, 0) == 0;
}

ssize_t pty_read_keys(struct pty *pty, char *keys, size_t size)
{
	struct termios modes;

	if (!pty_listens(pty)) {
		errno = EAGAIN;
		return -1;
	}
	ssize_t len = read(pty->outer, keys, size);
	if (len < 0 || !pty->was_by_line || tcgetattr(pty->slave, &modes) < 0)
		return len;
	if (pty->by_line && len == 0)
		keys[len++] = (char)modes.c_cc[VEOF];
	/* It comes back whenever the workload restores the modes that it found. */
	if (!pty->by_line && (modes.c_lflag & EXTPROC)) {
		modes.c_lflag &= ~EXTPROC;
		tcsetattr(pty->slave, TCSANOW, &modes);
	}
	return len;
}

void pty_give_back(struct pty *pty)
{
	if (pty->raw && in_foreground(pty))
		tcsetattr(pty->outer, TCSANOW, &pty->saved);
	pty->raw = false;
}

void pty_copy_size(const struct pty *pty)
{
	struct winsize size;

	if (pty->master >= 0 && ioctl(pty->outer, TIOCGWINSZ, &size) == 0)
		ioctl(pty->master, TIOCSWINSZ, &size);
}

void pty_close(struct pty *pty)
{
	pty_give_back(pty);
	fd_close(&pty->slave);
	fd_close(&pty->master);
}
