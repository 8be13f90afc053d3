// SPDX-License-Identifier: 0BSD
/* The importers, and the comparison of two filters. */
#include "tests/unit/unit.h"

#include <linux/capability.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/intent/import.h"
#include "routes/verify/witnesses.h"

static const struct unit_host host = {
	"root:x:0:0::/:/bin/sh\nweb:x:33:34::/:/bin/sh\n",
	"staff:x:50:\n",
	"@default\n    # Always allowed\n    exit\n\n@io\n    read\n    @more\n\n@more\n    write\n",
};

static void read_unit(const char *directives, struct intended *out)
{
	auto_free char *text = xasprintf("[Service]\n%s", directives);

	assert_int_equal(import_format_of(text), IMPORT_SYSTEMD);
	assert_int_equal(import_systemd(text, "a.service", &host, out, NULL), 0);
}

static enum call_rule rule_for(const struct intended *intended, const char *call)
{
	return intended->filter.rules[ABI_NATIVE][arch_call_number(ARCH_NATIVE, call)];
}

TEST(later_directives_add_take_away_and_reset)
{
	auto_intended struct intended unit = { 0 };

	read_unit(
		"User=web\nCapabilityBoundingSet=CAP_KILL CAP_CHOWN\nCapabilityBoundingSet=~CAP_CHOWN\n"
		"ReadOnlyPaths=/gone\nReadOnlyPaths=\nReadOnlyPaths=\"/a b\" \\\n  -/c/\n"
		"SystemCallFilter=@io\nSystemCallFilter=~read:EPERM\nCPUQuota=150%\nMemoryMax=10%\n"
		"LimitNOFILE=10:20\n[Install]\nUser=root\n",
		&unit);
	assert_true(unit.identity.uid == 33 && unit.identity.gid == 34);
	assert_int_equal(unit.caps[CAPS_BOUNDING], 1 << CAP_KILL);
	assert_int_equal(unit.caps[CAPS_EFFECTIVE], 0);
	assert_int_equal(unit.mount_count, 2);
	assert_string_equal(unit.mounts[0].path, "/a b");
	assert_string_equal(unit.mounts[1].path, "/c");
	assert_true(rule_for(&unit, "write") == RULE_PERMITTED &&
		    rule_for(&unit, "exit") == RULE_PERMITTED);
	assert_true(rule_for(&unit, "read") == RULE_DENIED &&
		    rule_for(&unit, "mount") == RULE_DENIED);
	assert_int_equal(unit.limits[CGROUP_CPU], 1500);
	assert_int_equal(unit.hard_rlimits[RLIMIT_NOFILE], 20);
	assert_true(unit.unchecked.count == 1 && strlist_has(&unit.unchecked, "MemoryMax="));
}

TEST(a_group_that_cannot_be_spelled_out_is_not_guessed)
{
	auto_intended struct intended unit = { 0 };

	read_unit("SystemCallFilter=@system-service\n", &unit);
	assert_true(unit.filter.required && unit.filter.unknown);
	assert_int_equal(rule_for(&unit, "read"), RULE_UNSTATED);
}

/* A profile that allows clone() when these flags are clear, and nothing else. */
static void read_profile(uint64_t mask, struct intended *out)
{
	auto_free char *text = xasprintf(
		"{\"ociVersion\": \"1\", \"linux\": {\"seccomp\": {\"defaultAction\": \"SCMP_ACT_ERRNO\", "
		"\"syscalls\": [{\"names\": [\"clone\"], \"action\": \"SCMP_ACT_ALLOW\", \"args\": "
		"[{\"index\": 0, \"value\": %llu, \"op\": \"SCMP_CMP_MASKED_EQ\"}]}]}}}",
		(unsigned long long)mask);

	assert_int_equal(import_oci(text, "config.json", out, NULL), 0);
}

TEST(one_bit_of_difference_in_a_mask_is_found)
{
	uint64_t seed = 3;

	for (int i = 0; i < 200; i++) {
		uint64_t bit = 1ULL << random_below(&seed, 64),
			 mask = random_below(&seed, UINT64_MAX) | bit;
		auto_intended struct intended strict = { 0 }, lax = { 0 };
		int number = arch_call_number(ARCH_NATIVE, "clone");

		read_profile(mask, &strict);
		read_profile(mask & ~bit, &lax);
		const struct filter a = { &strict.filter.program, 1, NULL },
				    b = { &lax.filter.program, 1, NULL };
		struct call_contrast looser = call_contrast(&a, &b, ARCH_NATIVE, number);
		struct call_contrast tighter = call_contrast(&b, &a, ARCH_NATIVE, number);
		assert_true(looser.looser && !looser.tighter && looser.witness.args[0] & bit);
		assert_true(tighter.tighter && !tighter.looser);
	}
}

TEST(a_damaged_file_is_read_or_refused_by_name)
{
	static const char *const files[] = {
		"{\"ociVersion\": \"1\",\n\"process\": {\"user\": {\"uid\": 1}},\n\"mounts\": [{\"destination\": "
		"\"/a\", \"options\": [\"ro\"]}],\n\"linux\": {\"namespaces\": [{\"type\": \"pid\"}]}}",
		"[Service]\nBindPaths=/a:/b \"/c\"\nSystemCallFilter=~@io\nTasksMax=5\nProtectHome=tmpfs\n",
	};
	uint64_t seed = 9;

	for (int i = 0; i < 4000; i++) {
		auto_free char *text = xstrdup(files[i % 2]);
		auto_intended struct intended out = { 0 };
		struct error err;

		text[random_below(&seed, strlen(text))] =
			"\"\\[]{}:,=~@ \n1x"[random_below(&seed, 15)];
		if ((i % 2 ? import_systemd(text, "file", &host, &out, &err)
			   : import_oci(text, "file", &out, &err)) < 0)
			assert_true(text_starts(err.text, "file:"));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(later_directives_add_take_away_and_reset),
		cmocka_unit_test(a_group_that_cannot_be_spelled_out_is_not_guessed),
		cmocka_unit_test(one_bit_of_difference_in_a_mask_is_found),
		cmocka_unit_test(a_damaged_file_is_read_or_refused_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
