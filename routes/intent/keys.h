// SPDX-License-Identifier: 0BSD
/* The table of keys, as the rest of routes/intent/ sees it. */
#pragma once

#include "routes/intent/intent.h"

#define NO_BREAK_SPACE "\xc2\xa0"

enum key_form {
	KEY_TEXT,
	KEY_WORDS, /* several may share a line, between commas or spaces */
	KEY_PATH,
};

struct key {
	struct intent_key about;
	enum key_form form;
	int (*apply)(struct intent *intent, const struct key *key, const char *value,
		     struct error *err);
	size_t slot; /* for apply(): the offset of a field, or a grant_kind */
};

/* In any letter case, and with _ for -. If there is none, `err` suggests the nearest. */
const struct key *key_find(const char *name, struct error *err);
/* Reads yes, no, true, false, on, off, 1 or 0; "" is yes. */
int switch_parse(const char *value, bool *out, struct error *err);
/* The value as it may be shown or saved. */
char *setting_masked(const struct setting *setting) NEVER_NULL;
