// SPDX-License-Identifier: 0BSD
/* Picks the fixes whose conditions hold, and puts those for the user's runtime first. */
#include "guide/action.h"

#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/text.h"
#include "guide/template.h"

static const struct runtime {
	const char *name;
	const char *aliases[3];
} runtimes[] = {
	{ "docker", { "moby", "nerdctl" } },
	{ "podman", { "buildah" } },
	{ "compose", { "docker-compose" } },
	{ "kubernetes", { "k8s", "kubectl" } },
	{ "systemd", { "systemd unit", "systemd-unit" } },
	{ "bwrap", { "bubblewrap", "flatpak" } },
	{ "oci", { "runc", "crun" } },
	{ "host", { "none", "shell" } },
};

const char *advice_runtime(size_t index)
{
	return index < ARRAY_LEN(runtimes) ? runtimes[index].name : NULL;
}

const char *advice_runtime_find(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_LEN(runtimes); i++) {
		if (strcasecmp(name, runtimes[i].name) == 0)
			return runtimes[i].name;
		for (const char *const *alias = runtimes[i].aliases; *alias; alias++)
			if (strcasecmp(name, *alias) == 0)
				return runtimes[i].name;
	}
	return NULL;
}

static size_t add_actions(const struct entry *entry, const struct details *details,
			  const char *runtime, bool chosen, struct advice *out)
{
	size_t before = out->count;

	for (size_t i = 0; i < entry->fix_count; i++) {
		const struct fix *fix = &entry->fixes[i];

		if (text_among(runtime, fix->key) && template_holds(fix->when, details))
			*ARRAY_PUSH(out->actions, out->count) = (struct action){
				.runtime = xstrdup(runtime),
				.text = template_prose(fix->text, details),
				.snippet = template_snippet(fix, details),
				.chosen = chosen,
			};
	}
	return out->count - before;
}

/* An entry lists its special cases first, so the first that applies is the most exact. */
static char *first_remark(const struct entry *entry, const struct details *details, const char *key)
{
	for (size_t i = 0; i < entry->fix_count; i++) {
		const struct fix *fix = &entry->fixes[i];

		if (!text_equal(fix->key, key) || !template_holds(fix->when, details))
			continue;

		char *remark = fix->lines.count ? template_snippet(fix, details)
						: template_prose(fix->text, details);

		if (remark)
			return remark;
	}
	return NULL;
}

void advice_build(const struct entry *entry, const struct details *details, const char *runtime,
		  struct advice *out)
{
	const char *first = advice_runtime_find(runtime), *other;

	*out = (struct advice){
		.cost = first_remark(entry, details, "cost"),
		.avoid = first_remark(entry, details, "avoid"),
		.verify = first_remark(entry, details, "verify"),
	};
	if (!first || !add_actions(entry, details, first, true, out)) {
		first = "host";
		add_actions(entry, details, first, true, out);
	}
	add_actions(entry, details, "any", true, out);
	for (size_t i = 0; (other = advice_runtime(i)); i++)
		if (!text_equal(other, first))
			add_actions(entry, details, other, false, out);
}

void advice_launch(const struct entry *entry, const struct details *details, struct strlist *out)
{
	for (size_t i = 0; i < entry->fix_count; i++) {
		const struct fix *fix = &entry->fixes[i];

		if (!text_equal(fix->key, "launch") || !template_holds(fix->when, details))
			continue;

		auto_free char *whole_or_nothing = xasprintf("[[%s]]", fix->text);
		auto_free char *setting = template_prose(whole_or_nothing, details);

		if (*setting)
			strlist_add_once(out, setting);
	}
}

void advice_free(struct advice *advice)
{
	for (size_t i = 0; i < advice->count; i++) {
		free(advice->actions[i].runtime);
		free(advice->actions[i].text);
		free(advice->actions[i].snippet);
	}
	free(advice->actions);
	free(advice->cost);
	free(advice->avoid);
	free(advice->verify);
	*advice = (struct advice){ 0 };
}

void advice_to_json(const struct advice *advice, json_t *object)
{
	json_t *actions = json_array();

	for (size_t i = 0; i < advice->count; i++) {
		const struct action *action = &advice->actions[i];
		json_t *item = json_object();

		json_put_text(item, "runtime", action->runtime);
		json_put_text(item, "text", action->text);
		json_put_text(item, "snippet", action->snippet);
		json_put(item, "chosen", json_boolean(action->chosen));
		json_array_append_new(actions, item);
	}
	json_put(object, "actions", actions);
	json_put_text(object, "cost", advice->cost);
	json_put_text(object, "avoid", advice->avoid);
	json_put_text(object, "verify", advice->verify);
}

void advice_from_json(const json_t *object, struct advice *out)
{
	const json_t *actions = json_object_get(object, "actions");

	*out = (struct advice){
		.cost = xstrdup(json_get_text(object, "cost")),
		.avoid = xstrdup(json_get_text(object, "avoid")),
		.verify = xstrdup(json_get_text(object, "verify")),
	};
	for (size_t i = 0; i < json_array_size(actions); i++) {
		const json_t *item = json_array_get(actions, i);
		const char *runtime = json_get_text(item, "runtime");
		const char *text = json_get_text(item, "text");

		*ARRAY_PUSH(out->actions, out->count) = (struct action){
			.runtime = xstrdup(runtime ? runtime : "any"),
			.text = xstrdup(text ? text : ""),
			.snippet = xstrdup(json_get_text(item, "snippet")),
			.chosen = json_get_bool(item, "chosen"),
		};
	}
}
