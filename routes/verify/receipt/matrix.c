// SPDX-License-Identifier: 0BSD
/* From the tables of restrictions to the checks for one sandbox. */
#include "routes/verify/receipt/matrix.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/redact.h"
#include "base/text.h"

static const struct restriction *const tables[] = {
	identity_restrictions, filter_restrictions,  limit_restrictions,
	path_restrictions,     network_restrictions,
};

static const char *const mechanisms[CONTROL_COUNT] = {
	[CONTROL_USER_NAMESPACE] = "user namespace",
	[CONTROL_MOUNT_NAMESPACE] = "mount namespace",
	[CONTROL_PID_NAMESPACE] = "PID namespace",
	[CONTROL_NET_NAMESPACE] = "network namespace",
	[CONTROL_IPC_NAMESPACE] = "IPC namespace",
	[CONTROL_UTS_NAMESPACE] = "UTS namespace",
	[CONTROL_CGROUP_NAMESPACE] = "cgroup namespace",
	[CONTROL_PROC] = "a procfs of its own",
	[CONTROL_ROOT_FILES] = "a host uid other than 0",
	[CONTROL_BOUNDING_SET] = "bounding set",
	[CONTROL_LANDLOCK] = "Landlock",
	[CONTROL_SECCOMP] = "seccomp filter",
	[CONTROL_TCP_PORTS] = "Landlock port rules",
	[CONTROL_MEMORY] = "memory cgroup",
	[CONTROL_PIDS] = "pids cgroup",
	[CONTROL_CPU] = "cpu cgroup",
	[CONTROL_IO] = "io cgroup",
};

bool matrix_covers(enum control control)
{
	return mechanisms[control];
}

bool setup_wants(const struct setup *setup, enum control control)
{
	return setup->intent && meaning_wants(setup->intent, control);
}

bool setup_shares_kernel(const struct setup *setup)
{
	return !setup->intent || setup->intent->isolation <= ISOLATION_SHARED_KERNEL;
}

bool setup_is_root(const struct setup *setup)
{
	const struct facts *inside = &setup->inside;

	return !inside->uid && inside->caps[CAPS_PERMITTED] & inside->caps[CAPS_BOUNDING];
}

void crossing_set(struct crossing *out, enum crossing_kind kind, const char *call, const char *path,
		  const uint64_t args[static 6])
{
	out->kind = kind;
	text_copy(out->call, sizeof(out->call), call);
	text_copy(out->path, sizeof(out->path), path ?: "");
	memcpy(out->args, args, sizeof(out->args));
}

void crossing_spell(struct crossing *crossing, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(crossing->spelled, sizeof(crossing->spelled), format, args);
	va_end(args);
}

void read_namespace(const struct setup *setup, const struct check *check, const struct facts *facts,
		    struct reading *out)
{
	enum namespace_kind kind = check->restriction->which;
	uint64_t inode = facts->namespaces[kind], ours = setup->outside.namespaces[kind];
	const char *name = namespace_kinds[kind].name;
	bool wanted = setup_wants(setup, __builtin_ctz(check->restriction->controls));
	/* Before Linux 6.18 nothing marks the first mount and network namespaces. */
	bool marked = kind != NAMESPACE_MOUNT && kind != NAMESPACE_NET;

	if (!setup_shares_kernel(setup))
		reading_set(out, BEARING_UNKNOWN, "the namespaces of another kernel");
	else if (!inode || !ours)
		reading_set(out, BEARING_UNKNOWN, "/proc/self/ns/%s cannot be read", name);
	else if (!setup->intent && namespace_is_initial(inode))
		reading_set(out, BEARING_BROKEN, "%s:[%" PRIu64 "], the machine's own", name,
			    inode);
	else if (!setup->intent)
		reading_set(out, marked ? BEARING_HOLDS : BEARING_UNKNOWN, "%s:[%" PRIu64 "]%s",
			    name, inode, marked ? ", which is not the machine's own" : "");
	else if (inode == ours)
		reading_set(out, wanted ? BEARING_BROKEN : BEARING_UNKNOWN,
			    "%s:[%" PRIu64 "], the same as outside", name, inode);
	else
		reading_set(out, BEARING_HOLDS, "%s:[%" PRIu64 "], and outside %" PRIu64, name,
			    inode, ours);
}

static void list_mechanisms(const struct setup *setup, const struct restriction *row,
			    struct strlist *out)
{
	const struct intent *intent = setup->intent;

