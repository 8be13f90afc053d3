// SPDX-License-Identifier: 0BSD
/* The parts of the vm route that need no guest. */
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>

#include "base/text.h"
#include "routes/launch/vm/console.h"
#include "routes/launch/vm/frame.h"
#include "routes/launch/vm/job.h"

TEST(frames_survive_any_division)
{
	static char payload[FRAME_CHUNK];
	uint64_t seed = 7, replay = seed;
	struct frame frame;
	int pair[2], received = 0;

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair), 0);
	struct channel guest = { .fd = pair[0], .peer = FRAME_FROM_HOST };
	struct channel host = { .fd = pair[1], .peer = FRAME_FROM_GUEST };
	for (size_t i = 0; i < sizeof(payload); i++)
		payload[i] = (char)(i * 31);
	for (int i = 0; i < 200; i++)
		channel_put(&guest, FRAME_OUTPUT, payload, 1 + random_below(&seed, FRAME_CHUNK));
	while (received < 200) {
		assert_int_equal(channel_send(&guest), 0);
		assert_true(channel_receive(&host));
		for (; channel_next(&host, &frame, NULL) == 1; received++) {
			assert_int_equal(frame.len, 1 + random_below(&replay, FRAME_CHUNK));
			assert_memory_equal(frame.data, payload, frame.len);
		}
		assert_in_range(host.received.len, 0, 2 * FRAME_CHUNK + FRAME_HEADER);
	}
	close(pair[0]);
	assert_false(channel_receive(&host));
	close(pair[1]);
	channel_free(&guest);
	channel_free(&host);
}

TEST(a_bad_header_is_refused_before_its_payload)
{
	static const uint32_t headers[][2] = {
		{ 0, 0 },	   { FRAME_TYPE_END, 0 }, { UINT32_MAX, 0 },
		{ FRAME_JOB, 8 },  { FRAME_SIGNAL, 4 },	  { FRAME_OUTPUT, FRAME_CHUNK + 1 },
		{ FRAME_EXIT, 3 }, { FRAME_READY, 1 },	  { FRAME_STATE, UINT32_MAX },
	};

	for (size_t i = 0; i < ARRAY_LEN(headers); i++) {
		AUTO(channel_free) struct channel host = { .fd = -1, .peer = FRAME_FROM_GUEST };
		struct frame frame;

		strbuf_add(&host.received, headers[i], FRAME_HEADER);
		assert_int_equal(channel_next(&host, &frame, NULL), -1);
	}
}

TEST(a_job_of_any_bytes_comes_back_whole)
{
	uint64_t seed = 11;

	for (int round = 0; round < 300; round++) {
		AUTO(job_free) struct job sent = { .numbers.uid = round }, got = { 0 };
		auto_strbuf struct strbuf bytes = { 0 }, again = { 0 };
		char text[40];

		for (int i = 0; i < 5; i++) {
			random_text(&seed, NULL, text, sizeof(text));
			strlist_add(&sent.argv, text);
			strlist_add(&sent.env, text);
			layout_place(&sent.layout, random_below(&seed, PLACE_LINK + 1),
				     layout_share(&sent.layout, text, i % 2), text, text);
		}
		sent.workdir = strdup(text);
		job_encode(&sent, &bytes);
		assert_int_equal(job_decode(bytes.data, bytes.len, &got, NULL), 0);
		assert_int_equal(got.numbers.uid, round);
		assert_string_equal(got.argv.items[4], text);
		job_encode(&got, &again);
		assert_int_equal(again.len, bytes.len);
		assert_memory_equal(again.data, bytes.data, bytes.len);
	}
}

TEST(every_bit_moves_the_checksum)
{
	unsigned char bytes[101] = { 0 };
	uint64_t clean = boot_checksum(bytes, sizeof(bytes));

	for (size_t bit = 0; bit < 8 * sizeof(bytes); bit++) {
		bytes[bit / 8] ^= 1 << bit % 8;
		assert_int_not_equal(boot_checksum(bytes, sizeof(bytes)), clean);
		bytes[bit / 8] = 0;
	}
	assert_int_not_equal(boot_checksum(bytes, sizeof(bytes) - 1), clean);
}

