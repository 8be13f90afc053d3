// SPDX-License-Identifier: 0BSD
/* Sums a report up: a row for each plane, and a headline.
 *
 * An ordinary user is refused much on any machine. So a row is DENIED only for a refusal that would
 * stop everyday work or a sandbox; the rest are counted, and listed with the plane. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/strbuf.h"
#include "base/text.h"
#include "probes/report.h"

struct view {
	const struct probe_report *report;
	struct plane_summary *summary;
	struct strbuf text;
};

static enum result result_of(const struct probe_report *report, const char *id)
{
	const struct finding *finding = probe_report_find(report, id);

	return finding ? finding->result : RESULT_UNKNOWN;
}

static const char *value_of(const struct probe_report *report, const char *id)
{
	return probe_report_allows(report, id) ? probe_report_find(report, id)->value : "";
}

static bool is_root(const struct probe_report *report)
{
	return value_of(report, "identity.uid")[0] == '0';
}

/* "a, b and c". */
static void add_list(struct strbuf *out, const struct strlist *items, const char *last_joint)
{
	for (size_t i = 0; i < items->count; i++)
		strbuf_printf(out, "%s%s",
			      i == 0		     ? ""
			      : i + 1 < items->count ? ", "
						     : last_joint,
			      items->items[i]);
}

/* Lets the first finding with that result, by the order of the space-separated patterns, speak for
 * the plane. False if there is none. */
static bool lead_with(struct view *view, enum result result, const char *patterns)
{
	auto_strlist struct strlist list = { 0 };

	strlist_split(&list, patterns, " ");
	for (size_t p = 0; p < list.count; p++)
		for (size_t i = 0; i < view->report->count; i++) {
			const struct finding *finding = &view->report->findings[i];

			if (finding->result != result ||
			    fnmatch(list.items[p], finding->id, 0) != 0)
				continue;
			view->summary->result = result;
			view->summary->lead = finding;
			view->summary->more =
				view->summary->counts[RESULT_DENIED] - (result == RESULT_DENIED);
			strbuf_puts(&view->text, finding_evidence(finding).text);
			return true;
		}
	return false;
}

/* True if one of these probes, which a working plane passes, did not. */
static bool falls_short(struct view *view, const char *patterns)
{
	return lead_with(view, RESULT_DENIED, patterns) ||
	       lead_with(view, RESULT_ABSENT, patterns) ||
	       lead_with(view, RESULT_UNKNOWN, patterns);
}

/* Adds a clause if the probe was allowed. */
static void say_if(struct view *view, const char *id, const char *clause)
{
	if (probe_report_allows(view->report, id))
		strbuf_join(&view->text, "; ", clause);
}

static void summarise_identity(struct view *view)
{
	bool root = is_root(view->report);

	if (root &&
	    lead_with(view, RESULT_DENIED,
		      "identity.mount.here identity.[mpn]??ns.create identity.mount.private "
		      "identity.mount.tmpfs identity.mount.proc"))
		return;
	if (falls_short(view, "identity.userns.create identity.userns.map identity.userns.use "
			      "identity.userns.[mpn]??ns.create identity.userns.mount.private "
			      "identity.userns.mount.tmpfs identity.userns.mount.proc"))
		return;
	say_if(view, "identity.userns.mount.proc",
	       probe_report_allows(view->report, "identity.mount.proc")
		       ? "namespaces and mounts work, rootless too"
		       : "namespaces and mounts work in a user namespace");
}

