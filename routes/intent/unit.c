// SPDX-License-Identifier: 0BSD
/* Reads the directives of a systemd service (systemd.syntax(7), systemd.exec(5)). inih will not do:
 * units continue lines with a backslash, and a semicolon in a value is no comment. */
#include "routes/intent/unit.h"

#include <string.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/size.h"
#include "base/strbuf.h"
#include "base/text.h"

enum { MOST_PATHS = 4096, MOST_CALL_FILTERS = 256, MOST_GROUPS = 256, MOST_UNCHECKED = 256 };

/* Directives that confine nothing. Any other that is not modelled is listed as unchecked. */
static const char *const irrelevant[] = {
	"Exec",		"Restart",
	"Timeout",	"Standard",
	"Syslog",	"Kill",
	"Send",		"Environment",
	"Watchdog",	"Start",
	"Success",	"Type",
	"PIDFile",	"BusName",
	"NotifyAccess", "RemainAfterExit",
	"GuessMainPID", "WorkingDirectory",
	"Sockets",	"TTY",
	"Utmp",		"X-",
};

/* Splits at white space, except within quotes. */
static void split_words(const char *value, struct strlist *out)
{
	while (*(value += strspn(value, " \t"))) {
		auto_strbuf struct strbuf word = { 0 };

		for (char quote = 0; *value && (quote || !strchr(" \t", *value)); value++) {
			if (quote ? *value == quote : *value == '"' || *value == '\'')
				quote = quote ? 0 : *value;
			else
				strbuf_add(&word, value, 1);
		}
		strlist_add(out, strbuf_text(&word));
	}
}

static int set_switch(struct unit *unit, int which, const char *value, struct error *err)
{
	static const struct {
		int which;
		const char *word;
	} words[] = {
		{ UNIT_PROTECT_SYSTEM, "full" },      { UNIT_PROTECT_SYSTEM, "strict" },
		{ UNIT_PROTECT_HOME, "read-only" },   { UNIT_PROTECT_HOME, "tmpfs" },
		{ UNIT_PRIVATE_TMP, "disconnected" }, { UNIT_PRIVATE_USERS, "self" },
		{ UNIT_PRIVATE_USERS, "identity" },   { UNIT_PRIVATE_USERS, "full" },
		{ UNIT_PROTECT_CGROUPS, "private" },  { UNIT_PROTECT_CGROUPS, "strict" },
		{ UNIT_PROTECT_HOSTNAME, "private" },
	};
	auto_free char *lower = xstrdup(value);

	text_lower(lower);
	unit->switches[which] = !*lower					  ? NULL
				: text_among(lower, "1 yes y true t on")  ? "yes"
				: text_among(lower, "0 no n false f off") ? "no"
									  : NULL;
	for (size_t i = 0; i < ARRAY_LEN(words); i++)
		if (words[i].which == which && text_equal(lower, words[i].word))
			unit->switches[which] = words[i].word;
	if (*lower && !unit->switches[which])
		return error_set(err, 0, "\"%.60s\" is not one of its values", value);
	return 0;
}

static int add_paths(struct unit *unit, int list, const char *value, struct error *err)
{
	auto_strlist struct strlist words = { 0 };

	if (!*value)
		strlist_free(&unit->paths[list]);
	split_words(value, &words);
	if (unit->paths[list].count + words.count > MOST_PATHS)
		return error_set(err, 0, "more than %d paths", MOST_PATHS);
	for (size_t i = 0; i < words.count; i++) {
		const char *path = words.items[i] + strspn(words.items[i], "-+");

		if (*path != '/' && *path != '%' &&
		    (list < UNIT_RUNTIME || list > UNIT_CONFIGURATION))
			return error_set(err, 0, "\"%.60s\" is not an absolute path", path);
		strlist_add(&unit->paths[list], path);
	}
	return 0;
}

