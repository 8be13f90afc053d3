// SPDX-License-Identifier: 0BSD
/* The shadow filter, under real outer filters in a child. */
#include <errno.h>
#include <seccomp.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/child.h"
#include "probes/shadow.h"
#include "tests/unit/unit.h"

enum { PASSES, REFUSED, NO_SYS, FAKED, KILLED, TRAPPED, BY_ARGUMENT, OTHER_ARGUMENT, CALLS };

struct outcome {
	struct shadow_answer answers[CALLS];
	bool loaded, ran;
};

struct obstacle {
	int number; /* or 0 for none */
	uint32_t action;
};

static void ask_under_filter(const void *context, void *result)
{
	const struct obstacle *obstacle = context;
	struct outcome *out = result;
	char folder[] = "/tmp/heptad-shadow.XXXXXX";
	const struct shadow_call calls[CALLS] = {
		[PASSES] = { SYS_unlinkat, { -100, (uintptr_t)folder, 0x200 } }, /* rmdir */
		[REFUSED] = { SYS_mount },
		[NO_SYS] = { SYS_umount2 },
		[FAKED] = { SYS_swapon },
		[KILLED] = { SYS_swapoff },
		[TRAPPED] = { SYS_acct },
		[BY_ARGUMENT] = { SYS_unshare, { 7 } },
		[OTHER_ARGUMENT] = { SYS_unshare, { 1 } },
	};
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SYS_mount, 0);
	seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SYS_umount2, 0);
	seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), SYS_swapon, 0);
	seccomp_rule_add(filter, SCMP_ACT_KILL_PROCESS, SYS_swapoff, 0);
	seccomp_rule_add(filter, SCMP_ACT_TRAP, SYS_acct, 0);
	seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), SYS_unshare, 1, SCMP_A0(SCMP_CMP_EQ, 7));
	if (obstacle->number)
		seccomp_rule_add(filter, obstacle->action, obstacle->number, 0);
	out->loaded = seccomp_load(filter) == 0 && mkdtemp(folder);
	shadow_ask_all(calls, CALLS, out->answers);
	out->ran = rmdir(folder) < 0;
}

static struct outcome ask(int number, uint32_t action)
{
	struct outcome out = { 0 };
	struct child_end end;

	assert_int_equal(child_call(ask_under_filter, &(struct obstacle){ number, action }, &out,
				    sizeof(out), 60000, &end, NULL),
			 0);
	assert_int_equal(end.status, 0);
	assert_true(out.loaded);
	assert_false(out.ran);
	assert_int_equal(out.answers[REFUSED].verdict, SHADOW_ERRNO);
	assert_int_equal(out.answers[REFUSED].errnum, EPERM);
	assert_int_equal(out.answers[FAKED].verdict, SHADOW_ERRNO);
	assert_int_equal(out.answers[FAKED].errnum, 0);
	assert_int_equal(out.answers[KILLED].verdict, SHADOW_KILLS);
	assert_false(out.answers[KILLED].catchable);
	assert_true(out.answers[TRAPPED].catchable);
	assert_int_equal(out.answers[BY_ARGUMENT].errnum, EACCES);
	return out;
}

TEST(tells_every_action_apart_and_runs_nothing)
{
	const int bystanders[] = { 0, SYS_clone3, SYS_pidfd_open, SYS_ioctl, SYS_sendmsg };

	for (size_t i = 0; i < ARRAY_LEN(bystanders); i++) {
		struct outcome out = ask(bystanders[i], SCMP_ACT_KILL_PROCESS);

		assert_int_equal(out.answers[PASSES].verdict, SHADOW_PASSES);
		assert_int_equal(out.answers[OTHER_ARGUMENT].verdict, SHADOW_PASSES);
		assert_int_equal(out.answers[NO_SYS].errnum, ENOSYS);
	}
}

TEST(without_a_listener_it_never_claims_a_pass)
{
	const uint32_t actions[] = { SCMP_ACT_KILL_PROCESS, SCMP_ACT_TRAP, SCMP_ACT_ERRNO(EPERM) };
	const int needed[] = { SYS_seccomp, SYS_setitimer };

	for (size_t i = 0; i < ARRAY_LEN(actions) * ARRAY_LEN(needed); i++) {
		struct outcome out = ask(needed[i % 2], actions[i / 2]);

		assert_int_equal(out.answers[PASSES].verdict, SHADOW_UNKNOWN);
		assert_true(out.answers[PASSES].passes_or_enosys);
		assert_int_equal(out.answers[NO_SYS].verdict, SHADOW_UNKNOWN);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tells_every_action_apart_and_runs_nothing),
		cmocka_unit_test(without_a_listener_it_never_claims_a_pass),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