static void summarise_syscall(struct view *view)
{
	struct plane_summary *summary = view->summary;
	size_t denied = summary->counts[RESULT_DENIED], absent = summary->counts[RESULT_ABSENT];
	size_t kills = 0;

	for (size_t i = 0; i < view->report->count; i++) {
		const struct finding *finding = &view->report->findings[i];

		kills += finding->plane == PLANE_SYSCALL && finding->result == RESULT_DENIED &&
			 finding->signo;
	}
	if (lead_with(view, RESULT_DENIED,
		      "syscall.mount syscall.unshare syscall.ptrace syscall.bpf "
		      "syscall.keyctl syscall.*")) {
		summary->more = 0;
		if (denied == 1)
			return;
		strbuf_free(&view->text);
		strbuf_printf(&view->text, "a filter %s %zu calls, %s among them",
			      kills == denied ? "kills for"
			      : kills	      ? "answers or kills"
					      : "answers",
			      denied, strchr(summary->lead->id, '.') + 1);
	} else if (text_equal(value_of(view->report, "syscall.filters"), "0")) {
		strbuf_puts(&view->text, "no filter is loaded");
		/* Every kernel lacks the obsolete ones. */
		if (absent > summary->counts[RESULT_ALLOWED] / 3)
			strbuf_printf(&view->text, "; the kernel lacks %zu of the calls", absent);
	} else if (!lead_with(view, RESULT_UNKNOWN, "syscall.mount syscall.*")) {
		strbuf_printf(&view->text, "all %zu calls that were asked pass the filters",
			      summary->counts[RESULT_ALLOWED] + absent -
				      probe_report_allows(view->report, "syscall.filters"));
	}
}

static void summarise_path(struct view *view)
{
	const char *layers = value_of(view->report, "path.landlock.layers");
	const char *profile = value_of(view->report, "path.apparmor");

	if (lead_with(view, RESULT_DENIED,
		      "path.tmp.write path.tmp.exec path.cwd.read path.root.read path.etc.read "
		      "path.usr.read") ||
	    falls_short(view, "path.tmp.write"))
		return;
	say_if(view, "path.tmp.write",
	       probe_report_allows(view->report, "path.tmp.exec") ? "/tmp allows write and exec"
								  : "/tmp allows write");
	if (text_starts(value_of(view->report, "path.root.mount"), "ro"))
		strbuf_join(&view->text, "; ", "/ is read-only");
	if (layers[0] && !text_equal(layers, "0"))
		strbuf_join(&view->text, "; ", "inside Landlock");
	if (profile[0] && !text_equal(profile, "unconfined"))
		strbuf_join(&view->text, "; ", "under AppArmor");
}

static void summarise_network(struct view *view)
{
	const struct probe_report *report = view->report;

	if (lead_with(
		    view, RESULT_DENIED,
		    "network.target.* network.loopback network.*.tcp network.*.udp network.*.unix "
		    "network.bind.port8080 network.route.ipv4") ||
	    falls_short(view, "network.*.tcp network.*.udp network.target.connect"))
		return;
	say_if(view, "network.connect.udp", "TCP and UDP work on loopback");
	if (probe_report_allows(report, "network.route.ipv4") ||
	    probe_report_allows(report, "network.route.ipv6"))
		strbuf_join(&view->text, "; ", "a route leads out");
	else if (result_of(report, "network.route.ipv4") == RESULT_ABSENT)
		strbuf_join(&view->text, "; ", "no route out");
}

static void summarise_device(struct view *view)
{
	static const char *const devices[][3] = {
		{ "device.null.node", "device.null.open", "/dev/null" },
		{ "device.urandom.node", "device.urandom.open", "/dev/urandom" },
		{ "device.ptmx.node", "device.ptmx.open", "/dev/ptmx" },
		{ "device.kvm.node", "device.kvm.open", "/dev/kvm" },
		{ "device.fuse.node", "device.fuse.open", "/dev/fuse" },
		{ "device.tun.node", "device.tun.open", "/dev/net/tun" },
	};
	auto_strlist struct strlist missing = { 0 }, working = { 0 };

	if (lead_with(view, RESULT_DENIED,
		      "device.null.open device.urandom.open device.ptmx.open device.[kft]*.node "
		      "device.[kft]*.open device.[kft]*.ioctl"))
		return;
	for (size_t i = 0; i < ARRAY_LEN(devices); i++) {
		if (result_of(view->report, devices[i][0]) == RESULT_ABSENT ||
		    result_of(view->report, devices[i][1]) == RESULT_ABSENT)
			strlist_add(&missing, devices[i][2]);
		else if (probe_report_allows(view->report, devices[i][1]))
			strlist_add(&working, strrchr(devices[i][2], '/') + 1);
	}
	if (missing.count) {
		view->summary->result = RESULT_ABSENT;
		add_list(&view->text, &missing, " and ");
	} else if (working.count) {
		add_list(&view->text, &working, " and ");
		strbuf_puts(&view->text, working.count > 1 ? " open" : " opens");
	}
}

