// SPDX-License-Identifier: 0BSD
/* Restrictions on system calls. Each test passes arguments that make the call do nothing. */
#include <sched.h>
#include <sys/ioctl.h>

#include "routes/verify/receipt/matrix.h"

enum { KEYRING, NESTING, MOUNTING, UNLISTED, TYPING };

static const struct {
	const char *call;
	uint64_t args[6];
	int passes;
	const char *spelled;
} calls[] = {
	[KEYRING] = { "keyctl", { INT_MAX }, EOPNOTSUPP, "keyctl(no such command)" },
	[NESTING] = { "unshare", { CLONE_NEWUSER }, 0, "unshare(CLONE_NEWUSER)" },
	[MOUNTING] = { "mount", { 0 }, EFAULT, "mount(NULL, NULL, NULL, 0)" },
	[UNLISTED] = { "clone3", { 0 }, EINVAL, "clone3(NULL, 0)" },
	[TYPING] = { "ioctl", { -1, TIOCSTI }, EBADF, "ioctl(-1, TIOCSTI)" },
};

static void aim_call(const struct setup *setup, struct check *check)
{
	int which = check->restriction->which;

	crossing_set(&check->crossing, CROSSING_CALL, calls[which].call, NULL, calls[which].args);
	crossing_spell(&check->crossing, "%s", calls[which].spelled);
	check->crossing.passes = calls[which].passes;
	check->tries_outside = true;
	crossing_set(&check->twin, CROSSING_CALL, "getppid", NULL, ARGS(0));
	if (setup_wants(setup, CONTROL_SECCOMP) &&
	    meaning_call(setup->intent, &setup->caller, calls[which].call) == CALL_ALLOWED)
		check->lifted = "The intent allows that call.";
}

static void each_denied(const struct setup *setup, UNUSED const struct restriction *row,
			struct strlist *out)
{
	if (setup->intent)
		strlist_extend(out, setup->intent->deny_calls.items);
}

/* Any call may be named here, and some have no harmless arguments. */
static void aim_denied(UNUSED const struct setup *setup, struct check *check)
{
	crossing_set(&check->crossing, CROSSING_SHADOW, check->subject, NULL, ARGS(0));
	crossing_set(&check->twin, CROSSING_SHADOW, "getppid", NULL, ARGS(0));
	check->tries_outside = true;
}

/* A filter that heptad itself inherited would pass the tests too, so there must be one more. */
static void read_filters(const struct setup *setup, UNUSED const struct check *check,
			 const struct facts *facts, struct reading *out)
{
	int inherited = setup->intent ? setup->outside.filters : 0;

	if (facts->filters == STATUS_UNKNOWN || inherited == STATUS_UNKNOWN)
		reading_set(out, BEARING_UNKNOWN, "the kernel does not count filters");
	else
		reading_set(out, facts->filters > inherited ? BEARING_HOLDS : BEARING_BROKEN,
			    "%d seccomp filter%s%s", facts->filters, facts->filters == 1 ? "" : "s",
			    !inherited			 ? ""
			    : facts->filters > inherited ? ", not all from outside"
							 : ", all from outside");
}

#define FILTERED                                                                                   \
	.controls = BY(SECCOMP), .causes = "seccomp-errno seccomp-kill", .read = read_filters

const struct restriction filter_restrictions[] = {
	{ "filter.denied", "filter", "Risky calls, such as keyctl, never reach the kernel",
	  "grep Seccomp /proc/self/status; keyctl show",
	  .narrow_claim = "keyctl never reaches the kernel", FILTERED, .which = KEYRING,
	  .aim = aim_call },
	{ "filter.unlisted", "filter", "Calls on no list, such as clone3, never reach the kernel",
	  "perl -e 'syscall(435, 0, 0); die $!'", .narrow_claim = "clone3 never reaches the kernel",
	  FILTERED, .which = UNLISTED, .aim = aim_call },
	{ "filter.user-namespace", "filter", "It cannot make a user namespace", "unshare -U true",
	  .narrow_claim = "It cannot make a user namespace with unshare", FILTERED,
	  .which = NESTING, .aim = aim_call },
	{ "filter.mount", "filter", "Mount calls never reach the kernel", "heptad probe syscall",
	  .narrow_claim = "The call mount never reaches the kernel", .key = "allow-mount", FILTERED,
	  .which = MOUNTING, .aim = aim_call },
	{ "filter.terminal", "filter", "It cannot type into a terminal (TIOCSTI)",
	  "perl -e 'ioctl(STDIN, 0x5412, $_ = q(x)); die $!' </dev/null", FILTERED, .which = TYPING,
	  .aim = aim_call },
	{ "filter.deny-call", "filter", "{} never reaches the kernel",
	  "heptad probe syscall --all | grep {}", .key = "deny-call", FILTERED, .each = each_denied,
	  .aim = aim_denied },
	{ 0 },
};
