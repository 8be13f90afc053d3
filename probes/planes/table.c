// SPDX-License-Identifier: 0BSD
/* The catalogue of probes. */
#include "probes/planes/table.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "probes/report.h"

const struct probe_group *const probe_groups[] = {
	&identity_state_group, &identity_power_group, &privileged_group,
	&rootless_group,       &filter_group,	      &syscall_group,
	&path_state_group,     &path_group,	      &landlock_group,
	&network_group,	       &device_group,	      &resource_state_group,
	&resource_group,       &machine_group,	      &execution_group,
	&ptrace_group,	       &notify_group,	      NULL,
};

size_t probe_count(enum plane plane)
{
	size_t count = 0;

	for (const struct probe_group *const *group = probe_groups; *group; group++)
		if ((*group)->plane == plane)
			count += (*group)->count;
	return count;
}

const char *probe_id(enum plane plane, size_t index)
{
	for (const struct probe_group *const *group = probe_groups; *group; group++) {
		if ((*group)->plane != plane)
			continue;
		if (index < (*group)->count)
			return (*group)->probes[index].id;
		index -= (*group)->count;
	}
	return NULL;
}

const char *probe_asks(const char *id)
{
	for (const struct probe_group *const *group = probe_groups; *group; group++)
		for (size_t i = 0; i < (*group)->count; i++)
			if (text_equal((*group)->probes[i].id, id))
				return (*group)->probes[i].asks;
	return NULL;
}

static int select_word(const char *word, struct strlist *out, struct error *err)
{
	enum plane plane = plane_from_name(word);
	const char *start = plane == PLANE_NONE ? word : plane_name(plane);
	struct suggestion near = { .word = word };
	size_t len = strlen(start);
	bool any = false;

	for (const struct probe_group *const *group = probe_groups; *group; group++)
		for (size_t i = 0; i < (*group)->count; i++) {
			const char *id = (*group)->probes[i].id;

			if (strncasecmp(id, start, len) == 0 && (!id[len] || id[len] == '.')) {
				strlist_add_once(out, id);
				any = true;
			} else if (!any) {
				suggestion_offer(&near, strchr(word, '.')
								? id
								: plane_name((*group)->plane));
			}
		}
	if (any)
		return 0;

	const char *kind = strchr(word, '.') ? "probe" : "plane";
	if (near.best)
		return error_set(err, 0, "unknown %s '%s' (did you mean %s?)", kind, word,
				 near.best);
	return error_set(err, 0, "unknown %s '%s' (heptad probe --all lists them)", kind, word);
}

int probe_select(const struct strlist *words, struct strlist *out, struct error *err)
{
	for (size_t i = 0; i < words->count; i++)
		if (select_word(words->items[i], out, err) < 0)
			return -1;
	return 0;
}
