// SPDX-License-Identifier: 0BSD
/* Reads the lessons and the journeys, and puts a lesson into words. */
#include "guide/lessons/lesson.h"

#include <ini.h>
#include <string.h>

#include "base/alloc.h"
#include "base/embedded.h"
#include "base/strbuf.h"
#include "base/text.h"

#define LESSON_FOLDER "guide/lessons/"
#define JOURNEY_FOLDER LESSON_FOLDER "journeys/"

struct course {
	struct lesson lessons[PLANE_COUNT];
	struct journey *journeys;
	size_t journey_count;
	char *mistake;
};

/* inih gives each line of a long value under the same key. */
static bool take_text(const char *key, const char *wanted, const char *value, char **text)
{
	if (!text_equal(key, wanted))
		return false;

	auto_free char *old = *text;
	*text = old ? xasprintf("%s %s", old, value) : xstrdup(value);
	return true;
}

static int take_lesson_key(void *context, const char *section, const char *key, const char *value)
{
	struct lesson *lesson = context;

	if (text_equal(section, "live")) {
		strlist_add(&lesson->probes, key);
		strlist_add(&lesson->captions, value);
		return true;
	}
	return take_text(key, "gist", value, &lesson->gist) ||
	       take_text(key, "idea", value, &lesson->idea) ||
	       take_text(key, "misreading", value, &lesson->misreading);
}

static int take_journey_key(void *context, const char *section, const char *key, const char *value)
{
	struct journey *journey = context;

	if (text_equal(section, "journey"))
		return take_text(key, "when", value, &journey->when);
	if (!journey->count || !text_equal(journey->checks[journey->count - 1].label, section))
		*ARRAY_PUSH(journey->checks, journey->count) =
			(struct check){ .label = xstrdup(section), .plane = PLANE_NONE };

	struct check *check = &journey->checks[journey->count - 1];
	if (text_equal(key, "plane"))
		return (check->plane = plane_from_name(value)) != PLANE_NONE;
	if (text_equal(key, "causes"))
		strlist_split(&check->causes, value, " ");
	else if (text_equal(key, "cause"))
		strlist_add(&check->causes, value);
	else
		return take_text(key, "asks", value, &check->asks) ||
		       take_text(key, "when", value, &check->when);
	return true;
}

/* Returns the number of a line that is wrong, or 0. */
static int read_file(struct course *course, const struct embedded *file)
{
	if (text_starts(file->path, JOURNEY_FOLDER))
		return ini_parse_string(file->data, take_journey_key,
					ARRAY_PUSH(course->journeys, course->journey_count));

	const char *name = file->path + strlen(LESSON_FOLDER);
	auto_free char *stem = xstrndup(name, strcspn(name, "."));
	enum plane plane = plane_from_name(stem);
	if (plane == PLANE_NONE)
		return 1;
	course->lessons[plane].plane = plane;
	return ini_parse_string(file->data, take_lesson_key, &course->lessons[plane]);
}

static const struct course *course(void)
{
	static struct course loaded;

	if (loaded.journeys)
		return &loaded;
	for (const struct embedded *file = embedded_files; file->path; file++) {
		int line = text_starts(file->path, LESSON_FOLDER) ? read_file(&loaded, file) : 0;

		if (line && !loaded.mistake)
			loaded.mistake = xasprintf("%s, line %d", file->path, line);
	}
	return &loaded;
}

const struct lesson *lesson_of(enum plane plane)
{
	return &course()->lessons[plane];
}

const struct journey *journey_at(size_t index)
{
	return index < course()->journey_count ? &course()->journeys[index] : NULL;
}

const char *lessons_mistake(void)
{
	return course()->mistake;
}

void lesson_measure(const struct lesson *lesson, struct probe_report *out)
{
	probe_named((const char *const *)lesson->probes.items, out);
	probe_report_describe(out);
}

void lesson_tell(const struct lesson *lesson, const struct probe_report *live, struct passage *out)
{
	const char *label = "Here";

	passage_add(out, INK_BOLD, "Idea", "%s", lesson->idea);
	passage_add(out, INK_BOLD, "Misread", "%s", lesson->misreading);
	for (size_t i = 0; i < lesson->probes.count; i++) {
		const struct finding *finding = probe_report_find(live, lesson->probes.items[i]);
		const char *caption = lesson->captions.items[i];

		if (!finding)
			continue;
		if (*caption && *finding->value)
			passage_add(out, INK_BOLD, label, "%s: %s", caption, finding->value);
		else if (finding->result == RESULT_UNKNOWN)
			passage_add(out, INK_BOLD, label, "%s is unknown: %s", finding->id,
				    finding->reason);
		else
			passage_add(out, INK_BOLD, label, "%s", finding_evidence(finding).text);
		label = "";
	}
}
