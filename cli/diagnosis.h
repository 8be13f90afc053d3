// SPDX-License-Identifier: 0BSD
/* A diagnosis as text: the cause first, then the evidence, the rivals, and what to do. */
#pragma once

#include <stdio.h>

#include "guide/diagnosis.h"

/* `verbose` adds the other runtimes' fixes and the failures that did not matter. */
void diagnosis_print(FILE *to, const struct diagnosis *diagnosis, bool verbose);
