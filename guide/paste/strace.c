// SPDX-License-Identifier: 0BSD
/* From strace's text to an attempt, by way of the shapes that the tracer uses. */
#include "guide/paste/strace.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "guide/paste/constants.h"
#include "probes/trace/calls.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"
#define FAILED " = -1 E"
#define KILLED_AT "si_syscall=__NR_"
#define UNFINISHED " <unfinished ...>"

enum { LOOK_BACK_LINES = 2000 };

/* Reads the escape after a backslash, and moves past it. */
static char unescape(const char **text)
{
	static const char letters[] = "ntrvf", bytes[] = "\n\t\r\v\f";
	const char *letter = strchr(letters, **text);
	bool hexadecimal = **text == 'x';
	char digits[4], *end;

	text_copy(digits, hexadecimal ? 3 : 4, *text + hexadecimal);

	long value =
		isxdigit((unsigned char)*digits) ? strtol(digits, &end, hexadecimal ? 16 : 8) : -1;

	if (value >= 0 && end > digits) {
		*text += hexadecimal + (end - digits);
		return (char)value;
	}
	(*text)++;
	return (char)(letter ? bytes[letter - letters] : (*text)[-1]);
}

/* The first quoted string in the text, or NULL. */
static char *read_string(const char *text)
{
	auto_strbuf struct strbuf out = { 0 };

	if (!(text = strchr(text, '"')))
		return NULL;
	for (text++; *text && *text != '"';) {
		char byte = *text++;

		if (byte == '\\' && *text)
			byte = unescape(&text);
		strbuf_add(&out, &byte, 1);
	}
	return strbuf_take(&out);
}

/* Returns the closing bracket of the call, or NULL. */
static const char *split_arguments(const char *text, struct strlist *out)
{
	const char *start = text;
	bool quoted = false;
	int depth = 0;

	for (; *text; text++) {
		if (quoted && *text == '\\' && text[1]) {
			text++;
		} else if (*text == '"' || quoted) {
			quoted ^= *text == '"';
		} else if (!depth && (*text == ',' || *text == ')')) {
			start += strspn(start, " ");
			strlist_addf(out, "%.*s", (int)(text - start), start);
			if (*text == ')')
				return text;
			start = text + 1;
		} else {
			depth += !!strchr("([{", *text) - !!strchr(")]}", *text);
		}
	}
	return NULL;
}

static void read_address(const char *text, struct attempt *out)
{
	struct sockaddr_in *v4 = (void *)&out->address;
	struct sockaddr_in6 *v6 = (void *)&out->address;
	struct sockaddr_un *local = (void *)&out->address;
	const char *port = strstr(text, "htons(");
	auto_free char *host = read_string(text);
	bool abstract = strstr(text, "=@\"");

	if (!host)
		return;
	if (strstr(text, "AF_UNIX")) {
		local->sun_family = AF_UNIX;
		text_copy(local->sun_path + abstract, sizeof(local->sun_path) - abstract, host);
		out->address_len = offsetof(struct sockaddr_un, sun_path) + 1 +
				   strlen(local->sun_path + abstract);
		if (*local->sun_path == '@') {
			*local->sun_path = '\0';
			out->address_len--;
		} else if (!abstract && !out->path) {
			out->path = take_ptr(&host);
		}
		return;
	}
	if (inet_pton(AF_INET, host, &v4->sin_addr) == 1) {
		v4->sin_family = AF_INET;
		out->address_len = sizeof(*v4);
	} else if (inet_pton(AF_INET6, host, &v6->sin6_addr) == 1) {
		v6->sin6_family = AF_INET6;
		out->address_len = sizeof(*v6);
	} else if (!out->name) {
		out->name = take_ptr(&host);
	}
	if (port && out->address_len)
		v4->sin_port = htons((uint16_t)constants_evaluate(port + strlen("htons(")));
}

/* The path that strace -y shows after a descriptor, or NULL. */
static char *descriptor_path(const char *text)
{
	const char *open = strstr(text, "</");

	if (*text == '"')
		return read_string(text);
	return open ? xstrndup(open + 1, strcspn(open + 1, "<>")) : NULL;
}

static void read_descriptor(const char *text, struct attempt *out)
{
	const char *kind = text + strspn(text, "0123456789<");

	out->path = descriptor_path(text);
	out->netlink = text_equal(text, "NETLINK");
	if (text_starts(kind, "TCP") || text_starts(kind, "UDP"))
		out->socket_type = *kind == 'T' ? SOCK_STREAM : SOCK_DGRAM;
}

static char *read_path(const char *text, const char *folder_text)
{
	auto_free char *path = *text == '"' ? read_string(text) : NULL;
	auto_free char *folder = folder_text ? descriptor_path(folder_text) : NULL;

	if (path && folder && *path != '/')
		return xasprintf("%s/%s", folder, path);
	return take_ptr(&path);
}

/* The first two fields of "{flags=CLONE_VM, ...}" or "[65534]". */
static void read_pointed(const char *text, struct attempt *out)
{
	for (size_t i = 0; i < ARRAY_LEN(out->pointed) && *text && strchr("{[,", *text); i++) {
		text += 1 + strspn(text + 1, " ");
		if (text[strspn(text, NAME_LETTERS)] == '=')
			text = strchr(text, '=') + 1;
		out->pointed[i] = constants_evaluate(text);
		text += strcspn(text, ",");
	}
}

