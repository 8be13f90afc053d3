// SPDX-License-Identifier: 0BSD
/* Compiles an OCI seccomp profile as runc and crun do, so that it can be run beside the real one.
 */
#include <seccomp.h>
#include <string.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "routes/intent/import.h"

enum { CALL_ARGUMENTS = 6, MOST_RULES = 4096 };

static uint32_t action_of(const json_t *object, const char *key, const char *errno_key)
{
	static const struct {
		const char *name;
		uint32_t action;
	} actions[] = {
		{ "SCMP_ACT_ALLOW", SCMP_ACT_ALLOW },
		{ "SCMP_ACT_LOG", SCMP_ACT_LOG },
		{ "SCMP_ACT_TRAP", SCMP_ACT_TRAP },
		{ "SCMP_ACT_KILL_PROCESS", SCMP_ACT_KILL_PROCESS },
		{ "SCMP_ACT_TRACE", SCMP_ACT_TRACE(EPERM) },
		/* libseccomp would ask the kernel whether it can notify; the passage is the same.
		 */
		{ "SCMP_ACT_NOTIFY", SCMP_ACT_TRACE(0) },
	};
	const char *name = json_get_text(object, key);
	const json_t *errnum = json_object_get(object, errno_key);

	for (size_t i = 0; i < ARRAY_LEN(actions); i++)
		if (text_equal(name, actions[i].name))
			return actions[i].action;
	if (text_equal(name, "SCMP_ACT_ERRNO"))
		return SCMP_ACT_ERRNO(json_is_integer(errnum) ? json_integer_value(errnum) : EPERM);
	return SCMP_ACT_KILL;
}

static struct scmp_arg_cmp condition_of(const json_t *argument)
{
	static const char *const operators[] = {
		[SCMP_CMP_NE] = "SCMP_CMP_NE",
		[SCMP_CMP_LT] = "SCMP_CMP_LT",
		[SCMP_CMP_LE] = "SCMP_CMP_LE",
		[SCMP_CMP_EQ] = "SCMP_CMP_EQ",
		[SCMP_CMP_GE] = "SCMP_CMP_GE",
		[SCMP_CMP_GT] = "SCMP_CMP_GT",
		[SCMP_CMP_MASKED_EQ] = "SCMP_CMP_MASKED_EQ",
	};
	struct scmp_arg_cmp condition = { json_get_int(argument, "index"), SCMP_CMP_EQ,
					  json_get_int(argument, "value"),
					  json_get_int(argument, "valueTwo") };

	for (size_t op = SCMP_CMP_NE; op < ARRAY_LEN(operators); op++)
		if (text_equal(json_get_text(argument, "op"), operators[op]))
			condition.op = op;
	return condition;
}

/* Conditions must all hold; but if two are on the same argument, runtimes take any one. Returns
 * what libseccomp does. */
static int add_rule(scmp_filter_ctx filter, uint32_t action, int call, const json_t *arguments)
{
	size_t count = json_array_size(arguments);
	auto_free struct scmp_arg_cmp *conditions = xcalloc(count, sizeof(*conditions));
	unsigned seen = 0;
	bool repeated = false;
	int result = 0;

	for (size_t i = 0; i < count; i++) {
		conditions[i] = condition_of(json_array_get(arguments, i));
		if (conditions[i].arg >= CALL_ARGUMENTS)
			return -EINVAL;
		repeated |= seen >> conditions[i].arg & 1;
		seen |= 1U << conditions[i].arg;
	}
	if (!repeated)
		return seccomp_rule_add_array(filter, action, call, count, conditions);
	for (size_t i = 0; !result && i < count; i++)
		result = seccomp_rule_add_array(filter, action, call, 1, &conditions[i]);
	return result;
}

static int add_entry(scmp_filter_ctx filter, uint32_t fallback, const json_t *entry,
		     struct intended *out, struct error *err)
{
	const json_t *arguments = json_object_get(entry, "args"), *name;
	uint32_t action = action_of(entry, "action", "errnoRet");
	size_t i;

	json_array_foreach(json_object_get(entry, "names"), i, name) {
		const char *text = json_string_value(name);
		int call = seccomp_syscall_resolve_name(text), result = 0;

		/* A runtime skips a call that its libseccomp does not know. One that was to be
		 * denied then gets through, which is just what should be found. */
		if (call == __NR_SCMP_ERROR)
			intended_set_call(&out->filter, text,
					  json_array_size(arguments)  ? RULE_GUARDED
					  : bpf_action_allows(action) ? RULE_PERMITTED
								      : RULE_DENIED);
		else if (action != fallback)
			result = add_rule(filter, action, call, arguments);
		if (result < 0)
			return error_set(err, -result, "the rule for %s", text);
	}
	return 0;
}

static int export_program(scmp_filter_ctx filter, struct bpf_program *out, struct error *err)
{
	auto_close int fd = memfd_create("heptad-profile", MFD_CLOEXEC);
	auto_strbuf struct strbuf code = { 0 };
	int result = fd < 0 ? -errno : seccomp_export_bpf(filter, fd);

	if (result < 0)
		return error_set(err, -result, "cannot compile");
	lseek(fd, 0, SEEK_SET);
	if (file_read_fd(fd, MIB, &code, err) < 0)
		return -1;
	out->count = code.len / sizeof(*out->code);
	out->code = (struct sock_filter *)strbuf_take(&code);
	return 0;
}

static void release(scmp_filter_ctx *filter)
{
	if (*filter)
		seccomp_release(*filter);
}

static size_t count_rules(const json_t *entries)
{
	const json_t *entry;
	size_t count = 0, i;

	json_array_foreach(entries, i, entry)
		count += json_array_size(json_object_get(entry, "names")) *
			 (json_array_size(json_object_get(entry, "args")) ?: 1);
	return count;
}

int import_oci_seccomp(const json_t *profile, struct intended *out, struct error *err)
{
	uint32_t fallback = action_of(profile, "defaultAction", "defaultErrnoRet");
	const json_t *entries = json_object_get(profile, "syscalls"), *entry;
	AUTO(release) scmp_filter_ctx filter = seccomp_init(fallback);
	size_t i;

	if (!filter)
		return error_set(err, 0, "libseccomp refuses its default action");
	if (count_rules(entries) > MOST_RULES)
		return error_set(err, 0, "more than %d rules", MOST_RULES);
	/* Only the two architectures that are compared are worth compiling. */
	json_array_foreach(json_object_get(profile, "architectures"), i, entry) {
		auto_free char *name = xstrdup(json_string_value(entry));

		text_lower(name);
		if (text_starts(name, "scmp_arch_") &&
		    seccomp_arch_resolve_name(name + 10) == ARCH_COMPAT)
			seccomp_arch_add(filter, ARCH_COMPAT);
	}
	json_array_foreach(entries, i, entry)
		if (add_entry(filter, fallback, entry, out, err) < 0)
			return -1;
	out->filter.required = true;
	return export_program(filter, &out->filter.program, err);
}
