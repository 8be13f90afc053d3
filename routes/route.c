// SPDX-License-Identifier: 0BSD
/* The table of routes, and what they say about an intent. */
#include "routes/route.h"

#include "base/alloc.h"
#include "base/names.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "guide/entry.h"

static const struct route *const routes[ISOLATION_COUNT] = { &chroot_route, &namespaces_route,
							     &gvisor_route, &vm_route };

const struct route *route_for(enum isolation isolation)
{
	return routes[isolation];
}

const struct route *route_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(routes); i++)
		if (text_equal(routes[i]->name, name))
			return routes[i];
	return NULL;
}

void assessment_refuse(struct assessment *assessment, const struct obstacle *obstacle)
{
	*ARRAY_PUSH(assessment->obstacles, assessment->obstacle_count) = (struct obstacle){
		.asked = xstrdup(obstacle->asked ?: ""),
		.operation = xstrdup(obstacle->operation),
		.errnum = obstacle->errnum,
		.detail = xstrdup(obstacle->detail),
		.cause = xstrdup(obstacle->cause),
		.waiver = xstrdup(obstacle->waiver),
		.remedy = xstrdup(obstacle->remedy),
	};
}

int assessment_error(const struct assessment *assessment, struct error *err)
{
	if (assessment->obstacle_count == 0)
		return -1;

	const struct obstacle *first = assessment->obstacles;
	auto_free char *text = obstacle_text(first);
	error_format(err, 0, "cannot give %s%s%s", text, first->remedy ? "; " : "",
		     first->remedy ?: "");
	if (err)
		err->errnum = first->errnum;
	return -1;
}

void assessment_free(struct assessment *assessment)
{
	for (size_t i = 0; i < assessment->obstacle_count; i++) {
		struct obstacle *obstacle = &assessment->obstacles[i];

		free(obstacle->asked);
		free(obstacle->operation);
		free(obstacle->detail);
		free(obstacle->cause);
		free(obstacle->waiver);
		free(obstacle->remedy);
	}
	free(assessment->obstacles);
	strlist_free(&assessment->notes);
	strlist_free(&assessment->steps);
	*assessment = (struct assessment){ 0 };
}

char *obstacle_text(const struct obstacle *obstacle)
{
	struct strbuf text = { 0 };

	strbuf_puts(&text, obstacle->asked);
	if (obstacle->operation)
		strbuf_join(&text, ": ", obstacle->operation);
	if (obstacle->errnum)
		strbuf_join(&text, obstacle->operation ? " = " : ": ",
			    errno_name(obstacle->errnum));
	if (obstacle->detail)
		strbuf_join(&text, ": ", obstacle->detail);
	return strbuf_take(&text);
}

enum plane obstacle_plane(const struct obstacle *obstacle)
{
	const struct entry *entry = obstacle->cause ? entry_find(obstacle->cause) : NULL;

	return entry ? entry->plane : PLANE_NONE;
}
