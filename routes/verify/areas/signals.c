// SPDX-License-Identifier: 0BSD
/* The signals row: whose terminal it is on, and its dispositions. A program chooses those itself,
 * so one is judged only where the intent depends on it. */
#include <signal.h>

#include "base/alloc.h"
#include "base/names.h"
#include "routes/verify/row.h"

enum { FIRST_REAL_TIME = 32, LAST_SIGNAL = 64 };

static void key(const struct process *process, struct strbuf *out)
{
	KEY_ADD(out, process->status.signals_blocked);
	KEY_ADD(out, process->status.signals_ignored);
	KEY_ADD(out, process->status.signals_caught);
	KEY_ADD(out, process->terminal);
	KEY_ADD(out, process->session);
	KEY_ADD(out, process->view);
}

static bool has(uint64_t mask, int signo)
{
	return mask >> (signo - 1) & 1;
}

static char *disposition(const struct status *status, int signo)
{
	return xasprintf("%s%s",
			 has(status->signals_ignored, signo)  ? "ignored"
			 : has(status->signals_caught, signo) ? "caught"
							      : "default",
			 has(status->signals_blocked, signo) ? ", blocked" : "");
}

static char *summarise(const struct status *status)
{
	const struct {
		const char *word;
		uint64_t mask;
	} kinds[] = { { "ignored", status->signals_ignored },
		      { "caught", status->signals_caught },
		      { "blocked", status->signals_blocked } };
	struct strbuf text = { 0 };

	for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
		if (kinds[i].mask)
			strbuf_printf(&text, "%s%d %s", text.len ? ", " : "",
				      __builtin_popcountll(kinds[i].mask), kinds[i].word);
	return text.len ? strbuf_take(&text) : xstrdup("all default");
}

static void add_signal(const struct comparison *with, int signo, struct inspect_row *row)
{
	const struct status *status = &with->process->status;
	auto_free char *name = signo < FIRST_REAL_TIME ? xstrdup(signal_name(signo))
						       : xasprintf("signal %d", signo);
	bool stops = signo == with->intended->stop_signal;
	auto_free char *effective = disposition(status, signo);
	struct inspect_item *item =
		row_add(row, VERDICT_MATCH, name, stops ? "not ignored" : ANYTHING, effective);

	if (stops && has(status->signals_ignored, signo)) {
		item->verdict = VERDICT_LOOSER;
		item_note(item, "It ignores %s, and no SIGKILL is to follow: nothing will stop it.",
			  name);
	} else if (signo == SIGTERM && has(status->signals_ignored, signo)) {
		item->flagged = true;
		item_note(item, "It ignores SIGTERM, so a polite stop will not end it.");
	}
}

static void check_terminal(const struct comparison *with, struct inspect_row *row)
{
	const struct process *process = with->process, *outside = with->outside;
	bool own = with->intended->own_session;

	if (!outside || !process->terminal || process->terminal != outside->terminal ||
	    process->session != outside->session || (!own && process->view == outside->view))
		return;

	struct inspect_item *item = row_add(row, own ? VERDICT_LOOSER : VERDICT_MATCH, "terminal",
					    own ? "its own" : ANYTHING, "shared with the launcher");
	item->flagged = true;
	item_note(item,
		  "Its controlling terminal is that of pid %d, outside; unless TIOCSTI is refused, "
		  "it can type there.",
		  outside->status.pid);
}

static void compare(const struct comparison *with, struct inspect_row *row)
{
	const struct status *status = &with->process->status;
	uint64_t changed =
		status->signals_blocked | status->signals_ignored | status->signals_caught;
	auto_free char *effective = summarise(status);

	check_terminal(with, row);
	for (int signo = 1; signo <= LAST_SIGNAL; signo++)
		if (has(changed, signo))
			add_signal(with, signo, row);
	row_finish_by_items(row, ANYTHING, effective);
}

const struct area_ops signals_area = { key, compare };
