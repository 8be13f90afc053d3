// SPDX-License-Identifier: 0BSD
/* What real messages are read as, and what must hold for any text at all. */
#include "tests/unit/unit.h"

#include <string.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "guide/entry.h"
#include "guide/paste/paste.h"
#include "guide/paste/pattern.h"
#include "guide/paste/strace.h"
#include "guide/paste/usual.h"
#include "guide/paste/vocabulary.h"
#include "probes/arch.h"
#include "probes/trace/calls.h"

#define auto_paste AUTO(paste_free)

/* `first` is the most plausible hypothesis: its call, outcome, and objects. */
static const struct sample {
	const char *text, *first;
} samples[] = {
	{ "bash: ./run.sh: Permission denied", "execve EACCES ./run.sh" },
	{ "./b.sh: line 3: /opt/my app/x: Read-only file system", "openat EROFS /opt/my app/x" },
	{ "bash: ./e.sh: /bin/sh^M: bad interpreter: No such file or directory",
	  "execve ENOENT ./e.sh" },
	{ "sh: 0: Cannot fork", "clone EAGAIN" },
	{ "bash: line 1: echo: write error: No space left on device", "write ENOSPC ." },
	{ "mkdir: cannot create directory ‘/srv/x’: Read-only file system",
	  "mkdirat EROFS /srv/x" },
	{ "ln: failed to create hard link 'new' => 'old': Invalid cross-device link",
	  "linkat EXDEV old new" },
	{ "tar: dev/null: Cannot mknod: Operation not permitted\ntar: a: Cannot open: File exists",
	  "mknodat EPERM dev/null" },
	{ "mount: /mnt: permission denied.", "mount EPERM /mnt none tmpfs" },
	{ "mount: /mnt: unknown filesystem type 'zfs'.", "mount ENODEV /mnt none zfs" },
	{ "mount: permission denied (are you root?)", "mount EPERM . none tmpfs" },
	{ "umount: /mnt: not mounted.", "umount2 EINVAL /mnt" },
	{ "sysctl: permission denied on key \"vm.swappiness\"",
	  "openat EACCES /proc/sys/vm/swappiness" },
	{ "ping: bad address 'a.test'", "connect EAGAIN a.test" },
	{ "curl: (7) Failed to connect to 192.0.2.2 port 81 after 0 ms: Couldn't connect to server",
	  "connect ECONNREFUSED 192.0.2.2:81" },
	{ "  File \"a.py\", line 2, in <module>\n    os.chroot(root)\nPermissionError: [Errno 1] Operation not permitted: '/jail'",
	  "chroot EPERM /jail" },
	{ "OSError: [Errno 18] Invalid cross-device link: 'a' -> 'b'", "renameat2 EXDEV a b" },
	{ "Can't open /etc/x: Permission denied at ./t.pl line 3.", "openat EACCES /etc/x" },
	{ "listen tcp :80: bind: permission denied", "bind EACCES 0.0.0.0:80" },
	{ "rename /tmp/a /data/b: invalid cross-device link", "renameat2 EXDEV /tmp/a /data/b" },
	{ "dial unix /run/a.sock: connect: permission denied",
	  "connect EACCES /run/a.sock /run/a.sock:-1" },
	{ "Error: EROFS: read-only file system, mkdir '/app/.cache'", "mkdirat EROFS /app/.cache" },
	{ "Error: connect EACCES app.sock", "connect EACCES app.sock app.sock:-1" },
	{ "Error: getaddrinfo EAI_AGAIN a.test", "connect EAGAIN a.test" },
	{ "Error: connect ECONNREFUSED ::1:5432", "connect ECONNREFUSED ::1:5432" },
	{ "java.io.FileNotFoundException: /var/a.log (Permission denied)\n\tat java.io.A.b(A.java:1)",
	  "openat EACCES /var/a.log" },
	{ "java.lang.OutOfMemoryError: unable to create native thread: possibly out of memory",
	  "clone3 EAGAIN" },
	{ "error: failed to create directory `/app/target`: Permission denied (os error 13)",
	  "mkdirat EACCES /app/target" },
	{ "msg=\"error mounting \\\"proc\\\" to rootfs at \\\"/proc\\\": flags: 0xe: operation not permitted\"",
	  "mount EPERM /proc proc proc" },
	{ "x.service: Main process exited, code=killed, status=31/SYS", "SIGSYS" },
	{ "web exited with code 137", "SIGKILL" },
	{ "bind(3, {sa_family=AF_INET6, sin6_port=htons(80), inet_pton(AF_INET6, \"::1\", &sin6_addr)}, 28) = -1 EACCES (Permission denied)",
	  "bind EACCES ::1:80" },
	{ "openat(3</srv>, \"a b\", O_RDONLY) = -1 EPERM (Operation not permitted)\nstat(\"/x\", 0x1) = -1 ENOENT (No such file or directory)",
	  "openat EPERM /srv/a b" },
	{ "open(\"/d/f\", O_WRONLY) = 4\nwrite(4, \"x\", 1 <unfinished ...>\ngetpid() = 7\n<... write resumed>) = -1 ENOSPC (No space left on device)",
	  "write ENOSPC /d/f" },
	{ "--- SIGSYS {si_signo=SIGSYS, si_syscall=__NR_fchown} ---\n+++ killed by SIGSYS +++",
	  "fchown SIGSYS" },
	{ "type=SECCOMP msg=audit(1.2:3): comm=\"sed\" sig=31 arch=c000003e syscall=93 code=0x80000000",
	  "fchown SIGSYS" },
};