/* The first list stands alone; later ones add to it or, after "~", take from it. */
static int add_caps(struct unit *unit, int set, const char *value, struct error *err)
{
	auto_strlist struct strlist names = { 0 };
	bool inverted = *value == '~';
	uint64_t listed = 0;

	split_words(value + inverted, &names);
	for (size_t i = 0; i < names.count; i++) {
		int cap = capability_from_name(names.items[i]);

		if (cap < 0 || cap == 63)
			return error_set(err, 0, "\"%.60s\" is not a capability", names.items[i]);
		listed |= 1ULL << cap;
	}
	if (!unit->caps_given[set] || !names.count)
		unit->caps[set] = inverted ? UINT64_MAX : 0;
	unit->caps[set] = inverted ? unit->caps[set] & ~listed : unit->caps[set] | listed;
	unit->caps_given[set] = true;
	return 0;
}

static int add_calls(struct unit *unit, UNUSED int unused, const char *value, struct error *err)
{
	if (unit->calls.count >= MOST_CALL_FILTERS)
		return error_set(err, 0, "given more than %d times", MOST_CALL_FILTERS);
	if (*value)
		strlist_add(&unit->calls, value);
	else
		strlist_free(&unit->calls);
	return 0;
}

static int add_groups(struct unit *unit, UNUSED int unused, const char *value, struct error *err)
{
	if (!*value)
		strlist_free(&unit->groups);
	split_words(value, &unit->groups);
	if (unit->groups.count > MOST_GROUPS)
		return error_set(err, 0, "more than %d groups", MOST_GROUPS);
	return 0;
}

static int set_kill_signal(struct unit *unit, UNUSED int unused, const char *value,
			   UNUSED struct error *err)
{
	/* One that has no name here is not judged. */
	unit->kill_signal = *value ? signal_from_name(value) ?: -1 : 0;
	return 0;
}

enum { NAME_USER, NAME_GROUP, NAME_LABEL };

static int set_name(struct unit *unit, int which, const char *value, UNUSED struct error *err)
{
	char **name = which == NAME_USER    ? &unit->user
		      : which == NAME_GROUP ? &unit->group
					    : &unit->out->identity.label;

	free(*name);
	/* After "-", a label is set only where it can be. */
	*name = xstrdup(*value && *value != '-' ? value : NULL);
	return 0;
}

/* These two return 1 for a value that is valid, but depends on the machine or on a unit of time. */
static int set_limit(struct unit *unit, int resource, const char *value, struct error *err)
{
	uint64_t *limit = &unit->out->limits[resource];
	char *end;
	double percent = strtod(value, &end);
	bool relative = end > value && text_equal(end, "%") && percent >= 0 && percent < 1e9;

	*limit = 0;
	if (!*value || text_equal(value, "infinity"))
		return 0;
	if (relative && resource != CGROUP_CPU)
		return 1;
	if (relative)
		*limit = (uint64_t)(percent * 10 + 0.5);
	else if (resource == CGROUP_CPU || !(resource == CGROUP_MEMORY ? size_parse(value, limit)
								       : text_to_u64(value, limit)))
		return error_set(err, 0, "\"%.60s\" is not a %s", value,
				 resource == CGROUP_CPU	     ? "percentage"
				 : resource == CGROUP_MEMORY ? "size"
							     : "number");
	return 0;
}

static int set_rlimit(struct unit *unit, int resource, const char *value, struct error *err)
{
	const char *hard = strchr(value, ':') ? strchr(value, ':') + 1 : value;
	bool has_units =
		resource == RLIMIT_CPU || resource == RLIMIT_RTTIME || resource == RLIMIT_NICE;
	uint64_t limit = RLIM_INFINITY;

	unit->out->has_rlimit[resource] = false;
	if (!*value)
		return 0;
	if (!text_equal(hard, "infinity") &&
	    !(has_units ? text_to_u64(hard, &limit) : size_parse(hard, &limit)))
		return has_units ? 1 : error_set(err, 0, "\"%.60s\" is not a limit", value);
	unit->out->has_rlimit[resource] = true;
	unit->out->hard_rlimits[resource] = limit;
	return 0;
}

