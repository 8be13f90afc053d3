// SPDX-License-Identifier: 0BSD
/* A finding in words. */
#include "probes/finding.h"

#include <fnmatch.h>
#include <stdio.h>

#include "base/names.h"
#include "base/strlist.h"
#include "base/text.h"

static const char *const result_names[] = {
	[RESULT_UNKNOWN] = "unknown",
	[RESULT_ALLOWED] = "allowed",
	[RESULT_DENIED] = "denied",
	[RESULT_ABSENT] = "absent",
};

struct mark result_mark(enum result result)
{
	static const struct mark marks[] = {
		[RESULT_UNKNOWN] = { "? unknown", INK_UNKNOWN },
		[RESULT_ALLOWED] = { "+ ok", INK_GOOD },
		[RESULT_DENIED] = { "- DENIED", INK_REFUSED },
		[RESULT_ABSENT] = { "o absent", INK_PLAIN },
	};

	return marks[result];
}

const char *result_name(enum result result)
{
	return result_names[result];
}

bool result_from_name(const char *name, enum result *out)
{
	for (size_t i = 0; i < ARRAY_LEN(result_names); i++)
		if (text_equal(name, result_names[i])) {
			*out = i;
			return true;
		}
	return false;
}

bool finding_matches(const struct finding *finding, const char *patterns)
{
	auto_strlist struct strlist list = { 0 };

	strlist_split(&list, patterns, " ");
	for (size_t i = 0; i < list.count; i++)
		if (fnmatch(list.items[i], finding->id, 0) == 0)
			return true;
	return false;
}

bool finding_same_verdict(const struct finding *a, const struct finding *b)
{
	return a->result == b->result && a->errnum == b->errnum && a->signo == b->signo;
}

bool finding_was_skipped(const struct finding *finding)
{
	return finding->result == RESULT_UNKNOWN && text_starts(finding->reason, FINDING_SKIPPED);
}

struct finding_text finding_outcome(const struct finding *finding)
{
	struct finding_text out;

	if (finding->signo)
		snprintf(out.text, sizeof(out.text), "killed by %s", signal_name(finding->signo));
	else if (finding->errnum)
		text_copy(out.text, sizeof(out.text), errno_name(finding->errnum));
	else
		text_copy(out.text, sizeof(out.text),
			  finding->value[0] ? finding->value : result_name(finding->result));
	return out;
}

struct finding_text finding_evidence(const struct finding *finding)
{
	const char *operation = finding->operation[0] ? finding->operation : finding->id;
	bool bare = !finding->signo && !finding->errnum && !finding->value[0];
	struct finding_text out;

	if (finding_was_skipped(finding))
		text_copy(out.text, sizeof(out.text), finding->reason);
	else if (finding->reason[0] && (bare || finding->result == RESULT_UNKNOWN))
		snprintf(out.text, sizeof(out.text), "%s: %s", operation, finding->reason);
	else if (bare && finding->result == RESULT_ALLOWED)
		snprintf(out.text, sizeof(out.text), "%s works", operation);
	else
		snprintf(out.text, sizeof(out.text), "%s%s %.200s", operation,
			 finding->signo ? ":" : " =", finding_outcome(finding).text);
	return out;
}
