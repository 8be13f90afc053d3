// SPDX-License-Identifier: 0BSD
/* Finds the cause behind an obstacle. */
#include "routes/causes.h"

#include <string.h>

#include "base/alloc.h"
#include "base/cache.h"
#include "base/names.h"
#include "base/text.h"
#include "guide/diagnosis.h"

#define CACHE_FILE "plan.json"

/* Whether a filter answers each call that a launch makes. */
static const char *const fact_ids[] = {
	"syscall.clone.newuser",
	"syscall.clone.newns",
	"syscall.clone.newpid",
	"syscall.clone.newnet",
	"syscall.clone.newipc",
	"syscall.clone.newuts",
	"syscall.unshare.newcgroup",
	"syscall.mount",
	"syscall.umount2",
	"syscall.pivot_root",
	"syscall.open_tree",
	"syscall.move_mount",
	"syscall.mount_setattr",
	"syscall.fsopen",
	"syscall.fsconfig",
	"syscall.fsmount",
	"syscall.openat2",
	"syscall.chroot",
	"syscall.seccomp",
	"syscall.landlock_create_ruleset",
	"syscall.landlock_add_rule",
	"syscall.landlock_restrict_self",
	NULL,
};

/* Answers that have one meaning in the kernel, once a filter is ruled out. */
static const struct {
	const char *operation;
	int errnum;
	const char *cause;
} plain_answers[] = {
	{ "clone(CLONE_NEW", ENOSPC, "namespace-limit" },
	{ "unshare(CLONE_NEW", ENOSPC, "namespace-limit" },
	{ "fsmount(proc)", EPERM, "proc-overmounted" },
	{ "landlock_", EOPNOTSUPP, "syscall-unimplemented" },
	{ "chroot(", EPERM, "cap-missing" },
	{ "", ENOSYS, "syscall-unimplemented" },
};

static bool read_cache(const struct epoch *now, struct probe_report *out)
{
	auto_strbuf struct strbuf text = { 0 };

	if (cache_read(CACHE_FILE, MIB, &text, NULL) < 0)
		return false;
	auto_json json_t *document = json_loads(strbuf_text(&text), 0, NULL);
	bool whole = document && probe_report_from_json(document, out, NULL) == 0 &&
		     text_equal(out->epoch.id, now->id);
	for (const char *const *id = fact_ids; whole && *id; id++)
		whole = probe_report_find(out, *id);
	if (!whole)
		probe_report_free(out);
	return whole;
}

void causes_gather(struct probe_report *facts)
{
	struct epoch now;

	epoch_read(&now);
	if (read_cache(&now, facts))
		return;
	probe_named(fact_ids, facts);
	probe_report_describe(facts);

	auto_json json_t *document = probe_report_to_json(facts);
	auto_free char *text = json_format(document, true);
	cache_write(CACHE_FILE, text, strlen(text), NULL);
}

/* "syscall.clone.newns" for "clone(CLONE_NEWNS)", and "syscall.mount" for "mount(/)". */
static const struct finding *filter_finding(const struct probe_report *facts, const char *operation)
{
	const char *flag = strstr(operation, "(CLONE_");
	auto_free char *id = xasprintf("syscall.%.*s%s%s", (int)strcspn(operation, "( "), operation,
				       flag ? "." : "", flag ? flag + strlen("(CLONE_") : "");

	id[strcspn(id, ")")] = '\0';
	text_lower(id);
	return probe_report_find(facts, id);
}

/* As if the user had pasted the failed call from strace. */
static char *diagnose(const char *call, int errnum)
{
	auto_free char *line =
		xasprintf("%s = -1 %s (%s)", call, errno_name(errnum), strerror(errnum));
	struct diagnosis diagnosis = { 0 };
	char *cause = NULL;

	if (why_run(&(struct why_request){ .text = line }, &diagnosis, NULL) < 0)
		return NULL;
	if (diagnosis.candidate_count && diagnosis.candidates->standing >= STANDING_LIKELY &&
	    diagnosis.candidates->entry->plane != PLANE_NONE)
		cause = xstrdup(diagnosis.candidates->entry->id);
	diagnosis_free(&diagnosis);
	return cause;
}

/* Most steps fail inside the new namespaces, of which a diagnosis out here knows nothing. But some
 * walls are inherited, and stand out here too: each row is a call that would meet one. */
static const struct {
	const char *operation;
	int errnum;
	const char *call, *causes;
} inherited_walls[] = {
	{ "write(/proc/PID/", EACCES, "openat(AT_FDCWD, \"/proc/self/uid_map\", O_WRONLY)",
	  "landlock-fs apparmor selinux" },
	{ "write(/proc/PID/", EROFS, "openat(AT_FDCWD, \"/proc/self/uid_map\", O_WRONLY)",
	  "mount-readonly" },
	{ "mount(/)", EPERM, "mount(NULL, \"/\", NULL, MS_REC|MS_PRIVATE, NULL)", "landlock-fs" },
	{ "mount(/)", EACCES, "mount(NULL, \"/\", NULL, MS_REC|MS_PRIVATE, NULL)",
	  "apparmor selinux" },
	/* Ubuntu lets the namespace be made, and withholds its capabilities. */
	{ "write(/proc/PID/", EPERM, "unshare(CLONE_NEWUSER)", "userns-disabled" },
	{ "RTM_NEWLINK(", EPERM, "unshare(CLONE_NEWUSER)", "userns-disabled" },
	{ "mount(/)", EACCES, "unshare(CLONE_NEWUSER)", "userns-disabled" },
};

static char *inherited_cause(const struct obstacle *obstacle)
{
	for (size_t i = 0; i < ARRAY_LEN(inherited_walls); i++) {
		if (obstacle->errnum != inherited_walls[i].errnum ||
		    !text_starts(obstacle->operation, inherited_walls[i].operation))
			continue;
		auto_free char *cause = diagnose(inherited_walls[i].call, obstacle->errnum);
		if (cause && text_among(cause, inherited_walls[i].causes))
			return take_ptr(&cause);
	}
	return NULL;
}

void causes_explain(const struct probe_report *facts, struct obstacle *obstacle)
{
	if (obstacle->cause || !obstacle->operation || !obstacle->errnum)
		return;

	const struct finding *filter = filter_finding(facts, obstacle->operation);
	if (filter && filter->result == RESULT_DENIED) {
		obstacle->cause = xstrdup(filter->signo ? "seccomp-kill" : "seccomp-errno");
		return;
	}
	for (size_t i = 0;
	     filter && filter->result != RESULT_UNKNOWN && i < ARRAY_LEN(plain_answers); i++)
		if (!obstacle->cause && obstacle->errnum == plain_answers[i].errnum &&
		    text_starts(obstacle->operation, plain_answers[i].operation))
			obstacle->cause = xstrdup(plain_answers[i].cause);
	if (!obstacle->cause)
		obstacle->cause = text_starts(obstacle->operation, "clone(")
					  ? diagnose(obstacle->operation, obstacle->errnum)
					  : inherited_cause(obstacle);
}
