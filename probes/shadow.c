// SPDX-License-Identifier: 0BSD
/* The shadow filter.
 *
 * Of all filters' verdicts the kernel takes the strictest, and KILL, TRAP and ERRNO all outrank
 * USER_NOTIF (seccomp(2)). So a child loads a filter that sends every call to USER_NOTIF, and makes
 * the call. If an outer filter objects, its answer comes back. If none does, the call waits for a
 * supervisor. There is none: a timer interrupts the wait, and EINTR means that the call passed.
 * This needs one task and one descriptor, and no call that a filter could kill heptad itself for.
 */
#include "probes/shadow.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"

/* The child's own calls carry this as their sixth argument, and the shadow filter lets them by. */
#define OWN_CALL 0x6865707461642137ULL
#define SIXTH_ARGUMENT offsetof(struct seccomp_data, args[5])

enum { DEADLINE_MS = 10000, FIRST_TICK_US = 12, LONGEST_TICK_US = 50000 };

/* Ways to load the filter, best first. Without a listener a call that passes gets ENOSYS, which an
 * outer filter's ENOSYS looks just like. */
enum method { WITH_LISTENER, BY_PRCTL, BY_SECCOMP, METHOD_COUNT };

struct batch {
	const struct shadow_call *calls;
	size_t count;
	enum method method;
};

struct progress {
	volatile bool shadowed; /* the filter is loaded, and held back a control call */
	volatile size_t next;
	struct shadow_answer answers[];
};

static volatile sig_atomic_t tick_us, ticked, trapped;

static long arm_timer(void)
{
	struct itimerval once = { .it_value.tv_usec = tick_us };

	return syscall(SYS_setitimer, ITIMER_REAL, &once, NULL, 0L, 0L, OWN_CALL);
}

/* The delay grows until a call completes, so that a slow machine still gets on between ticks. */
static void on_tick(UNUSED int signo)
{
	int saved = errno;

	ticked = true;
	tick_us = MIN(tick_us * 2, LONGEST_TICK_US);
	arm_timer();
	errno = saved;
}

static void on_trap(UNUSED int signo)
{
	trapped = true;
}

static bool load_filter(enum method method)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigreturn, 4, 0),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, SIXTH_ARGUMENT),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)OWN_CALL, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, SIXTH_ARGUMENT + 4),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_CALL >> 32, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
	};
	struct sock_fprog program = { ARRAY_LEN(code), code };
	unsigned long flags = method == WITH_LISTENER ? SECCOMP_FILTER_FLAG_NEW_LISTENER : 0;

	if (method == BY_PRCTL)
		return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0, 0) == 0;
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program, 0L, 0L, 0L) >= 0;
}

static struct shadow_answer unknown(const char *reason)
{
	return (struct shadow_answer){ .reason = reason };
}

static struct shadow_answer make_call(const struct shadow_call *call, enum method method)
{
	const uint64_t *a = call->args;

	if (call->number < 0 || call->number == SYS_rt_sigreturn || a[5] == OWN_CALL)
		return unknown("the shadow filter cannot hold this call back");
	tick_us = FIRST_TICK_US / 2;
	ticked = trapped = false;
	int errnum = syscall(call->number, a[0], a[1], a[2], a[3], a[4], a[5]) < 0 ? errno : 0;

	if (trapped)
		return (struct shadow_answer){ .verdict = SHADOW_KILLS, .catchable = true };
	if (method == WITH_LISTENER && errnum == EINTR && ticked)
		return (struct shadow_answer){ .verdict = SHADOW_PASSES };
	if (method != WITH_LISTENER && errnum == ENOSYS)
		return (struct shadow_answer){
			.passes_or_enosys = true,
			.reason = "with no seccomp listener, a pass looks like a filter's ENOSYS",
		};
	return (struct shadow_answer){ .verdict = SHADOW_ERRNO, .errnum = errnum };
}

