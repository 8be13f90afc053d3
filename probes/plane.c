// SPDX-License-Identifier: 0BSD
/* The names of the seven planes. */
#include "probes/plane.h"

#include <ctype.h>
#include <strings.h>

static const struct {
	const char *name;
	char letter;
} planes[] = {
	[PLANE_IDENTITY] = { "identity", 'N' },
	[PLANE_SYSCALL] = { "syscall", 'F' },
	[PLANE_PATH] = { "path", 'M' },
	[PLANE_NETWORK] = { "network", 'W' },
	[PLANE_DEVICE] = { "device", 'D' },
	[PLANE_RESOURCE] = { "resource", 'R' },
	[PLANE_VIRTUALIZATION] = { "virtualization", 'V' },
	[PLANE_NONE] = { "none", '-' },
};

const char *plane_name(enum plane plane)
{
	return planes[plane].name;
}

char plane_letter(enum plane plane)
{
	return planes[plane].letter;
}

enum plane plane_from_name(const char *name)
{
	enum plane plane = 0;

	for (; plane < PLANE_COUNT; plane++)
		if (strcasecmp(name, planes[plane].name) == 0 ||
		    (toupper((unsigned char)name[0]) == planes[plane].letter && !name[1]))
			break;
	return plane;
}