/* Only rlimits that are tighter than any distribution's own. */
static void mention_rlimits(struct view *view)
{
	static const char *const sized[][2] = {
		{ "resource.rlimit.as", "address space" },
		{ "resource.rlimit.fsize", "file size" },
		{ "resource.rlimit.cpu", "CPU time" },
	};
	long files = strtol(value_of(view->report, "resource.rlimit.nofile"), NULL, 10);
	struct strbuf *text = &view->text;

	if (files > 0 && files < 1024)
		strbuf_printf(text, "%s%ld open files", text->len ? ", " : "", files);
	for (size_t i = 0; i < ARRAY_LEN(sized); i++) {
		const char *value = value_of(view->report, sized[i][0]);

		if (value[0] && !text_starts(value, "unlimited"))
			strbuf_printf(text, "%s%s %s", text->len ? ", " : "", sized[i][1], value);
	}
}

static void summarise_resource(struct view *view)
{
	const char *memory = value_of(view->report, "resource.cgroup.memory");
	const char *tasks = value_of(view->report, "resource.cgroup.pids");
	const struct finding *shm = probe_report_find(view->report, "resource.blocks.shm");
	struct strbuf *text = &view->text;

	if (lead_with(view, RESULT_DENIED,
		      "resource.fork resource.memory.reserve resource.blocks.* resource.inodes.*"))
		return;
	if (memory[0] && !text_starts(memory, "none"))
		strbuf_puts(text, memory);
	if (tasks[0] && !text_starts(tasks, "none"))
		strbuf_printf(text, "%s%s tasks", text->len ? ", " : "", tasks);
	mention_rlimits(view);
	if (!text->len && (memory[0] || tasks[0]))
		strbuf_puts(text, "no cgroup limit seen");
	if (!text->len)
		lead_with(view, RESULT_UNKNOWN, "resource.cgroup.memory");
	else if (shm && shm->result == RESULT_ALLOWED)
		strbuf_printf(text, "; /dev/shm has %s", shm->reason);
}

static void summarise_virtualization(struct view *view)
{
	if (lead_with(
		    view, RESULT_DENIED,
		    "virtualization.ptrace.* virtualization.memory.* virtualization.seccomp.filter "
		    "virtualization.notify.* virtualization.kvm.*") ||
	    falls_short(view, "virtualization.ptrace.traceme"))
		return;
	say_if(view, "virtualization.ptrace.traceme", "ptrace works");
	say_if(view, "virtualization.kvm.vcpu", "KVM works");
	if (result_of(view->report, "virtualization.kvm.cpu") == RESULT_ABSENT)
		strbuf_join(&view->text, "; ", "no KVM");
	say_if(view, "virtualization.qemu", "QEMU is installed");
}

static const struct {
	void (*summarise)(struct view *view);
	const char *tried, *affects;
} planes[PLANE_COUNT] = {
	[PLANE_IDENTITY] = { summarise_identity,
			     "creating namespaces and mounts, in a throwaway child",
			     "mounting, rootless containers, browser sandboxes, the namespaces route" },
	[PLANE_SYSCALL] = { summarise_syscall,
			    "asking the seccomp filters about each call, without running it",
			    "everything that is started from here, root included" },
	[PLANE_PATH] = { summarise_path, "listing, writing and executing in the usual folders",
			 "builds, installers, temporary files, programs that unpack themselves" },
	[PLANE_NETWORK] = { summarise_network,
			    "sockets on loopback, and looking up routes; nothing was sent out",
			    "servers, downloads, name look-ups, ping" },
	[PLANE_DEVICE] = { summarise_device, "finding, creating, opening and asking device nodes",
			   "virtual machines, FUSE mounts, VPNs, disk images, terminals" },
	[PLANE_RESOURCE] = { summarise_resource,
			     "reading rlimits, cgroup limits, free space and kernel tunables",
			     "parallel builds, databases, browsers, file watchers" },
	[PLANE_VIRTUALIZATION] = { summarise_virtualization,
				   "tracing a child, seccomp notification, executable memory, KVM",
				   "debuggers, JIT compilers, heptad why and trace, the vm route" },
};

