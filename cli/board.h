// SPDX-License-Identifier: 0BSD
/* A probe report as text. */
#pragma once

#include "cli/print.h"
#include "probes/report.h"

/* The viewpoint, the headline, and a row for each plane that was measured. */
void board_print(const struct probe_report *report);
/* A row for each finding. */
void board_print_findings(const struct probe_report *report);
/* "- DENIED" in its ink, padded to one width. */
void board_print_result(enum result result);
/* The line that marks any report as read from a file. */
void board_print_saved(const char *host, time_t measured_at);
