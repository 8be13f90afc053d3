// SPDX-License-Identifier: 0BSD
/* An intent as a list of settings: adding, finding and checking them. */
#include "routes/intent/intent.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/intent/keys.h"

static void setting_free(struct setting *setting)
{
	free(setting->value);
	free(setting->origin);
}

/* Applies a value that has been checked, and drops the setting that it overrides or repeats. */
static void append(struct intent *intent, const struct key *key, const char *value,
		   const char *origin)
{
	struct setting added = { key->about.name, xstrdup(value), xstrdup(origin) };
	size_t kept = 0;

	for (size_t i = 0; i < intent->setting_count; i++) {
		struct setting *old = &intent->settings[i];

		if (old->key == added.key &&
		    (!key->about.repeats || text_equal(old->value, added.value)))
			setting_free(old);
		else
			intent->settings[kept++] = *old;
	}
	intent->settings = xrealloc(intent->settings, kept + 1, sizeof(added));
	intent->settings[kept] = added;
	intent->setting_count = kept + 1;
	key->apply(intent, key, added.value, NULL);
}

static int read_values(const struct key *key, const char *value, struct strlist *out,
		       struct error *err)
{
	auto_intent struct intent trial = INTENT_DEFAULT;
	bool on;

	if (!key->about.value) {
		if (switch_parse(value, &on, err) < 0)
			return -1;
		value = on ? "yes" : "no";
	}
	if (key->form == KEY_WORDS)
		strlist_split(out, value, ", \t");
	else if (*value)
		strlist_add(out, value);
	if (out->count == 0)
		return error_set(err, 0, "needs a value: %s", key->about.value);
	if (key->form == KEY_PATH && strlen(value) >= PATH_MAX)
		return error_set(err, 0, "the path is longer than %d bytes", PATH_MAX - 1);
	for (size_t i = 0; i < out->count && i < INTENT_SETTING_LIMIT; i++)
		if (key->apply(&trial, key, out->items[i], err) < 0)
			return -1;
	return 0;
}

int intent_set(struct intent *intent, const char *key, const char *value, const char *origin,
	       struct error *err)
{
	const struct key *row = key_find(key, err);
	auto_strlist struct strlist values = { 0 };

	if (!row)
		return -1;
	if (read_values(row, value, &values, err) < 0)
		return error_wrap(err, "%s", row->about.name);
	if (intent->setting_count + values.count > INTENT_SETTING_LIMIT)
		return error_set(err, 0, "an intent holds at most %d settings",
				 INTENT_SETTING_LIMIT);
	for (size_t i = 0; i < values.count; i++)
		append(intent, row, values.items[i], origin ?: INTENT_FROM_FLAG);
	return 0;
}

static void copy_except(const struct intent *intent, const char *key, struct intent *out)
{
	*out = (struct intent)INTENT_DEFAULT;
	for (size_t i = 0; i < intent->setting_count; i++) {
		const struct setting *setting = &intent->settings[i];

		if (!text_equal(setting->key, key))
			intent_set(out, setting->key, setting->value, setting->origin, NULL);
	}
	for (size_t i = 0; i < intent->grant_count; i++)
		for (size_t j = 0; intent->grants[i].alias && j < out->grant_count; j++)
			if (text_equal(intent->grants[i].path, out->grants[j].path))
				out->grants[j].alias = xstrdup(intent->grants[i].alias);
}

void intent_copy(const struct intent *intent, struct intent *out)
{
	copy_except(intent, NULL, out);
}

void intent_unset(struct intent *intent, const char *key)
{
	struct intent rest;

	copy_except(intent, key, &rest);
	intent_free(intent);
	*intent = rest;
}

static const struct setting *find(const struct intent *intent, const char *key, const char *value)
{
	for (size_t i = intent->setting_count; i-- > 0;) {
		const struct setting *setting = &intent->settings[i];

		if (text_equal(setting->key, key) && (!value || text_equal(setting->value, value)))
			return setting;
	}
	return NULL;
}

const char *intent_get(const struct intent *intent, const char *key)
{
	const struct setting *setting = find(intent, key, NULL);

	return setting ? setting->value : NULL;
}

const char *intent_origin(const struct intent *intent, const char *key, const char *value)
{
	const struct setting *setting = find(intent, key, value);

	return setting ? setting->origin : "default";
}

bool intent_waives(const struct intent *intent, enum control control)
{
	return intent->waived & (1U << control);
}

bool numbers_has(const struct numbers *numbers, int number)
{
	for (size_t i = 0; i < numbers->count; i++)
		if (numbers->items[i] == number)
			return true;
	return false;
}

static int contradiction(const struct intent *intent, const char *key, const char *problem,
			 struct error *err)
{
	return error_set(err, 0, "%s: %s %s", intent_origin(intent, key, NULL), key, problem);
}

int intent_check(const struct intent *intent, struct error *err)
{
	if (intent->tcp_rules && !intent->host_network)
		return contradiction(intent,
				     intent_get(intent, "tcp-bind") ? "tcp-bind" : "tcp-connect",
				     "needs net host: without it there is only loopback", err);
	if (intent->save_changes && !intent_get(intent, "overlay"))
		return contradiction(intent, "save-changes", "needs an overlay to save", err);
	if (intent->kernel && intent->isolation != ISOLATION_GUEST_KERNEL)
		return contradiction(intent, "kernel", "needs isolation guest-kernel", err);
	if (intent->deny_calls.count && intent_waives(intent, CONTROL_SECCOMP))
		return contradiction(intent, "deny-call", "needs seccomp, which is waived", err);
	if (strlist_has(&intent->deny_calls, "execve"))
		return contradiction(intent, "deny-call",
				     "cannot take execve: the workload itself starts by it", err);
	return 0;
}

void intent_free(struct intent *intent)
{
	for (size_t i = 0; i < intent->setting_count; i++)
		setting_free(&intent->settings[i]);
	for (size_t i = 0; i < intent->grant_count; i++) {
		free(intent->grants[i].path);
		free(intent->grants[i].alias);
	}
	free(intent->settings);
	free(intent->grants);
	free(intent->root);
	free(intent->save_changes);
	free(intent->workdir);
	free(intent->kernel);
	free(intent->tcp_connect.items);
	free(intent->tcp_bind.items);
	free(intent->keep_fds.items);
	strlist_free(&intent->env);
	strlist_free(&intent->allow_calls);
	strlist_free(&intent->deny_calls);
	strlist_free(&intent->private_paths);
	*intent = (struct intent)INTENT_DEFAULT;
}
