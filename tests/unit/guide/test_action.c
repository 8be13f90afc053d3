// SPDX-License-Identifier: 0BSD
/* Details in prose and in snippets: missing ones, hostile ones, and the order of runtimes. */
#include "tests/unit/unit.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "guide/action.h"
#include "guide/template.h"

#define auto_advice AUTO(advice_free)

static char *snippet_of(const char *id, const struct details *details, const char *runtime)
{
	auto_advice struct advice advice = { 0 };

	advice_build(entry_find(id), details, runtime, &advice);
	return xstrdup(advice.actions[0].snippet ? advice.actions[0].snippet : "none");
}

TEST(prose_reads_well_without_its_details)
{
	static const char text[] = "{cap|It}[[ at {mount}]] and {cap.bare|so on}.";
	auto_free char *full = template_prose(
		text, &(struct details){
			      .of = { [DETAIL_CAP] = "CAP_KILL", [DETAIL_MOUNT] = "/[[{cap}]]" } });
	auto_free char *bare = template_prose(text, NULL);

	assert_string_equal(full, "CAP_KILL at /[[{cap}]] and KILL.");
	assert_string_equal(bare, "It and so on.");
}

TEST(each_language_gets_its_own_quoting)
{
	static const struct {
		const char *runtime;
		char *path;
		const char *snippet;
	} cases[] = {
		{ "bwrap", "/a b/f", "--bind '/a b' '/a b'" },
		{ "systemd", "/a \"%h/f", "[Service]\nReadWritePaths=\"/a \\\"%%h\"" },
		{ "compose", "/a\"]/f", "tmpfs: [\"/a\\\"]\"]" },
		{ "systemd", "/a\nUser=root/f", "none" },
		{ "compose", "/${HOME}/f", "none" },
		{ "docker", "/a:exec/f", "none" },
		{ "bwrap", NULL, "none" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct details details = { .of[DETAIL_PATH] = cases[i].path };
		auto_free char *snippet = snippet_of("mount-readonly", &details, cases[i].runtime);

		assert_string_equal(snippet, cases[i].snippet);
	}
}

TEST(a_value_survives_json_whole_or_not_at_all)
{
	uint64_t seed = 3;

	for (int round = 0; round < 2000; round++) {
		char value[12];

		random_text(&seed, round % 2 ? NULL : "a\"\\ {}[],$%", value, sizeof(value));

		auto_free char *snippet = snippet_of(
			"seccomp-errno", &(struct details){ .of[DETAIL_CALL] = value }, "docker");
		auto_json json_t *rule = json_loads(snippet, 0, NULL);

		if (!text_equal(snippet, "none"))
			assert_string_equal(json_string_value(json_array_get(
						    json_object_get(rule, "names"), 0)),
					    value);
	}
}

/* Within quotes, the quotes that escape_shell() adds would end them. */
TEST(no_shell_line_puts_a_placeholder_in_quotes)
{
	const struct entry *entry;

	for (size_t i = 0; (entry = entry_at(i)); i++) {
		for (size_t j = 0; j < entry->fix_count; j++) {
			const struct strlist *lines = &entry->fixes[j].lines;
			auto_free char *text = strlist_join(lines, "\n");
			char quote = 0;

			for (const char *at = text; *text == '$' && *at; at++) {
				if (quote ? *at == quote : *at == '\'' || *at == '"')
					quote = quote ? 0 : *at;
				if (quote && *at == '{' &&
				    strchr("|}",
					   at[1 + strspn(at + 1, "abcdefghijklmnopqrstuvwxyz.")]))
					fail_msg("%s: %s", entry->id, text);
			}
			assert_int_equal(quote, 0);
		}
	}
}

TEST(a_command_of_two_lines_is_left_out_whole)
{
	auto_free char *snippet = snippet_of("device-cgroup", &(struct details){ 0 }, "oci");

	assert_string_equal(snippet, "none");
}

TEST(the_runtime_comes_first_and_the_host_stands_in)
{
	struct details details = {
		.of = { [DETAIL_LIMIT] = "RLIMIT_NOFILE", [DETAIL_WANT] = "unlimited" }
	};
	auto_free char *unit = snippet_of("rlimit", &details, "systemd");
	auto_free char *flag = snippet_of("rlimit", &details, "Docker");
	auto_free char *command = snippet_of("rlimit", &details, "bubblewrap");

	assert_string_equal(unit, "[Service]\nLimitNOFILE=infinity");
	assert_string_equal(flag, "--ulimit nofile=-1");
	assert_string_equal(command, "prlimit --nofile=unlimited: COMMAND");
}

TEST(advice_survives_json)
{
	auto_advice struct advice built = { 0 }, loaded = { 0 };
	auto_json json_t *first = json_object(), *second = json_object();

	advice_build(entry_find("cap-missing"), NULL, "podman", &built);
	advice_to_json(&built, first);
	advice_from_json(first, &loaded);
	advice_to_json(&loaded, second);
	assert_int_equal(loaded.count, built.count);
	assert_true(json_equal(first, second));
}

TEST(launch_settings_need_their_details)
{
	auto_strlist struct strlist settings = { 0 };

	advice_launch(entry_find("cap-missing"), &(struct details){ 0 }, &settings);
	advice_launch(entry_find("cap-missing"), &(struct details){ .of[DETAIL_CALL] = "mount" },
		      &settings);
	assert_int_equal(settings.count, 1);
	assert_string_equal(settings.items[0], "allow-mount=yes");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(prose_reads_well_without_its_details),
		cmocka_unit_test(each_language_gets_its_own_quoting),
		cmocka_unit_test(a_value_survives_json_whole_or_not_at_all),
		cmocka_unit_test(no_shell_line_puts_a_placeholder_in_quotes),
		cmocka_unit_test(a_command_of_two_lines_is_left_out_whole),
		cmocka_unit_test(the_runtime_comes_first_and_the_host_stands_in),
		cmocka_unit_test(advice_survives_json),
		cmocka_unit_test(launch_settings_need_their_details),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