static int set_architectures(struct unit *unit, UNUSED int unused, const char *value,
			     UNUSED struct error *err)
{
	unit->native_only = text_equal(value, "native");
	return *value && !unit->native_only;
}

static const struct directive {
	const char *name;
	int (*apply)(struct unit *unit, int which, const char *value, struct error *err);
	int which;
} directives[] = {
	{ "User", set_name, NAME_USER },
	{ "Group", set_name, NAME_GROUP },
	{ "SupplementaryGroups", add_groups, 0 },
	{ "KillSignal", set_kill_signal, 0 },
	{ "SendSIGKILL", set_switch, UNIT_SEND_SIGKILL },
	{ "AppArmorProfile", set_name, NAME_LABEL },
	{ "SELinuxContext", set_name, NAME_LABEL },
	{ "DynamicUser", set_switch, UNIT_DYNAMIC_USER },
	{ "NoNewPrivileges", set_switch, UNIT_NO_NEW_PRIVILEGES },
	{ "PrivateTmp", set_switch, UNIT_PRIVATE_TMP },
	{ "PrivateDevices", set_switch, UNIT_PRIVATE_DEVICES },
	{ "PrivateNetwork", set_switch, UNIT_PRIVATE_NETWORK },
	{ "PrivateUsers", set_switch, UNIT_PRIVATE_USERS },
	{ "PrivateIPC", set_switch, UNIT_PRIVATE_IPC },
	{ "PrivateMounts", set_switch, UNIT_PRIVATE_MOUNTS },
	{ "PrivatePIDs", set_switch, UNIT_PRIVATE_PIDS },
	{ "ProtectSystem", set_switch, UNIT_PROTECT_SYSTEM },
	{ "ProtectHome", set_switch, UNIT_PROTECT_HOME },
	{ "ProtectHostname", set_switch, UNIT_PROTECT_HOSTNAME },
	{ "ProtectClock", set_switch, UNIT_PROTECT_CLOCK },
	{ "ProtectKernelTunables", set_switch, UNIT_PROTECT_TUNABLES },
	{ "ProtectKernelModules", set_switch, UNIT_PROTECT_MODULES },
	{ "ProtectKernelLogs", set_switch, UNIT_PROTECT_LOGS },
	{ "ProtectControlGroups", set_switch, UNIT_PROTECT_CGROUPS },
	{ "CapabilityBoundingSet", add_caps, CAPS_BOUNDING },
	{ "AmbientCapabilities", add_caps, CAPS_AMBIENT },
	{ "ReadOnlyPaths", add_paths, UNIT_READ_ONLY },
	{ "ReadOnlyDirectories", add_paths, UNIT_READ_ONLY },
	{ "ReadWritePaths", add_paths, UNIT_READ_WRITE },
	{ "ReadWriteDirectories", add_paths, UNIT_READ_WRITE },
	{ "InaccessiblePaths", add_paths, UNIT_INACCESSIBLE },
	{ "InaccessibleDirectories", add_paths, UNIT_INACCESSIBLE },
	{ "BindPaths", add_paths, UNIT_BIND },
	{ "BindReadOnlyPaths", add_paths, UNIT_BIND_READ_ONLY },
	{ "TemporaryFileSystem", add_paths, UNIT_TEMPORARY },
	{ "RuntimeDirectory", add_paths, UNIT_RUNTIME },
	{ "StateDirectory", add_paths, UNIT_STATE },
	{ "CacheDirectory", add_paths, UNIT_CACHE },
	{ "LogsDirectory", add_paths, UNIT_LOGS },
	{ "ConfigurationDirectory", add_paths, UNIT_CONFIGURATION },
	{ "SystemCallFilter", add_calls, 0 },
	{ "SystemCallArchitectures", set_architectures, 0 },
	{ "MemoryMax", set_limit, CGROUP_MEMORY },
	{ "MemoryLimit", set_limit, CGROUP_MEMORY },
	{ "TasksMax", set_limit, CGROUP_PIDS },
	{ "CPUQuota", set_limit, CGROUP_CPU },
};

