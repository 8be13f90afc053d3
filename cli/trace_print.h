// SPDX-License-Identifier: 0BSD
/* Trace events and reports as readable lines. */
#pragma once

#include <stdio.h>

#include "routes/trace/denials.h"

void trace_print_event(FILE *to, const struct trace_event *event);
void trace_print_denial(FILE *to, const struct denial *denial);
/* The same as a confined_teller: in one write, with tokens masked, and fit for a raw terminal. */
void trace_tell_denial(int fd, const struct denial *denial);
/* What confined_run() found, as the lines to add. */
void trace_print_findings(FILE *to, const json_t *findings);
void trace_print_files(FILE *to, const struct ledger *ledger);
void trace_print_summary(FILE *to, const struct trace_summary *summary);
