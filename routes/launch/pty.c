// SPDX-License-Identifier: 0BSD
/* A private pty that stands in for the caller's terminal. */
#include "routes/launch/pty.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include "base/cleanup.h"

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
	if (!pty->has_keyboard || !in_foreground(pty))
		return pty->raw = false;
	if (!pty->raw && tcgetattr(pty->outer, &pty->saved) < 0)
		return false;

	struct termios modes = pty->saved;
	cfmakeraw(&modes);
	if (!pty->has_screen)
		modes.c_oflag = pty->saved.c_oflag;
	return pty->raw = tcsetattr(pty->outer, TCSANOW, &modes) == 0;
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
