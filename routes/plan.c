// SPDX-License-Identifier: 0BSD
/* Selection: asks every route about an intent, and picks one or lists what would have to change. */
#include "routes/plan.h"

#include "base/alloc.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "routes/causes.h"
#include "routes/intent/meaning.h"
#include "routes/launch/launch.h"

static const char mount_cost[] =
	"allow-mount: Landlock is off, since it forbids mounting, and the filter lets the mount "
	"calls through. The workload is uid 0 with CAP_SYS_ADMIN in its own namespaces, and reaches "
	"the kernel's filesystem code. The mounts that heptad made stay locked.";

static const char network_cost[] =
	"net host: It can reach the network, services on localhost and the LAN included. Port rules "
	"limit only TCP.";

/* A waiver's own cost names the control that makes up for it. That one may be gone too. */
static void add_joint_costs(const struct intent *intent, struct strlist *out)
{
	bool unfiltered = intent_waives(intent, CONTROL_SECCOMP);

	if (intent->isolation != ISOLATION_SHARED_KERNEL)
		return;
	if (intent_waives(intent, CONTROL_MOUNT_NAMESPACE) &&
	    intent_waives(intent, CONTROL_LANDLOCK))
		strlist_add(out,
			    "Together: Nothing guards files. Whatever was granted, it can read "
			    "and change all that its user can.");
	if (!intent->host_network && meaning_reaches_network(intent))
		strlist_add(out, "Together: Nothing keeps it off the host's network, since the "
				 "filter no longer refuses every way to a socket.");
	if (unfiltered && intent_waives(intent, CONTROL_IPC_NAMESPACE))
		strlist_add(out, "Together: Nothing keeps it from the host's IPC.");
	if (unfiltered && meaning_wants(intent, CONTROL_TCP_PORTS))
		strlist_add(out, "Together: Port rules hold only for plain TCP; the filter no "
				 "longer refuses MPTCP and TCP Fast Open.");
}

/* The costs of those of the intent's waivers that are in `waived`. */
static void add_waiver_costs(const struct intent *intent, uint32_t waived, struct strlist *out)
{
	for (enum control control = 0; control < CONTROL_COUNT; control++)
		if (waived & (1U << control))
			strlist_addf(out, "%s: %s", control_name(control), control_cost(control));
	add_joint_costs(intent, out);
}

static void change_isolation(struct intent *intent, enum isolation isolation)
{
	if (intent->isolation == isolation)
		return;
	intent_set(intent, "isolation", isolation_name(isolation), "alternative", NULL);
	if (isolation != ISOLATION_GUEST_KERNEL)
		intent_unset(intent, "kernel");
}

void alternative_apply(const struct alternative *alternative, struct intent *intent)
{
	change_isolation(intent, alternative->route->isolation);
	for (size_t i = 0; i < alternative->waivers.count; i++)
		intent_set(intent, "waive", alternative->waivers.items[i], "alternative", NULL);
}

/* How the route would fare if its isolation were the one asked for. */
static void assess(const struct route *route, const struct intent *asked,
		   const struct probe_report *facts, struct assessment *out)
{
	auto_intent struct intent intent = INTENT_DEFAULT;

	intent_copy(asked, &intent);
	change_isolation(&intent, route->isolation);
	out->route = route;
	launch_vet(&intent, out);
	route->assess(&intent, out);
	for (size_t i = 0; i < out->obstacle_count; i++)
		causes_explain(facts, &out->obstacles[i]);
	out->fit = out->obstacle_count ? FIT_UNAVAILABLE : FIT_YES;
}

static uint32_t waiver_bits(const char *waiver)
{
	auto_intent struct intent intent = INTENT_DEFAULT;

	intent_set(&intent, "waive", waiver, NULL, NULL);
	return intent.waived;
}

/* Leaves out a waiver that a later one includes, as "namespaces" does "user-namespace". */
static void gather_waivers(const struct assessment *assessment, struct strlist *out)
{
	for (size_t i = 0; i < assessment->obstacle_count; i++) {
		uint32_t own = waiver_bits(assessment->obstacles[i].waiver);

		for (size_t j = i + 1; j < assessment->obstacle_count; j++)
			own &= ~waiver_bits(assessment->obstacles[j].waiver);
		if (own)
			strlist_add_once(out, assessment->obstacles[i].waiver);
	}
}

/* Waives obstacles until the route fits, since one can hide the next from an assessment. Returns
 * false if waivers alone do not get there. */
static bool find_waivers(const struct assessment *assessment, const struct probe_report *facts,
			 struct alternative *alternative, struct intent *changed)
{
	AUTO(assessment_free) struct assessment again = { 0 };

	change_isolation(changed, alternative->route->isolation);
	while (assessment->obstacle_count) {
		uint32_t before = changed->waived;

		for (size_t i = 0; i < assessment->obstacle_count; i++)
			if (!assessment->obstacles[i].waiver)
				return false;
		gather_waivers(assessment, &alternative->waivers);
		alternative_apply(alternative, changed);
		if (changed->waived == before)
			return false;
		assessment_free(&again);
		assess(alternative->route, changed, facts, &again);
		assessment = &again;
	}
	return true;
}

