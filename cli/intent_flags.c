// SPDX-License-Identifier: 0BSD
/* The flags that state an intent. */
#include "cli/intent_flags.h"

#include "base/text.h"

bool intent_flag(size_t index, struct flag *out)
{
	const struct intent_key *key = index ? intent_key_at(index - 1) : NULL;

	if (key)
		*out = (struct flag){ key->name, key->value, key->help };
	else
		*out = (struct flag){ "intent", "FILE",
				      "Read an intent file, or a preset: agent, build or script" };
	return key || index == 0;
}

static bool is_key(const char *name)
{
	for (size_t i = 0; intent_key_at(i); i++)
		if (text_equal(intent_key_at(i)->name, name))
			return true;
	return false;
}

bool intent_flags_given(const struct arguments *args)
{
	for (size_t i = 0; i < args->flag_count; i++)
		if (is_key(args->flags[i].name))
			return true;
	return arguments_get(args, "intent");
}

int intent_from_flags(const struct arguments *args, struct intent *intent, struct error *err)
{
	const struct given_flag *end = args->flags + args->flag_count;

	for (const struct given_flag *flag = args->flags; flag < end; flag++)
		if (text_equal(flag->name, "intent") && intent_load(intent, flag->value, err) < 0)
			return -1;
	for (const struct given_flag *flag = args->flags; flag < end; flag++)
		if (is_key(flag->name) &&
		    intent_set(intent, flag->name, flag->value, INTENT_FROM_FLAG, err) < 0)
			return -1;
	return 0;
}
