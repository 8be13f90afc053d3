// SPDX-License-Identifier: 0BSD
/* The intent as plain questions. Every answer goes through intent_set(), like a flag. */
#include "tui/launch/launch.h"

#include <string.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/text.h"
#include "routes/intent/meaning.h"
#include "tui/widgets/words.h"

struct choice {
	const char *value; /* NULL for the default, which is first */
	const char *text;  /* NULL ends the choices */
};

static const struct choice trust[] = {
	{ NULL, "It may be buggy: keep it apart, on this kernel" },
	{ "application-kernel", "It may be hostile: keep it off this kernel" },
	{ "guest-kernel", "It is hostile: give it a kernel of its own" },
	{ "none", "It is mine: isolate nothing" },
	{ 0 },
};
static const struct choice network[] = { { NULL, "No" }, { "host", "Yes, this machine's" }, { 0 } };
static const struct choice no_or_yes[] = { { NULL, "No" }, { "yes", "Yes" }, { 0 } };

static const struct question {
	const char *key, *asks;
	const char *unset; /* what no answer means */
	const char *help;
	const struct choice *choices;
} questions[] = {
	{ FORM_COMMAND, "What should run?", "(press Enter, and type it)",
	  "A command and its arguments, quoted as in a shell. With pipes, variables or wildcards it "
	  "runs through sh -c.",
	  NULL },
	{ "isolation", "How far do you trust it?", NULL,
	  "This is the weakest boundary that you accept. heptad never falls back to a weaker one.",
	  trust },
	{ "ro", "What may it read?", "(only the system's folders)",
	  "Files and folders, with spaces between them; quote a name that has one. Nothing of your "
	  "home folder is in view unless it is named here. A dot is the current folder.",
	  NULL },
	{ "rw", "What may it change?", "(only a private /tmp and home)",
	  "Files and folders that it may read and write, with spaces between them. The changes are "
	  "real. A dot is the current folder.",
	  NULL },
	{ "net", "May it use the network?", NULL,
	  "With no, it has a loopback of its own. With yes it reaches whatever you can, services "
	  "on this machine included.",
	  network },
	{ "allow-mount", "May it mount?", NULL,
	  "With yes it can make mounts of its own, which only it sees.", no_or_yes },
	{ "memory", "How much memory?", "(no limit)", "A size such as 512M or 2G, with no swap.",
	  NULL },
	{ "pids", "How many tasks?", "(no limit)", "Processes and threads, counted together.",
	  NULL },
	{ "cpu", "How many CPUs?", "(no limit)", "A number such as 2 or 0.5.", NULL },
	{ "timeout", "For how many seconds?", "(no limit)", "It is ended when the time is up.",
	  NULL },
};

static const struct question actions[] = {
	{ FORM_MORE, "More settings", NULL,
	  "Every other key of an intent file: ports, devices, overlays, the environment, calls.",
	  NULL },
	{ FORM_DRAFT, "Learn it from a run", NULL,
	  "Runs the command once, unconfined, and fills these answers in with what it used. Only "
	  "for a workload that you trust.",
	  NULL },
	{ FORM_ROUTES, "Choose a route", NULL,
	  "Measures which routes can give all of this here. Nothing runs yet.", NULL },
};

const struct column form_columns[] = {
	{ "", CUT_NEVER, 0 },
	{ "", CUT_MIDDLE, 0 },
	{ "", CUT_END, 0 },
	{ 0 },
};

static const struct intent_key *find_key(const char *name)
{
	const struct intent_key *key;

	for (size_t i = 0; (key = intent_key_at(i)) && !text_equal(key->name, name); i++)
		continue;
	return key;
}

static const struct question *find_among(const struct question *table, size_t count,
					 const char *key)
{
	for (size_t i = 0; i < count; i++)
		if (text_equal(table[i].key, key))
			return &table[i];
	return NULL;
}

/* A key that has no question of its own is asked by its name. */
static struct question question_for(const char *name)
{
	const struct question *found = find_among(questions, ARRAY_LEN(questions), name)
					       ?: find_among(actions, ARRAY_LEN(actions), name);
	const struct intent_key *key = find_key(name);

	if (found)
		return *found;
	return (struct question){ key->name, key->name, "", key->help,
				  key->value ? NULL : no_or_yes };
}

static struct question selected_question(const struct launch *launch)
{
	return question_for(table_selected(&launch->form)->key);
}

static size_t current_choice(const struct launch *launch, const struct question *question)
{
	const struct intent *intent = &launch->intent;
	const char *value = intent_get(intent, question->key);

	/* A file may spell these two in other ways. */
	if (question->choices == trust)
		value = isolation_name(intent->isolation);
	else if (question->choices == network)
		value = intent->host_network ? "host" : NULL;
	for (size_t i = 0; question->choices[i].text; i++)
		if (text_equal(question->choices[i].value, value))
			return i;
	return 0;
}

/* As the user would type it. */
static char *answer_text(const struct launch *launch, const char *name)
{
	const json_t *mistake = json_object_get(launch->mistakes, name);
	const struct intent_key *key = find_key(name);
	auto_strlist struct strlist values = { 0 };

	if (mistake)
		return xstrdup(json_string_value(json_array_get(mistake, 0)));
	if (!key)
		return escape_command(launch->argv.items);
	if (!key->repeats)
		return xstrdup(intent_get(&launch->intent, name) ?: "");
	for (size_t i = 0; i < launch->intent.setting_count; i++)
		if (text_equal(launch->intent.settings[i].key, name))
			strlist_add(&values, launch->intent.settings[i].value);
	return escape_command(values.items);
}