static char *describe(const struct attempt *attempt)
{
	const char *parts[] = {
		attempt->call,
		attempt->signo ? signal_name(attempt->signo) : errno_name(attempt->errnum),
		attempt->path,
		attempt->path2,
		attempt->name,
	};
	struct address_text address = attempt_address(attempt);
	struct strbuf out = { 0 };

	for (size_t i = 0; i < ARRAY_LEN(parts); i++)
		if (parts[i] && *parts[i])
			strbuf_join(&out, " ", parts[i]);
	if (*address.host)
		strbuf_printf(&out, " %s:%d", address.host, address.port);
	return strbuf_take(&out);
}

static void expect_first(const char *text, const char *expected)
{
	auto_paste struct paste paste = { 0 };

	paste_read(text, &paste);

	auto_free char *first = paste.count ? describe(paste.attempts) : xstrdup("nothing");

	if (!text_equal(first, expected))
		fail_msg("%s\nwas read as: %s\nand not as:  %s", text, first, expected);
}

TEST(real_messages)
{
	for (size_t i = 0; i < ARRAY_LEN(samples); i++)
		expect_first(samples[i].text, samples[i].first);
}

TEST(an_errno_alone)
{
	static const char *const spellings[] = { "EACCES", "eacces", " 13\r\n", "-13",
						 "Permission denied" };

	for (size_t i = 0; i < ARRAY_LEN(spellings); i++)
		expect_first(spellings[i], "EACCES");
	expect_first("159", "SIGSYS");
	expect_first("0", "nothing");
	expect_first("the cat sat on the mat", "nothing");
}

TEST(noise_changes_nothing)
{
	static const char *const starts[] = {
		"",
		"\033[1;31m",
		"2026-01-02T03:04:05.678Z ",
		"[  12.345678] ",
		"web-1  | ",
		"#8 0.412 ",
		"  \t",
		"^[[31m",
	};
	static const char *const ends[] = { "\n", "\r\n", "\033[0m\033[K\n", "  \r\n\r\n" };
	static const char *const noise[] = { "", "Step 3/9 : RUN make\n",
					     "warning: no cache: Permission denied\n", "done.\n" };
	uint64_t seed = 1;

	for (size_t round = 0; round < 20 * ARRAY_LEN(samples); round++) {
		const struct sample *sample = &samples[round % ARRAY_LEN(samples)];
		const char *start = starts[random_below(&seed, ARRAY_LEN(starts))];
		const char *end = ends[random_below(&seed, ARRAY_LEN(ends))];
		auto_strlist struct strlist lines = { 0 };
		auto_strbuf struct strbuf text = { 0 };

		strlist_split(&lines, sample->text, "\n");
		strbuf_puts(&text, noise[random_below(&seed, ARRAY_LEN(noise))]);
		for (size_t i = 0; i < lines.count; i++)
			strbuf_printf(&text, "%s%s%s", start, lines.items[i], end);
		strbuf_puts(&text, noise[random_below(&seed, ARRAY_LEN(noise))]);
		expect_first(text.data, sample->first);
	}
}

