// SPDX-License-Identifier: 0BSD
/* `heptad lab --challenge`. */
#pragma once

#include "cli/command.h"
#include "probes/plane.h"

/* Plays the moves that the flags give; with none, those that standard input does. */
int challenge_play(const struct arguments *args, enum plane plane, struct error *err);
