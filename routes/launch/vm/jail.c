// SPDX-License-Identifier: 0BSD
/* The intent under which QEMU itself runs. */
#include "routes/launch/vm/jail.h"

#include <string.h>

#include "base/alloc.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "routes/launch/record.h"

#define ORIGIN "the vm route"
/* Promises to the user that the jail keeps, so that waiving the jail does not waive them. */
#define HOST_CONTROLS "tcp-ports io"

static int grant_files(const struct intent *intent, struct intent *jail, struct error *err)
{
	if (intent->root && intent_set(jail, "ro", intent->root, ORIGIN, err) < 0)
		return -1;
	for (size_t i = 0; i < intent->grant_count; i++) {
		const struct grant *grant = &intent->grants[i];
		bool is_tmp = grant->kind == GRANT_TMP;
		/* The guest makes its own tmpfs. The jail's hides what lies beneath. */
		auto_free char *path =
			xasprintf("%s%s", is_tmp && intent->root ? intent->root : "", grant->path);

		if (grant->kind == GRANT_DEVICE || (is_tmp && access(path, F_OK) < 0))
			continue;
		if (intent_set(jail, grant_key(grant->kind), path, ORIGIN, err) < 0)
			return -1;
	}
	return intent->save_changes
		       ? intent_set(jail, "save-changes", intent->save_changes, ORIGIN, err)
		       : 0;
}

/* One that was built by hand keeps its firmware in PREFIX/share/qemu. */
static int grant_qemu(const char *qemu, struct intent *jail, struct error *err)
{
	if (!qemu || meaning_path(jail, qemu) != PATH_HIDDEN)
		return 0;

	auto_free char *firmware =
		xasprintf("%.*s/../share/qemu", (int)(strrchr(qemu, '/') - qemu), qemu);
	if (access(firmware, F_OK) == 0 && intent_set(jail, "ro", firmware, ORIGIN, err) < 0)
		return -1;
	return intent_set(jail, "ro", qemu, ORIGIN, err);
}

static int copy_settings(const struct intent *intent, struct intent *jail, struct error *err)
{
	for (size_t i = 0; i < intent->setting_count; i++) {
		const struct setting *one = &intent->settings[i];

		if (text_among(one->key, "net tcp-connect tcp-bind io") &&
		    intent_set(jail, one->key, one->value, one->origin, err) < 0)
			return -1;
	}
	for (enum control control = 0; control < CONTROL_COUNT; control++)
		if (intent_waives(intent, control) &&
		    text_among(control_name(control), HOST_CONTROLS " root-files") &&
		    intent_set(jail, "waive", control_name(control), ORIGIN, err) < 0)
			return -1;
	return intent_set(jail, "workdir", "/", ORIGIN, err);
}

/* The guest sees owners as QEMU does, so QEMU has the workload's ids. */
static int copy_identity(const struct intent *intent, struct intent *jail, struct error *err)
{
	struct caller caller = caller_self();
	struct identity identity = meaning_identity(intent, &caller);
	auto_free char *ids = xasprintf("%u:%u", identity.uid, identity.gid);

	return intent->has_user || intent->allow_mount ? intent_set(jail, "user", ids, ORIGIN, err)
						       : 0;
}

static bool is_jails_own(const struct obstacle *obstacle)
{
	return !obstacle->waiver || !text_among(obstacle->waiver, HOST_CONTROLS);
}

/* One waiver can uncover the next obstacle, so this goes on until a round adds none. */
static void waive_refused(struct intent *jail)
{
	for (uint32_t before = ~jail->waived; before != jail->waived;) {
		AUTO(assessment_free) struct assessment found = { .route = &namespaces_route };

		before = jail->waived;
		namespaces_route.assess(jail, &found);
		for (size_t i = 0; i < found.obstacle_count; i++)
			if (found.obstacles[i].waiver && is_jails_own(&found.obstacles[i]))
				intent_set(jail, "waive", found.obstacles[i].waiver, ORIGIN, NULL);
		/* QEMU opens its kernel through /proc/self, so it keeps ours if it can have none.
		 */
		if (intent_waives(jail, CONTROL_PROC))
			intent_set(jail, "waive", "namespaces", ORIGIN, NULL);
		/* With no map of its own, it could take other ids only by privilege. */
		if (intent_waives(jail, CONTROL_USER_NAMESPACE) && jail->has_user &&
		    (!jail->uid || !caller_self().is_root))
			intent_unset(jail, "user");
	}
}

int jail_make(const struct intent *intent, const char *qemu, bool kvm, struct intent *out,
	      struct error *err)
{
	auto_intent struct intent jail = INTENT_DEFAULT;

	if (copy_settings(intent, &jail, err) < 0 || copy_identity(intent, &jail, err) < 0 ||
	    grant_files(intent, &jail, err) < 0 || grant_qemu(qemu, &jail, err) < 0 ||
	    (kvm && intent_set(&jail, grant_key(GRANT_DEVICE), "/dev/kvm", ORIGIN, err) < 0) ||
	    intent_resolve(&jail, out, err) < 0)
		return -1;
	if (intent_waives(intent, CONTROL_VM_JAIL))
		waive_refused(out);
	return 0;
}

void jail_assess(const struct intent *jail, struct assessment *out)
{
	AUTO(assessment_free) struct assessment found = { .route = &namespaces_route };
	auto_strbuf struct strbuf lacks = { 0 };

	namespaces_route.assess(jail, &found);
	for (size_t i = 0; i < found.obstacle_count; i++) {
		struct obstacle obstacle = found.obstacles[i];
		auto_free char *asked = xasprintf("%s, to confine QEMU", obstacle.asked);

		if (is_jails_own(&obstacle)) {
			obstacle.asked = asked;
			obstacle.waiver =
				obstacle.waiver ? (char *)control_name(CONTROL_VM_JAIL) : NULL;
		}
		assessment_refuse(out, &obstacle);
	}
	for (enum control control = 0; control < CONTROL_COUNT; control++)
		if (intent_waives(jail, control))
			strbuf_join(&lacks, ", ", control_name(control));
	if (lacks.len)
		strlist_addf(&out->notes, "QEMU's jail goes without: %s", lacks.data);
}
