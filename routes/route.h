// SPDX-License-Identifier: 0BSD
/* What every route fills in. */
#pragma once

#include "probes/plane.h"
#include "routes/intent/intent.h"

struct launch_request;
struct launch_result;

/* One reason why a route cannot serve. All but `asked` may be NULL or 0. */
struct obstacle {
	char *asked;	 /* "a user namespace", "--memory 64M" */
	char *operation; /* what that needs: "clone(CLONE_NEWUSER)" */
	int errnum;	 /* what the operation returned */
	char *detail;	 /* or in words: "qemu-system-x86_64 is not on PATH" */
	char *cause;	 /* the id of the guide's entry, which gives the plane */
	char *waiver;	 /* the name for --waive that gets past it */
	char *remedy;	 /* another way past it: "heptad vm setup" */
};

enum fit {
	FIT_UNKNOWN,
	FIT_UNAVAILABLE, /* this host, or this intent, is more than it can serve */
	FIT_TOO_WEAK,
	FIT_ON_REQUEST, /* it would serve, but another kind of boundary is never chosen unasked */
	FIT_YES,
};

struct assessment {
	const struct route *route;
	enum fit fit;
	struct obstacle *obstacles;
	size_t obstacle_count;
	struct strlist notes; /* what holds here and for this intent: "Landlock ABI 6" */
	struct strlist steps; /* what a launch would do, in order, for review */
};

struct route {
	const char *name;
	enum isolation isolation;
	const char *stops, *does_not_stop, *needs; /* a sentence or two each */
	/* Adds obstacles, notes and steps; with no obstacle, the route fits. The intent is
	 * resolved, and may name a weaker isolation than the route's. */
	void (*assess)(const struct intent *intent, struct assessment *out);
	/* As launch_run(), with a resolved intent. assess() has not been called, for speed: this
	 * must itself refuse whatever it cannot give. */
	int (*launch)(const struct launch_request *request, struct launch_result *out,
		      struct error *err);
};

extern const struct route chroot_route, namespaces_route, gvisor_route, vm_route;

const struct route *route_for(enum isolation isolation);
/* NULL if there is none of that name. */
const struct route *route_find(const char *name);

/* Adds a copy: assessment_refuse(out, &(struct obstacle){ .asked = "...", .detail = "..." }). */
void assessment_refuse(struct assessment *assessment, const struct obstacle *obstacle);
/* Returns -1, with the first obstacle as the error. With none, `err` is left as it is. */
int assessment_error(const struct assessment *assessment, struct error *err);
void assessment_free(struct assessment *assessment);
/* One line: "a user namespace: clone(CLONE_NEWUSER) = EPERM". */
char *obstacle_text(const struct obstacle *obstacle) NEVER_NULL;
enum plane obstacle_plane(const struct obstacle *obstacle);
