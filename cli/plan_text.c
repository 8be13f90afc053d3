// SPDX-License-Identifier: 0BSD
/* A plan as text. */
#include "cli/plan_text.h"

#include "base/names.h"
#include "cli/print.h"

enum { INDENT = 17 };

static void print_list(FILE *to, const char *label, const struct strlist *list)
{
	for (size_t i = 0; i < list->count; i++)
		print_field(to, INK_PLAIN, INDENT, i == 0 ? label : "", "%s", list->items[i]);
}

/* Not wrapped, so that it can be pasted. */
static void print_whole(FILE *to, const char *label, const char *text)
{
	print_part(to, INK_BOLD, "%-*s", INDENT, label);
	print_line(to, INK_PLAIN, "%s", text);
}

static void print_obstacle(FILE *to, const struct obstacle *obstacle)
{
	print_field(to, INK_REFUSED, INDENT, "Asked for", "%s", obstacle->asked);
	if (obstacle->operation)
		print_field(to, INK_PLAIN, INDENT, "  That needs", "%s", obstacle->operation);
	if (obstacle->errnum)
		print_field(to, INK_PLAIN, INDENT, "  It returned", "%s",
			    errno_name(obstacle->errnum));
	if (obstacle->detail)
		print_field(to, INK_PLAIN, INDENT, "  But", "%s", obstacle->detail);
	if (obstacle->cause)
		print_field(to, INK_PLAIN, INDENT, "  Cause", "%s plane: heptad guide %s",
			    plane_name(obstacle_plane(obstacle)), obstacle->cause);
	if (obstacle->remedy)
		print_whole(to, "  Remedy", obstacle->remedy);
	if (obstacle->waiver)
		print_field(to, INK_PLAIN, INDENT, "  Or do without", "--waive %s",
			    obstacle->waiver);
}

void plan_print_refusal(FILE *to, const struct plan *plan)
{
	const struct assessment *asked = &plan->routes[plan->isolation];

	for (size_t i = 0; i < asked->obstacle_count; i++)
		print_obstacle(to, &asked->obstacles[i]);
	for (size_t i = 0; i < plan->alternative_count; i++) {
		print_blank(to);
		print_whole(to, "Alternative", plan->alternatives[i].flags);
		print_list(to, "  Gives up", &plan->alternatives[i].loses);
	}
	if (plan->alternative_count == 0)
		print_field(to, INK_BOLD, INDENT, "Alternative",
			    "None, until the intent or the host changes.");
}

static void print_route(FILE *to, const struct plan *plan, const struct assessment *assessment)
{
	static const enum ink inks[] = { INK_UNKNOWN, INK_REFUSED, INK_ALARM, INK_PLAIN, INK_GOOD };
	static const char marks[] = "?-!o+";
	const struct route *route = assessment->route;
	auto_free char *stops = plan_stops(plan, route);

	print_blank(to);
	print_part(to, INK_BOLD, "%-*s", INDENT, route->name);
	print_line(to, inks[assessment->fit], "%c %s (--isolation %s)", marks[assessment->fit],
		   plan_standing(plan, assessment), isolation_name(route->isolation));
	for (size_t i = 0; assessment->fit == FIT_UNAVAILABLE && i < assessment->obstacle_count;
	     i++) {
		const struct obstacle *obstacle = &assessment->obstacles[i];
		auto_free char *text = obstacle_text(obstacle);

		print_field(to, INK_PLAIN, INDENT, "  Cannot give", "%s", text);
		if (obstacle->remedy)
			print_whole(to, "  Remedy", obstacle->remedy);
	}
	print_field(to, INK_PLAIN, INDENT, "  Stops", "%s", stops);
	print_field(to, INK_PLAIN, INDENT, "  Does not stop", "%s", route->does_not_stop);
	print_field(to, INK_PLAIN, INDENT, "  Needs", "%s", route->needs);
	print_list(to, "  Here", &assessment->notes);
}

void plan_print(FILE *to, const struct plan *plan)
{
	if (plan->route) {
		print_line(to, INK_GOOD, "The %s route gives all that you asked for.",
			   plan->route->name);
		print_list(to, "Steps", &plan->routes[plan->isolation].steps);
	} else {
		print_line(to, INK_REFUSED,
			   "Refused: the %s route cannot give all that you asked for.",
			   plan->routes[plan->isolation].route->name);
		plan_print_refusal(to, plan);
	}
	print_list(to, "You give up", &plan->costs);
	for (size_t i = 0; i < ISOLATION_COUNT; i++)
		print_route(to, plan, &plan->routes[i]);
}
