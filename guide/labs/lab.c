// SPDX-License-Identifier: 0BSD
/* The catalogue of labs. */
#include "guide/labs/lab.h"

#include <string.h>

#include "base/text.h"

static const struct lab *const tables[PLANE_COUNT] = {
	[PLANE_IDENTITY] = identity_labs,
	[PLANE_SYSCALL] = syscall_labs,
	[PLANE_PATH] = path_labs,
	[PLANE_NETWORK] = network_labs,
	[PLANE_DEVICE] = device_labs,
	[PLANE_RESOURCE] = resource_labs,
	[PLANE_VIRTUALIZATION] = virtualization_labs,
};

const struct lab *lab_at(size_t index)
{
	for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
		for (const struct lab *lab = tables[plane]; lab->name; lab++)
			if (index-- == 0)
				return lab;
	return NULL;
}

size_t lab_index(const struct lab *lab)
{
	size_t index = 0;

	while (lab_at(index) != lab)
		index++;
	return index;
}

size_t lab_count(void)
{
	return lab_index(NULL);
}

enum plane lab_plane(const struct lab *lab)
{
	for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
		for (const struct lab *row = tables[plane]; row->name; row++)
			if (row == lab)
				return plane;
	return PLANE_NONE;
}

const struct lab *lab_find(const char *name, struct error *err)
{
	struct suggestion near = { .word = name };
	const struct lab *lab;

	for (size_t i = 0; (lab = lab_at(i)); i++) {
		if (strcasecmp(lab->name, name) == 0)
			return lab;
		suggestion_offer(&near, lab->name);
	}
	if (near.best)
		error_set(err, 0, "there is no lab '%s' (did you mean %s?)", name, near.best);
	else
		error_set(err, 0, "there is no lab '%s' (heptad lab lists them)", name);
	return NULL;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

void lab_predictions(const struct lab *lab, struct strlist *out)
{
	strlist_add(out, LAB_WORKS);
	strlist_add(out, lab->outcome);
	strlist_split(out, lab->decoys, " ");
	qsort(out->items + 1, out->count - 1, sizeof(*out->items), compare_names);
}
