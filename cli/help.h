// SPDX-License-Identifier: 0BSD
/* --help, written from the command tables. */
#pragma once

#include "cli/command.h"

void help_print(const struct command *command);
