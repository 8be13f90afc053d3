// SPDX-License-Identifier: 0BSD
/* Variables that release what they hold when their scope ends. Initialise them where declared. */
#pragma once

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Closes *fd if it is open and leaves -1 there. errno survives. */
static inline void fd_close(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

static inline void ptr_free(void *ptr)
{
	free(*(void **)ptr);
}

#define AUTO(release) __attribute__((cleanup(release)))
#define auto_close AUTO(fd_close)
#define auto_free AUTO(ptr_free)

static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

static inline void *take_ptr(void *ptr)
{
	void *taken = *(void **)ptr;

	*(void **)ptr = NULL;
	return taken;
}
