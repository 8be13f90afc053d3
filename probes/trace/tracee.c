// SPDX-License-Identifier: 0BSD
/* Reads what a stopped process passed to a call. */
#include "probes/trace/tracee.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "base/spared.h"
#include "base/strlist.h"
#include "base/text.h"
#include "probes/shadow.h"

/* No page is smaller, so a read that stays within this never spans a hole. */
enum { SMALLEST_PAGE = 4096 };

static void call_without_arguments(const void *number, void *survived)
{
	/* For ptrace 0 is PTRACE_TRACEME, so it gets a request that needs a pid. */
	long first = *(const int *)number == SYS_ptrace ? PTRACE_SEIZE : 0;

	syscall(*(const int *)number, first, 0L, 0L, 0L, 0L, 0L);
	*(bool *)survived = true;
}

/* Whether our own filters let us live through a call that does nothing when given zeros. */
static bool can_survive(int number)
{
	struct child_end end;
	bool survived = !shadow_filter_present();

	if (!survived)
		child_call(call_without_arguments, &number, &survived, sizeof(survived), 2000, &end,
			   NULL);
	return survived;
}

/* Each is asked once. */
enum risky_call { BULK_READ, PTRACE, PIDFD_OPEN, RISKY_CALLS };

static bool may_call(enum risky_call call)
{
	static const int numbers[] = { SYS_process_vm_readv, SYS_ptrace, SYS_pidfd_open };
	static bool asked[RISKY_CALLS], survived[RISKY_CALLS];

	if (!asked[call])
		survived[call] = can_survive(numbers[call]);
	asked[call] = true;
	return survived[call];
}

void tracee_prepare(void)
{
	for (enum risky_call call = 0; call < RISKY_CALLS; call++)
		may_call(call);
}

bool tracee_can_be_traced(void)
{
	/* Asked now, since later the command may have used up the tasks that asking takes. */
	may_call(BULK_READ);
	return may_call(PTRACE);
}

int tracee_pidfd_open(pid_t pid)
{
	return may_call(PIDFD_OPEN) ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
}

static ssize_t read_through_proc(pid_t tid, uint64_t address, void *out, size_t size)
{
	auto_close int dir = tracee_dir_open(tid);
	auto_close int memory = openat(dir, "mem", O_RDONLY | O_CLOEXEC);

	return memory < 0 ? -1 : pread(memory, out, size, (off_t)address);
}

static size_t peek(pid_t tid, uint64_t address, char *out, size_t size)
{
	size_t done = 0;

	while (done < size) {
		size_t skip = (address + done) % sizeof(long);
		size_t len = MIN(sizeof(long) - skip, size - done);

		errno = 0;
		long word = ptrace(PTRACE_PEEKDATA, tid, address + done - skip, NULL);
		if (errno)
			break;
		memcpy(out + done, (char *)&word + skip, len);
		done += len;
	}
	return done;
}

size_t tracee_read(pid_t tid, uint64_t address, void *out, size_t size)
{
	struct iovec ours = { out, size }, theirs = { (void *)address, size };

	if (!address)
		return 0;
	ssize_t got = may_call(BULK_READ) ? process_vm_readv(tid, &ours, 1, &theirs, 1, 0) : -1;
	/* A filter that forbids ptrace usually forbids process_vm_readv with it. */
	if (got < 0)
		got = read_through_proc(tid, address, out, size);
	/* After a change of ids only the tracer's own way in still works. */
	if (got < 0 && may_call(PTRACE))
		return peek(tid, address, out, size);
	return MAX(got, 0);
}

char *tracee_read_string(pid_t tid, uint64_t address)
{
	char text[PATH_MAX];

	for (size_t len = 0; len < sizeof(text);) {
		size_t want = MIN(SMALLEST_PAGE - (address + len) % SMALLEST_PAGE, 256);
		size_t got =
			tracee_read(tid, address + len, text + len, MIN(want, sizeof(text) - len));

		if (!got)
			return NULL;
		if (memchr(text + len, '\0', got))
			return xstrdup(text);
		len += got;
	}
	return NULL;
}

static void read_address(pid_t tid, uint64_t address, uint32_t len, struct attempt *out)
{
	out->address_len = tracee_read(tid, address, &out->address, MIN(len, sizeof(out->address)));
}

