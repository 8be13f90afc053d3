// SPDX-License-Identifier: 0BSD
/* The seven planes: mechanisms that can each refuse an operation on their own. */
#pragma once

enum plane {
	PLANE_IDENTITY,
	PLANE_SYSCALL,
	PLANE_PATH,
	PLANE_NETWORK,
	PLANE_DEVICE,
	PLANE_RESOURCE,
	PLANE_VIRTUALIZATION,
	PLANE_COUNT,
	PLANE_NONE = PLANE_COUNT, /* a failure that is not confinement */
};

const char *plane_name(enum plane plane);
char plane_letter(enum plane plane);
/* The plane with that name or letter, in any letter case, or PLANE_NONE. */
enum plane plane_from_name(const char *name);
