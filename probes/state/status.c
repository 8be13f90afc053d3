// SPDX-License-Identifier: 0BSD
/* /proc/PID/status: ids, capabilities, seccomp, memory and signals. */
#include "probes/state/status.h"

#include <ctype.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/capability.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"

enum format { NAME, STATE, DECIMAL, OCTAL, MASK, KILOBYTES, IDS, GROUPS, PIDS };

#define AT(member) offsetof(struct status, member)

static const struct field {
	const char *key;
	enum format format;
	size_t offset;
} fields[] = {
	{ "Name", NAME, 0 },
	{ "Umask", OCTAL, AT(umask) },
	{ "State", STATE, 0 },
	{ "Tgid", DECIMAL, AT(tgid) },
	{ "Pid", DECIMAL, AT(pid) },
	{ "PPid", DECIMAL, AT(ppid) },
	{ "TracerPid", DECIMAL, AT(tracer_pid) },
	{ "Uid", IDS, AT(uid) },
	{ "Gid", IDS, AT(gid) },
	{ "Groups", GROUPS, 0 },
	{ "NSpid", PIDS, 0 },
	{ "VmPeak", KILOBYTES, AT(vm_peak) },
	{ "VmSize", KILOBYTES, AT(vm_size) },
	{ "VmLck", KILOBYTES, AT(vm_locked) },
	{ "VmRSS", KILOBYTES, AT(vm_rss) },
	{ "VmData", KILOBYTES, AT(vm_data) },
	{ "VmStk", KILOBYTES, AT(vm_stack) },
	{ "Threads", DECIMAL, AT(threads) },
	{ "SigBlk", MASK, AT(signals_blocked) },
	{ "SigIgn", MASK, AT(signals_ignored) },
	{ "SigCgt", MASK, AT(signals_caught) },
	{ "CapInh", MASK, AT(caps[CAPS_INHERITABLE]) },
	{ "CapPrm", MASK, AT(caps[CAPS_PERMITTED]) },
	{ "CapEff", MASK, AT(caps[CAPS_EFFECTIVE]) },
	{ "CapBnd", MASK, AT(caps[CAPS_BOUNDING]) },
	{ "CapAmb", MASK, AT(caps[CAPS_AMBIENT]) },
	{ "NoNewPrivs", DECIMAL, AT(no_new_privs) },
	{ "Seccomp", DECIMAL, AT(seccomp_mode) },
	{ "Seccomp_filters", DECIMAL, AT(seccomp_filters) },
};

int pid_dir_open(pid_t pid, struct error *err)
{
	char path[32] = "/proc/self";

	if (pid)
		snprintf(path, sizeof(path), "/proc/%d", pid);
	int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (dir >= 0)
		return dir;
	if (errno != ENOENT)
		return error_set(err, errno, "%s", path);
	if (pid && access("/proc/self", F_OK) == 0)
		return error_set(err, ESRCH, "pid %d", pid);
	return error_set(err, ENOENT, "no procfs for this pid namespace is mounted: %s", path);
}

/* Reads the next number on this line. strtoull() alone would run on into the next. */
static bool next_number(const char **at, int base, uint64_t *out)
{
	char *end;

	*at += strspn(*at, " \t");
	if (!isxdigit((unsigned char)**at))
		return false;
	*out = strtoull(*at, &end, base);
	if (end == *at)
		return false;
	*at = end;
	return true;
}

