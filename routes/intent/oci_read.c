// SPDX-License-Identifier: 0BSD
/* Checks an OCI document's types, and finds the line of a member that is wrong. */
#include "routes/intent/oci_read.h"

#include <string.h>

#include "base/alloc.h"
#include "base/strbuf.h"
#include "base/text.h"

#define ACTIONS                                                                                    \
	"SCMP_ACT_ALLOW SCMP_ACT_ERRNO SCMP_ACT_KILL SCMP_ACT_KILL_THREAD SCMP_ACT_KILL_PROCESS "  \
	"SCMP_ACT_TRAP SCMP_ACT_TRACE SCMP_ACT_LOG SCMP_ACT_NOTIFY"
#define OPERATORS                                                                                  \
	"SCMP_CMP_NE SCMP_CMP_LT SCMP_CMP_LE SCMP_CMP_EQ SCMP_CMP_GE SCMP_CMP_GT SCMP_CMP_MASKED_EQ"

/* "*" stands for any member or element. A member comes after what holds it, and null is absent. */
static const struct rule {
	const char *path;
	json_type type; /* JSON_TRUE for either boolean */
	bool required;
	const char *words; /* that a string may be; NULL for any */
} rules[] = {
	{ "ociVersion", JSON_STRING, .required = true },
	{ "process", .type = JSON_OBJECT },
	{ "process.user", .type = JSON_OBJECT },
	{ "process.user.uid", .type = JSON_INTEGER },
	{ "process.user.gid", .type = JSON_INTEGER },
	{ "process.user.additionalGids", .type = JSON_ARRAY },
	{ "process.user.additionalGids.*", JSON_INTEGER, .required = true },
	{ "process.noNewPrivileges", .type = JSON_TRUE },
	{ "process.apparmorProfile", .type = JSON_STRING },
	{ "process.selinuxLabel", .type = JSON_STRING },
	{ "process.capabilities", .type = JSON_OBJECT },
	{ "process.capabilities.*", .type = JSON_ARRAY },
	{ "process.capabilities.*.*", JSON_STRING, .required = true },
	{ "process.rlimits", .type = JSON_ARRAY },
	{ "process.rlimits.*", JSON_OBJECT, .required = true },
	{ "process.rlimits.*.type", JSON_STRING, .required = true },
	{ "process.rlimits.*.hard", .type = JSON_INTEGER },
	{ "root", .type = JSON_OBJECT },
	{ "root.path", .type = JSON_STRING },
	{ "root.readonly", .type = JSON_TRUE },
	{ "mounts", .type = JSON_ARRAY },
	{ "mounts.*", JSON_OBJECT, .required = true },
	{ "mounts.*.destination", JSON_STRING, .required = true },
	{ "mounts.*.type", .type = JSON_STRING },
	{ "mounts.*.source", .type = JSON_STRING },
	{ "mounts.*.options", .type = JSON_ARRAY },
	{ "mounts.*.options.*", JSON_STRING, .required = true },
	{ "linux", .type = JSON_OBJECT },
	{ "linux.namespaces", .type = JSON_ARRAY },
	{ "linux.namespaces.*", JSON_OBJECT, .required = true },
	{ "linux.namespaces.*.type", JSON_STRING, true,
	  "pid network mount ipc uts user cgroup time" },
	{ "linux.namespaces.*.path", .type = JSON_STRING },
	{ "linux.uidMappings", .type = JSON_ARRAY },
	{ "linux.uidMappings.*", JSON_OBJECT, .required = true },
	{ "linux.uidMappings.*.*", .type = JSON_INTEGER },
	{ "linux.gidMappings", .type = JSON_ARRAY },
	{ "linux.gidMappings.*", JSON_OBJECT, .required = true },
	{ "linux.gidMappings.*.*", .type = JSON_INTEGER },
	{ "linux.devices", .type = JSON_ARRAY },
	{ "linux.devices.*", JSON_OBJECT, .required = true },
	{ "linux.devices.*.path", JSON_STRING, .required = true },
	{ "linux.devices.*.major", .type = JSON_INTEGER },
	{ "linux.devices.*.minor", .type = JSON_INTEGER },
	{ "linux.maskedPaths", .type = JSON_ARRAY },
	{ "linux.maskedPaths.*", JSON_STRING, .required = true },
	{ "linux.readonlyPaths", .type = JSON_ARRAY },
	{ "linux.readonlyPaths.*", JSON_STRING, .required = true },
	{ "linux.resources", .type = JSON_OBJECT },
	{ "linux.resources.memory", .type = JSON_OBJECT },
	{ "linux.resources.memory.limit", .type = JSON_INTEGER },
	{ "linux.resources.pids", .type = JSON_OBJECT },
	{ "linux.resources.pids.limit", .type = JSON_INTEGER },
	{ "linux.resources.cpu", .type = JSON_OBJECT },
	{ "linux.resources.cpu.quota", .type = JSON_INTEGER },
	{ "linux.resources.cpu.period", .type = JSON_INTEGER },
	{ "linux.seccomp", .type = JSON_OBJECT },
	{ "linux.seccomp.defaultAction", JSON_STRING, true, ACTIONS },
	{ "linux.seccomp.architectures", .type = JSON_ARRAY },
	{ "linux.seccomp.architectures.*", JSON_STRING, .required = true },
	{ "linux.seccomp.syscalls", .type = JSON_ARRAY },
	{ "linux.seccomp.syscalls.*", JSON_OBJECT, .required = true },
	{ "linux.seccomp.syscalls.*.action", JSON_STRING, true, ACTIONS },
	{ "linux.seccomp.syscalls.*.names", JSON_ARRAY, .required = true },
	{ "linux.seccomp.syscalls.*.names.*", JSON_STRING, .required = true },
	{ "linux.seccomp.syscalls.*.args", .type = JSON_ARRAY },
	{ "linux.seccomp.syscalls.*.args.*", JSON_OBJECT, .required = true },
	{ "linux.seccomp.syscalls.*.args.*.op", JSON_STRING, true, OPERATORS },
	{ "linux.seccomp.syscalls.*.args.*.index", .type = JSON_INTEGER },
	{ "linux.seccomp.syscalls.*.args.*.value", .type = JSON_INTEGER },
	{ "linux.seccomp.syscalls.*.args.*.valueTwo", .type = JSON_INTEGER },
};

