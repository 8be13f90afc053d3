// SPDX-License-Identifier: 0BSD
/* --help, written from the command tables. */
#pragma once

#include "base/json.h"
#include "cli/command.h"

void help_print(const struct command *command);
/* The same as data. For heptad itself it holds every command, and the man page is made from it. */
json_t *help_to_json(const struct command *command);
