// SPDX-License-Identifier: 0BSD
/* The filter row: a table of calls and what the seccomp filters do with each. */
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/verify/row.h"
#include "routes/verify/witnesses.h"

#define MULTIPLEXERS "socketcall ipc"

struct table {
	struct filter intended;
	bool by_program; /* `intended` says something, even if that is "allow everything" */
	const struct intended_filter *wish;
	const struct filter *effective;
	size_t allowed, calls; /* of the native calls that have a name */
};

static void key(const struct process *process, struct strbuf *out)
{
	KEY_ADD(out, process->filter);
	KEY_ADD(out, process->status.seccomp_mode);
	KEY_ADD(out, process->status.seccomp_filters);
}

static char *describe(const struct call_behaviour *behaviour)
{
	return xasprintf("%s%s", bpf_action_name(behaviour->refusal).text,
			 behaviour->least == behaviour->most ? "" : " for some arguments");
}

static enum verdict judge_by_rule(enum call_rule rule, const char *name,
				  const struct call_behaviour *got)
{
	enum call_rule effective = got->most == PASSAGE_DENIED	  ? RULE_DENIED
				   : got->least == PASSAGE_DENIED ? RULE_GUARDED
								  : RULE_ALLOWED;

	/* On i386, a rule for socket() or shmget() also opens one case of its multiplexer. */
	if (rule == RULE_PERMITTED || (effective == RULE_GUARDED && text_among(name, MULTIPLEXERS)))
		return VERDICT_MATCH;
	return verdict_of_amounts(rule, effective);
}

static void note_looser(struct inspect_item *item, const struct call_contrast *contrast,
			bool by_rule)
{
	const __u64 *args = contrast->witness.args;

	if (by_rule || contrast->intended.least == contrast->intended.most)
		item_note(item, "The filter lets %s through%s.", item->name,
			  contrast->effective.least == contrast->effective.most
				  ? ""
				  : " for some arguments");
	else
		item_note(item,
			  "The filter lets %s(%#llx, %#llx, %#llx, %#llx, %#llx, %#llx) through.",
			  item->name, args[0], args[1], args[2], args[3], args[4], args[5]);
}

/* That there is some guard says little: it must refuse what the intent forbids. */
static void check_guard(const struct table *table, int abi, int number, const char *name,
			struct inspect_item *item)
{
	const struct filter *filter = table->effective;
	bool tried = false;

	for (const struct forbidden_use *use = table->wish->forbidden; use && use->calls; use++) {
		struct seccomp_data call = { .nr = number, .arch = abi_arch(abi) };

		if (!text_among(name, use->calls))
			continue;
		tried = true;
		memcpy(call.args, use->args, sizeof(call.args));
		if (!bpf_action_allows(
			    bpf_evaluate_stack(filter->programs, filter->count, &call).action))
			continue;
		item->verdict = VERDICT_LOOSER;
		item_note(item, "The filter lets %s with %s through.", item->name, use->what);
		return;
	}
	if (!tried && !text_among(name, MULTIPLEXERS)) {
		item->verdict = VERDICT_UNKNOWN;
		item_note(item, "heptad cannot compile the intended rule for %s.", item->name);
	}
}

static void compare_call(struct table *table, int abi, int number, struct inspect_row *row)
{
	static const char *const rules[] = { ANYTHING, "deny", "deny for some arguments", "allow",
					     "allow" };
	struct call_contrast contrast =
		call_contrast(&table->intended, table->effective, abi_arch(abi), number);
	enum call_rule rule = table->wish->rules[abi][number];
	char call[32];
	bool named = arch_call_name(abi_arch(abi), number, call),
	     listed = named && abi == ABI_NATIVE;
	enum verdict verdict = rule		    ? judge_by_rule(rule, call, &contrast.effective)
			       : !table->by_program ? VERDICT_MATCH
			       : contrast.looser    ? VERDICT_LOOSER
			       : contrast.incomplete ? VERDICT_UNKNOWN
			       : contrast.tighter    ? VERDICT_TIGHTER
						     : VERDICT_MATCH;

	table->calls += listed;
	table->allowed += listed && contrast.effective.most == PASSAGE_ALLOWED;
	if (!listed && rule != RULE_GUARDED &&
	    (verdict == VERDICT_MATCH || verdict == VERDICT_TIGHTER))
		return;
	auto_free char *name = xasprintf("%s%s", call, abi == ABI_NATIVE ? "" : " (32-bit)");
	auto_free char *intended =
		rule || !table->by_program ? xstrdup(rules[rule]) : describe(&contrast.intended);
	auto_free char *effective = describe(&contrast.effective);
	struct inspect_item *item = row_add(row, verdict, name, intended, effective);
	if (verdict == VERDICT_LOOSER)
		note_looser(item, &contrast, rule);
	else if (verdict == VERDICT_UNKNOWN)
		item_note(item, "The rules for %s have too many branches to compare them all.",
			  name);
	else if (verdict == VERDICT_MATCH && rule == RULE_GUARDED)
		check_guard(table, abi, number, call, item);
}

