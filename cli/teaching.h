// SPDX-License-Identifier: 0BSD
/* What `heptad learn` and `heptad lab` share: printing passages, and hearing from the learner. */
#pragma once

#include <stdbool.h>

#include "base/json.h"
#include "guide/lessons/passage.h"
#include "probes/plane.h"

/* Prints the passage and an empty line, and releases the passage. */
void teaching_print(struct passage *passage);
/* These list one plane's labs, or with PLANE_NONE all. */
void teaching_print_labs(enum plane plane);
json_t *teaching_labs_json(enum plane plane);

/* Whether a person is there to answer: standard input and output are both terminals. */
bool teaching_is_interactive(void);
/* Prompts, and reads one line, trimmed. NULL at the end of the input. */
char *teaching_ask(const char *prompt);
