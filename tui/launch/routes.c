// SPDX-License-Identifier: 0BSD
/* Every route beside its honest boundary; for a refusal, what would have to change. */
#include "tui/launch/launch.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "tui/widgets/entry.h"
#include "tui/widgets/pager.h"
#include "tui/widgets/review.h"

/* A row's tag is an isolation, or ISOLATION_COUNT plus the index of an alternative. */
const struct column routes_columns[] = {
	{ "ROUTE", CUT_NEVER, 0 },
	{ "STANDING", CUT_NEVER, 0 },
	{ "BECAUSE", CUT_CALL, 0 },
	{ 0 },
};

static const struct assessment *selected_route(const struct launch *launch)
{
	const struct table_row *row = table_selected(&launch->routes);

	return row && row->tag < ISOLATION_COUNT ? &launch->plan.routes[row->tag] : NULL;
}

/* The selected alternative, or else the first one for the selected route, or else the first. */
static const struct alternative *offered_alternative(const struct launch *launch)
{
	const struct plan *plan = &launch->plan;
	const struct assessment *route = selected_route(launch);

	if (!route)
		return &plan->alternatives[table_selected(&launch->routes)->tag - ISOLATION_COUNT];
	for (size_t i = 0; i < plan->alternative_count; i++)
		if (plan->alternatives[i].route == route->route)
			return &plan->alternatives[i];
	return plan->alternative_count ? plan->alternatives : NULL;
}

static void add_route(struct launch *launch, const struct assessment *route)
{
	static const struct {
		const char *mark, *because;
		enum ink ink;
	} fits[] = {
		[FIT_UNKNOWN] = { "?", "", INK_UNKNOWN },
		[FIT_UNAVAILABLE] = { "-", "", INK_REFUSED },
		[FIT_TOO_WEAK] = { "!", "it gives less than you asked for", INK_ALARM },
		[FIT_ON_REQUEST] = { "+", "stronger and slower; never chosen unasked", INK_PLAIN },
		[FIT_YES] = { "+", "it gives all that you asked for", INK_GOOD },
	};
	struct table *table = &launch->routes;
	bool blocked = route->obstacle_count && route->fit != FIT_TOO_WEAK;
	auto_free char *obstacle = blocked ? obstacle_text(route->obstacles) : NULL;

	table_add(table, route->route->name, route - launch->plan.routes);
	table_cell(table, INK_PLAIN, "%s", route->route->name);
	table_cell(table, fits[route->fit].ink, "%s %s", fits[route->fit].mark,
		   route->fit == FIT_TOO_WEAK ? "TOO WEAK" : plan_standing(&launch->plan, route));
	if (route->fit == FIT_YES && route->route != launch->plan.route)
		table_cell(table, INK_PLAIN, "it would serve too, but more slowly");
	else
		table_cell(table, INK_PLAIN, "%s", obstacle ?: fits[route->fit].because);
}

static void fill(struct launch *launch)
{
	const struct plan *plan = &launch->plan;
	struct table *table = &launch->routes;

	table_free(table);
	for (enum isolation isolation = 0; isolation < ISOLATION_COUNT; isolation++)
		add_route(launch, &plan->routes[isolation]);
	for (size_t i = 0; i < plan->alternative_count; i++) {
		table_add(table, plan->alternatives[i].flags, ISOLATION_COUNT + i);
		table_cell(table, INK_PLAIN, "or %s", plan->alternatives[i].route->name);
		table_cell(table, INK_PLAIN, "if you agree");
		table_cell(table, INK_PLAIN, "%s", plan->alternatives[i].flags);
	}
	table_select(table, (plan->route ?: route_for(plan->isolation))->name);
}

static void run(struct app *app, void *state, enum job_streams streams)
{
	const struct launch *launch = state;

	inspect_launch(app, &launch->intent, launch->argv.items, streams);
}

static void open_review(struct app *app, const struct launch *launch)
{
	const struct plan *plan = &launch->plan;
	const struct assessment *route = &plan->routes[plan->route->isolation];
	auto_free char *command = intent_command(&launch->intent, "run", launch->argv.items);
	auto_free char *headline =
		xasprintf("Press x to run this by the %s route.", plan->route->name);
	struct prose text = { 0 };

	for (size_t i = 0; i < plan->costs.count; i++)
		prose_field(&text, INK_REFUSED, i ? "" : "Gives up", plan->costs.items[i]);
	prose_field(&text, INK_BOLD, "Does not stop", plan->route->does_not_stop);
	for (size_t i = 0; i < route->steps.count; i++) {
		auto_free char *label = xasprintf("Step %zu", i + 1);

		prose_field(&text, INK_BOLD, label, route->steps.items[i]);
	}
	prose_items(&text, "Here", &route->notes);
	review_open(app, &(struct review){ headline, launch->argv.items, command, run }, &text);
}

static int make_plan(const void *state, int channel, struct error *err)
{
	const struct launch *launch = state;
	AUTO(plan_free) struct plan plan = { 0 };

	if (plan_make(&launch->intent, &plan, err) < 0)
		return -1;
	job_send(channel, plan_to_json(&plan));
	return 0;
}