static const char *past_string(const char *at)
{
	for (at++; *at && *at != '"'; at++)
		at += *at == '\\' && at[1];
	return at + (*at != '\0');
}

/* The specification has unsigned 64-bit numbers (RLIM_INFINITY, argument masks), and jansson only
 * signed ones. Those that it would refuse are respelled as the signed number of the same bits. */
static char *with_signed_numbers(const char *text)
{
	struct strbuf out = { 0 };

	for (const char *at = text, *end; *at; at = end) {
		size_t digits = strspn(at, "0123456789");
		bool whole = at > text && strchr(":,[ \t\n", at[-1]) && !strchr(".eE", at[digits]);

		end = *at == '"' ? past_string(at) : at + (digits ? digits : 1);
		errno = 0;
		uint64_t number = digits ? strtoull(at, NULL, 10) : 0;
		if (number > INT64_MAX && whole && !errno)
			strbuf_printf(&out, "%lld", (long long)number);
		else
			strbuf_add(&out, at, end - at);
	}
	return strbuf_take(&out);
}

/* Where the value of the member or element called `step` begins, given where valid JSON opens its
 * object or array. jansson keeps no positions. */
static const char *find_step(const char *open, const char *step)
{
	size_t index = 0, len = strlen(step);
	int depth = 0;

	for (const char *at = open; *at && (depth || at == open);
	     at = *at == '"' ? past_string(at) : at + 1) {
		depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
		if (depth != 1 || (at != open && *at != ','))
			continue;
		const char *next = at + 1 + strspn(at + 1, " \t\n");
		if (*open == '[' && index++ == strtoul(step, NULL, 10))
			return next;
		if (*open == '{' && *next == '"' && strncmp(next + 1, step, len) == 0 &&
		    next[len + 1] == '"')
			return next + len + 2 + strspn(next + len + 2, ": \t\n");
	}
	return NULL;
}

