// SPDX-License-Identifier: 0BSD
/* Lets heptad start under a filter that kills for prctl(). */
#pragma once

/* From here on every prctl() is real. main() calls it first: a constructor would not do, since in a
 * static link it may run before libcap's. */
void startup_finish(void);
