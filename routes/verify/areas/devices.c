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

static bool is_intended(const struct comparison *with, const struct device_node *node)
{
	const struct strlist *paths = &with->intended->device_paths;

	if (with->like)
		return with->like->view == with->process->view || is_standard(node) ||
		       has_device(view_of(with, with->like), node);
	for (size_t i = 0; i < paths->count; i++)
		if (text_path_within(node->path, paths->items[i]))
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
	auto_free char *paths = strlist_join(&with->intended->device_paths, " ");

	if (with->like)
		return count_nodes(view_of(with, with->like));
	if (!with->intended->minimal_devices)
		return xstrdup(ANYTHING);
	return xasprintf("the standard nodes%s%s", *paths ? ", " : "", paths);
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

		if (is_intended(with, node) || (like && like->devices_errnum))
			row_add(row, VERDICT_MATCH, node->path, "allowed", numbers);
		else
			item_note(
				row_add(row, VERDICT_LOOSER, node->path, "absent", numbers),
				"%s is in reach. Its mode or a device cgroup may still refuse to open it.",
				node->path);
	}
	row_finish_by_items(row, intended, effective);
}

const struct area_ops devices_area = { key, compare };
