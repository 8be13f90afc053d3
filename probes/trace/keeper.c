// SPDX-License-Identifier: 0BSD
/* The process that answers notifications after heptad has gone. */
#include "probes/trace/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/child.h"
#include "base/cleanup.h"
#include "probes/trace/listener.h"

static void answer(int listener, struct seccomp_notif *notice, bool kills)
{
	if (!kills) {
		listener_continue(listener, notice->id);
		return;
	}
	if (notice->pid && ioctl(listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &notice->id) == 0)
		kill((pid_t)notice->pid, SIGKILL);
	listener_answer(listener, notice->id, -EPERM);
}

static _Noreturn void keep(int listener, int lifeline, struct seccomp_notif *notice, bool kills)
{
	struct pollfd wait = { listener, POLLIN, 0 };
	char nothing = 0;

	prctl(PR_SET_PDEATHSIG, 0);
	prctl(PR_SET_NAME, "heptad-keeper");
	child_close_others((int[]){ listener, lifeline }, 2);
	/* It must not keep a mount busy. The byte tells heptad that its death is now provided for.
	 */
	if (chdir("/") < 0)
		nothing = 1;
	send(lifeline, &nothing, 1, MSG_NOSIGNAL);
	while (read(lifeline, &nothing, 1) < 0 && errno == EINTR)
		continue;
	if (notice->pid)
		answer(listener, notice, kills);
	while (TEMP_FAILURE_RETRY(poll(&wait, 1, -1)) > 0 && !(wait.revents & POLLHUP))
		if (listener_take(listener, notice))
			answer(listener, notice, kills);
	_exit(0);
}

int keeper_start(int listener, bool kills, struct keeper *out, struct error *err)
{
	int ends[2];
	char ready;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, errno, "cannot make a socket pair");
	auto_close int ours = ends[0];
	auto_close int theirs = ends[1];
	struct seccomp_notif *page = mmap(NULL, sizeof(*page), PROT_READ | PROT_WRITE,
					  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED)
		return error_set(err, errno, "cannot map a page to share");

	pid_t pid = child_fork(CHILD_THROWAWAY, err);
	if (pid == 0) {
		fd_close(&ours);
		keep(listener, theirs, page, kills);
	}
	fd_close(&theirs);
	if (pid < 0 || TEMP_FAILURE_RETRY(read(ours, &ready, 1)) != 1) {
		child_kill(pid);
		munmap(page, sizeof(*page));
		return pid < 0 ? -1 : error_set(err, 0, "the listener's keeper did not start");
	}
	*out = (struct keeper){ pid, take_fd(&ours), page };
	return 0;
}

void keeper_hand_over(struct keeper *keeper, int listener)
{
	struct pollfd state = { listener, POLLIN, 0 };

	fd_close(&keeper->lifeline);
	munmap(keeper->current, sizeof(*keeper->current));
	if (poll(&state, 1, 0) > 0 && state.revents & POLLHUP)
		child_kill(keeper->pid);
}