TEST(a_release_is_named_by_whole_parts)
{
	assert_true(kernel_release_matches("6.1.0-59-amd64", "6.1"));
	assert_true(kernel_release_matches("6.12.9+deb12-amd64", "6.12.9"));
	assert_true(kernel_release_matches("6.1.0-59-amd64", "6.1.0-59-amd64"));
	assert_false(kernel_release_matches("6.12.9+deb12-amd64", "6.1"));
	assert_false(kernel_release_matches("6.1", "6.1.0"));
}

TEST(a_panic_is_quoted_without_its_backtrace)
{
	auto_strbuf struct strbuf log = { 0 };

	strbuf_puts(&log, CONSOLE_INIT
		    "cannot load module 2: Exec format error\r\n"
		    "[    1.52] Kernel panic - not syncing: Attempted to kill init!\r\n"
		    "[    1.53] Call Trace:\r\n");
	auto_free char *account = console_explain(&log);
	assert_string_equal(account,
			    "likely cause: the modules are not this kernel's; the console ends: "
			    "\"heptad init: cannot load module 2: Exec format error\" "
			    "\"Kernel panic - not syncing: Attempted to kill init!\"");
}

static size_t obstacles_for(const char *settings, bool jailed, struct layout *out)
{
	auto_intent struct intent intent = INTENT_DEFAULT;
	AUTO(assessment_free) struct assessment refusals = { 0 };
	auto_strlist struct strlist words = { 0 };

	strlist_split(&words, settings, " ");
	for (size_t i = 0; i + 1 < words.count; i += 2)
		assert_int_equal(
			intent_set(&intent, words.items[i], words.items[i + 1], "test", NULL), 0);
	layout_make(&intent, jailed, out, &refusals);
	return refusals.obstacle_count;
}

TEST(what_only_the_jail_enforces_is_refused_without_it)
{
	static const struct {
		const char *settings;
		size_t jailed, bare;
	} cases[] = {
		{ "ro /var rw /var/tmp", 0, 0 },
		{ "rw /var ro /var/tmp", 0, 1 },
		{ "ro /var tmp /var/tmp", 0, 1 },
		{ "tmp /var/tmp", 0, 0 },
		{ "overlay /var/tmp", 0, 1 },
		{ "rw /etc/passwd", 0, 1 },
		{ "ro /etc/passwd", 0, 0 },
		{ "device /dev/null", 1, 1 },
		{ "ro /sys", 1, 1 },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		AUTO(layout_free) struct layout jailed = { 0 }, bare = { 0 };

		assert_int_equal(obstacles_for(cases[i].settings, true, &jailed), cases[i].jailed);
		assert_int_equal(obstacles_for(cases[i].settings, false, &bare), cases[i].bare);
	}
}

TEST(the_hosts_root_is_never_exported_whole)
{
	AUTO(layout_free) struct layout layout = { 0 };

	obstacles_for("ro /", true, &layout);
	assert_true(layout.share_count > 2);
	for (size_t i = 0; i < layout.share_count; i++) {
		assert_false(text_among(layout.shares[i].path, "/ /proc /sys /dev /tmp"));
		assert_false(layout.shares[i].writable);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(frames_survive_any_division),
		cmocka_unit_test(a_bad_header_is_refused_before_its_payload),
		cmocka_unit_test(a_job_of_any_bytes_comes_back_whole),
		cmocka_unit_test(every_bit_moves_the_checksum),
		cmocka_unit_test(a_release_is_named_by_whole_parts),
		cmocka_unit_test(a_panic_is_quoted_without_its_backtrace),
		cmocka_unit_test(what_only_the_jail_enforces_is_refused_without_it),
		cmocka_unit_test(the_hosts_root_is_never_exported_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
