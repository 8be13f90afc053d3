// SPDX-License-Identifier: 0BSD
/* Reading, writing and interpreting intents. */
#include "tests/unit/unit.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/intent/meaning.h"
#include "routes/intent/remedy.h"
#include "routes/plan.h"

static struct intent parsed(const char *text)
{
	struct intent intent = INTENT_DEFAULT;
	struct error err = { 0 };

	intent_parse(&intent, text, "a.ini", &err);
	assert_string_equal(err.text, "");
	return intent;
}

TEST(values_read_as_people_write_them)
{
	auto_intent struct intent intent = parsed(
		"[ Intent ] ; title\n  Memory : 512MiB  # half\n\tMAX_OUTPUT=1g\ncpu\u00a0=\u00a0.5\u00a0\n"
		"timeout = 1.5m\nnet = HOST\ntcp-connect = 80, 443\nuser = 7\nredact = On\n"
		"env = A=x#y\npids = 4\npids = none\n");

	assert_int_equal(intent.memory_bytes, 512 * MIB);
	assert_int_equal(intent.max_output_bytes, GIB);
	assert_int_equal(intent.cpu_millis, 500);
	assert_int_equal(intent.timeout_ms, 90000);
	assert_int_equal(intent.pids, 0);
	assert_true(intent.host_network && intent.redact && intent.gid == 7);
	assert_true(intent.tcp_connect.count == 2 && numbers_has(&intent.tcp_connect, 443));
	assert_string_equal(intent.env.items[0], "A=x#y");
	assert_string_equal(intent_origin(&intent, "tcp-connect", "443"), "a.ini:7");
	assert_string_equal(intent_origin(&intent, "root", NULL), "default");
}

TEST(a_bad_value_changes_nothing)
{
	static const char *const bad[][2] = {
		{ "memory", "0" },    { "memory", "-1" },	 { "timeout", "0" },
		{ "timeout", "1e3" }, { "cpu", "0.001" },	 { "user", "4294967295" },
		{ "user", "1:" },     { "tcp-bind", "1 65536" }, { "env", "=a" },
		{ "ro", "" },	      { "redact", "maybe" },	 { "waive", "everything" },
	};
	auto_intent struct intent intent = INTENT_DEFAULT;

	for (size_t i = 0; i < ARRAY_LEN(bad); i++)
		assert_int_equal(intent_set(&intent, bad[i][0], bad[i][1], NULL, NULL), -1);
	assert_true(intent.setting_count == 0 && !intent.tcp_rules);
}

TEST(the_tail_of_a_long_line_is_never_another_setting)
{
	for (int padding = 150; padding < 450; padding++) {
		auto_free char *text =
			xasprintf("#%*swaive = seccomp\nro = /%0*d\n", padding, "", padding, 0);
		auto_intent struct intent intent = parsed(text);

		assert_int_equal(intent.waived, 0);
		assert_int_equal(strlen(intent.grants[0].path), padding + 1);
	}
}

TEST(any_path_survives_saving)
{
	uint64_t seed = 4;

	for (int round = 0; round < 3000; round++) {
		auto_intent struct intent intent = INTENT_DEFAULT;
		char path[40];

		random_text(&seed, round % 2 ? " \"\\;#=x1\n\t\u00a0" : NULL, path, sizeof(path));
		if (intent_set(&intent, "rw", path, NULL, NULL) < 0)
			continue;
		auto_free char *text = intent_format(&intent);
		auto_intent struct intent again = parsed(text);
		assert_int_equal(again.setting_count, 1);
		assert_string_equal(again.grants[0].path, path);
	}
}

TEST(the_last_word_wins_and_tokens_are_left_out)
{
	auto_intent struct intent intent =
		parsed("rw = /a b\nro = /a b\nallow-call = bpf\ndeny-call = bpf\nredact = yes\n"
		       "env = API_TOKEN=hunter2222\nallow-mount = no\n");
	auto_free char *command = intent_command(&intent, "run", (char *[]){ "true", NULL });

	assert_true(intent.grant_count == 1 && intent.grants[0].kind == GRANT_RO);
	assert_int_equal(meaning_call(&intent, &(struct caller){ 0 }, "bpf"), CALL_DENIED);
	assert_string_equal(command,
			    "heptad run --rw '/a b' --ro '/a b' --allow-call bpf --deny-call "
			    "bpf --redact --env API_TOKEN -- true");
	intent_unset(&intent, "ro");
	assert_int_equal(intent.grants[0].kind, GRANT_RW);
}

