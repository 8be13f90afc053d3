// SPDX-License-Identifier: 0BSD
/* What the console and QEMU's own complaints say about a guest that failed. */
#pragma once

#include "base/strbuf.h"

/* These begin the lines that heptad itself writes there. */
#define CONSOLE_JAIL "QEMU's jail: "
#define CONSOLE_INIT "heptad init: "

/* One line: the likely cause, if the log shows one, then its last lines. */
char *console_explain(const struct strbuf *log) NEVER_NULL;
