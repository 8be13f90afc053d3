// SPDX-License-Identifier: 0BSD
/* Trace events and reports as readable lines. */
#pragma once

#include <stdio.h>

#include "probes/trace/ledger.h"

void trace_print_event(FILE *to, const struct trace_event *event);
void trace_print_files(FILE *to, const struct ledger *ledger);
void trace_print_summary(FILE *to, const struct trace_summary *summary);
