// SPDX-License-Identifier: 0BSD
/* The caps row: the five capability sets. */
#include "base/alloc.h"
#include "routes/verify/row.h"

enum { NAMED_AT_MOST = 3 };

static void key(const struct process *process, struct strbuf *out)
{
	KEY_ADD(out, process->status.caps);
	KEY_ADD(out, process->namespaces);
}

static char *in_brief(uint64_t caps)
{
	int count = __builtin_popcountll(caps);

	return count > NAMED_AT_MOST ? xasprintf("%d capabilities", count) : capability_list(caps);
}

static const char *consequence(enum cap_set set)
{
	static const char *const sentences[CAP_SETS] = {
		[CAPS_INHERITABLE] = "A program whose file allows it would inherit",
		[CAPS_PERMITTED] = "It may switch on",
		[CAPS_EFFECTIVE] = "It holds",
		[CAPS_BOUNDING] = "An exec could still bring it",
		[CAPS_AMBIENT] = "Every program that it runs gets",
	};

	return sentences[set];
}

/* Returns what the set has too much or, failing that, too little of. */
static uint64_t compare_set(const struct comparison *with, enum cap_set set,
			    struct inspect_row *row)
{
	enum wish wish = with->like ? WISH_EXACTLY : with->intended->cap_wishes[set];
	uint64_t wanted = with->like ? with->like->status.caps[set] : with->intended->caps[set];
	uint64_t held = with->process->status.caps[set];
	uint64_t extra = wish ? held & ~wanted : 0,
		 missing = wish == WISH_EXACTLY ? wanted & ~held : 0;
	/* "Everything but ..." has bits for capabilities that no kernel has yet. */
	auto_free char *listed = capability_list(wanted >> 63 ? ~wanted : wanted);
	auto_free char *intended =
		xasprintf("%s%s", wanted >> 63 ? "all but " : "", wish ? listed : ANYTHING);
	auto_free char *effective = capability_list(held), *names = in_brief(extra);
	const struct process *beside = with->like ? with->like : with->top;
	uint64_t user = namespaces_of(with, beside)->of[NAMESPACE_USER].inode;
	struct inspect_item *item = row_add(row,
					    extra     ? VERDICT_LOOSER
					    : missing ? VERDICT_TIGHTER
						      : VERDICT_MATCH,
					    cap_set_name(set), intended, effective);

	if (extra)
		item_note(item, "%s %s.", consequence(set), names);
	if (extra && user && namespaces_of(with, with->process)->of[NAMESPACE_USER].owner == user)
		item_note(item, "They count only within a user namespace of its own.");
	return extra ? extra : missing;
}

static char *summarise_intended(const struct comparison *with)
{
	const struct intended *intended = with->intended;
	enum cap_set set = intended->cap_wishes[CAPS_PERMITTED] ? CAPS_PERMITTED : CAPS_BOUNDING;

	if (with->like)
		return in_brief(with->like->status.caps[CAPS_PERMITTED]);
	if (!intended->cap_wishes[set])
		return xstrdup(ANYTHING);
	if (!(intended->caps[set] >> 63))
		return in_brief(intended->caps[set]);
	auto_free char *denied = in_brief(~intended->caps[set]);
	return xasprintf("all but %s", denied);
}

static void compare(const struct comparison *with, struct inspect_row *row)
{
	static const enum cap_set by_weight[CAP_SETS] = { CAPS_EFFECTIVE, CAPS_PERMITTED,
							  CAPS_AMBIENT, CAPS_BOUNDING,
							  CAPS_INHERITABLE };
	const uint64_t *caps = with->process->status.caps;
	auto_free char *intended = summarise_intended(with), *held = in_brief(caps[CAPS_PERMITTED]);
	auto_strbuf struct strbuf effective = { 0 }, sets = { 0 };
	uint64_t extra = 0, any = 0;

	for (size_t i = 0; i < CAP_SETS; i++) {
		uint64_t difference = compare_set(with, by_weight[i], row);

		any |= caps[i];
		if (row->items[i].verdict != VERDICT_LOOSER)
			continue;
		extra |= difference;
		strbuf_join(&sets, ", ", row->items[i].name);
	}
	auto_free char *names = in_brief(extra), *bounding = in_brief(caps[CAPS_BOUNDING]);
	if (extra)
		strbuf_printf(&effective, "also %s (%s)", names, sets.data);
	else if (!any)
		strbuf_puts(&effective, "all 5 sets are empty");
	else if (caps[CAPS_BOUNDING] == caps[CAPS_PERMITTED])
		strbuf_puts(&effective, held);
	else
		strbuf_printf(&effective, "%s; bounding: %s", held, bounding);
	row_finish(row, intended, effective.data);
}

const struct area_ops caps_area = { key, compare };