TEST(a_message_is_found_anywhere_in_a_long_line)
{
	for (int padding = 0; padding < 4000; padding += 173) {
		auto_strbuf struct strbuf text = { 0 };

		for (int i = 0; i < 2000; i++)
			strbuf_puts(&text, i == padding / 2 ? " mkdir /a/b: read-only file system "
							    : "x ");
		expect_first(text.data, "mkdirat EROFS /a/b");
	}
}

TEST(only_the_text_names_a_call)
{
	static const struct {
		const char *text;
		bool named, grounded;
	} cases[] = {
		{ "ionice: ioprio_set failed: Function not implemented", true, true },
		{ "chroot(\"/\") = -1 EPERM (Operation not permitted)", true, true },
		{ "mount: /mnt: permission denied.", false, true },
		{ "open: No such device", false, false },
		{ "step 2: Cannot allocate memory", false, false },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		auto_paste struct paste paste = { 0 };

		paste_read(cases[i].text, &paste);
		assert_int_not_equal(paste.count, 0);
		assert_int_equal(paste.call_named, cases[i].named);
		assert_int_equal(paste.grounded > 0, cases[i].grounded);
	}
}

TEST(records_and_phrases_name_entries)
{
	static const struct {
		const char *text, *id, *path;
		bool recorded;
	} cases[] = {
		{ "audit: apparmor=\"DENIED\" operation=\"open\" profile=\"p\" name=2F612062 comm=\"cat\"",
		  "apparmor", "/a b", true },
		{ "audit: apparmor=\"ALLOWED\" operation=\"open\" profile=\"p\" name=\"/a\"", NULL,
		  NULL, false },
		{ "avc:  denied  { read } for comm=\"cat\" name=\"f\" scontext=u:r:t:s0 permissive=0",
		  "selinux", NULL, true },
		{ "avc:  denied  { read } for comm=\"cat\" name=\"f\" scontext=u:r:t:s0 permissive=1",
		  NULL, NULL, false },
		{ "type=1326 audit(1.2:3): sig=0 arch=c000003e syscall=165 code=0x7ffc0000", NULL,
		  NULL, false },
		{ "type=1326 audit(1.2:3): sig=0 arch=c000003e syscall=165 code=0x50001",
		  "seccomp-errno", NULL, true },
		{ "type=1423 audit(1.2:3): domain=1a blockers=fs.read_file path=\"/etc/x\"",
		  "landlock-fs", "/etc/x", true },
		{ "[9.1] Memory cgroup out of memory: Killed process 7 (dd)", "cgroup-memory", NULL,
		  true },
		{ "curl: (56) CONNECT tunnel failed, response 403", "proxy-refuses", NULL, false },
		{ "git@a.test: Permission denied (publickey).", "not-confinement", NULL, false },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		auto_paste struct paste paste = { 0 };

		paste_read(cases[i].text, &paste);

		const char *path = paste.details.of[DETAIL_PATH];

		assert_string_equal(paste.entry_id ? paste.entry_id : "",
				    cases[i].id ? cases[i].id : "");
		assert_string_equal(path ? path : "", cases[i].path ? cases[i].path : "");
		assert_int_equal(paste.recorded, cases[i].recorded);
	}
}