static char *count_filters(const struct status *status)
{
	if (status->seccomp_mode == SECCOMP_MODE_STRICT)
		return xstrdup("strict mode");
	if (status->seccomp_mode != SECCOMP_MODE_FILTER)
		return xstrdup(status->seccomp_mode ? "not readable" : "no filter");
	if (status->seccomp_filters <= 0)
		return xstrdup("filtered");
	return xasprintf("%d filter%s", status->seccomp_filters,
			 status->seccomp_filters == 1 ? "" : "s");
}

/* Returns the summary of the effective column. */
static char *compare_rules(const struct comparison *with, const char *filters,
			   struct inspect_row *row)
{
	const struct filter *all = with->snapshot->filters;
	struct bpf_program program = with->intended->filter.program;
	struct table table = { .intended = { &program, program.count != 0 },
			       .by_program = program.count != 0,
			       .wish = &with->intended->filter,
			       .effective = &all[with->process->filter] };

	if (with->like) {
		table.intended = all[with->like->filter];
		table.by_program = !table.intended.unreadable;
	}
	if (table.intended.unreadable)
		item_note(row_add(row, VERDICT_UNKNOWN, "rules", "not read", "read"),
			  "The parent's rules were not read, so there is nothing to compare with.");
	if (table.wish->unknown)
		item_note(row_add(row, VERDICT_UNKNOWN, "rules", "not known", "read"), "%s",
			  table.wish->unknown);
	for (int abi = 0; abi < ABI_COUNT; abi++)
		for (int number = 0; number < ARCH_CALL_LIMIT; number++)
			compare_call(&table, abi, number, row);
	return xasprintf("%s; %zu of %zu calls allowed", filters, table.allowed, table.calls);
}

static void compare(const struct comparison *with, struct inspect_row *row)
{
	const struct status *status = &with->process->status;
	const struct filter *filter = &with->snapshot->filters[with->process->filter];
	bool required =
		with->like ? with->like->status.seccomp_mode > 0 : with->intended->filter.required;
	auto_free char *intended = with->like ? count_filters(&with->like->status)
					      : xstrdup(required ? "a filter" : ANYTHING);
	auto_free char *filters = count_filters(status), *effective = NULL;

	if (status->seccomp_mode == STATUS_UNKNOWN) {
		row_add_unreadable(row, "the seccomp mode", intended, 0);
	} else if (status->seccomp_mode == SECCOMP_MODE_STRICT) {
		item_note(row_add(row, VERDICT_TIGHTER, "seccomp", intended, filters),
			  "It may only read, write and exit.");
	} else if (!status->seccomp_mode) {
		struct inspect_item *item = row_add(row, required ? VERDICT_LOOSER : VERDICT_MATCH,
						    "seccomp", intended, filters);

		item_note(item, "Every system call reaches the kernel.");
	} else if (!filter->count) {
		effective = xasprintf("%s; rules not readable", filters);
		item_note(row_add(row, VERDICT_UNKNOWN, "rules", intended, effective), "%s",
			  filter->unreadable ? filter->unreadable : "No rules were read.");
	} else {
		effective = compare_rules(with, filters, row);
		/* Against no filter at all, naming the first three calls would say less. */
		if (required) {
			row_finish_by_items(row, intended, effective);
			return;
		}
	}
	row_finish(row, intended, effective ? effective : filters);
}

const struct area_ops filter_area = { key, compare };