/* The control is a call that the child has made already, so the outer filters let it pass. */
static bool enter_shadow(enum method method)
{
	const struct sigaction tick = { .sa_handler = on_tick }, trap = { .sa_handler = on_trap };
	const struct shadow_call control = { .number = SYS_getppid };

	close(STDIN_FILENO); /* room for the listener in a full table */
	child_try_prctl(PR_SET_DUMPABLE, 0);
	child_try_prctl(PR_SET_NO_NEW_PRIVS, 1);
	if (sigaction(SIGALRM, &tick, NULL) < 0 || sigaction(SIGSYS, &trap, NULL) < 0)
		return false;
	if (!load_filter(method) || trapped)
		return false;
	tick_us = FIRST_TICK_US;
	if (method == WITH_LISTENER && (arm_timer() != 0 || trapped))
		return false;

	struct shadow_answer answer = make_call(&control, method);
	return answer.verdict == SHADOW_PASSES || answer.passes_or_enosys;
}

static void ask_in_child(const void *context, void *result)
{
	const struct batch *batch = context;
	struct progress *progress = result;

	progress->shadowed = enter_shadow(batch->method);
	for (size_t i = progress->next; progress->shadowed && i < batch->count; i++) {
		progress->answers[i] = make_call(&batch->calls[i], batch->method);
		progress->next = i + 1;
	}
	syscall(SYS_exit_group, 0L, 0L, 0L, 0L, 0L, OWN_CALL);
}

/* Runs children until every call has an answer. Returns NULL, or why the rest have none. */
static const char *ask_in_children(struct batch *batch, struct progress *progress, size_t size)
{
	while (progress->next < batch->count) {
		struct child_end end;

		if (batch->method == METHOD_COUNT)
			return "a filter is loaded, and no shadow filter can be put beneath it";
		progress->shadowed = false;
		if (child_call(ask_in_child, batch, progress, size, DEADLINE_MS, &end, NULL) < 0)
			return "no child could be forked to ask the filter";
		if (end.timed_out)
			return "the child that asked the filter ran out of time";
		if (!progress->shadowed)
			batch->method++;
		else if (progress->next < batch->count)
			progress->answers[progress->next++] =
				WIFSIGNALED(end.status) && WTERMSIG(end.status) == SIGSYS
					? (struct shadow_answer){ .verdict = SHADOW_KILLS }
					: unknown("the child that asked the filter died");
	}
	return NULL;
}

bool shadow_filter_present(void)
{
	static const char key[] = "\nSeccomp:\t";
	char status[4096];
	const char *mode = NULL;

	/* The file comes first, since a filter may kill for the prctl. */
	if (file_read_line(AT_FDCWD, "/proc/self/status", status, sizeof(status)) >= 0)
		mode = strstr(status, key);
	if (mode)
		return mode[strlen(key)] != '0';
	return prctl(PR_GET_SECCOMP, 0, 0, 0, 0) != 0;
}

void shadow_ask_all(const struct shadow_call *calls, size_t count, struct shadow_answer *out)
{
	if (!shadow_filter_present()) {
		for (size_t i = 0; i < count; i++)
			out[i] = (struct shadow_answer){ .verdict = SHADOW_PASSES };
		return;
	}

	size_t size = sizeof(struct progress) + count * sizeof(*out);
	auto_free struct progress *progress = xcalloc(1, size);
	struct batch batch = { .calls = calls, .count = count };
	const char *trouble = ask_in_children(&batch, progress, size);

	for (size_t i = 0; i < count; i++)
		out[i] = i < progress->next ? progress->answers[i] : unknown(trouble);
}

struct shadow_answer shadow_ask(int number, const uint64_t args[static 6])
{
	struct shadow_call call = { .number = number };
	struct shadow_answer answer;

	memcpy(call.args, args, sizeof(call.args));
	shadow_ask_all(&call, 1, &answer);
	return answer;
}
