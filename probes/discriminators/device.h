// SPDX-License-Identifier: 0BSD
/* Which paths programs expect a device at. */
#pragma once

#include <stdbool.h>

struct device_number {
	char type; /* 'c' or 'b'; 0 if the numbers differ between machines */
	unsigned major, minor;
};

/* Whether the path is a well-known device's, in /dev or in some root's dev folder. */
bool device_expected_at(const char *path, struct device_number *out);
/* The link or folder of a usual /dev that the path goes through, such as "/dev/fd"; or NULL. */
const char *device_furniture(const char *path);
