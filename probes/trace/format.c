// SPDX-License-Identifier: 0BSD
/* Attempts as text. */
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>

#include "base/names.h"
#include "base/strbuf.h"
#include "probes/trace/calls.h"

enum { BRIEF_STRING_LIMIT = 200 };

struct flag_name {
	uint64_t bits;
	const char *name; /* NULL ends a table */
};

/* clang-format off */
#define FLAG(name) { name, #name }
/* clang-format on */

/* O_TMPFILE includes O_DIRECTORY, so it comes first. */
static const struct flag_name open_flags[] = {
	FLAG(O_WRONLY), FLAG(O_RDWR),	  FLAG(O_CREAT),     FLAG(O_EXCL),     FLAG(O_TRUNC),
	FLAG(O_APPEND), FLAG(O_TMPFILE),  FLAG(O_DIRECTORY), FLAG(O_NOFOLLOW), FLAG(O_PATH),
	FLAG(O_NOCTTY), FLAG(O_NONBLOCK), FLAG(O_NOATIME),   FLAG(O_CLOEXEC),  { 0 },
};

static const struct flag_name clone_flags[] = {
	FLAG(CLONE_NEWUSER),
	FLAG(CLONE_NEWNS),
	FLAG(CLONE_NEWPID),
	FLAG(CLONE_NEWNET),
	FLAG(CLONE_NEWIPC),
	FLAG(CLONE_NEWUTS),
	FLAG(CLONE_NEWCGROUP),
	FLAG(CLONE_THREAD),
	FLAG(CLONE_VM),
	FLAG(CLONE_VFORK),
	{ 0 },
};

static void add_flags(struct strbuf *out, const struct attempt *attempt)
{
	const struct call_shape *shape = call_shape(attempt->call);
	const struct flag_name *names = NULL;
	uint64_t flags = attempt_flags(attempt);

	if (shape->effect == EFFECT_OPEN)
		names = open_flags;
	else if (shape->effect == EFFECT_FORK || attempt_is(attempt, "unshare setns"))
		names = clone_flags;
	if (names == open_flags && !(flags & (O_ACCMODE | O_PATH)))
		strbuf_puts(out, "O_RDONLY");
	for (; names && names->name; names++) {
		if ((flags & names->bits) == names->bits) {
			strbuf_join(out, "|", names->name);
			flags &= ~names->bits;
		}
	}
	if (flags || !out->len)
		strbuf_printf(out, "%s%#llx", out->len ? "|" : "", (unsigned long long)flags);
}

/* A quote inside the string must not look like its end. */
static void add_string(struct strbuf *out, const char *text, bool whole)
{
	size_t left = whole ? strlen(text) : strnlen(text, BRIEF_STRING_LIMIT);

	strbuf_puts(out, "\"");
	while (left) {
		size_t plain = MIN(strcspn(text, "\"\\"), left);

		strbuf_add(out, text, plain);
		if (plain < left) {
			strbuf_puts(out, "\\");
			strbuf_add(out, text + plain++, 1);
		}
		text += plain;
		left -= plain;
	}
	strbuf_puts(out, "\"");
}

/* A register does not say how wide its argument is. Just below 2^32 lie -1 and the negated pids. */
static long long as_number(uint64_t value)
{
	return value >> 22 == UINT32_MAX >> 22 ? (int32_t)value : (long long)value;
}

static void add_descriptor(struct strbuf *out, const struct attempt *attempt, int fd, bool whole)
{
	struct address_text address = attempt_address(attempt);
	const char *object = address.host[0] ? address.host : attempt->path;

	if (whole)
		strbuf_printf(out, "%d%s", fd, object ? " " : "");
	if (address.port >= 0)
		strbuf_printf(out, "%s port %d", address.host, address.port);
	else if (object)
		add_string(out, object, whole);
}

static void add_argument(struct strbuf *out, const struct attempt *attempt, char letter,
			 uint64_t value, bool whole)
{
	const char *text = letter == 'p'   ? attempt->path
			   : letter == 'q' ? attempt->path2
			   : letter == 'n' ? attempt->name
			   : letter == 's' ? attempt->data
					   : NULL;
	bool mode_unused = call_shape(attempt->call)->effect == EFFECT_OPEN &&
			   !(attempt_flags(attempt) & (O_CREAT | (O_TMPFILE & ~O_DIRECTORY)));

	if (text)
		add_string(out, text, whole);
	else if (whole && strchr("pqns", letter))
		strbuf_puts(out, value ? "?" : "NULL");
	else if (letter == 'f')
		add_descriptor(out, attempt, (int)value, whole);
	else if (letter == 'i')
		strbuf_printf(out, "%lld", as_number(value));
	else if (letter == 'F' || (letter == '*' && attempt_is(attempt, "openat2 clone3")))
		add_flags(out, attempt);
	else if (letter == 'x')
		strbuf_printf(out, "%#llx", (unsigned long long)value);
	else if (letter == 'M' && (uint16_t)value && !mode_unused)
		strbuf_printf(out, "%#o", (uint16_t)value);
}

static void add_call(struct strbuf *out, const struct attempt *attempt, bool whole)
{
	const struct call_shape *shape = call_shape(attempt->call);
	const char *separator = "";

	strbuf_puts(out, attempt->call);
	strbuf_puts(out, whole && !shape->name[0] ? "(..." : "(");
	for (size_t i = 0; shape->arguments[i]; i++) {
		auto_strbuf struct strbuf one = { 0 };

		if (shape->arguments[i] != '-' && shape->arguments[i] != 'd')
			add_argument(&one, attempt, shape->arguments[i], attempt->args[i], whole);
		if (one.len) {
			strbuf_puts(out, separator);
			strbuf_puts(out, one.data);
			separator = ", ";
		}
	}
	strbuf_puts(out, ")");
}

char *attempt_format_call(const struct attempt *attempt)
{
	struct strbuf out = { 0 };

	add_call(&out, attempt, true);
	return strbuf_take(&out);
}

char *attempt_format(const struct attempt *attempt)
{
	struct strbuf out = { 0 };

	if (attempt->call[0])
		add_call(&out, attempt, false);
	if (attempt->errnum)
		strbuf_join(&out, attempt->netlink ? " brought the reply " : " = ",
			    errno_name(attempt->errnum));
	if (attempt->short_write)
		strbuf_puts(&out, " was cut short");
	if (attempt->signo) {
		strbuf_join(&out, " ", "killed by ");
		strbuf_puts(&out, signal_name(attempt->signo));
	}
	return strbuf_take(&out);
}
