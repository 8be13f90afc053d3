// SPDX-License-Identifier: 0BSD
/* Writes an intent as a file, as a command line and as JSON. */
#include <string.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/redact.h"
#include "base/text.h"
#include "routes/intent/keys.h"

char *setting_masked(const struct setting *setting)
{
	auto_free char *masked = redact_text(setting->value);

	if (!text_equal(setting->key, "env") || text_equal(masked, setting->value))
		return xstrdup(setting->value);
	return xstrndup(setting->value, strcspn(setting->value, "="));
}

static void put_value(struct strbuf *out, const char *value)
{
	auto_free char *shown = escape_terminal(value);
	bool printable = text_equal(shown, value);

	if (printable && !strpbrk(value, "\";#") && *value != ' ' && !text_ends(value, " ") &&
	    !strstr(value, NO_BREAK_SPACE)) {
		strbuf_puts(out, value);
		return;
	}
	strbuf_puts(out, "\"");
	for (const unsigned char *c = (const unsigned char *)value; *c; c++) {
		if (!printable && (*c < ' ' || *c > '~'))
			strbuf_printf(out, "\\x%02x", *c);
		else
			strbuf_printf(out, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
	}
	strbuf_puts(out, "\"");
}

char *intent_format(const struct intent *intent)
{
	struct strbuf out = { 0 };

	strbuf_printf(&out, "[intent]\nversion = %d\n", INTENT_VERSION);
	for (size_t i = 0; i < intent->setting_count; i++) {
		auto_free char *value = setting_masked(&intent->settings[i]);

		strbuf_printf(&out, "%s = ", intent->settings[i].key);
		put_value(&out, value);
		strbuf_puts(&out, "\n");
	}
	return strbuf_take(&out);
}

int intent_save(const struct intent *intent, const char *path, struct error *err)
{
	auto_free char *text = intent_format(intent);

	return file_save(path, text, strlen(text), 0666, err);
}

char *intent_command(const struct intent *intent, const char *verb, char *const *argv)
{
	struct strbuf out = { 0 };

	strbuf_printf(&out, "heptad %s", verb);
	for (size_t i = 0; i < intent->setting_count; i++) {
		const struct setting *setting = &intent->settings[i];
		auto_free char *value = setting_masked(setting);
		auto_free char *word = escape_shell(value);

		if (key_find(setting->key, NULL)->about.value)
			strbuf_printf(&out, " --%s %s", setting->key, word);
		else if (text_equal(value, "yes"))
			strbuf_printf(&out, " --%s", setting->key);
	}
	if (argv && *argv) {
		auto_free char *command = escape_command(argv);

		strbuf_printf(&out, " -- %s", command);
	}
	return strbuf_take(&out);
}

json_t *intent_to_json(const struct intent *intent, bool masked)
{
	json_t *object = json_object(), *settings = json_array();

	for (size_t i = 0; i < intent->setting_count; i++) {
		const struct setting *setting = &intent->settings[i];
		auto_free char *value = masked ? setting_masked(setting) : xstrdup(setting->value);
		json_t *item = json_object();

		json_put_text(item, "key", setting->key);
		json_put_text(item, "value", value);
		json_put_text(item, "origin", setting->origin);
		json_array_append_new(settings, item);
	}
	json_put(object, "version", json_integer(INTENT_VERSION));
	json_put(object, "settings", settings);
	return object;
}

int intent_from_json(const json_t *object, struct intent *out, struct error *err)
{
	const json_t *settings = json_object_get(object, "settings"), *item;
	auto_intent struct intent read = INTENT_DEFAULT;
	size_t i;

	*out = read;
	if (json_get_int(object, "version") != INTENT_VERSION || !json_is_array(settings))
		return error_set(err, 0, "not an intent of version %d", INTENT_VERSION);
	json_array_foreach(settings, i, item) {
		const char *key = json_get_text(item, "key"), *value = json_get_text(item, "value");

		if (!key || !value)
			return error_set(err, 0, "setting %zu lacks its key or its value", i + 1);
		if (intent_set(&read, key, value, json_get_text(item, "origin"), err) < 0)
			return -1;
	}
	intent_copy(&read, out);
	return 0;
}
