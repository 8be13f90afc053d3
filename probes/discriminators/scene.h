// SPDX-License-Identifier: 0BSD
/* One failure with everything around it: what a discriminator is asked about. */
#pragma once

#include <signal.h>

#include "probes/discriminators/netview.h"
#include "probes/discriminators/place.h"
#include "probes/trace/calls.h"
#include "probes/trace/privilege.h"

/* Facts about heptad itself that are worth asking only once. Start from zero. */
struct memo {
	bool ran_command; /* so a reported failure did happen inside our own walls */
	bool landlock_counted;
	int landlock_layers; /* -1 if they cannot be counted */
	uint64_t oom_kills;  /* in our own memory cgroup, when the command started */
	char oom_cgroup[512];
};

struct scene {
	struct attempt attempt;
	struct actor actor;
	struct memo *memo;
	/* The attempt comes from text, so the moment has passed: counters no longer show what they
	 * did, and arguments may be missing. */
	bool reported;
	bool port_guessed; /* the text named no port, and a listener's was taken */
	bool compat;	   /* it was a 32-bit call */
	bool aftermath;	   /* the call itself went through, and the trouble showed later */
	siginfo_t signal;  /* of attempt.signo, where the tracer saw it delivered */

	/* scene_survey() fills in the rest. */
	enum effect effect;
	uint64_t flags;
	struct place place;  /* of `path`, the object descriptor, or a Unix socket's name */
	struct place place2; /* of `path2`, or a program's interpreter */
	char *interpreter;   /* as the program spells it */
	bool is_script;
	bool is_data;		    /* a "program" with no execute bit, no #! line and no loader */
	struct privilege privilege; /* of a program; zero if it grants nothing */
	bool setid_unmapped; /* it has a setuid or setgid bit, and an owner or group without a
				mapping */
	struct address_text address;
	struct netview net; /* for an IP address */
};

/* Walks the paths and looks up the address. The attempt and the actor must be set. */
void scene_survey(struct scene *scene);
/* Lets go of every descriptor. Only late discriminators may be asked after this. */
void scene_detach(struct scene *scene);
void scene_free(struct scene *scene);

/* Whether the attempt is one of these space-separated calls. */
bool scene_is(const struct scene *scene, const char *calls);
/* Whether it is one of these calls, and failed with that errno. */
bool scene_failed(const struct scene *scene, const char *calls, int errnum);
/* The mount that holds the node, or NULL. */
const struct mount *scene_mount(const struct scene *scene, const struct node *node);
/* The CLONE_NEW* flags of an unshare or clone. */
uint64_t scene_new_namespaces(const struct scene *scene);
/* Whether it makes a new filesystem, of the type in attempt.name, by either mount interface. */
bool scene_mounts_anew(const struct scene *scene);
/* Whether it gives the path a name that did not exist. */
bool scene_creates(const struct scene *scene);

/* Something that the attempt needs of a file or folder. */
struct demand {
	const struct place *place;
	const struct node *node;
	int access;		   /* R_OK, W_OK, X_OK; 0 when it needs to be the owner instead */
	bool modifies;		   /* so a read-only mount refuses it */
	const struct node *victim; /* the entry that it removes from the folder `node`, or NULL */
};

enum { MOST_DEMANDS = 6 };

/* In the order that the kernel checks them. Returns how many. */
size_t scene_demands(const struct scene *scene, struct demand out[static MOST_DEMANDS]);
