// SPDX-License-Identifier: 0BSD
/* A plan as JSON, and back. */
#include "base/alloc.h"
#include "base/names.h"
#include "base/text.h"
#include "routes/plan.h"

static json_t *obstacle_to_json(const struct obstacle *obstacle)
{
	json_t *object = json_object();

	json_put_text(object, "asked", obstacle->asked);
	json_put_text(object, "operation", obstacle->operation);
	json_put(object, "errno", json_errno(obstacle->errnum));
	json_put_text(object, "detail", obstacle->detail);
	json_put_text(object, "plane",
		      obstacle->cause ? plane_name(obstacle_plane(obstacle)) : NULL);
	json_put_text(object, "cause", obstacle->cause);
	json_put_text(object, "waiver", obstacle->waiver);
	json_put_text(object, "remedy", obstacle->remedy);
	return object;
}

/* A reason stands alone: it holds the cause, and the ways past it. */
static json_t *reason_to_json(const struct obstacle *obstacle)
{
	auto_free char *text = obstacle_text(obstacle);
	auto_strlist struct strlist parts = { 0 };

	strlist_add(&parts, text);
	if (obstacle->cause)
		strlist_addf(&parts, "cause %s", obstacle->cause);
	if (obstacle->remedy)
		strlist_add(&parts, obstacle->remedy);
	if (obstacle->waiver)
		strlist_addf(&parts, "--waive %s does without", obstacle->waiver);
	auto_free char *reason = strlist_join(&parts, "; ");
	return json_text(reason);
}

static json_t *assessment_to_json(const struct plan *plan, const struct assessment *assessment)
{
	json_t *object = json_object(), *reasons = json_array(), *obstacles = json_array();
	const struct route *route = assessment->route;
	auto_free char *stops = plan_stops(plan, route);

	for (size_t i = 0; i < assessment->obstacle_count; i++) {
		json_array_append_new(reasons, reason_to_json(&assessment->obstacles[i]));
		json_array_append_new(obstacles, obstacle_to_json(&assessment->obstacles[i]));
	}
	json_put_text(object, "name", route->name);
	json_put_text(object, "isolation", isolation_name(route->isolation));
	json_put(object, "fits", json_boolean(assessment->fit == FIT_YES));
	json_put_text(object, "standing", plan_standing(plan, assessment));
	json_put(object, "reasons", reasons);
	json_put(object, "obstacles", obstacles);
	json_put_text(object, "stops", stops);
	json_put_text(object, "does_not_stop", route->does_not_stop);
	json_put_text(object, "needs", route->needs);
	json_put(object, "notes", json_texts(&assessment->notes));
	json_put(object, "steps", json_texts(&assessment->steps));
	return object;
}

json_t *plan_to_json(const struct plan *plan)
{
	json_t *document = json_document("plan"), *routes = json_array(), *offers = json_array();

	for (size_t i = 0; i < ISOLATION_COUNT; i++)
		json_array_append_new(routes, assessment_to_json(plan, &plan->routes[i]));
	for (size_t i = 0; i < plan->alternative_count; i++) {
		const struct alternative *alternative = &plan->alternatives[i];
		json_t *object = json_object();

		json_put_text(object, "route", alternative->route->name);
		json_put_text(object, "flags", alternative->flags);
		json_put(object, "waivers", json_texts(&alternative->waivers));
		json_put(object, "loses", json_texts(&alternative->loses));
		json_array_append_new(offers, object);
	}
	json_put_text(document, "route", plan->route ? plan->route->name : NULL);
	json_put_text(document, "isolation", isolation_name(plan->isolation));
	json_put(document, "routes", routes);
	json_put(document, "costs", json_texts(&plan->costs));
	json_put(document, "alternatives", offers);
	return document;
}

static void assessment_from_json(const json_t *object, const struct plan *plan,
				 struct assessment *out)
{
	const json_t *item;
	size_t i;

	for (out->fit = FIT_YES; out->fit > FIT_UNKNOWN; out->fit--)
		if (text_equal(plan_standing(plan, out), json_get_text(object, "standing")))
			break;
	json_array_foreach(json_object_get(object, "obstacles"), i, item) {
		assessment_refuse(out, &(struct obstacle){
					       (char *)json_get_text(item, "asked"),
					       (char *)json_get_text(item, "operation"),
					       errno_from_name(json_get_text(item, "errno") ?: ""),
					       (char *)json_get_text(item, "detail"),
					       (char *)json_get_text(item, "cause"),
					       (char *)json_get_text(item, "waiver"),
					       (char *)json_get_text(item, "remedy") });
	}
	json_get_texts(object, "notes", &out->notes);
	json_get_texts(object, "steps", &out->steps);
}

int plan_from_json(const json_t *document, struct plan *out, struct error *err)
{
	const json_t *routes = json_object_get(document, "routes"), *item;
	size_t i;

	*out = (struct plan){ .route = route_find(json_get_text(document, "route")) };
	if (json_get_int(document, "schema") != JSON_SCHEMA ||
	    json_array_size(routes) != ISOLATION_COUNT)
		return error_set(err, 0, "not a plan of schema %d", JSON_SCHEMA);
	json_array_foreach(routes, i, item) {
		out->routes[i].route = route_for(i);
		assessment_from_json(item, out, &out->routes[i]);
		if (text_equal(isolation_name(i), json_get_text(document, "isolation")))
			out->isolation = i;
	}
	json_get_texts(document, "costs", &out->costs);
	json_array_foreach(json_object_get(document, "alternatives"), i, item) {
		const struct route *route = route_find(json_get_text(item, "route"));

		if (!route)
			continue;
		struct alternative *alternative =
			ARRAY_PUSH(out->alternatives, out->alternative_count);
		alternative->route = route;
		alternative->flags = xstrdup(json_get_text(item, "flags") ?: "");
		json_get_texts(item, "waivers", &alternative->waivers);
		json_get_texts(item, "loses", &alternative->loses);
	}
	return 0;
}
