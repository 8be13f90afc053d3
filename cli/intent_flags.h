// SPDX-License-Identifier: 0BSD
/* The flags that state an intent, for every command that takes one. */
#pragma once

#include "cli/command.h"
#include "routes/intent/intent.h"

/* For command.shared_flag: --intent, then one flag for each key. */
bool intent_flag(size_t index, struct flag *out);
/* Whether any of those flags was given. */
bool intent_flags_given(const struct arguments *args);
/* Adds each --intent to `intent`, then the other flags, which therefore win. */
int intent_from_flags(const struct arguments *args, struct intent *intent, struct error *err);
