// SPDX-License-Identifier: 0BSD
/* A short form of a filter, for the calls that it answers by their number alone.
 *
 * libseccomp spends an instruction or more on each call, and the kernel's JIT then takes a tenth of
 * a launch over them. Neighbouring calls mostly share an answer, so ranges do with far fewer. */
#pragma once

#include "base/strbuf.h"
#include "probes/state/bpf.h"

/* Whether a table made from `whole` answers the call. */
bool filter_table_answers(const struct bpf_program *whole, uint32_t arch, int number);
/* Appends code that gives `whole`'s answer to each such call of `arch`, and passes any other on to
 * what follows. Returns false, having appended nothing, if a jump would be too long. */
bool filter_table_add(const struct bpf_program *whole, uint32_t arch, struct strbuf *out);
