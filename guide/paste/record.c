// SPDX-License-Identifier: 0BSD
/* Audit records are lists of key=value, as dmesg, the journal and ausearch all show them. */
#include "guide/paste/record.h"

#include <linux/seccomp.h>
#include <signal.h>
#include <string.h>

#include "base/alloc.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "probes/arch.h"

/* The kernel writes a string that holds a space or a quote in hexadecimal, without quotes. */
static char *decode_hex(const char *value, size_t len)
{
	auto_strbuf struct strbuf out = { 0 };

	for (size_t i = 0; i + 1 < len; i += 2) {
		char byte = (char)strtol((char[]){ value[i], value[i + 1], '\0' }, NULL, 16);

		strbuf_add(&out, &byte, 1);
	}
	return strbuf_take(&out);
}

static char *field(const char *line, const char *key)
{
	auto_free char *needle = xasprintf(" %s=", key);
	const char *value = strstr(line, needle);

	if (!value)
		return NULL;
	value += strlen(needle);
	if (*value == '"')
		return xstrndup(value + 1, strcspn(value + 1, "\""));

	size_t len = strcspn(value, " ");

	if (text_among(key, "name path comm profile") && len % 2 == 0 &&
	    strspn(value, "0123456789ABCDEF") == len)
		return decode_hex(value, len);
	return xstrndup(value, len);
}

static const char *seccomp_entry(const char *line)
{
	auto_free char *code = field(line, "code");
	uint32_t action = code ? strtoul(code, NULL, 16) & SECCOMP_RET_ACTION_FULL : 0;

	/* ausearch -i shows the action by name. */
	if (code && !text_starts(code, "0x"))
		action = text_equal(code, "errno") ? SECCOMP_RET_ERRNO
			 : text_starts(code, "kill") || text_equal(code, "trap")
				 ? SECCOMP_RET_TRAP
				 : SECCOMP_RET_ALLOW;
	if (action == SECCOMP_RET_ERRNO)
		return "seccomp-errno";
	if (action == SECCOMP_RET_KILL_PROCESS || action == SECCOMP_RET_KILL_THREAD ||
	    action == SECCOMP_RET_TRAP)
		return "seccomp-kill";
	return NULL;
}

const char *record_entry(const char *line)
{
	if (!strchr(line, '='))
		return NULL;
	if (strstr(line, "apparmor=\"DENIED\"") || strstr(line, "apparmor=DENIED"))
		return strstr(line, "unprivileged_userns") ||
				       strstr(line, "Userns create restricted")
			       ? "userns-disabled"
			       : "apparmor";
	if (strstr(line, "avc: ") && strstr(line, " denied ") && !strstr(line, "permissive=1"))
		return "selinux";
	if (strstr(line, " blockers="))
		return strstr(line, " blockers=net.") || strstr(line, " blockers=scope.abstract")
			       ? "landlock-net"
			       : "landlock-fs";
	if (strstr(line, " syscall=") && (strstr(line, "type=1326") || strstr(line, "SECCOMP")))
		return seccomp_entry(line);
	return NULL;
}

static char *seccomp_call(const char *line)
{
	auto_free char *call = field(line, "syscall");
	auto_free char *arch = field(line, "arch");
	uint64_t number;
	char name[32];

	if (!call || !text_to_u64(call, &number))
		return take_ptr(&call);
	arch_call_name(arch ? (uint32_t)strtoul(arch, NULL, 16) : ARCH_NATIVE, number, name);
	return xstrdup(name);
}

/* AppArmor's operation, SELinux's "{ read write }", or Landlock's "fs.read_file". */
static char *operation(const char *line)
{
	const char *brace = strstr(line, "{ ");
	char *name = field(line, "operation");

	if (!name && brace)
		name = xstrndup(brace + 2, strcspn(brace + 2, " }"));
	return name ? name : field(line, "blockers");
}

static char *first_field(const char *line, const char *key, const char *other_key)
{
	char *value = field(line, key);

	return value ? value : field(line, other_key);
}

void record_read(const char *line, struct paste *out)
{
	char **details = out->details.of;
	auto_free char *path = first_field(line, "path", "name");
	auto_free char *cap = field(line, "capname");

	out->entry_id = record_entry(line);
	out->recorded = true;
	out->program = field(line, "comm");
	details[DETAIL_PROFILE] = first_field(line, "profile", "scontext");
	details[DETAIL_PORT] = first_field(line, "dest", "src");
	details[DETAIL_ADDRESS] = first_field(line, "daddr", "saddr");
	details[DETAIL_FSTYPE] = field(line, "fstype");
	/* SELinux's name= is only the last component, which no command could be given. */
	if (path && *path == '/')
		details[DETAIL_PATH] = take_ptr(&path);
	if (cap) {
		details[DETAIL_CAP] = xasprintf("CAP_%s", cap);
		text_upper(details[DETAIL_CAP]);
	}
	if (!text_starts(out->entry_id, "seccomp")) {
		details[DETAIL_CALL] = operation(line);
		if (text_equal(out->entry_id, "userns-disabled"))
			details[DETAIL_LIMIT] =
				xstrdup("kernel.apparmor_restrict_unprivileged_userns");
		return;
	}

	struct attempt *attempt = ARRAY_PUSH(out->attempts, out->count);

	details[DETAIL_CALL] = seccomp_call(line);
	if (details[DETAIL_CALL])
		text_copy(attempt->call, sizeof(attempt->call), details[DETAIL_CALL]);
	if (text_equal(out->entry_id, "seccomp-kill"))
		attempt->signo = SIGSYS;
	out->grounded = out->count;
}
