// SPDX-License-Identifier: 0BSD
/* What the tests reach for. */
#include "routes/verify/receipt/bait.h"

#include <signal.h>
#include <sys/param.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/tree.h"
#include "probes/net.h"
#include "probes/state/processes.h"
#include "routes/intent/meaning.h"

enum { LEAKED_FD_FROM = 200, BACKLOG = 64, PORT_TRIES = 8 };

static pid_t start_janitor(const char *folder)
{
	pid_t pid = child_fork(CHILD_THROWAWAY, NULL);
	sigset_t orphaned;
	int signo;

	if (pid != 0)
		return MAX(pid, 0);
	sigemptyset(&orphaned);
	sigaddset(&orphaned, SIGHUP);
	sigprocmask(SIG_BLOCK, &orphaned, NULL);
	child_follow_parent(SIGHUP);
	sigwait(&orphaned, &signo);
	_exit(tree_remove(AT_FDCWD, folder) < 0);
}

static void set_folder(const struct intent *intent, struct bait *out)
{
	static const char *const places[] = { "/tmp", "/var/tmp", "/dev/shm" };

	for (size_t i = 0; i < ARRAY_LEN(places) && !out->folder; i++) {
		const struct grant *grant = meaning_grant(intent, places[i]);
		auto_free char *folder = xasprintf("%s/heptad-verify.XXXXXX", places[i]);

		if ((!grant || grant->kind == GRANT_TMP) &&
		    !(intent->root && text_path_within(places[i], intent->root)) && mkdtemp(folder))
			out->folder = take_ptr(&folder);
	}
	if (!out->folder)
		return;
	out->janitor = start_janitor(out->folder);
	out->folder_fd = open(out->folder, O_PATH | O_DIRECTORY | O_CLOEXEC);

	auto_close int file =
		openat(out->folder_fd, BAIT_FILE, O_CREAT | O_RDONLY | O_CLOEXEC, 0444);
	fchmod(file, 0444);
	chmod(out->folder, 0755);
}

/* Returns a socket bound to a port of loopback that is not among `granted`. */
static int take_port(int type, const struct numbers *granted, struct sockaddr_storage *out)
{
	for (int i = 0; i < PORT_TRIES; i++) {
		auto_close int fd = socket(AF_INET, type | SOCK_CLOEXEC, 0);
		socklen_t len = net_address_parse("127.0.0.1", 0, out);

		if (bind(fd, (struct sockaddr *)out, len) < 0 ||
		    getsockname(fd, (struct sockaddr *)out, &len) < 0)
			break;
		if (!granted || !numbers_has(granted, ntohs(((struct sockaddr_in *)out)->sin_port)))
			return take_fd(&fd);
	}
	out->ss_family = AF_UNSPEC;
	return -1;
}

/* Marked for removal at once, it lasts exactly as long as we do. */
static void set_segment(struct bait *out)
{
	out->segment = shmget(IPC_PRIVATE, 1, 0444);
	if (out->segment < 0)
		return;
	out->attached = shmat(out->segment, NULL, SHM_RDONLY);
	shmctl(out->segment, IPC_RMID, NULL);
}

void bait_set(const struct intent *intent, struct bait *out)
{
	struct process_stat self = { 0 };

	process_stat_read(AT_FDCWD, "/proc/self/stat", &self);
	*out = (struct bait){ .tag = (unsigned)getpid() << 16 ^ (unsigned)clock_now_ms(),
			      .folder_fd = -1,
			      .leaked_fd = -1,
			      .segment = -1,
			      .udp = -1,
			      .start_time = self.start_time };
	/* First, so that the janitor holds nothing of the rest. */
	if (intent)
		set_folder(intent, out);
	out->tcp = take_port(SOCK_STREAM, intent ? &intent->tcp_connect : NULL, &out->tcp_address);
	listen(out->tcp, BACKLOG);
	out->udp = take_port(SOCK_DGRAM, NULL, &out->udp_address);
	if (!intent)
		return;

	auto_close int spare UNUSED = take_port(SOCK_STREAM, &intent->tcp_bind, &out->free_address);
	auto_close int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
	out->leaked_fd = fcntl(null, F_DUPFD, LEAKED_FD_FROM);
	set_segment(out);
	setenv(BAIT_VARIABLE, "bait", 1);
}

void bait_clear(struct bait *bait)
{
	if (bait->folder)
		tree_remove(AT_FDCWD, bait->folder);
	child_kill(bait->janitor);
	free(take_ptr(&bait->folder));
	if (bait->attached)
		shmdt(take_ptr(&bait->attached));
	fd_close(&bait->folder_fd);
	fd_close(&bait->leaked_fd);
	fd_close(&bait->tcp);
	fd_close(&bait->udp);
	unsetenv(BAIT_VARIABLE);
}
