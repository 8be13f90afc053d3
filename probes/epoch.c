// SPDX-License-Identifier: 0BSD
/* Reads the epoch, and the rest of a report's viewpoint. */
#include "probes/epoch.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "base/version.h"
#include "probes/report.h"
#include "probes/shadow.h"
#include "probes/state/namespaces.h"
#include "probes/state/status.h"

const char *const epoch_canaries[] = {
	"identity.mount.here",
	"identity.userns.create",
	"syscall.mount",
	"path.tmp.write",
	"path.tmp.exec",
	"network.loopback",
	"network.connect.tcp",
	"network.route.ipv4",
	"device.null.open",
	"resource.fork",
	"virtualization.memory.wx",
	NULL,
};

static const char *const confinement_ids[] = {
	"identity.uid",		  "identity.gid",	   "identity.caps.effective",
	"identity.caps.bounding", "identity.no_new_privs", "syscall.filters",
	"path.apparmor",	  "path.selinux",	   NULL,
};

/* Copies the findings that an epoch is made of, and measures those that `known` lacks. */
static void gather(const struct probe_report *known, struct probe_report *out)
{
	const char *const *const lists[] = { confinement_ids, epoch_canaries };
	auto_strlist struct strlist missing = { 0 };

	for (size_t i = 0; i < ARRAY_LEN(lists); i++)
		for (const char *const *id = lists[i]; *id; id++) {
			const struct finding *finding = probe_report_find(known, *id);

			if (finding)
				probe_report_add(out, finding);
			else
				strlist_add(&missing, *id);
		}
	if (missing.count)
		probe_named((const char *const *)missing.items, out);
}

/* "uid=0 gid=0 ...". An outcome's first word is enough to tell it from any other. */
static void spell(const struct probe_report *facts, const char *const *ids, struct strbuf *out)
{
	for (; *ids; ids++) {
		struct finding_text outcome = finding_outcome(probe_report_find(facts, *ids));

		strbuf_printf(out, "%s%s=%.*s", out->len ? " " : "", strchr(*ids, '.') + 1,
			      (int)strcspn(outcome.text, " "), outcome.text);
	}
}

/* FNV-1a, over the terminating NUL too. */
static uint64_t hash_text(uint64_t hash, const char *text)
{
	do
		hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
	while (*text++);
	return hash;
}

struct surroundings {
	struct utsname names;
	uint64_t namespaces[NAMESPACE_KINDS];
	struct environment environment;
};

static void look_around(UNUSED const void *context, void *result)
{
	struct surroundings *out = result;
	auto_close int self = pid_dir_open(0, NULL);

	uname(&out->names);
	for (enum namespace_kind kind = 0; self >= 0 && kind < NAMESPACE_KINDS; kind++)
		out->namespaces[kind] = namespace_inode(self, kind);
	environment_detect(0, &out->environment);
}

/* Even these calls are left to a child if a filter might kill for them. */
static void read_surroundings(struct surroundings *out)
{
	enum { DEADLINE_MS = 3000 };
	struct child_end end;

	*out = (struct surroundings){ 0 };
	if (!shadow_filter_present() ||
	    child_call(look_around, NULL, out, sizeof(*out), DEADLINE_MS, &end, NULL) < 0)
		look_around(NULL, out);
}

static void epoch_from(const struct probe_report *facts, const struct surroundings *around,
		       struct epoch *out)
{
	auto_strbuf struct strbuf confinement = { 0 }, canaries = { 0 };

	*out = (struct epoch){ .build = HEPTAD_VERSION };
	if (file_read_line(AT_FDCWD, "/proc/sys/kernel/random/boot_id", out->boot_id,
			   sizeof(out->boot_id)) < 0)
		out->boot_id[0] = '\0';
	text_copy(out->kernel, sizeof(out->kernel), around->names.release);

	spell(facts, confinement_ids, &confinement);
	for (enum namespace_kind kind = 0; kind < NAMESPACE_KINDS; kind++)
		strbuf_printf(&confinement, " %s=%" PRIu64, namespace_kinds[kind].name,
			      around->namespaces[kind]);
	text_copy(out->confinement, sizeof(out->confinement), strbuf_text(&confinement));
	spell(facts, epoch_canaries, &canaries);
	text_copy(out->canaries, sizeof(out->canaries), strbuf_text(&canaries));

	const char *parts[] = { out->boot_id, out->kernel, out->build, out->confinement,
				out->canaries };
	uint64_t hash = 0xcbf29ce484222325;
	for (size_t i = 0; i < ARRAY_LEN(parts); i++)
		hash = hash_text(hash, parts[i]);
	snprintf(out->id, sizeof(out->id), "%016" PRIx64, hash);
}

void epoch_read_with(const struct probe_report *report, struct epoch *out)
{
	auto_probe_report struct probe_report facts = { 0 };
	struct surroundings around;

	gather(report, &facts);
	read_surroundings(&around);
	epoch_from(&facts, &around, out);
}

void epoch_read(struct epoch *out)
{
	epoch_read_with(&(struct probe_report){ 0 }, out);
}

const char *epoch_moved(const struct epoch *then, const struct epoch *now)
{
	if (!text_equal(then->kernel, now->kernel))
		return "the kernel is another";
	if (!text_equal(then->boot_id, now->boot_id))
		return "the machine has restarted, or is another";
	if (!text_equal(then->build, now->build))
		return "heptad is another version";
	if (!text_equal(then->confinement, now->confinement))
		return "heptad is confined differently";
	if (!text_equal(then->canaries, now->canaries))
		return "a live check now answers differently";
	return NULL;
}

static const char *value_of(const struct probe_report *facts, const char *id)
{
	return probe_report_find(facts, id)->value;
}

static void describe_capabilities(const char *value, struct strbuf *out)
{
	int count = __builtin_popcountll(strtoull(value, NULL, 16));

	if (text_starts(value, "0x"))
		strbuf_printf(out, ", %d capabilit%s", count, count == 1 ? "y" : "ies");
	else if (value[0])
		strbuf_printf(out, ", %s capabilities", text_equal(value, "none") ? "no" : value);
}

static void describe_viewpoint(const struct probe_report *facts, struct probe_report *out)
{
	auto_strbuf struct strbuf text = { 0 };
	const char *filters = value_of(facts, "syscall.filters");
	const char *uid = value_of(facts, "identity.uid");

	strbuf_printf(&text, "heptad itself, uid %s", uid[0] ? uid : "unknown");
	describe_capabilities(value_of(facts, "identity.caps.effective"), &text);
	if (filters[0])
		strbuf_printf(&text, ", %s seccomp filter%s",
			      text_equal(filters, "0") ? "no" : filters,
			      text_among(filters, "0 1") ? "" : "s");
	text_copy(out->seen_from, sizeof(out->seen_from), strbuf_text(&text));
}

void probe_report_describe(struct probe_report *report)
{
	auto_probe_report struct probe_report facts = { 0 };
	struct surroundings around;

	gather(report, &facts);
	read_surroundings(&around);
	epoch_from(&facts, &around, &report->epoch);
	describe_viewpoint(&facts, report);
	report->environment = around.environment;
	text_copy(report->host, sizeof(report->host), around.names.nodename);
	report->measured_at = time(NULL);
}