static const char *mistake_text(const struct launch *launch, const char *key)
{
	return json_string_value(json_array_get(json_object_get(launch->mistakes, key), 1));
}

static void add_question(struct launch *launch, const char *key)
{
	struct question question = question_for(key);
	struct table *form = &launch->form;
	auto_free char *answer = answer_text(launch, key);

	table_add(form, key, 0);
	table_cell(form, INK_PLAIN, "%s", question.asks);
	if (question.choices) {
		size_t choice = current_choice(launch, &question);

		table_cell(form, choice ? INK_BOLD : INK_PLAIN, "%s",
			   question.choices[choice].text);
	} else {
		table_cell(form, *answer ? INK_BOLD : INK_PLAIN, "%s",
			   *answer ? answer : question.unset);
	}
	if (mistake_text(launch, key))
		table_cell(form, INK_REFUSED, "<- %s", mistake_text(launch, key));
}

void form_fill(struct launch *launch)
{
	const struct intent_key *key;

	table_clear(&launch->form);
	for (size_t i = 0; i < ARRAY_LEN(questions); i++)
		add_question(launch, questions[i].key);
	for (size_t i = 0; (key = intent_key_at(i)); i++)
		if (!find_among(questions, ARRAY_LEN(questions), key->name) &&
		    (launch->every_key || intent_get(&launch->intent, key->name) ||
		     mistake_text(launch, key->name)))
			add_question(launch, key->name);
	for (size_t i = 0; i < ARRAY_LEN(actions); i++) {
		bool fewer = launch->every_key && text_equal(actions[i].key, FORM_MORE);

		table_add(&launch->form, actions[i].key, 0);
		table_cell(&launch->form, INK_BOLD, "[ %s ]",
			   fewer ? "Fewer settings" : actions[i].asks);
	}
}

/* What the intent would keep without this key, and gives up with it. */
static void describe_cost(const struct launch *launch, const char *key, struct prose *out)
{
	auto_intent struct intent without = INTENT_DEFAULT;

	intent_copy(&launch->intent, &without);
	intent_unset(&without, key);
	for (enum control control = 0; control < CONTROL_COUNT; control++)
		if (meaning_wants(&without, control) && !meaning_wants(&launch->intent, control))
			prose_fieldf(out, INK_REFUSED, "Cost", "No %s. %s", control_name(control),
				     control_cost(control));
}

void form_describe(const struct launch *launch, struct titled *out)
{
	struct question question = selected_question(launch);
	const struct intent_key *key = find_key(question.key);

	strbuf_puts(&out->title, question.asks);
	if (key && question.asks == key->name && key->value)
		strbuf_printf(&out->title, " = %s", key->value);
	prose_field(&out->text, INK_REFUSED, "Mistake", mistake_text(launch, question.key));
	if (text_among(question.key, "allow-mount waive"))
		describe_cost(launch, question.key, &out->text);
	prose_add(&out->text, INK_PLAIN, "%s", question.help);
}

bool form_is_choice(const struct launch *launch)
{
	return selected_question(launch).choices != NULL;
}

void form_step(struct launch *launch, int direction)
{
	struct question question = selected_question(launch);
	size_t count = 1;

	if (!question.choices)
		return;
	while (question.choices[count].text)
		count++;
	size_t next = (current_choice(launch, &question) + count + direction) % count;
	intent_unset(&launch->intent, question.key);
	if (next)
		intent_set(&launch->intent, question.key, question.choices[next].value, FORM_ORIGIN,
			   NULL);
}

static int set_values(struct intent *intent, const struct intent_key *key, const char *text,
		      struct error *err)
{
	auto_strlist struct strlist values = { 0 };
	auto_free char *copy = xstrdup(text);
	const char *trimmed = text_trim(copy);

	intent_unset(intent, key->name);
	if (key->repeats && words_split(trimmed, &values, err) < 0)
		return -1;
	if (!key->repeats && *trimmed)
		strlist_add(&values, trimmed);
	for (size_t i = 0; i < values.count; i++)
		if (intent_set(intent, key->name, values.items[i], FORM_ORIGIN, err) < 0)
			return -1;
	return 0;
}

/* Tried on an intent of its own first, so that no other answer can be blamed or harmed. */
static int answer(struct launch *launch, const char *name, const char *text, struct error *err)
{
	auto_intent struct intent alone = INTENT_DEFAULT, resolved = INTENT_DEFAULT;
	const struct intent_key *key = find_key(name);

	if (!key) {
		strlist_free(&launch->argv);
		return words_command(text, &launch->argv, err);
	}
	if (set_values(&alone, key, text, err) < 0 ||
	    (text_among(name, "ro rw overlay root") && intent_resolve(&alone, &resolved, err) < 0))
		return -1;
	return set_values(&launch->intent, key, text, err);
}

static void typed(UNUSED struct app *app, void *state, const char *text)
{
	struct launch *launch = state;
	const char *key = selected_question(launch).key;
	auto_free char *before = answer_text(launch, key);
	struct error err;

	/* Reading an untouched answer again could only change it: $'...' is not understood. */
	if (text_equal(before, text) && !mistake_text(launch, key))
		return;
	json_object_del(launch->mistakes, key);
	if (answer(launch, key, text, &err) == 0)
		return;
	const char *why =
		err.text + (text_starts(err.text, FORM_ORIGIN ": ") ? sizeof(FORM_ORIGIN) + 1 : 0);
	json_put(launch->mistakes, key, json_pack("[oo]", json_text(text), json_text(why)));
}

void form_edit(struct app *app, struct launch *launch)
{
	static const struct prompt prompt = { .accept = "Done", .done = typed };
	auto_free char *text = answer_text(launch, selected_question(launch).key);

	app_ask(app, &prompt, text);
}