static bool is_irrelevant(const char *key)
{
	for (size_t i = 0; i < ARRAY_LEN(irrelevant); i++)
		if (text_starts(key, irrelevant[i]))
			return !text_equal(key, "ExecPaths");
	return false;
}

/* systemd ignores a directive in the wrong letter case. Reading it anyway shows the gap. */
static int apply(struct unit *unit, const char *key, const char *value, struct error *err)
{
	int resource = strncasecmp(key, "Limit", 5) == 0 ? rlimit_from_name(key + 5) : -1;
	int result = resource >= 0 ? set_rlimit(unit, resource, value, err) : !is_irrelevant(key);

	for (const struct directive *known = directives; known < directives + ARRAY_LEN(directives);
	     known++)
		if (strcasecmp(key, known->name) == 0)
			result = known->apply(unit, known->which, value, err);
	if (result < 0)
		return error_wrap(err, "%s", key);

	/* Only the name: the value of a directive that we do not know could be a secret. */
	auto_free char *name = result ? xasprintf("%.60s=", key) : NULL;
	if (name && unit->out->unchecked.count < MOST_UNCHECKED)
		strlist_add_once(&unit->out->unchecked, name);
	return 0;
}

/* Joins continued lines, and skips comments, which may stand between them. */
static bool next_line(char **rest, size_t *number, struct strbuf *out)
{
	for (char *line; (line = strsep(rest, "\n"));) {
		++*number;
		line = text_trim(line);
		if (*line == '#' || *line == ';' || (!*line && !out->len))
			continue;
		strbuf_puts(out, line);
		if (!text_ends(line, "\\"))
			return true;
		out->data[out->len - 1] = ' ';
	}
	return out->len;
}

static int read_line(struct unit *unit, char *line, bool *in_service, struct error *err)
{
	char *equals = strchr(line, '=');

	if (*line == '[') {
		*in_service = strcasecmp(line, "[Service]") == 0;
		return text_ends(line, "]") ? 0 : error_set(err, 0, "a section's name ends in ]");
	}
	if (!equals || equals == line)
		return error_set(err, 0, "expected Directive=value");
	*equals = '\0';
	const char *key = text_trim(line), *value = text_trim(equals + 1);
	bool joins =
		*value && text_among(key, "JoinsNamespaceOf NetworkNamespacePath IPCNamespacePath");
	unit->joins_namespaces |= joins;
	return *in_service || joins ? apply(unit, key, value, err) : 0;
}

static void unit_free(struct unit *unit)
{
	for (int list = 0; list < UNIT_PATH_LISTS; list++)
		strlist_free(&unit->paths[list]);
	strlist_free(&unit->calls);
	strlist_free(&unit->groups);
	free(unit->user);
	free(unit->group);
}

int import_systemd(const char *text, const char *name, const struct unit_host *host,
		   struct intended *out, struct error *err)
{
	AUTO(unit_free) struct unit unit = { .host = host, .out = out };
	auto_free char *copy = xstrdup(text);
	bool in_service = false, any_service = false;
	size_t number = 0;

	for (char *rest = copy;;) {
		auto_strbuf struct strbuf line = { 0 };

		if (!next_line(&rest, &number, &line))
			break;
		if (read_line(&unit, text_trim(line.data), &in_service, err) < 0)
			return error_wrap(err, "%s:%zu", name, number);
		any_service |= in_service;
	}
	if (!any_service)
		return error_set(err, 0, "%s: the unit has no [Service] section", name);
	unit_conclude(&unit);
	return 0;
}
