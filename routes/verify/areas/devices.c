// SPDX-License-Identifier: 0BSD
/* The devices row: the nodes in reach. None is opened, since an open can have effects of its own.
 */
#include "base/alloc.h"
#include "base/text.h"
#include "routes/verify/row.h"

static void key(const struct process *process, struct strbuf *out)
{
	KEY_ADD(out, process->view);
}

/* null, zero, full, random, urandom; tty, ptmx; and the ptys. */
static bool is_standard(const struct device_node *node)
{
	if (node->block)
		return false;
	if (node->major == 1)
		return node->minor == 3 || node->minor == 5 ||
		       (node->minor >= 7 && node->minor <= 9);
	if (node->major == 5)
		return node->minor == 0 || node->minor == 2;
	return node->major >= 136 && node->major <= 143;
}

static bool has_device(const struct view *view, const struct device_node *node)
{
	for (const struct device_node *other = view->devices;
	     other && other < view->devices + view->device_count; other++)
		if (other->block == node->block && other->major == node->major &&
		    other->minor == node->minor)
			return true;
	return false;
}

static bool grants(const struct intended_device *grant, const struct device_node *node)
{
	return text_path_within(node->path, grant->path) &&
	       (!grant->numbered || (grant->block == node->block && grant->major == node->major &&
				     grant->minor == node->minor));
}

static bool is_intended(const struct comparison *with, const struct device_node *node)
{
	if (with->like)
		return with->like->view == with->process->view || is_standard(node) ||
		       has_device(view_of(with, with->like), node);
	for (size_t i = 0; i < with->intended->device_count; i++)
		if (grants(&with->intended->devices[i], node))
			return true;
	return !with->intended->minimal_devices || is_standard(node);
}

static char *count_nodes(const struct view *view)
{
	size_t others = 0;

	for (size_t i = 0; i < view->device_count; i++)
		others += !is_standard(&view->devices[i]);
	if (!view->device_count)
		return xstrdup(view->devices_errnum ? "not readable" : "none");
	return others ? xasprintf("%zu beyond the standard nodes", others)
		      : xstrdup("the standard nodes");
}

static char *summarise_intended(const struct comparison *with)
{
	struct strbuf text = { 0 };

	if (with->like)
		return count_nodes(view_of(with, with->like));
	if (!with->intended->minimal_devices)
		return xstrdup(ANYTHING);
	strbuf_puts(&text, "the standard nodes");
	for (size_t i = 0; i < with->intended->device_count; i++)
		strbuf_join(&text, i ? " " : ", ", with->intended->devices[i].path);
	return strbuf_take(&text);
}

static void count_lost(const struct view *parents, const struct view *view, struct inspect_row *row)
{
	size_t lost = 0;

	for (size_t i = 0; i < parents->device_count; i++)
		lost += !is_standard(&parents->devices[i]) &&
			!has_device(view, &parents->devices[i]);
	auto_free char *name = xasprintf("%zu of the parent's nodes", lost);
	if (lost)
		row_add(row, VERDICT_TIGHTER, name, "in reach", "out of reach");
}

static void compare(const struct comparison *with, struct inspect_row *row)
{
	const struct view *view = view_of(with, with->process);
	const struct view *like = with->like ? view_of(with, with->like) : NULL;
	auto_free char *intended = summarise_intended(with), *effective = count_nodes(view);

	if (view->devices_errnum)
		row_add_unreadable(row, "/dev", intended, view->devices_errnum);
	else if (like && like->devices_errnum)
		row_add_unreadable(row, "the parent's /dev", intended, like->devices_errnum);
	else if (like && like != view)
		count_lost(like, view, row);
	for (const struct device_node *node = view->devices;
	     node && node < view->devices + view->device_count; node++) {
		auto_free char *numbers = xasprintf("%s %u:%u", node->block ? "block" : "character",
						    node->major, node->minor);

		if (is_intended(with, node))
			row_add(row, VERDICT_MATCH, node->path, "allowed", numbers);
		else if (like && like->devices_errnum)
			row_add(row, VERDICT_UNKNOWN, node->path, "not readable", numbers);
		else
			item_note(
				row_add(row, VERDICT_LOOSER, node->path, "absent", numbers),
				"%s is in reach. Its mode or a device cgroup may still refuse to open it.",
				node->path);
	}
	row_finish_by_items(row, intended, effective);
}

const struct area_ops devices_area = { key, compare };
