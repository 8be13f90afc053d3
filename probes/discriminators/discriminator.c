// SPDX-License-Identifier: 0BSD
/* Finding discriminators by name, and filling in their verdicts. */
#include "probes/discriminators/discriminator.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/text.h"

const struct discriminator *discriminator_at(size_t index)
{
	static const struct discriminator *const tables[] = {
		identity_discriminators, capability_discriminators, syscall_discriminators,
		file_discriminators,	 mount_discriminators,	    landlock_discriminators,
		lsm_discriminators,	 network_discriminators,    device_discriminators,
		rlimit_discriminators,	 resource_discriminators,   sysctl_discriminators,
		ptrace_discriminators,	 ordinary_discriminators,
	};

	for (size_t i = 0; i < ARRAY_LEN(tables); i++)
		for (const struct discriminator *row = tables[i]; row->name; row++)
			if (index-- == 0)
				return row;
	return NULL;
}

const struct discriminator *discriminator_find(const char *name)
{
	const struct discriminator *row;

	for (size_t i = 0; (row = discriminator_at(i)) && !text_equal(row->name, name); i++)
		;
	return row;
}

void verdict_set(struct verdict *verdict, enum wall wall, int errnum, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	auto_free char *fact = xvasprintf(format, args);
	va_end(args);
	verdict->wall = wall;
	verdict->errnum = errnum;
	strlist_free(&verdict->evidence);
	strlist_add(&verdict->evidence, fact);
}

void verdict_detail(struct verdict *verdict, enum detail detail, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	free(verdict->details.of[detail]);
	verdict->details.of[detail] = text;
}

void verdict_place(struct verdict *verdict, const struct scene *scene, const struct place *place,
		   const struct node *node)
{
	const struct mount *mount = scene_mount(scene, node);

	if (place->path)
		verdict_detail(verdict, DETAIL_PATH, "%s", place->path);
	if (mount) {
		verdict_detail(verdict, DETAIL_MOUNT, "%s", mount->point);
		verdict_detail(verdict, DETAIL_FSTYPE, "%s", mount->fstype);
	}
}

void verdict_address(struct verdict *verdict, const struct scene *scene)
{
	if (scene->address.host[0])
		verdict_detail(verdict, DETAIL_ADDRESS, "%s", scene->address.host);
	if (scene->address.port > 0)
		verdict_detail(verdict, DETAIL_PORT, "%d", scene->address.port);
}

void verdict_sysctl(struct verdict *verdict, const char *name, int64_t value, int64_t want)
{
	auto_free char *path = sysctl_path(name);

	verdict_detail(verdict, DETAIL_LIMIT, "%s", name);
	verdict_detail(verdict, DETAIL_VALUE, "%" PRId64, value);
	verdict_detail(verdict, DETAIL_WHERE, "%s", path);
	verdict_detail(verdict, DETAIL_WANT, "%" PRId64, want);
}

void verdict_free(struct verdict *verdict)
{
	strlist_free(&verdict->evidence);
	for (size_t i = 0; i < DETAIL_COUNT; i++)
		free(verdict->details.of[i]);
	*verdict = (struct verdict){ 0 };
}
