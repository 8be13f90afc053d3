// SPDX-License-Identifier: 0BSD
/* /proc/PID/limits. */
#include "probes/state/rlimits.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/size.h"
#include "base/text.h"

#define LIMIT(resource, label, unit) [resource] = { #resource, label, unit }

static const struct {
	const char *name, *label;
	const char *unit; /* NULL for bytes */
} limits[RLIM_NLIMITS] = {
	LIMIT(RLIMIT_CPU, "Max cpu time", " s"),
	LIMIT(RLIMIT_FSIZE, "Max file size", NULL),
	LIMIT(RLIMIT_DATA, "Max data size", NULL),
	LIMIT(RLIMIT_STACK, "Max stack size", NULL),
	LIMIT(RLIMIT_CORE, "Max core file size", NULL),
	LIMIT(RLIMIT_RSS, "Max resident set", NULL),
	LIMIT(RLIMIT_NPROC, "Max processes", ""),
	LIMIT(RLIMIT_NOFILE, "Max open files", ""),
	LIMIT(RLIMIT_MEMLOCK, "Max locked memory", NULL),
	LIMIT(RLIMIT_AS, "Max address space", NULL),
	LIMIT(RLIMIT_LOCKS, "Max file locks", ""),
	LIMIT(RLIMIT_SIGPENDING, "Max pending signals", ""),
	LIMIT(RLIMIT_MSGQUEUE, "Max msgqueue size", NULL),
	LIMIT(RLIMIT_NICE, "Max nice priority", ""),
	LIMIT(RLIMIT_RTPRIO, "Max realtime priority", ""),
	LIMIT(RLIMIT_RTTIME, "Max realtime timeout", " us"),
};

static bool next_value(const char **at, rlim_t *out)
{
	const char *word = *at + strspn(*at, " ");

	*at = word + strcspn(word, " \n");
	*out = isdigit((unsigned char)*word) ? strtoull(word, NULL, 10) : RLIM_INFINITY;
	return isdigit((unsigned char)*word) || text_starts(word, "unlimited");
}

int rlimits_parse(const char *text, struct rlimits *out, struct error *err)
{
	for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
		const char *label = limits[resource].label, *at = strstr(text, label);

		if (at)
			at += strlen(label);
		if (!at || !next_value(&at, &out->of[resource].rlim_cur) ||
		    !next_value(&at, &out->of[resource].rlim_max))
			return error_set(err, 0, "limits: \"%s\" is missing or malformed", label);
	}
	return 0;
}

int rlimits_read(int pid_dir, struct rlimits *out, struct error *err)
{
	char text[4096];

	if (file_read_line(pid_dir, "limits", text, sizeof(text)) < 0)
		return error_set(err, errno, "limits");
	/* The kernel prints nothing for a process that is being reaped. */
	return *text ? rlimits_parse(text, out, err) : error_set(err, ESRCH, "limits");
}

const char *rlimit_name(int resource)
{
	return resource >= 0 && resource < RLIM_NLIMITS ? limits[resource].name : "RLIMIT_?";
}

int rlimit_from_name(const char *name)
{
	if (strncasecmp(name, "RLIMIT_", 7) == 0)
		name += 7;
	for (int resource = 0; resource < RLIM_NLIMITS; resource++)
		if (strcasecmp(name, limits[resource].name + 7) == 0)
			return resource;
	return -1;
}

char *rlimit_format(int resource, rlim_t value)
{
	if (value == RLIM_INFINITY)
		return xasprintf("unlimited");
	if (!limits[resource].unit)
		return xasprintf("%s", size_format(value).text);
	return xasprintf("%llu%s", (unsigned long long)value, limits[resource].unit);
}
