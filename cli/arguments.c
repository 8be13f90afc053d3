// SPDX-License-Identifier: 0BSD
/* Reads a command line against a command's table of flags. */
#include "cli/command.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

static const struct flag common_flags[] = {
	{ "json", NULL, "Print JSON, and nothing else, on standard output" },
	{ "no-color", NULL, "Use no colour (NO_COLOR does the same)" },
	{ "help", NULL, "Show this help" },
};

bool command_flag(const struct command *command, size_t index, struct flag *out)
{
	for (const struct flag *flag = command->flags; flag && flag->name; flag++) {
		*out = *flag;
		if (index-- == 0)
			return true;
	}
	for (size_t i = 0; command->shared_flag && command->shared_flag(i, out); i++)
		if (index-- == 0)
			return true;
	if (index >= ARRAY_LEN(common_flags))
		return false;
	*out = common_flags[index];
	return true;
}

/* Names must be whole: an abbreviation that works today would break when a flag is added. */
static int find_flag(const struct command *command, const char *word, struct flag *out,
		     struct error *err)
{
	auto_free char *spelled = xstrndup(word, strcspn(word, "="));
	struct suggestion near = { .word = spelled + strspn(spelled, "-") };

	for (size_t i = 0; command_flag(command, i, out); i++) {
		if (near.word == spelled + 2 && text_equal(near.word, out->name))
			return 0;
		suggestion_offer(&near, out->name);
	}
	if (near.best)
		return error_set(err, 0, "unknown flag %s (did you mean --%s?)", spelled,
				 near.best);
	return error_set(err, 0, "unknown flag %s (--help lists them)", spelled);
}

int arguments_parse(const struct command *command, char **argv, struct arguments *out,
		    struct error *err)
{
	for (; *argv; argv++) {
		const char *word = text_equal(*argv, "-h") ? "--help" : *argv;
		bool operand = word[0] != '-' || !word[1];
		struct flag flag;

		if (text_equal(word, "--") || (operand && command->runs_workload)) {
			strlist_extend(&out->workload, argv + !operand);
			break;
		}
		if (operand) {
			strlist_add(&out->words, word);
			continue;
		}
		if (find_flag(command, word, &flag, err) < 0)
			return -1;

		const char *equals = strchr(word, '=');
		if (equals && !flag.value)
			return error_set(err, 0, "--%s takes no value", flag.name);
		if (!equals && flag.value && (!argv[1] || text_equal(argv[1], "--")))
			return error_set(err, 0, "--%s needs a value: %s", flag.name, flag.value);
		const char *value = equals ? equals + 1 : flag.value ? *++argv : "";
		*ARRAY_PUSH(out->flags, out->flag_count) = (struct given_flag){ flag.name, value };
	}
	out->json = arguments_get(out, "json");
	return 0;
}

const char *arguments_get(const struct arguments *args, const char *name)
{
	for (size_t i = args->flag_count; i-- > 0;)
		if (text_equal(args->flags[i].name, name))
			return args->flags[i].value;
	return NULL;
}

void arguments_free(struct arguments *args)
{
	free(args->flags);
	strlist_free(&args->words);
	strlist_free(&args->workload);
}