static void parse_field(const struct field *field, const char *value, struct status *out)
{
	void *member = (char *)out + field->offset;
	uint64_t number;

	switch (field->format) {
	case NAME:
		snprintf(out->name, sizeof(out->name), "%.*s", (int)strcspn(value, "\n"), value);
		break;
	case STATE:
		out->state = isalpha((unsigned char)*value) ? *value : '?';
		break;
	case DECIMAL:
	case OCTAL:
		if (next_number(&value, field->format == OCTAL ? 8 : 10, &number))
			*(int *)member = (int)(number & INT32_MAX);
		break;
	case MASK:
		next_number(&value, 16, member);
		break;
	case KILOBYTES:
		if (next_number(&value, 10, &number))
			*(uint64_t *)member = number * KIB;
		break;
	case IDS:
		for (int i = 0; i < ID_KINDS && next_number(&value, 10, &number); i++)
			((uint32_t *)member)[i] = number;
		break;
	case GROUPS:
		while (next_number(&value, 10, &number))
			*ARRAY_PUSH(out->groups, out->group_count) = number;
		break;
	case PIDS:
		while (out->ns_pid_count < STATUS_PID_LEVELS && next_number(&value, 10, &number))
			out->ns_pids[out->ns_pid_count++] = (pid_t)(number & INT32_MAX);
		break;
	}
}

static const struct field *field_named(const char *key, size_t len)
{
	for (const struct field *field = fields; field < fields + ARRAY_LEN(fields); field++)
		if (*field->key == *key && strncmp(field->key, key, len) == 0 && !field->key[len])
			return field;
	return NULL;
}

int status_parse(const char *text, struct status *out, struct error *err)
{
	bool has_ids = false, has_caps = false;

	*out = (struct status){ .state = '?' };
	out->no_new_privs = out->seccomp_mode = out->seccomp_filters = STATUS_UNKNOWN;
	out->threads = out->umask = STATUS_UNKNOWN;
	for (const char *line = text; *line; line += *line == '\n') {
		size_t len = strcspn(line, ":\n");
		const struct field *field = line[len] == ':' ? field_named(line, len) : NULL;

		if (field) {
			parse_field(field, line + len + 1 + (line[len + 1] == '\t'), out);
			has_ids |= field->offset == AT(uid);
			has_caps |= field->offset == AT(caps[CAPS_EFFECTIVE]);
		}
		line = strchrnul(line + len, '\n');
	}
	if (has_ids && has_caps)
		return 0;
	status_free(out);
	return error_set(err, 0, "status has no %s line", has_ids ? "CapEff" : "Uid");
}

int status_read(int pid_dir, struct status *out, struct error *err)
{
	auto_strbuf struct strbuf text = { 0 };
	char usual[8192];

	*out = (struct status){ 0 };
	/* One read is enough, but for a process that is in hundreds of groups. */
	if (file_read_line(pid_dir, "status", usual, sizeof(usual)) == 0 && *usual &&
	    strlen(usual) < sizeof(usual) / 2)
		return status_parse(usual, out, err);
	if (file_read(pid_dir, "status", MIB, &text, err) < 0)
		return -1;
	return status_parse(text.data, out, err);
}

void status_free(struct status *status)
{
	free(status->groups);
	*status = (struct status){ 0 };
}

struct capability_name capability_name(int cap)
{
	struct capability_name name;
	char *known = cap_to_name(cap);

	if (known && text_starts(known, "cap_"))
		text_copy(name.text, sizeof(name.text), known);
	else
		snprintf(name.text, sizeof(name.text), "cap_%d", cap);
	cap_free(known);
	text_upper(name.text);
	return name;
}

int capability_from_name(const char *name)
{
	if (strncasecmp(name, "CAP_", 4) == 0)
		name += 4;
	/* cap_from_name() would accept any text that merely begins with a name. */
	for (int cap = 0; cap < 64; cap++)
		if (strcasecmp(name, capability_name(cap).text + 4) == 0)
			return cap;
	return -1;
}

char *capability_list(uint64_t caps)
{
	struct strbuf list = { 0 };

	for (int cap = 0; cap < 64; cap++)
		if (caps >> cap & 1)
			strbuf_join(&list, " ", capability_name(cap).text);
	return caps ? strbuf_take(&list) : xasprintf("none");
}

const char *cap_set_name(enum cap_set set)
{
	static const char *const names[CAP_SETS] = {
		"inheritable", "permitted", "effective", "bounding", "ambient",
	};

	return names[set];
}