/* The line of the member at `path`, or of the nearest one above it that exists. */
static size_t line_of(const char *text, const char *path)
{
	auto_strlist struct strlist steps = { 0 };
	const char *at = text + strspn(text, " \t\n"), *next;
	size_t line = 1;

	strlist_split(&steps, path, ".");
	for (size_t i = 0;
	     i < steps.count && strchr("{[", *at) && (next = find_step(at, steps.items[i])); i++)
		at = next;
	for (; text < at; text++)
		line += *text == '\n';
	return line;
}

static int check_value(const struct rule *rule, const json_t *value, struct error *err)
{
	static const char *const kinds[] = {
		[JSON_OBJECT] = "an object",   [JSON_ARRAY] = "an array",
		[JSON_STRING] = "a string",    [JSON_INTEGER] = "a whole number",
		[JSON_TRUE] = "true or false",
	};

	if (!value || json_is_null(value))
		return rule->required ? error_set(err, 0, "is missing") : 0;
	if ((json_is_boolean(value) ? JSON_TRUE : json_typeof(value)) != rule->type)
		return error_set(err, 0, "must be %s", kinds[rule->type]);
	if (rule->words && !text_among(json_string_value(value), rule->words))
		return error_set(err, 0, "is \"%.60s\", and must be one of %s",
				 json_string_value(value), rule->words);
	return 0;
}

static int check(const struct rule *rule, const char *rest, json_t *value, struct strbuf *path,
		 struct error *err);

static int check_below(const struct rule *rule, const char *rest, const char *step, json_t *value,
		       struct strbuf *path, struct error *err)
{
	size_t len = path->len;

	strbuf_join(path, ".", step);
	if (check(rule, rest, value, path, err) < 0)
		return -1;
	path->data[path->len = len] = '\0';
	return 0;
}

/* Follows `rest` of the rule's path from `value`. On failure, `path` names the member. */
static int check(const struct rule *rule, const char *rest, json_t *value, struct strbuf *path,
		 struct error *err)
{
	size_t len = strcspn(rest, "."), index;
	const char *after = rest + len + (rest[len] == '.'), *key;
	auto_free char *step = xstrndup(rest, len);
	json_t *inner;

	if (!*rest)
		return check_value(rule, value, err);
	if (!value || json_is_null(value))
		return 0;
	if (*step != '*') {
		if (!json_is_object(value))
			return error_set(err, 0, "must be an object");
		return check_below(rule, after, step, json_object_get(value, step), path, err);
	}
	json_object_foreach(value, key, inner)
		if (check_below(rule, after, key, inner, path, err) < 0)
			return -1;
	json_array_foreach(value, index, inner) {
		auto_free char *number = xasprintf("%zu", index);

		if (check_below(rule, after, number, inner, path, err) < 0)
			return -1;
	}
	return 0;
}

json_t *oci_read(const char *text, const char *name, struct error *err)
{
	auto_free char *respelled = with_signed_numbers(text);
	json_error_t mistake;
	auto_json json_t *document = json_loads(respelled, JSON_REJECT_DUPLICATES, &mistake);
	struct error fault;

	if (!document) {
		error_set(err, 0, "%s:%d: not valid JSON: %s", name, mistake.line, mistake.text);
		return NULL;
	}
	for (const struct rule *rule = rules; rule < rules + ARRAY_LEN(rules); rule++) {
		auto_strbuf struct strbuf path = { 0 };

		if (check(rule, rule->path, document, &path, &fault) == 0)
			continue;
		error_set(err, 0, "%s:%zu: %s %s%s", name, line_of(respelled, strbuf_text(&path)),
			  path.len ? path.data : "the document", fault.text,
			  rule == rules ? ": this is not an OCI config.json" : "");
		return NULL;
	}
	return take_ptr(&document);
}