void probe_report_summarise(const struct probe_report *report, enum plane plane,
			    struct plane_summary *out)
{
	struct view view = { .report = report, .summary = out };
	char all[32];

	*out = (struct plane_summary){ .tried = planes[plane].tried,
				       .affects = planes[plane].affects };
	for (size_t i = 0; i < report->count; i++)
		if (report->findings[i].plane == plane) {
			out->measured = true;
			out->counts[report->findings[i].result]++;
		}
	if (!out->measured)
		return;
	out->result = RESULT_ALLOWED;
	planes[plane].summarise(&view);
	/* A few named probes may hold none of those that speak for the plane. */
	snprintf(all, sizeof(all), "%s.*", plane_name(plane));
	if (!view.text.len && !falls_short(&view, all) && !lead_with(&view, RESULT_ALLOWED, all))
		out->result = RESULT_UNKNOWN;
	if (out->result != RESULT_DENIED)
		out->more = 0;
	text_copy(out->evidence, sizeof(out->evidence), strbuf_text(&view.text));
	strbuf_free(&view.text);
}

/* Whether any of the space-separated stages was refused, or is not there. */
static bool is_stopped(const struct probe_report *report, const char *ids)
{
	for (size_t i = 0; i < report->count; i++) {
		const struct finding *finding = &report->findings[i];

		if ((finding->result == RESULT_DENIED || finding->result == RESULT_ABSENT) &&
		    text_among(finding->id, ids))
			return true;
	}
	return false;
}

static void list_refusals(const struct probe_report *report, struct strlist *out)
{
	bool rootless_stopped =
		is_stopped(report, "identity.userns.create identity.userns.map identity.userns.use "
				   "identity.userns.mntns.create identity.userns.mount.private "
				   "identity.userns.mount.tmpfs");

	if (is_stopped(report, "resource.fork"))
		strlist_add(out, "start a process");
	if (is_stopped(report, "identity.mount.here identity.mount.tmpfs") &&
	    (is_root(report) || rootless_stopped))
		strlist_add(out, "mount");
	if (is_stopped(report, "identity.userns.create"))
		strlist_add(out, is_stopped(report, "identity.mntns.create")
					 ? "create namespaces"
					 : "create user namespaces");
	if (is_stopped(report, "path.tmp.write"))
		strlist_add(out, "write to /tmp");
	if (is_stopped(report, "network.socket.tcp network.bind.tcp network.connect.tcp"))
		strlist_add(out, "use TCP");
	if (is_stopped(report, "virtualization.ptrace.traceme"))
		strlist_add(out, "trace");
}

static char *word_headline(const struct strlist *refused, const struct strlist *working)
{
	struct strbuf text = { 0 };

	if (refused->count) {
		strbuf_puts(&text, "You cannot ");
		add_list(&text, refused, " or ");
		strbuf_puts(&text, " here.");
	}
	if (working->count) {
		strbuf_puts(&text, refused->count ? " You can still use " : "You can use ");
		add_list(&text, working, " and ");
		strbuf_puts(&text, refused->count ? "." : " here.");
	}
	return strbuf_take(&text);
}

char *probe_report_headline(const struct probe_report *report)
{
	enum { LINE_COLUMNS = 79 };
	static const char *const tools[][2] = {
		{ "identity.mount.use", "mounts" },
		{ "identity.userns.mount.use", "user namespaces" },
		{ "path.landlock.enforce", "Landlock" },
		{ "virtualization.seccomp.filter", "seccomp" },
		{ "virtualization.ptrace.traceme", "ptrace" },
		{ "virtualization.kvm.vcpu", "KVM" },
	};
	auto_strlist struct strlist refused = { 0 }, working = { 0 };

	list_refusals(report, &refused);
	char *headline = word_headline(&refused, &working);
	/* The bad news is always whole; good news follows while it fits the line. */
	for (size_t i = 0; i < ARRAY_LEN(tools); i++) {
		if (!probe_report_allows(report, tools[i][0]))
			continue;
		strlist_add(&working, tools[i][1]);
		auto_free char *longer = word_headline(&refused, &working);
		if (strlen(longer) > LINE_COLUMNS)
			break;
		free(headline);
		headline = take_ptr(&longer);
	}
	return headline;
}
