// SPDX-License-Identifier: 0BSD
/* Plays the workloads that no shell command can: workload MODE [ARGUMENT]. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void touch(const char *path)
{
	close(open(path, O_WRONLY | O_CREAT, 0666));
}

static void *touch_in_thread(void *path)
{
	touch(path);
	return NULL;
}

static int threads(const char *unused)
{
	static char *const names[] = { "thread-a", "thread-b", "thread-c" };
	pthread_t ids[3];

	(void)unused;
	for (int i = 0; i < 3; i++)
		pthread_create(&ids[i], NULL, touch_in_thread, names[i]);
	for (int i = 0; i < 3; i++)
		pthread_join(ids[i], NULL);
	return 0;
}

static void *run_shell(void *script)
{
	execl("/bin/sh", "sh", "-c", script, NULL);
	_exit(99);
}

static int exec_from_thread(const char *script)
{
	pthread_t id;

	pthread_create(&id, NULL, run_shell, (void *)script);
	return pause();
}

static void *outlive_leader(void *leader)
{
	pthread_join(*(pthread_t *)leader, NULL);
	touch("after-leader");
	exit(6);
}

static int leader_exits(const char *unused)
{
	static pthread_t leader;
	pthread_t id;

	(void)unused;
	leader = pthread_self();
	pthread_create(&id, NULL, outlive_leader, &leader);
	pthread_exit(NULL);
}

static int spawn(const char *script)
{
	int status = 0;

	if (vfork() == 0) { /* NOLINT: vfork is what is being tested */
		execl("/bin/sh", "sh", "-c", script, NULL);
		_exit(99);
	}
	wait(&status);
	return WEXITSTATUS(status);
}

static int relative(const char *unused)
{
	(void)unused;
	mkdir("top", 0777);
	mkdir("top/inner", 0777);

	int top = open("top", O_RDONLY | O_DIRECTORY);
	close(openat(top, "by-descriptor", O_WRONLY | O_CREAT, 0666));
	if (chdir("top/inner") < 0)
		return 1;
	touch("./by-cwd");
	touch("../upward");
	renameat(top, "upward", AT_FDCWD, "moved");
	unlinkat(top, "inner/../by-descriptor", 0);
	return open("missing", O_RDONLY) != -1;
}

static int jailed(const char *root)
{
	if (chroot(root) < 0 || chdir("/") < 0)
		return 1;
	touch("/absolute");
	touch("../../relative");
	return 0;
}

/* All of them are alive, and held at a gate, before any makes its call. */
static int crowd(const char *number)
{
	int gate[2], status, failures = 0;
	char name[32];

	if (pipe(gate) < 0)
		return 1;
	for (long i = strtol(number, NULL, 10); i > 0; i--) {
		if (fork() == 0) {
			close(gate[1]);
			failures = (int)read(gate[0], name, 1);
			snprintf(name, sizeof(name), "crowd-%ld", i);
			_exit(failures || mkdir(name, 0777) < 0);
		}
	}
	close(gate[1]);
	while (wait(&status) > 0)
		failures += status != 0;
	return failures != 0;
}

/* Each call names another path. Then it prints its parent's peak memory, in KiB. */
static int flood(const char *number)
{
	char text[128];

	for (long i = strtol(number, NULL, 10); i > 0; i--) {
		snprintf(text, sizeof(text), "/nonexistent/%ld", i);
		open(text, O_RDONLY);
	}
	snprintf(text, sizeof(text), "/proc/%d/status", getppid());
	return execlp("awk", "awk", "/^VmHWM/ { print $2 }", text, NULL);
}

/* The parent leaves once the child sleeps in epoll_wait, which the kernel never restarts. */
static int daemon_waits(const char *fifo)
{
	struct epoll_event event = { .events = EPOLLIN };
	int poller = epoll_create1(0);
	char text[64];

	epoll_ctl(poller, EPOLL_CTL_ADD, open(fifo, O_RDWR), &event);
	pid_t child = fork();
	if (child == 0) {
		for (int fd = 0; fd < 3; fd++)
			close(fd);
		touch(epoll_wait(poller, &event, 1, 60000) == 1 ? "daemon-woke" : "daemon-failed");
		return 0;
	}
	snprintf(text, sizeof(text), "/proc/%d/stat", child);
	for (char state[512] = ""; !strstr(state, ") S "); usleep(1000)) {
		int fd = open(text, O_RDONLY);

		if (read(fd, state, sizeof(state) - 1) < 0)
			return 1;
		close(fd);
	}
	return 0;
}

static int undumpable(const char *path)
{
	prctl(PR_SET_DUMPABLE, 0);
	return unlink(path) < 0 ? errno : 0;
}

#if defined(__x86_64__)
static long call_32(long number, const void *first, const void *second)
{
	__asm__ volatile("int $0x80" : "+a"(number) : "b"(first), "c"(second) : "memory");
	return (int)number;
}

/* Numbers 39, 10 and 102 are getpid, mprotect and getuid to a 64-bit program. */
static int calls_32(const char *unused)
{
	enum { MKDIR = 39, UNLINK = 10, SOCKETCALL = 102 };
	struct {
		char folder[16], file[16];
		struct sockaddr_in address;
		uint32_t args[3];
	} *low = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT,
		      -1, 0);

	(void)unused;
	*low = (typeof(*low)){ "made-32",
			       "victim",
			       { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, { 0 } },
			       { socket(AF_INET, SOCK_STREAM, 0), (uintptr_t)&low->address,
				 sizeof(low->address) } };
	call_32(UNLINK, low->file, NULL);
	call_32(SOCKETCALL, (void *)2 /* bind */, low->args);
	return call_32(MKDIR, low->folder, (void *)0777) != 0;
}
#endif

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(const char *argument);
	} modes[] = {
		{ "threads", threads },
		{ "exec-from-thread", exec_from_thread },
		{ "vfork", spawn },
		{ "leader-exits", leader_exits },
		{ "relative", relative },
		{ "jailed", jailed },
		{ "crowd", crowd },
		{ "flood", flood },
		{ "daemon", daemon_waits },
		{ "undumpable", undumpable },
#if defined(__x86_64__)
		{ "calls-32", calls_32 },
#endif
	};

	for (size_t i = 0; argc > 1 && i < sizeof(modes) / sizeof(*modes); i++)
		if (strcmp(argv[1], modes[i].name) == 0)
			return modes[i].run(argv[2]);
	return 98;
}
