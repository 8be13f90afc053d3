// SPDX-License-Identifier: 0BSD
/* The compiled filter, run in user space, against the policy that it was compiled from. */
#include "tests/unit/unit.h"

#include <linux/net.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "probes/arch.h"
#include "probes/state/bpf.h"
#include "routes/launch/filter.h"

static uint32_t answer(const struct filter *filter, uint32_t arch, int number, uint64_t first)
{
	struct bpf_program program = { filter->code, filter->length };
	struct seccomp_data call = { number, arch, .args = { first, SOCK_STREAM } };

	return bpf_evaluate(&program, &call).action;
}

static void check_policy(const struct call_policy *policy)
{
	static const uint32_t arches[] = { ARCH_NATIVE, ARCH_COMPAT };
	static const uint32_t actions[] = { SECCOMP_RET_ERRNO | ENOSYS, SECCOMP_RET_ERRNO | EPERM,
					    SECCOMP_RET_ALLOW, SECCOMP_RET_ALLOW };
	AUTO(filter_free) struct filter filter = { 0 };
	char name[32];

	assert_int_equal(filter_for(policy, &filter, NULL), 0);
	for (size_t i = 0; i < ARRAY_LEN(arches); i++) {
		for (int number = 0; number < 2 * ARCH_CALL_LIMIT; number++) {
			arch_call_name(arches[i], number, name);
			/* 2 is harmless as flags, and names AF_INET, socketcall's bind and ipc's
			 * semget. */
			if (answer(&filter, arches[i], number, 2) !=
			    actions[call_policy_verdict(policy, name)])
				fail_msg("options %#x, %s on %#x", policy->options, name,
					 arches[i]);
		}
	}
	/* x32 calls have the native architecture, and a high bit in their number. */
	assert_int_equal(answer(&filter, ARCH_NATIVE, 0x40000000, 0), SECCOMP_RET_ERRNO | ENOSYS);
}

TEST(every_call_gets_the_policys_answer)
{
	check_policy(&(struct call_policy){ 0 });
	for (unsigned option = 1; option <= CALLS_PACKET; option <<= 1)
		check_policy(&(struct call_policy){ .options = option });
	check_policy(&(struct call_policy){ .options = 2 * CALLS_PACKET - 1 });
}

static void check_same_answers(const struct filter *a, const struct filter *b, uint32_t arch,
			       int number)
{
	static const uint64_t telling[] = { S_ISUID,   S_ISGID,	  CLONE_NEWUSER,
					    TIOCSTI,   TIOCLINUX, MSG_FASTOPEN,
					    256,       262,	  1ULL << 32 | AF_INET,
					    UINT64_MAX };
	enum { SMALL = 48 }; /* families, and the calls of socketcall and ipc */

	for (size_t i = 0; i < 4 * (SMALL + ARRAY_LEN(telling)); i++) {
		struct seccomp_data call = { .nr = number, .arch = arch };

		call.args[i % 4] = i / 4 < SMALL ? i / 4 : telling[i / 4 - SMALL];
		struct bpf_outcome first =
			bpf_evaluate(&(struct bpf_program){ a->code, a->length }, &call);
		struct bpf_outcome second =
			bpf_evaluate(&(struct bpf_program){ b->code, b->length }, &call);
		if (first.action != second.action)
			fail_msg("call %d on %#x, case %zu", number, arch, i);
		if (!first.read_arguments && !second.read_arguments)
			return;
	}
}

TEST(a_shortened_filter_gives_the_same_answers)
{
	static const unsigned options[] = { 0, CALLS_NO_SETID, CALLS_PLAIN_TCP,
					    CALLS_NO_SETID | CALLS_PLAIN_TCP,
					    2 * CALLS_PACKET - 1 };
	static const uint32_t arches[] = { ARCH_NATIVE, ARCH_COMPAT, 0 };
	static const int bases[] = { -8, 0xf0000 /* ARM's own calls */, 0x40000000 /* x32 */ };

	for (size_t i = 0; i < ARRAY_LEN(options); i++) {
		struct call_policy policy = { .options = options[i] };
		AUTO(filter_free) struct filter whole = { 0 }, shortened = { 0 };

		assert_int_equal(filter_compile(&policy, &whole, NULL), 0);
		assert_int_equal(filter_compile(&policy, &shortened, NULL), 0);
		assert_int_equal(filter_shorten(&policy, &shortened, NULL), 0);
		assert_true(shortened.length < whole.length);
		for (size_t j = 0; j < ARRAY_LEN(arches) * ARRAY_LEN(bases); j++)
			for (int number = 0; number < 2 * ARCH_CALL_LIMIT; number++)
				check_same_answers(&whole, &shortened,
						   arches[j % ARRAY_LEN(arches)],
						   bases[j / ARRAY_LEN(arches)] + number);
	}
}

TEST(calls_that_libseccomp_cannot_name_can_be_added_and_removed)
{
	auto_strlist struct strlist allowed = { 0 }, denied = { 0 };

	strlist_split(&allowed, "open_tree_attr keyctl clone3 socket", " ");
	strlist_split(&denied, "mseal ioctl connect", " ");
	check_policy(&(struct call_policy){ 0, &allowed, &denied });
}

TEST(socketcall_is_no_way_around_a_rule)
{
	auto_strlist struct strlist denied = { 0 };
	AUTO(filter_free) struct filter filter = { 0 };
	char name[32];

	arch_call_name(ARCH_COMPAT, 102, name);
	if (strcmp(name, "socketcall") != 0)
		skip();
	strlist_add(&denied, "connect");
	assert_int_equal(filter_for(&(struct call_policy){ .denied = &denied }, &filter, NULL), 0);
	assert_int_equal(answer(&filter, ARCH_COMPAT, 102, SYS_SOCKET),
			 SECCOMP_RET_ERRNO | EAFNOSUPPORT);
	assert_int_equal(answer(&filter, ARCH_COMPAT, 102, SYS_CONNECT), SECCOMP_RET_ERRNO | EPERM);
	assert_int_equal(answer(&filter, ARCH_COMPAT, 102, SYS_SEND), SECCOMP_RET_ALLOW);
}

TEST(the_precompiled_filter_is_the_compiled_one)
{
	AUTO(filter_free) struct filter built = { 0 }, fresh = { 0 };

	assert_int_equal(filter_for(&(struct call_policy){ 0 }, &built, NULL), 0);
	assert_int_equal(filter_compile(&(struct call_policy){ 0 }, &fresh, NULL), 0);
	if (built.length != fresh.length) /* a cross build has no copy */
		assert_int_equal(filter_shorten(&(struct call_policy){ 0 }, &fresh, NULL), 0);
	assert_int_equal(built.length, fresh.length);
	assert_memory_equal(built.code, fresh.code, built.length * sizeof(*built.code));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_call_gets_the_policys_answer),
		cmocka_unit_test(calls_that_libseccomp_cannot_name_can_be_added_and_removed),
		cmocka_unit_test(socketcall_is_no_way_around_a_rule),
		cmocka_unit_test(a_shortened_filter_gives_the_same_answers),
		cmocka_unit_test(the_precompiled_filter_is_the_compiled_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
