// SPDX-License-Identifier: 0BSD
/* The job behind `heptad inspect`: find the intent, take the snapshot, compare, and sum up. */
#include "routes/verify/inspect.h"

#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "routes/intent/import.h"
#include "routes/launch/record.h"
#include "routes/launch/vm/state.h"
#include "routes/verify/compare.h"

/* The supervisor and its init. */
enum { OWN_LEVELS = 2 };

struct inspection {
	const struct inspect_request *request;
	bool launched; /* by heptad run, whose record this is */
	struct launch_record record;
	struct intended intended;
	enum isolation isolation; /* that the intent asks for */
	struct snapshot snapshot;
	struct inspect_report *report;
};

static void inspection_free(struct inspection *job)
{
	if (job->launched)
		record_free(&job->record);
	intended_free(&job->intended);
	snapshot_free(&job->snapshot);
}

static int adopt_intent(struct inspection *job, const struct intent *intent, struct error *err)
{
	struct caller caller = job->launched ? job->record.caller : caller_self();
	auto_intent struct intent resolved = INTENT_DEFAULT;

	if (intent_resolve(intent, &resolved, err) < 0)
		return -1;
	import_intent(&resolved, &caller, &job->intended);
	job->isolation = resolved.isolation;
	job->report->basis = BASIS_GIVEN;
	return 0;
}

static int adopt_unit(struct inspection *job, const char *text, const char *name, struct error *err)
{
	AUTO(unit_host_free) struct unit_host host = { 0 };
	auto_free char *drop_ins = xasprintf("%s.d", name);

	unit_host_read(text, &host);
	job->report->basis = BASIS_SYSTEMD;
	if (access(drop_ins, F_OK) == 0)
		strlist_addf(&job->intended.unchecked, "the drop-ins in %s", drop_ins);
	return import_systemd(text, name, &host, &job->intended, err);
}

static bool is_preset(const char *word)
{
	char name[32], about[128];

	for (size_t i = 0; intent_preset(i, name, about); i++)
		if (text_equal(word, name))
			return true;
	return false;
}

static int adopt_file(struct inspection *job, const char *path, struct error *err)
{
	const char *name = text_equal(path, "-") ? "standard input" : path;
	auto_intent struct intent intent = INTENT_DEFAULT;
	auto_strbuf struct strbuf text = { 0 };

	job->report->source = xstrdup(name);
	if (is_preset(path))
		return intent_load(&intent, path, err) < 0 ? -1 : adopt_intent(job, &intent, err);
	if (file_read_saved(path, INTENT_FILE_LIMIT, &text, err) < 0)
		return -1;
	/* An empty intent file means the defaults, but here it is more often a failed export. */
	if (!text.data[strspn(text.data, " \t\n")])
		return error_set(err, 0, "%s is empty; heptad's defaults are spelled \"[intent]\"",
				 name);
	switch (import_format_of(text.data)) {
	case IMPORT_OCI:
		job->report->basis = BASIS_OCI;
		return import_oci(text.data, name, &job->intended, err);
	case IMPORT_SYSTEMD:
		return adopt_unit(job, text.data, name, err);
	default:
		return intent_parse(&intent, text.data, name, err) < 0
			       ? -1
			       : adopt_intent(job, &intent, err);
	}
}

static int find_intent(struct inspection *job, struct error *err)
{
	struct inspect_report *report = job->report;

	if (job->request->intent_file)
		return adopt_file(job, job->request->intent_file, err);
	if (job->request->intent) {
		report->source = xstrdup("as given");
		return adopt_intent(job, job->request->intent, err);
	}
	if (job->launched) {
		report->basis = BASIS_LAUNCHED;
		report->source =
			xasprintf("recorded by heptad run (pid %d)", job->record.supervisor);
		job->isolation = job->record.intent.isolation;
		import_intent(&job->record.intent, &job->record.caller, &job->intended);
	}
	return 0;
}

static int take_snapshot(struct inspection *job, struct error *err)
{
	const struct inspect_request *request = job->request;
	auto_strlist struct strlist paths = { 0 };

	for (size_t i = 0; i < job->intended.mount_count; i++)
		strlist_add(&paths, job->intended.mounts[i].path);
	return snapshot_take(
		&(struct snapshot_request){
			.pid = request->pid,
			.alone = request->alone,
			/* What runs another kernel is not compared, so it need not be stopped. */
			.no_attach = request->no_attach || job->isolation > ISOLATION_SHARED_KERNEL,
			.memory = request->earlier ? &request->earlier->filters : NULL,
			.outside = job->launched ? job->record.supervisor : 0,
			.paths = &paths,
		},
		&job->snapshot, err);
}