/* Nobody needs another route to give up all that the one they asked for would. */
static bool is_pointless(const struct plan *plan, const struct intent *changed)
{
	for (size_t i = 0; i < plan->alternative_count; i++) {
		const struct alternative *offered = &plan->alternatives[i];
		uint32_t needed = 0;

		for (size_t j = 0; j < offered->waivers.count; j++)
			needed |= waiver_bits(offered->waivers.items[j]);
		if (offered->route->isolation == plan->isolation && !(needed & ~changed->waived))
			return true;
	}
	return false;
}

/* Offers the route if it has been seen to fit with waivers alone. */
static void offer(struct plan *plan, const struct assessment *assessment,
		  const struct intent *asked, const struct probe_report *facts)
{
	const struct route *route = assessment->route;
	struct alternative found = { .route = route };
	auto_intent struct intent changed = INTENT_DEFAULT;
	struct strbuf flags = { 0 };

	intent_copy(asked, &changed);
	if (!find_waivers(assessment, facts, &found, &changed) || is_pointless(plan, &changed)) {
		strlist_free(&found.waivers);
		return;
	}
	if (route->isolation != asked->isolation) {
		strbuf_printf(&flags, "--isolation %s", isolation_name(route->isolation));
		strlist_addf(&found.loses, "%s does not stop: %s", route->name,
			     route->does_not_stop);
	}
	for (size_t i = 0; i < found.waivers.count; i++)
		strbuf_printf(&flags, "%s--waive %s", flags.len ? " " : "", found.waivers.items[i]);
	found.flags = strbuf_take(&flags);
	add_waiver_costs(&changed, changed.waived & ~asked->waived, &found.loses);
	*ARRAY_PUSH(plan->alternatives, plan->alternative_count) = found;
}

/* Those that give up nothing come first, then waivers, then a weaker boundary. No isolation at all
 * is never an alternative to some. */
static void offer_all(struct plan *plan, const struct intent *intent,
		      const struct probe_report *facts)
{
	for (int waivers = 0; waivers <= 1; waivers++)
		for (enum isolation level = plan->isolation; level < ISOLATION_COUNT; level++)
			if (!!plan->routes[level].obstacle_count == waivers)
				offer(plan, &plan->routes[level], intent, facts);
	for (int level = (int)plan->isolation - 1; level > ISOLATION_NONE; level--) {
		AUTO(assessment_free) struct assessment weaker = { 0 };

		assess(route_for(level), intent, facts, &weaker);
		offer(plan, &weaker, intent, facts);
	}
}

static void refuse(struct assessment *assessment, enum fit fit, const struct plan *plan)
{
	const char *gives = isolation_name(assessment->route->isolation);
	auto_free char *asked = xasprintf("isolation %s", isolation_name(plan->isolation));
	auto_free char *detail = xasprintf(
		fit == FIT_TOO_WEAK ? "this route's isolation is %s"
				    : "this route would serve, but only --isolation %s chooses it",
		gives);

	assessment->fit = fit;
	assessment_refuse(assessment, &(struct obstacle){ .asked = asked, .detail = detail });
}

int plan_make(const struct intent *asked, struct plan *out, struct error *err)
{
	auto_intent struct intent intent = INTENT_DEFAULT;
	auto_probe_report struct probe_report facts = { 0 };

	*out = (struct plan){ .isolation = asked->isolation };
	if (intent_resolve(asked, &intent, err) < 0)
		return -1;
	causes_gather(&facts);
	for (enum isolation level = 0; level < ISOLATION_COUNT; level++) {
		out->routes[level].route = route_for(level);
		if (level < out->isolation)
			refuse(&out->routes[level], FIT_TOO_WEAK, out);
		else
			assess(route_for(level), &intent, &facts, &out->routes[level]);
	}
	add_waiver_costs(&intent, intent.waived, &out->costs);
	if (intent.host_network && intent.isolation != ISOLATION_NONE)
		strlist_add(&out->costs, network_cost);
	if (intent.allow_mount && intent.isolation == ISOLATION_SHARED_KERNEL)
		strlist_add(&out->costs, mount_cost);
	if (out->routes[out->isolation].fit == FIT_YES) {
		out->route = route_for(out->isolation);
		return 0;
	}
	offer_all(out, &intent, &facts);
	for (enum isolation level = out->isolation; level < ISOLATION_COUNT; level++)
		if (out->routes[level].fit == FIT_YES)
			refuse(&out->routes[level], FIT_ON_REQUEST, out);
	return 0;
}

const char *plan_standing(const struct plan *plan, const struct assessment *assessment)
{
	static const char *const names[] = { "unknown", "unavailable", "too weak", "on request",
					     "fits" };

	return plan->route && plan->route == assessment->route ? "recommended"
							       : names[assessment->fit];
}

char *plan_stops(const struct plan *plan, const struct route *route)
{
	bool lessened = plan->costs.count && route->isolation != ISOLATION_NONE;

	return xasprintf("%s%s", route->stops,
			 lessened ? " This intent gives some of that up." : "");
}

void plan_free(struct plan *plan)
{
	for (size_t i = 0; i < ISOLATION_COUNT; i++)
		assessment_free(&plan->routes[i]);
	for (size_t i = 0; i < plan->alternative_count; i++) {
		strlist_free(&plan->alternatives[i].waivers);
		strlist_free(&plan->alternatives[i].loses);
		free(plan->alternatives[i].flags);
	}
	free(plan->alternatives);
	strlist_free(&plan->costs);
	*plan = (struct plan){ 0 };
}