static void read_arguments(const struct strlist *arguments, struct attempt *out)
{
	const char *letters = call_shape(out->call)->arguments;

	for (size_t i = 0; i < arguments->count && i < ARRAY_LEN(out->args); i++) {
		const char *text = arguments->items[i];
		char letter = i < strlen(letters) ? letters[i] : 'i';
		const char *folder = i && i <= strlen(letters) && letters[i - 1] == 'd'
					     ? arguments->items[i - 1]
					     : NULL;

		if (letter == 'p' || letter == 'q')
			*(letter == 'p' ? &out->path : &out->path2) = read_path(text, folder);
		else if (letter == 'n' || letter == 's')
			*(letter == 'n' ? &out->name : &out->data) = read_string(text);
		else if (letter == 'a' || letter == 'm')
			read_address(text, out);
		else if (letter == 'f')
			read_descriptor(text, out);
		else if (letter == '*')
			read_pointed(text, out);
		else if (letter == 'd')
			out->args[i] = (uint64_t)AT_FDCWD;
		else if (letter != '-')
			out->args[i] = constants_evaluate(text);
		/* strace shows clone's arguments by name, and in an order of its own. */
		if (attempt_is(out, "clone") && text_starts(text, "flags="))
			out->args[0] = constants_evaluate(text + strlen("flags="));
	}
	if (attempt_is(out, "write") && arguments->count > 1 && out->path &&
	    text_starts(out->path, "/proc/"))
		out->data = read_string(arguments->items[1]);
	if (out->address_len && !out->socket_type)
		out->socket_type = attempt_is(out, "connect bind") ? SOCK_STREAM : SOCK_DGRAM;
}

const char *strace_read_call(const char *text, struct attempt *out)
{
	auto_strlist struct strlist arguments = { 0 };
	size_t len = strspn(text, NAME_LETTERS);
	char name[24];

	*out = (struct attempt){ 0 };
	if (!len || len >= sizeof(out->call) || text[len] != '(')
		return NULL;

	const char *end = split_arguments(text + len + 1, &arguments);

	if (!end)
		return NULL;
	text_copy(out->call, len + 1, text);
	read_arguments(&arguments, out);

	const char *result = strstr(end, FAILED);

	if (result) {
		result += strlen(FAILED) - 1;
		len = strcspn(result, " ");
		text_copy(name, len < sizeof(name) ? len + 1 : sizeof(name), result);
		out->errnum = errno_from_name(name);
	}
	return end + 1;
}

bool strace_is_line(const char *line)
{
	size_t len = strspn(line, NAME_LETTERS);

	return ((len && line[len] == '(') || text_starts(line, "<... ")) &&
	       (strstr(line, " = ") || text_ends(line, UNFINISHED));
}

bool strace_is_failure(const char *line)
{
	return (strace_is_line(line) && strstr(line, FAILED)) || strstr(line, KILLED_AT);
}

/* A call that another process interrupted is printed in two halves. */
static char *join_halves(const struct strlist *lines, size_t index)
{
	const char *line = lines->items[index], *rest = strstr(line, " resumed>");

	if (!text_starts(line, "<... ") || !rest || rest < line + strlen("<... "))
		return xstrdup(line);

	const char *name = line + strlen("<... ");
	auto_free char *opening = xasprintf("%.*s(", (int)(rest - name), name);

	rest += strlen(" resumed>");
	for (size_t back = 1; back <= index && back < LOOK_BACK_LINES; back++) {
		const char *first = lines->items[index - back];

		if (text_starts(first, opening) && text_ends(first, UNFINISHED))
			return xasprintf("%.*s%s", (int)(strlen(first) - strlen(UNFINISHED)), first,
					 rest);
	}
	return xasprintf("%s%s", opening, rest);
}

/* Takes the path or the socket type from the call that returned the descriptor. */
static void trace_descriptor(const struct strlist *lines, size_t index, const char *call,
			     struct attempt *out)
{
	const char *number = strchr(call, '(') + 1;
	auto_free char *result = xasprintf(" = %.*s", (int)strspn(number, "0123456789"), number);

	for (size_t back = 1; back <= index && back < LOOK_BACK_LINES; back++) {
		const char *line = lines->items[index - back];
		AUTO(attempt_free) struct attempt origin = { 0 };

		if (!text_ends(line, result) || !strace_read_call(line, &origin))
			continue;
		if (attempt_is(&origin, "socket"))
			out->socket_type = (int)(origin.args[1] & ~(SOCK_CLOEXEC | SOCK_NONBLOCK));
		else if (call_shape(origin.call)->effect == EFFECT_OPEN && !out->address_len)
			out->path = take_ptr(&origin.path);
		else if (!attempt_is(&origin, "dup dup2 dup3 accept accept4 memfd_create"))
			continue;
		return;
	}
}

bool strace_read_failure(const struct strlist *lines, size_t index, struct attempt *out)
{
	const char *killed = strstr(lines->items[index], KILLED_AT);

	if (killed) {
		killed += strlen(KILLED_AT);
		*out = (struct attempt){ .signo = SIGSYS };
		snprintf(out->call, sizeof(out->call), "%.*s", (int)strspn(killed, NAME_LETTERS),
			 killed);
		return true;
	}

	auto_free char *call = join_halves(lines, index);

	if (!strace_read_call(call, out) || !out->errnum) {
		attempt_free(out);
		return false;
	}
	if (*call_shape(out->call)->arguments == 'f' && !out->path)
		trace_descriptor(lines, index, call, out);
	return true;
}