static void add_guest(struct inspection *job)
{
	struct inspect_report *report = job->report;
	struct compare_options options = {
		.guest = true, .depth = report->processes[report->process_count - 1].depth + 1
	};
	auto_snapshot struct snapshot guest = { 0 };
	const json_t *word = job->request->guest_snapshot;
	auto_json json_t *asked = NULL;
	struct error err;

	if (!word && vm_guest_state(job->request->pid, &asked, &err) > 0)
		word = asked;
	if (!word)
		strlist_add(&report->unchecked, "the guest, which has said nothing of itself");
	else if (snapshot_from_json(word, &guest, &err) < 0)
		strlist_addf(&report->unchecked, "the guest, whose word is malformed (%s)",
			     err.text);
	else
		compare_snapshot(&job->intended, &guest, &options, report);
}

static void compare(struct inspection *job)
{
	unsigned depth = job->record.depth;
	struct compare_options options = { .launcher_levels = job->launched && depth < OWN_LEVELS
								      ? OWN_LEVELS - depth
								      : 0 };
	/* What was launched decides whether we can see in, whatever file it is compared with. */
	enum isolation isolation =
		job->launched ? job->record.intent.isolation : ISOLATION_SHARED_KERNEL;
	bool by_parent = job->report->basis == BASIS_PARENT;

	if (isolation == ISOLATION_GUEST_KERNEL) {
		compare_opaque(
			&job->snapshot, options.launcher_levels,
			"A virtual machine is opaque from outside. The processes below it are the "
			"guest's own word, which a hostile guest could forge.",
			job->report);
		add_guest(job);
	} else if (isolation == ISOLATION_APPLICATION_KERNEL) {
		compare_opaque(
			&job->snapshot, options.launcher_levels,
			"gVisor is opaque from outside: the host sees only runsc's own processes.",
			job->report);
	} else {
		job->intended.own_kernel = job->isolation > ISOLATION_SHARED_KERNEL;
		compare_snapshot(by_parent ? NULL : &job->intended, &job->snapshot, &options,
				 job->report);
	}
}

static char *headline(const struct inspect_report *report)
{
	const char *basis = report->basis == BASIS_PARENT ? "the parent" : "intended";
	const size_t *totals = report->totals;
	size_t looser = totals[VERDICT_LOOSER], tighter = totals[VERDICT_TIGHTER],
	       unknown = totals[VERDICT_UNKNOWN];
	struct strbuf text = { 0 };

	if (looser)
		strbuf_printf(&text, "LOOSER than %s in %zu place%s.", basis, looser,
			      looser == 1 ? "" : "s");
	else if (!totals[VERDICT_MATCH] && !tighter)
		return xstrdup(unknown ? "Nothing could be checked."
				       : "No workload is running yet.");
	else if (unknown)
		strbuf_printf(&text, "Nothing that could be checked is looser than %s.", basis);
	else
		strbuf_printf(&text, "Nothing is looser than %s.", basis);
	if (unknown)
		strbuf_printf(&text, " %zu could not be%s.", unknown, looser ? " checked" : "");
	if (tighter && !looser)
		strbuf_printf(&text, " %zu %s tighter.", tighter, tighter == 1 ? "is" : "are");
	return strbuf_take(&text);
}

int inspect_run(const struct inspect_request *request, struct inspect_report *out,
		struct error *err)
{
	AUTO(inspection_free) struct inspection job = { .request = request, .report = out };
	struct utsname names;

	*out = (struct inspect_report){ 0 };
	job.launched = record_find(request->pid, &job.record);
	if (find_intent(&job, err) < 0 || take_snapshot(&job, err) < 0) {
		inspect_report_free(out);
		return -1;
	}
	/* A launch's record is one of its supervisor's descriptors. */
	if (!out->source)
		out->source = xasprintf("none %s; each process is compared with its parent",
					job.snapshot.processes->descriptors.errnum
						? "that this user may read"
						: "on record");
	strlist_extend(&out->unchecked, job.intended.unchecked.items);
	compare(&job);
	snapshot_remember_filters(&job.snapshot, &out->filters);
	out->headline = headline(out);
	out->host = xstrdup(uname(&names) == 0 ? names.nodename : "");
	out->measured_at = time(NULL);
	out->seen_from = xasprintf("outside pid %d, as uid %u", out->processes->pid,
				   job.snapshot.viewer.status.uid[ID_EFFECTIVE]);
	return 0;
}
