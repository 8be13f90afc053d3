// SPDX-License-Identifier: 0BSD
/* What the resource discriminators need to know from before the command starts. */
#pragma once

#include "probes/discriminators/scene.h"

/* Notes how many OOM kills our own memory cgroup has seen, so that old ones are not blamed. */
void resource_note_start(struct memo *memo);