TEST(paths_mean_what_the_innermost_word_says)
{
	static const struct {
		const char *path;
		enum path_access access;
	} cases[] = {
		{ "/usr/bin", PATH_READ },    { "/usrx", PATH_HIDDEN },
		{ "/run", PATH_HIDDEN },      { "/src/a", PATH_WRITE },
		{ "/src/.git/x", PATH_READ }, { "/tmp/a", PATH_PRIVATE },
		{ "/tmp/in/a", PATH_READ },   { "/dev/null", PATH_DEVICE },
		{ "/dev/kvm", PATH_HIDDEN },  { "/proc/sys/fs", PATH_READ },
		{ "/home/ann", PATH_READ },   { MEANING_HOME, PATH_PRIVATE },
	};
	auto_intent struct intent intent = parsed("ro=/src/.git\nrw=/src\nro=/tmp/in\nro=/home\n");

	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		assert_int_equal(meaning_path(&intent, cases[i].path), cases[i].access);
}

TEST(root_is_never_root_on_the_host_unless_that_is_waived)
{
	static const struct {
		const char *text;
		uid_t caller, uid, host_uid;
	} cases[] = {
		{ "", 0, 65534, 65534 },
		{ "user = 0", 0, 0, 65534 },
		{ "allow-mount = 1", 0, 0, 65534 },
		{ "user = 0\nwaive = namespaces", 0, 65534, 65534 },
		{ "user = 7", 0, 7, 7 },
		{ "waive = root-files", 0, 0, 0 },
		{ "", 9, 9, 9 },
		{ "user = 7", 9, 7, 9 },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		auto_intent struct intent intent = parsed(cases[i].text);
		struct caller caller = { cases[i].caller, cases[i].caller, cases[i].caller == 0 };
		struct identity id = meaning_identity(&intent, &caller);

		assert_int_equal(id.uid, cases[i].uid);
		assert_int_equal(id.host_uid, cases[i].host_uid);
	}
}

TEST(a_diagnosis_loosens_only_what_its_causes_call_for)
{
	struct candidate candidates[] = {
		{ entry_find("cap-missing"), STANDING_PROVEN,
		  .details.of = { [DETAIL_CALL] = "mount", [DETAIL_CAP] = "CAP_SYS_ADMIN" } },
		{ entry_find("no-route"), .standing = STANDING_POSSIBLE },
	};
	struct diagnosis diagnosis = { .candidates = candidates, .candidate_count = 2 };
	auto_intent struct intent intent = INTENT_DEFAULT;
	auto_strlist struct strlist notes = { 0 };

	setenv("HOME", "/home/user", 1);
	strlist_split(&diagnosis.command, "mount -t tmpfs / /var/tmp", " ");
	intent_from_diagnosis(&diagnosis, &intent, &notes);
	strlist_free(&diagnosis.command);
	assert_true(intent.allow_mount && !intent.host_network);
	assert_true(intent.grant_count == 1 && intent.grants[0].kind == GRANT_RO);
	assert_string_equal(intent.grants[0].path, "/var/tmp");
	assert_string_equal(intent_origin(&intent, "allow-mount", NULL), "cap-missing");
}

TEST(a_plan_survives_json)
{
	AUTO(plan_free) struct plan plan = { .isolation = ISOLATION_SHARED_KERNEL }, again = { 0 };

	for (int i = 0; i < ISOLATION_COUNT; i++)
		plan.routes[i] = (struct assessment){ route_for(i), .fit = FIT_UNAVAILABLE + i };
	assessment_refuse(&plan.routes[1],
			  &(struct obstacle){ "a", "b", EPERM, "c", "seccomp-errno", "d", "e" });
	*ARRAY_PUSH(plan.alternatives, plan.alternative_count) =
		(struct alternative){ &namespaces_route, .flags = xstrdup("--waive proc") };
	strlist_add(&plan.alternatives->waivers, "proc");

	auto_json json_t *first = plan_to_json(&plan);
	assert_int_equal(plan_from_json(first, &again, NULL), 0);
	auto_json json_t *second = plan_to_json(&again);
	assert_true(json_equal(first, second));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_read_as_people_write_them),
		cmocka_unit_test(a_bad_value_changes_nothing),
		cmocka_unit_test(the_tail_of_a_long_line_is_never_another_setting),
		cmocka_unit_test(any_path_survives_saving),
		cmocka_unit_test(the_last_word_wins_and_tokens_are_left_out),
		cmocka_unit_test(paths_mean_what_the_innermost_word_says),
		cmocka_unit_test(root_is_never_root_on_the_host_unless_that_is_waived),
		cmocka_unit_test(a_diagnosis_loosens_only_what_its_causes_call_for),
		cmocka_unit_test(a_plan_survives_json),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
