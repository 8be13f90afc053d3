// SPDX-License-Identifier: 0BSD
/* Recognises a failure in a complaint that gives neither its errno nor its path. */
#pragma once

#include "probes/discriminators/scene.h"

/* Whether the text says in its own words what went wrong in the scene, as "the disk is full" does
 * for ENOSPC. That can make a cause likely, and never proves one. */
bool paraphrase_fits(const struct scene *scene, const char *text);