static void receive(struct app *app, void *state, json_t *message)
{
	struct launch *launch = state;
	struct error err;

	launch->planned = plan_from_json(message, &launch->plan, &err) == 0;
	if (launch->planned)
		fill(launch);
	else
		app_warn(app, "%s", err.text);
}

static const struct screen routes_screen;

static void planned(struct app *app, void *state, const char *failure)
{
	struct launch *launch = state;

	launch->failure = xstrdup(failure);
	if (launch->review_when_planned && launch->planned && launch->plan.route &&
	    app_layer(app)->screen == &routes_screen)
		open_review(app, launch);
}

static void forget(struct app *app, void *state)
{
	struct launch *launch = state;

	job_drop(app, &launch->planning);
	plan_free(&launch->plan);
	launch->plan = (struct plan){ 0 };
	launch->planned = false;
	free(take_ptr(&launch->failure));
	table_free(&launch->routes);
}

static void start_planning(struct app *app, struct launch *launch, bool then_review)
{
	static const struct job_kind planning = {
		.name = "planning", .work = make_plan, .receive = receive, .end = planned
	};

	forget(app, launch);
	launch->review_when_planned = then_review;
	job_start(app, &launch->planning, &planning, JOB_SILENT, launch);
}

static void describe_losses(const struct alternative *alternative, struct prose *out)
{
	prose_verbatim(out, "Change", alternative->flags);
	for (size_t i = 0; i < alternative->loses.count; i++)
		prose_field(out, INK_REFUSED, i ? "" : "You lose", alternative->loses.items[i]);
	prose_field(out, INK_BOLD, "Does not stop", alternative->route->does_not_stop);
}

static void describe_waiver(void *state, struct page *out)
{
	const struct alternative *alternative = offered_alternative(state);

	strbuf_puts(&out->view, "Intent > [Route] > Review");
	page_headline(out, INK_BOLD, "Change the intent, so that the %s route can serve?",
		      alternative->route->name);
	describe_losses(alternative, &out->detail.text);
	page_offer(out, REQUEST_YES, "Yes, I accept this");
	page_offer(out, REQUEST_NO, "No");
}

static void handle_waiver(struct app *app, void *state, enum request request)
{
	struct launch *launch = state;

	app_pop(app);
	if (request == REQUEST_YES) {
		alternative_apply(offered_alternative(launch), &launch->intent);
		start_planning(app, launch, false);
	}
}

static const struct screen waiver_screen = { .describe = describe_waiver, .handle = handle_waiver };

static void describe_obstacles(const struct assessment *route, struct prose *out)
{
	for (size_t i = 0; i < route->obstacle_count; i++) {
		const struct obstacle *obstacle = &route->obstacles[i];
		const struct entry *cause = obstacle->cause ? entry_find(obstacle->cause) : NULL;
		auto_free char *text = obstacle_text(obstacle);

		prose_field(out, INK_REFUSED, "Refused", text);
		if (cause)
			prose_fieldf(out, INK_BOLD, "Cause", "%s, on the %s plane", cause->label,
				     plane_name(cause->plane));
		prose_field(out, INK_BOLD, "Way past", obstacle->remedy);
		if (obstacle->waiver)
			prose_fieldf(out, INK_BOLD, "Waiver", "--waive %s", obstacle->waiver);
	}
}

/* A narrow column has no room for labels that hang beside the text. */
static void describe_boundary(const struct plan *plan, const struct route *route, bool hanging,
			      struct prose *out)
{
	auto_free char *stops = plan_stops(plan, route);
	const char *const parts[][2] = { { "Stops", stops },
					 { "Does not stop", route->does_not_stop },
					 { "Needs", route->needs } };

	for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
		if (!hanging)
			prose_add(out, INK_BOLD, "%s", parts[i][0]);
		prose_field(out, hanging ? INK_BOLD : INK_PLAIN, hanging ? parts[i][0] : NULL,
			    parts[i][1]);
	}
}

static const struct obstacle *explained_obstacle(const struct assessment *route)
{
	for (size_t i = 0; i < route->obstacle_count; i++)
		if (route->obstacles[i].cause && entry_find(route->obstacles[i].cause))
			return &route->obstacles[i];
	return NULL;
}

static bool can_serve(const struct assessment *route)
{
	return route->fit == FIT_YES || route->fit == FIT_ON_REQUEST;
}

static void describe_route(const struct launch *launch, const struct assessment *route,
			   struct page *out)
{
	const struct obstacle *obstacle = explained_obstacle(route);

	strbuf_puts(&out->detail.title, route->route->name);
	describe_obstacles(route, &out->detail.text);
	describe_boundary(&launch->plan, route->route, true, &out->detail.text);
	prose_items(&out->detail.text, "Here", &route->notes);
	for (enum isolation i = 0; i < ISOLATION_COUNT; i++) {
		strbuf_puts(&out->beside[i].title, route_for(i)->name);
		describe_boundary(&launch->plan, route_for(i), false, &out->beside[i].text);
	}