static void read_message_address(pid_t tid, uint64_t address, bool compat, struct attempt *out)
{
	uint32_t words[3] = { 0 };

	tracee_read(tid, address, words, sizeof(words));
	if (compat)
		read_address(tid, words[0], words[1], out);
	else
		read_address(tid, (uint64_t)words[1] << 32 | words[0], words[2], out);
}

void tracee_decode(pid_t tid, const char *call, bool compat, const uint64_t args[static 6],
		   struct attempt *out)
{
	const char *letters = call_shape(call)->arguments;

	*out = (struct attempt){ 0 };
	text_copy(out->call, sizeof(out->call), call);
	memcpy(out->args, args, sizeof(out->args));
	for (size_t i = 0; letters[i]; i++) {
		switch (letters[i]) {
		case 'p':
			out->path = tracee_read_string(tid, args[i]);
			break;
		case 'q':
			out->path2 = tracee_read_string(tid, args[i]);
			break;
		case 'n':
			out->name = tracee_read_string(tid, args[i]);
			break;
		case 's':
			out->data = tracee_read_string(tid, args[i]);
			break;
		case 'a':
			read_address(tid, args[i], args[i + 1], out);
			break;
		case 'm':
			read_message_address(tid, args[i], compat, out);
			break;
		case '*':
			/* A 32-bit process lays most structures out differently. */
			if (!compat || attempt_is(out, "openat2 clone3"))
				tracee_read(tid, args[i], out->pointed, sizeof(out->pointed));
			break;
		default:
			break;
		}
	}
}

/* A pidfd's fdinfo gives the number that the procfs in view uses for that process. */
static uint64_t pid_in_procfs(pid_t tid)
{
	char path[64], text[512];
	uint64_t pid = 0;
	auto_close int pidfd = tracee_pidfd_open(tid);

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", pidfd);
	char *line = file_read_line(AT_FDCWD, path, text, sizeof(text)) ? NULL
									: strstr(text, "\nPid:\t");
	if (!line)
		return 0;
	line[1 + strcspn(line + 1, "\n")] = '\0';
	return text_to_u64(line + strlen("\nPid:\t"), &pid) ? pid : 0;
}

int tracee_dir_open(pid_t tid)
{
	auto_free char *self = file_read_link(AT_FDCWD, "/proc/self");
	uint64_t pid = 0;
	char path[32];

	if (!self || !text_to_u64(self, &pid))
		return -1;
	pid = pid == (uint64_t)getpid() ? (uint64_t)tid : pid_in_procfs(tid);
	snprintf(path, sizeof(path), "/proc/%llu", (unsigned long long)pid);
	return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

char *tracee_fd_path(int pid_dir, int fd)
{
	char link[32] = "cwd";

	if (fd != AT_FDCWD)
		snprintf(link, sizeof(link), "fd/%d", fd);
	auto_free char *target = file_read_link(pid_dir, link);
	auto_free char *root = target ? file_read_link(pid_dir, "root") : NULL;
	if (!target || !root)
		return NULL;
	if (target[0] != '/' || text_equal(root, "/"))
		return take_ptr(&target);
	if (!text_path_within(target, root))
		return NULL;
	return xstrdup(target[strlen(root)] ? target + strlen(root) : "/");
}

char *tracee_resolve(int pid_dir, int directory, const char *path)
{
	auto_free char *base =
		path && *path == '/' ? xstrdup("/") : tracee_fd_path(pid_dir, directory);
	auto_strlist struct strlist parts = { 0 };
	struct strbuf out = { 0 };

	if (!base || !path || !*path)
		return take_ptr(&base);
	if (*base != '/')
		return NULL;
	strlist_split(&parts, base, "/");
	strlist_split(&parts, path, "/");
	for (size_t i = 0; i < parts.count; i++)
		if (!text_equal(parts.items[i], "."))
			strbuf_printf(&out, "/%s", parts.items[i]);
	return out.len ? strbuf_take(&out) : xstrdup("/");
}

bool tracee_socket_protocol(int pid_dir, int fd, char out[static 32])
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fd/%d/fd/%d", pid_dir, fd);
	ssize_t len = !spared(SYS_getxattr) ? -1 : getxattr(path, "system.sockprotoname", out, 31);
	out[MAX(len, 0)] = '\0';
	return len > 0;
}