	for (enum control control = 0; control < CONTROL_COUNT; control++)
		if (row->controls >> control & 1 && meaning_wants(intent, control))
			strlist_add(out, mechanisms[control]);
	if (row->filter_stands_in && !out->count && meaning_wants(intent, CONTROL_SECCOMP))
		strlist_add(out, mechanisms[CONTROL_SECCOMP]);
	if (row->always && (row->even_in_chroot || intent->isolation != ISOLATION_NONE))
		strlist_add(out, row->always);
	if (row->by_own_kernel && !setup_shares_kernel(setup))
		strlist_add(out, intent->isolation == ISOLATION_GUEST_KERNEL ? "the virtual machine"
									     : "gVisor");
}

/* Says which setting is behind the row, and lifts a restriction that nothing is left to enforce. */
static void trace_source(const struct intent *intent, struct check *check)
{
	const struct restriction *row = check->restriction;
	const char *key = row->key && intent_get(intent, row->key) ? row->key : NULL;
	const char *value = !key ? isolation_name(intent->isolation)
			    : row->each && !text_equal(key, "net") ? check->subject
								   : intent_get(intent, key);
	auto_strbuf struct strbuf source = { 0 };

	if (text_equal(key, "env"))
		strbuf_printf(&source, "env (%s)", intent_origin(intent, key, NULL));
	else
		strbuf_printf(&source, "%s = %s (%s)", key ?: "isolation", value,
			      intent_origin(intent, key ?: "isolation",
					    value == check->subject ? value : NULL));
	for (enum control control = 0; control < CONTROL_COUNT; control++) {
		if (!(row->controls >> control & 1) || !intent_waives(intent, control))
			continue;
		strbuf_printf(&source, "; waive = %s (%s)", control_name(control),
			      intent_origin(intent, "waive", NULL));
		if (!check->row.mechanisms.count && !check->lifted)
			check->lifted = control_cost(control);
	}
	if (!check->row.mechanisms.count && !check->lifted)
		check->lifted = intent->isolation == ISOLATION_NONE
					? "chroot isolates nothing."
					: "The intent does not ask for it.";
	check->row.source = redact_text(source.data);
}

static char *fill(const char *template, const char *subject)
{
	const char *hole = strstr(template, "{}");

	return hole ? xasprintf("%.*s%s%s", (int)(hole - template), template, subject, hole + 2)
		    : xstrdup(template);
}

static void add_check(const struct setup *setup, const struct restriction *row, const char *subject,
		      struct matrix *out)
{
	struct check *check = ARRAY_PUSH(out->checks, out->count);
	auto_free char *masked = redact_text(subject ?: "");
	auto_free char *word = escape_shell(masked);

	check->restriction = row;
	check->untested = row->untested;
	if (subject) {
		strlist_add(&out->subjects, subject);
		check->subject = out->subjects.items[out->subjects.count - 1];
	}
	check->row = (struct receipt_row){
		.id = subject ? xasprintf("%s:%s", row->id, masked) : xstrdup(row->id),
		.area = xstrdup(row->area),
		.restriction = fill(setup->intent ? row->claim : row->narrow_claim ?: row->claim, masked),
		.by_hand = fill(row->by_hand, word),
	};
	if (!setup->intent && row->needs_outside)
		check->untested = "Its test needs something set up outside the sandbox.";
	else if (row->aim)
		row->aim(setup, check);
	if (!setup->intent) {
		check->row.source = xstrdup("whoever launched heptad");
		return;
	}
	if (!check->lifted)
		list_mechanisms(setup, row, &check->row.mechanisms);
	trace_source(setup->intent, check);
}

static bool applies(const struct setup *setup, const struct restriction *row)
{
	const unsigned on_any_kernel =
		BY(ROOT_FILES) | BY(BOUNDING_SET) | BY(MEMORY) | BY(PIDS) | BY(CPU) | BY(IO);

	if (!setup->intent)
		return !row->needs_outside || row->read;
	return setup_shares_kernel(setup) || !row->controls || row->by_own_kernel || row->always ||
	       row->controls & on_any_kernel;
}

void matrix_make(const struct setup *setup, struct matrix *out)
{
	*out = (struct matrix){ 0 };
	for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
		for (const struct restriction *row = tables[i]; row->id; row++) {
			auto_strlist struct strlist subjects = { 0 };

			if (!applies(setup, row))
				continue;
			if (row->each)
				row->each(setup, row, &subjects);
			else
				add_check(setup, row, NULL, out);
			for (size_t j = 0; j < subjects.count; j++)
				add_check(setup, row, subjects.items[j], out);
		}
	}
}

void matrix_free(struct matrix *matrix)
{
	for (size_t i = 0; i < matrix->count; i++) {
		receipt_row_free(&matrix->checks[i].row);
		strlist_free(&matrix->checks[i].marks);
		free(matrix->checks[i].doubt);
	}
	free(matrix->checks);
	strlist_free(&matrix->subjects);
}