	page_offer(out, REQUEST_ENTER, can_serve(route) ? "Review" : "Details");
	if (can_serve(route))
		page_offer(out, REQUEST_RUN, NULL);
	else
		page_refuse(out, REQUEST_RUN, "This route cannot serve, and none is ever forced.");
	if (launch->plan.alternative_count)
		page_offer(out, REQUEST_WAIVE, "Waive");
	else if (route->fit == FIT_UNAVAILABLE && route->route->isolation > launch->plan.isolation)
		page_offer(out, REQUEST_WAIVE, "Ask for it anyway");
	else if (!launch->plan.route)
		page_refuse(out, REQUEST_WAIVE, "No waiver would be enough to get a route here.");
	if (route->obstacle_count)
		page_offer(out, REQUEST_DIAGNOSE, "Why not");
	if (obstacle)
		page_explain(out, obstacle_plane(obstacle), obstacle->cause);
}

static void describe_conclusion(const struct plan *plan, struct page *out)
{
	if (plan->route) {
		page_headline(out, INK_BOLD, "The %s route gives what you asked for.",
			      plan->route->name);
		for (size_t i = 0; i < plan->costs.count; i++)
			prose_field(&out->lead, INK_REFUSED, i ? "" : "Gives up",
				    plan->costs.items[i]);
		return;
	}
	const struct assessment *asked = &plan->routes[plan->isolation];
	auto_strlist struct strlist answers = { 0 };

	page_headline(out, INK_REFUSED, "- No route gives all that you asked for here.");
	for (size_t i = 0; i < asked->obstacle_count; i++)
		strlist_add_once(&answers, asked->obstacles[i].asked);
	auto_free char *list = strlist_join(&answers, "; ");
	prose_field(&out->lead, INK_BOLD, "Cannot have", list);
	prose_field(&out->lead, INK_BOLD, "Next",
		    plan->alternative_count
			    ? "Press v to see what can be had instead, or Esc to change an answer."
			    : "Press d for the cause, or Esc to change an answer.");
}

static void describe(void *state, struct page *out)
{
	struct launch *launch = state;
	auto_free char *command = intent_command(&launch->intent, "plan", NULL);

	strbuf_puts(&out->view, "Intent > [Route] > Review");
	strbuf_puts(&out->command, command);
	if (launch->planned) {
		describe_conclusion(&launch->plan, out);
		out->list = &launch->routes;
	} else if (launch->planning.pid) {
		page_headline(out, INK_PLAIN, ". Measuring what each route can give here");
	} else {
		page_headline(out, INK_REFUSED, "- No plan. Press Esc to change an answer.");
		prose_add(&out->lead, INK_PLAIN, "%s", launch->failure ?: "");
	}
	if (selected_route(launch)) {
		describe_route(launch, selected_route(launch), out);
	} else if (launch->planned) {
		strbuf_puts(&out->detail.title, "what this gives up");
		describe_losses(offered_alternative(launch), &out->detail.text);
		page_offer(out, REQUEST_ENTER, "Consider it");
		page_offer(out, REQUEST_WAIVE, NULL);
	}
	page_offer(out, REQUEST_REFRESH, "Plan again");
}

/* The route follows from the intent, so choosing one is asking for its isolation. */
static void ask_for(struct app *app, struct launch *launch, const struct assessment *route)
{
	bool serves = can_serve(route);

	intent_unset(&launch->intent, "isolation");
	intent_set(&launch->intent, "isolation", isolation_name(route->route->isolation),
		   FORM_ORIGIN, NULL);
	start_planning(app, launch, serves);
}

/* The plan met its obstacle inside a rehearsed sandbox. Diagnose would measure from heptad's own
 * position, where another wall, or none, may be in the way. */
static void open_cause(struct app *app, const struct assessment *route)
{
	const struct obstacle *obstacle = explained_obstacle(route);
	auto_free char *headline = xasprintf("Why the %s route cannot serve", route->route->name);
	struct prose text = { 0 };

	describe_obstacles(route, &text);
	if (!obstacle)
		return pager_open(app, headline, &text);
	const struct entry *cause = entry_find(obstacle->cause);
	prose_gap(&text);
	prose_field(&text, INK_BOLD, "Mechanism", cause->mechanism);
	entry_open_fixes(app, cause, headline, &text);
}

static void handle(struct app *app, void *state, enum request request)
{
	struct launch *launch = state;
	const struct assessment *route = selected_route(launch);

	if (request == REQUEST_REFRESH)
		start_planning(app, launch, false);
	else if (!route || (request == REQUEST_WAIVE && launch->plan.alternative_count))
		app_push(app, &waiver_screen, launch);
	else if (request == REQUEST_DIAGNOSE)
		open_cause(app, route);
	else if (request == REQUEST_ENTER && !can_serve(route))
		pager_open_detail(app);
	else if (route->route == launch->plan.route)
		open_review(app, launch);
	else
		ask_for(app, launch, route);
}

static const struct screen routes_screen = { .describe = describe,
					     .handle = handle,
					     .close = forget };

void routes_open(struct app *app, struct launch *launch)
{
	app_push(app, &routes_screen, launch);
	start_planning(app, launch, false);
}
