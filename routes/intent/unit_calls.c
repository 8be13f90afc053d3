// SPDX-License-Identifier: 0BSD
/* A service's system call filter. Groups such as @system-service grow with every systemd release,
 * so the installed one is asked for them. */
#include <string.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "routes/intent/unit.h"

enum { ANALYZE_DEADLINE_MS = 5000 };

static char *read_or_null(const char *path)
{
	auto_strbuf struct strbuf text = { 0 };

	return file_read(AT_FDCWD, path, 64 * MIB, &text, NULL) == 0 ? strbuf_take(&text) : NULL;
}

static char *ask_for_call_groups(void)
{
	static char *const argv[] = { "systemd-analyze", "--no-pager", "syscall-filter", NULL };
	static char *const environment[] = { "SYSTEMD_COLORS=0", NULL };
	auto_close int output = memfd_create("heptad-call-groups", MFD_CLOEXEC);
	pid_t child = output < 0 ? -1 : child_fork(CHILD_THROWAWAY, NULL);
	auto_strbuf struct strbuf text = { 0 };
	struct child_end end;

	if (child == 0) {
		dup2(output, STDOUT_FILENO);
		execvpe(argv[0], argv, environment);
		_exit(127);
	}
	if (child < 0 || child_wait(child, ANALYZE_DEADLINE_MS, &end, NULL) < 0 || end.status ||
	    lseek(output, 0, SEEK_SET) < 0 || file_read_fd(output, MIB, &text, NULL) < 0)
		return NULL;
	return strbuf_take(&text);
}

void unit_host_read(const char *unit_text, struct unit_host *out)
{
	*out = (struct unit_host){ read_or_null("/etc/passwd"), read_or_null("/etc/group"),
				   strcasestr(unit_text, "SystemCallFilter") ? ask_for_call_groups()
									     : NULL };
}

void unit_host_free(struct unit_host *host)
{
	free(host->passwd);
	free(host->group);
	free(host->call_groups);
	*host = (struct unit_host){ 0 };
}

/* Adds the group's members, which are indented below its name. False if there is no such group. */
static bool add_members(const char *groups, const char *group, struct strlist *names)
{
	auto_free char *heading = xasprintf("\n%s\n", group);
	const char *line = text_starts(groups, heading + 1) ? groups : strstr(groups, heading);

	if (!line)
		return false;
	while (*(line = strchrnul(line + 1, '\n')) && line[1] == ' ') {
		auto_free char *member = xstrndup(line + 1, strcspn(line + 1, "\n"));
		const char *name = text_trim(member);

		if (*name != '#')
			strlist_add_once(names, name);
	}
	return true;
}

/* Sets the rule for each call or group in `words`. False if a group is not known here. */
static bool set_calls(const struct unit *unit, const char *words, enum call_rule rule)
{
	auto_strlist struct strlist listed = { 0 }, members = { 0 };
	const char *groups = unit->host->call_groups ?: "";

	strlist_split(&listed, words, " \t\"");
	for (size_t i = 0; i < listed.count; i++) {
		char *name = listed.items[i];

		name[strcspn(name, ":")] = '\0'; /* "mount:EPERM" */
		if (*name != '@')
			intended_set_call(&unit->out->filter, name, rule);
		else if (!add_members(groups, name, &members))
			return false;
	}
	/* The list grows as groups within groups are met. */
	for (size_t i = 0; i < members.count; i++)
		if (*members.items[i] != '@')
			intended_set_call(&unit->out->filter, members.items[i], rule);
		else if (!add_members(groups, members.items[i], &members))
			return false;
	return true;
}

/* The first list says whether the rest is denied; later ones add to it or take from it. */
static bool apply_lists(const struct unit *unit)
{
	struct intended_filter *filter = &unit->out->filter;

	if (**unit->calls.items != '~') {
		memset(filter->rules, RULE_DENIED, sizeof(filter->rules));
		if (!set_calls(unit, "@default", RULE_PERMITTED))
			return false;
	}
	for (size_t i = 0; i < unit->calls.count; i++) {
		bool deny = *unit->calls.items[i] == '~';

		if (!set_calls(unit, unit->calls.items[i] + deny,
			       deny ? RULE_DENIED : RULE_PERMITTED))
			return false;
	}
	return true;
}

void unit_conclude_calls(const struct unit *unit)
{
	static const char *const denied[UNIT_SWITCHES] = {
		[UNIT_PRIVATE_DEVICES] = "ioperm iopl",
		[UNIT_PROTECT_MODULES] = "init_module finit_module delete_module",
		[UNIT_PROTECT_LOGS] = "syslog",
		[UNIT_PROTECT_CLOCK] = "adjtimex clock_adjtime clock_settime settimeofday",
	};
	struct intended_filter *filter = &unit->out->filter;

	filter->required = unit->calls.count || unit->native_only;
	if (unit->calls.count && !apply_lists(unit)) {
		memset(filter->rules, RULE_UNSTATED, sizeof(filter->rules));
		filter->unknown =
			"The unit names a group of calls that no systemd-analyze here could spell out.";
	}
	for (int which = 0; which < UNIT_SWITCHES; which++) {
		if (denied[which] && unit_has(unit, which)) {
			set_calls(unit, denied[which], RULE_DENIED);
			filter->required = true;
		}
	}
	if (unit->native_only)
		memset(filter->rules[ABI_COMPAT], RULE_DENIED, sizeof(filter->rules[ABI_COMPAT]));
}
