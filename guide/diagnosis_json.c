// SPDX-License-Identifier: 0BSD
/* A diagnosis as JSON, in both directions. */
#include "base/alloc.h"
#include "base/text.h"
#include "guide/diagnosis.h"

static const char *const detail_keys[DETAIL_COUNT] = {
	[DETAIL_CALL] = "call",
	[DETAIL_CAP] = "capability",
	[DETAIL_PATH] = "path",
	[DETAIL_MOUNT] = "mount",
	[DETAIL_FSTYPE] = "fstype",
	[DETAIL_ACCESS] = "access",
	[DETAIL_ID] = "id",
	[DETAIL_LIMIT] = "limit",
	[DETAIL_VALUE] = "value",
	[DETAIL_USE] = "use",
	[DETAIL_WHERE] = "where",
	[DETAIL_WANT] = "want",
	[DETAIL_DEVICE] = "device",
	[DETAIL_ADDRESS] = "address",
	[DETAIL_PORT] = "port",
	[DETAIL_PROFILE] = "profile",
	[DETAIL_PID] = "pid",
	[DETAIL_ARGUMENT] = "argument",
	[DETAIL_OBSTACLE] = "obstacle",
};

static const char *const reply_names[] = {
	[REPLY_YES] = "yes", [REPLY_NO] = "no", [REPLY_UNSURE] = "unsure"
};

static json_t *candidate_to_json(const struct candidate *candidate)
{
	json_t *object = json_object(), *details = json_object();
	auto_free char *headline = entry_headline(candidate->entry, &candidate->details);

	json_put_text(object, "id", candidate->entry->id);
	json_put_text(object, "plane", plane_name(candidate->entry->plane));
	json_put_text(object, candidate_is_cause(candidate) ? "certainty" : "standing",
		      standing_name(candidate->standing));
	json_put_text(object, "subject", candidate->subject);
	if (candidate_is_cause(candidate))
		json_put_text(object, "headline", headline);
	json_put(object, "evidence", json_texts(&candidate->evidence));
	for (size_t i = 0; i < DETAIL_COUNT; i++)
		if (candidate->details.of[i])
			json_put_text(details, detail_keys[i], candidate->details.of[i]);
	json_put(object, "details", details);
	if (candidate->reply) {
		json_put_text(object, "reply", reply_names[candidate->reply]);
		json_put_text(object, "measured", standing_name(candidate->measured));
	}
	if (candidate_is_cause(candidate))
		advice_to_json(&candidate->advice, object);
	return object;
}

json_t *diagnosis_to_json(const struct diagnosis *diagnosis)
{
	json_t *document = json_document("why"), *causes = json_array(), *rivals = json_array(),
	       *calls = json_array();

	for (size_t i = 0; i < diagnosis->candidate_count; i++)
		json_array_append_new(candidate_is_cause(&diagnosis->candidates[i]) ? causes
										    : rivals,
				      candidate_to_json(&diagnosis->candidates[i]));
	for (const struct failed_call *call = diagnosis->calls;
	     call && call < diagnosis->calls + diagnosis->call_count; call++)
		json_array_append_new(calls, json_pack("{s:o, s:i, s:I, s:b}", "call",
						       json_text(call->text), "pid", call->pid,
						       "count", (json_int_t)call->count, "mattered",
						       call->mattered));
	json_put(document, "causes", causes);
	json_put(document, "rivals", rivals);
	json_put_text(document, "view", diagnosis->view);
	json_put_text(document, "runtime", diagnosis->runtime);
	json_put(document, "trail", json_texts(&diagnosis->trail));
	json_put(document, "failed_calls", calls);
	json_put(document, "routine_failures", json_integer(diagnosis->routine_failures));
	json_put(document, "notes", json_texts(&diagnosis->notes));
	json_put(document, "nearest", json_texts(&diagnosis->nearest));
	json_put(document, "command", json_texts(&diagnosis->command));
	json_put(document, "status",
		 diagnosis->command.count ? json_integer(diagnosis->exit_code) : json_null());
	return document;
}

static enum standing standing_from_name(const char *name)
{
	enum standing standing = STANDING_PROVEN;

	while (standing > STANDING_OPEN && !text_equal(name, standing_name(standing)))
		standing--;
	return standing;
}

static char *copy_text(const json_t *object, const char *key)
{
	const char *text = json_get_text(object, key);

	return xstrdup(text ? text : "");
}

static int candidates_from_json(const json_t *array, const char *standing_key,
				struct diagnosis *out, struct error *err)
{
	for (size_t i = 0; i < json_array_size(array); i++) {
		const json_t *object = json_array_get(array, i);
		auto_free char *id = copy_text(object, "id");

		if (!entry_find(id))
			return error_set(err, 0,
					 "it names the cause '%s', which this heptad does not know",
					 id);

		struct candidate *candidate = ARRAY_PUSH(out->candidates, out->candidate_count);
		candidate->entry = entry_find(id);
		candidate->standing = standing_from_name(json_get_text(object, standing_key));
		for (enum reply reply = REPLY_YES; reply <= REPLY_UNSURE; reply++)
			if (text_equal(json_get_text(object, "reply"), reply_names[reply]))
				candidate->reply = reply;
		candidate->measured =
			candidate->reply ? standing_from_name(json_get_text(object, "measured"))
					 : candidate->standing;
		candidate->subject = copy_text(object, "subject");
		json_get_texts(object, "evidence", &candidate->evidence);
		if (!candidate->evidence.count)
			strlist_add(&candidate->evidence, "the saved report gives no evidence");
		for (size_t detail = 0; detail < DETAIL_COUNT; detail++)
			candidate->details.of[detail] = xstrdup(json_get_text(
				json_object_get(object, "details"), detail_keys[detail]));
		if (json_array_size(json_object_get(object, "actions")))
			advice_from_json(object, &candidate->advice);
	}
	return 0;
}

int diagnosis_from_json(const json_t *document, struct diagnosis *out, struct error *err)
{
	const json_t *calls = json_object_get(document, "failed_calls");

	*out = (struct diagnosis){ .view = copy_text(document, "view"),
				   .runtime = xstrdup(json_get_text(document, "runtime")) };
	if (json_get_int(document, "schema") != JSON_SCHEMA ||
	    !json_is_array(json_object_get(document, "causes")))
		return error_set(err, 0, "not a diagnosis of schema %d", JSON_SCHEMA);
	if (candidates_from_json(json_object_get(document, "causes"), "certainty", out, err) < 0 ||
	    candidates_from_json(json_object_get(document, "rivals"), "standing", out, err) < 0)
		return -1;
	for (size_t i = 0; i < json_array_size(calls); i++) {
		const json_t *call = json_array_get(calls, i);

		*ARRAY_PUSH(out->calls, out->call_count) = (struct failed_call){
			copy_text(call, "call"), (pid_t)json_get_int(call, "pid"),
			(unsigned)json_get_int(call, "count"), json_get_bool(call, "mattered")
		};
	}
	json_get_texts(document, "trail", &out->trail);
	json_get_texts(document, "notes", &out->notes);
	json_get_texts(document, "nearest", &out->nearest);
	json_get_texts(document, "command", &out->command);
	out->routine_failures = (unsigned)json_get_int(document, "routine_failures");
	out->exit_code = (int)json_get_int(document, "status");
	diagnosis_settle(out);
	return 0;
}