TEST(usual_causes_can_give_the_errno)
{
	static const char *const calls[] = { "openat",	"execve",   "mount",	 "clone", "bind",
					     "connect", "setxattr", "setgroups", "ptrace" };
	static char *const paths[] = { "/dev/tty", "/dev/fuse", "/srv/f" };
	size_t answers = 0;

	for (size_t i = 0; i < ARRAY_LEN(calls) * ARRAY_LEN(paths) * ERRNO_LAST; i++) {
		struct attempt attempt = { .errnum = 1 + i % ERRNO_LAST,
					   .path = paths[i / ERRNO_LAST % ARRAY_LEN(paths)] };
		auto_strlist struct strlist ids = { 0 };

		text_copy(attempt.call, sizeof(attempt.call),
			  calls[i / ERRNO_LAST / ARRAY_LEN(paths)]);
		usual_causes(&attempt, &ids);
		for (size_t j = 0; j < ids.count; j++, answers++)
			if (!entry_find(ids.items[j]) ||
			    !entry_produces(entry_find(ids.items[j]), errno_name(attempt.errnum)))
				fail_msg("%s does not give %s", ids.items[j],
					 errno_name(attempt.errnum));
	}
	assert_int_not_equal(answers, 0);
}

TEST(mangled_text_keeps_the_contract)
{
	uint64_t seed = 2;

	for (int round = 0; round < 3000; round++) {
		const char *a = samples[random_below(&seed, ARRAY_LEN(samples))].text;
		const char *b = samples[random_below(&seed, ARRAY_LEN(samples))].text;
		auto_paste struct paste paste = { 0 };
		char junk[8];

		random_text(&seed, round % 2 ? NULL : "\"'`\\()[]{}<>$*:, \n\033", junk,
			    sizeof(junk));

		auto_free char *text = xasprintf("%.*s%s%s", (int)random_below(&seed, strlen(a)), a,
						 junk, b + random_below(&seed, strlen(b)));

		paste_read(text, &paste);
		assert_true(paste.grounded <= paste.count);
		assert_true(!paste.count || paste.line);
		assert_true(!paste.call_named || paste.grounded);
		for (size_t i = 0; i < paste.count; i++)
			assert_true(paste.attempts[i].errnum || paste.attempts[i].signo ||
				    paste.attempts[i].short_write || paste.recorded);
	}
}

static void check_outcomes(const struct rule *rule, const struct strlist *names)
{
	for (size_t i = 0; i < names->count; i++)
		if (!errno_from_name(names->items[i]) && !signal_from_name(names->items[i]) &&
		    !text_equal(names->items[i], "SHORT"))
			fail_msg("[%s]: unknown errno %s", rule->name, names->items[i]);
}

TEST(the_vocabulary_is_sound)
{
	const struct rule *rule;

	assert_int_equal(vocabulary_faults(), 0);
	for (size_t i = 0; (rule = vocabulary_at(i)); i++) {
		check_outcomes(rule, &rule->errnos);
		check_outcomes(rule, &rule->implies);
		if (rule->means && !entry_find(rule->means))
			fail_msg("[%s]: no entry %s", rule->name, rule->means);
		for (size_t j = 0; j < rule->says.count; j++) {
			auto_free char *lower = pattern_lower(rule->says.items[j]);

			assert_string_equal(lower, rule->says.items[j]);
		}
		for (size_t j = 0; j < rule->tries.count; j++) {
			AUTO(attempt_free) struct attempt attempt = { 0 };

			if (!strace_read_call(rule->tries.items[j], &attempt) ||
			    arch_call_number(AUDIT_ARCH_X86_64, attempt.call) < 0)
				fail_msg("[%s]: cannot read %s", rule->name, rule->tries.items[j]);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(real_messages),
		cmocka_unit_test(an_errno_alone),
		cmocka_unit_test(noise_changes_nothing),
		cmocka_unit_test(a_message_is_found_anywhere_in_a_long_line),
		cmocka_unit_test(only_the_text_names_a_call),
		cmocka_unit_test(records_and_phrases_name_entries),
		cmocka_unit_test(usual_causes_can_give_the_errno),
		cmocka_unit_test(mangled_text_keeps_the_contract),
		cmocka_unit_test(the_vocabulary_is_sound),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
