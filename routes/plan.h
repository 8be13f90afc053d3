// SPDX-License-Identifier: 0BSD
/* Which route would serve an intent, and why the others would not. */
#pragma once

#include "routes/route.h"

/* A change to the intent after which a route would serve. */
struct alternative {
	const struct route *route;
	struct strlist waivers; /* values to add to `waive` */
	char *flags;		/* the whole change: "--waive namespaces" */
	struct strlist loses;	/* what it does not give, a sentence each */
};

struct plan {
	const struct route *route;		   /* NULL is a refusal */
	enum isolation isolation;		   /* what was asked for */
	struct assessment routes[ISOLATION_COUNT]; /* weakest first */
	struct strlist costs;		  /* what waivers, allow-mount and net host give up */
	struct alternative *alternatives; /* for a refusal: the least loss first */
	size_t alternative_count;
};

/* A refusal is a plan; an intent that is wrong in itself is an error. Release with plan_free(). */
int plan_make(const struct intent *asked, struct plan *out, struct error *err);
/* "recommended", "fits", "on request", "too weak", "unavailable" or "unknown". */
const char *plan_standing(const struct plan *plan, const struct assessment *assessment);
/* What the route stops, with a warning if the plan has costs. */
char *plan_stops(const struct plan *plan, const struct route *route) NEVER_NULL;
/* Makes the change, so that the next plan has a route. */
void alternative_apply(const struct alternative *alternative, struct intent *intent);

json_t *plan_to_json(const struct plan *plan);
int plan_from_json(const json_t *document, struct plan *out, struct error *err);
void plan_free(struct plan *plan);
