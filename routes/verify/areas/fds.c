// SPDX-License-Identifier: 0BSD
/* The fds row. A process may open what its sandbox lets it; what counts is a descriptor that it
 * could not have opened there, and was not meant to be given. */
#include <fcntl.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/verify/row.h"

enum { LISTED_AT_MOST = 8, NAMED_AT_MOST = 3 };

static void key(const struct process *process, struct strbuf *out)
{
	const struct descriptor_list *list = &process->descriptors;

	KEY_ADD(out, process->view);
	KEY_ADD(out, process->namespaces);
	KEY_ADD(out, list->errnum);
	KEY_ADD(out, list->count);
	for (const struct descriptor *fd = list->items; fd && fd < list->items + list->count;
	     fd++) {
		uint64_t facts[] = { fd->number,   fd->reach, fd->flags,
				     fd->mount_id, fd->dev,   fd->inode };

		KEY_ADD(out, facts);
		strbuf_add(out, fd->target, strlen(fd->target) + 1);
	}
}

static bool is_named(const struct intended *intended, int number)
{
	for (size_t i = 0; i < intended->kept_fd_count; i++)
		if (intended->kept_fds[i] == number)
			return true;
	return false;
}

static bool is_stream(int number)
{
	return number >= STDIN_FILENO && number <= STDERR_FILENO;
}

/* A file that was given for reading does not excuse one that is open for writing. */
static bool opens_more(const struct descriptor *fd, const struct descriptor *given)
{
	return fd->kind == DESCRIPTOR_FILE && (fd->flags & O_ACCMODE) != O_RDONLY &&
	       (given->flags & O_ACCMODE) == O_RDONLY;
}

/* Its descriptor for the same file or socket; with `kept`, only one that the intent lets through.
 */
static const struct descriptor *held_by(const struct comparison *with, const struct process *holder,
					const struct descriptor *fd, bool kept)
{
	for (size_t i = 0; holder && i < holder->descriptors.count; i++) {
		const struct descriptor *other = &holder->descriptors.items[i];

		if (other->dev == fd->dev && other->inode == fd->inode &&
		    (fd->kind != DESCRIPTOR_OBJECT || text_equal(other->target, fd->target)) &&
		    (!kept || !opens_more(fd, other)) && other->number != DESCRIPTOR_CWD &&
		    (!kept || is_named(with->intended, other->number) ||
		     (is_stream(other->number) && fd->kind != DESCRIPTOR_DIRECTORY)))
			return other;
	}
	return NULL;
}

/* Whether it is one of the descriptors that the sandbox was given, under whatever number. */
static bool was_given(const struct comparison *with, const struct descriptor *fd)
{
	return held_by(with, with->top, fd, true) || held_by(with, with->outside, fd, true) ||
	       held_by(with, with->like ? with->like : &with->snapshot->parent, fd, true) ||
	       (fd->kind == DESCRIPTOR_SOCKET && with->intended->given_sockets);
}

/* null, zero, full, random and urandom lead nowhere. */
static bool is_harmless(const struct descriptor *fd)
{
	unsigned number = minor(fd->rdev);

	return fd->kind == DESCRIPTOR_CHARACTER_DEVICE && major(fd->rdev) == 1 &&
	       (number == 3 || number == 5 || (number >= 7 && number <= 9));
}

static bool names_outer_namespace(const struct comparison *with, uint64_t inode)
{
	const struct process *outer = with->outside ? with->outside : &with->snapshot->viewer;

	for (int kind = 0; kind < NAMESPACE_KINDS; kind++)
		if (inode == namespaces_of(with, with->process)->of[kind].inode)
			return false;
	for (int kind = 0; kind < NAMESPACE_KINDS; kind++)
		if (inode == namespaces_of(with, outer)->of[kind].inode)
			return true;
	return namespace_is_initial(inode);
}

/* The snapshot says how far it reaches from the process; this, how far from the sandbox. */
static enum reach reach_of(const struct comparison *with, const struct descriptor *fd)
{
	const struct namespace_id *network = &namespaces_of(with, with->process)->of[NAMESPACE_NET];

	if (fd->kind == DESCRIPTOR_NAMESPACE)
		return names_outer_namespace(with, fd->inode) ? REACH_OUTSIDE : REACH_INSIDE;
	if (is_harmless(fd))
		return REACH_INSIDE;
	if (fd->kind == DESCRIPTOR_SOCKET && fd->reach == REACH_UNKNOWN &&
	    network->inode == namespaces_of(with, &with->snapshot->viewer)->of[NAMESPACE_NET].inode)
		return REACH_INSIDE;
	if (with->like || fd->reach != REACH_OUTSIDE)
		return fd->reach;
	if (fd->kind == DESCRIPTOR_SOCKET)
		return fd->network == namespaces_of(with, with->top)->of[NAMESPACE_NET].inode
			       ? REACH_INSIDE
			       : REACH_OUTSIDE;
	return view_contains(view_of(with, with->top), fd->mount_id, fd->target) ? REACH_INSIDE
										 : REACH_OUTSIDE;
}

static const char *what_it_opens(const struct descriptor *fd)
{
	switch (fd->kind) {
	case DESCRIPTOR_DIRECTORY:
		return "outside its root; from there, \"..\" leads to every file out there";
	case DESCRIPTOR_SOCKET:
		return "of another network namespace, whose network it reaches";
	case DESCRIPTOR_NAMESPACE:
		return "outside the sandbox, which setns() could enter";
	case DESCRIPTOR_PROCESS:
		return "for a process outside its pid namespace";
	default:
		return "outside its root";
	}
}

/* Kernel objects share one inode, so only the number and the name can tell them apart. */
static bool has_same_object(const struct process *holder, const struct descriptor *fd)
{
	for (size_t i = 0; i < holder->descriptors.count; i++) {
		const struct descriptor *other = &holder->descriptors.items[i];

		if (other->number == fd->number && text_equal(other->target, fd->target))
			return !(fd->flags & O_CLOEXEC);
	}
	return false;
}

static bool is_inherited_from(const struct comparison *with, const struct process *holder,
			      const struct descriptor *fd)
{
	const struct descriptor *outer = held_by(with, holder, fd, false);

	if (!outer || is_harmless(fd) || fd->number == DESCRIPTOR_CWD)
		return false;
	if (fd->kind == DESCRIPTOR_OBJECT)
		return has_same_object(holder, fd);
	return fd->kind == DESCRIPTOR_PIPE || fd->kind == DESCRIPTOR_SOCKET ||
	       fd->kind == DESCRIPTOR_MEMORY ||
	       (outer->number == fd->number && !(fd->flags & O_CLOEXEC));
}

/* Who holds it outside too, or NULL. A pipe reaches nowhere by itself, but may end out there. */
static const struct process *outer_holder(const struct comparison *with,
					  const struct descriptor *fd)
{
	const struct process *parent = &with->snapshot->parent;

	if (with->like || !with->outside)
		return NULL;
	if (is_inherited_from(with, with->outside, fd))
		return with->outside;
	/* bwrap closes its own copies, but whoever started it may not have. */
	bool beyond = parent->view == with->outside->view && parent->view != with->top->view;
	return beyond && is_inherited_from(with, parent, fd) ? parent : NULL;
}

/* With no intent, a process that stands where we do has no sandbox to reach out of. */
static bool has_boundary(const struct comparison *with)
{
	const struct process *viewer = &with->snapshot->viewer;

	return !with->like || with->process->view != viewer->view ||
	       with->process->namespaces != viewer->namespaces;
}

static void judge(const struct comparison *with, const struct descriptor *fd,
		  struct inspect_item *item)
{
	auto_free char *subject = fd->number == DESCRIPTOR_CWD
					  ? xstrdup("The working directory")
					  : xasprintf("Descriptor %d", fd->number);
	const char *kind = descriptor_kind_name(fd->kind);
	bool given = fd->number != DESCRIPTOR_CWD && was_given(with, fd);
	const struct process *holder = given ? NULL : outer_holder(with, fd);
	enum reach reach = reach_of(with, fd);

	if (reach == REACH_OUTSIDE) {
		item_note(item, "%s is a %s %s.", subject, kind, what_it_opens(fd));
		item->flagged = !given || fd->kind != DESCRIPTOR_FILE;
		if (given || !has_boundary(with))
			return;
		item->verdict = is_stream(fd->number) && fd->kind != DESCRIPTOR_DIRECTORY
					? VERDICT_UNKNOWN
					: VERDICT_LOOSER;
		if (item->verdict == VERDICT_UNKNOWN)
			item_note(
				item,
				"Nothing shows whether the sandbox was given it as a standard stream.");
	} else if (holder) {
		item->verdict = VERDICT_LOOSER;
		item_note(item, "%s is a %s that pid %d, outside, holds too.", subject, kind,
			  holder->status.pid);
	} else if (!given && reach == REACH_UNKNOWN) {
		item->verdict = VERDICT_UNKNOWN;
		item_note(item, "%s is a %s whose origin the kernel does not show from here.",
			  subject, kind);
	} else if (fd->kind == DESCRIPTOR_SOCKET && fd->peer && has_boundary(with) &&
		   !index_find(with->pids, &fd->peer, sizeof(fd->peer), &(size_t){ 0 })) {
		item->flagged = true;
		item_note(item, "%s is connected to pid %d, which is not in this tree.", subject,
			  fd->peer);
	}
}

static void add_descriptor(const struct comparison *with, const struct descriptor *fd,
			   struct inspect_row *row)
{
	bool cwd = fd->number == DESCRIPTOR_CWD;
	bool kept = is_stream(fd->number) || is_named(with->intended, fd->number);
	auto_free char *name = cwd ? xstrdup("cwd") : xasprintf("%d", fd->number);
	const char *intended = kept ? "kept" : "within the sandbox";

	if (fd->kind == DESCRIPTOR_UNKNOWN) {
		row_add_unreadable(row, name, intended, fd->errnum);
		return;
	}
	auto_free char *effective =
		cwd ? xasprintf("-> %s", fd->target)
		    : xasprintf("-> %s (%s, %s%s)", fd->target, descriptor_kind_name(fd->kind),
				descriptor_access(fd),
				fd->flags & O_CLOEXEC ? ", close-on-exec" : "");
	judge(with, fd, row_add(row, VERDICT_MATCH, name, intended, effective));
}

static void list_numbers(const struct descriptor_list *list, const struct inspect_row *row,
			 struct strbuf *out)
{
	size_t listed = 0, named = 0;

	for (size_t i = 0; i < list->count; i++)
		if (list->items[i].number != DESCRIPTOR_CWD &&
		    (!row || row->items[i].verdict != VERDICT_LOOSER) && listed++ < LISTED_AT_MOST)
			strbuf_printf(out, "%s%d", out->len ? " " : "", list->items[i].number);
	if (listed > LISTED_AT_MOST)
		strbuf_printf(out, " and %zu more", listed - LISTED_AT_MOST);
	for (size_t i = 0; row && i < list->count; i++)
		if (row->items[i].verdict == VERDICT_LOOSER && named++ < NAMED_AT_MOST)
			strbuf_printf(out, "%s%s -> %s",
				      !out->len	   ? ""
				      : named == 1 ? ", and "
						   : ", ",
				      row->items[i].name, list->items[i].target);
	if (named > NAMED_AT_MOST)
		strbuf_printf(out, " and %zu more", named - NAMED_AT_MOST);
	if (!out->len)
		strbuf_puts(out, list->errnum ? "not readable" : "none");
}

static void compare(const struct comparison *with, struct inspect_row *row)
{
	const struct descriptor_list *list = &with->process->descriptors;
	auto_strbuf struct strbuf intended = { 0 }, effective = { 0 };

	if (with->like)
		list_numbers(&with->like->descriptors, NULL, &intended);
	else
		strbuf_puts(&intended, "0 1 2");
	for (size_t i = 0; i < with->intended->kept_fd_count; i++)
		strbuf_printf(&intended, " %d", with->intended->kept_fds[i]);
	for (size_t i = 0; i < list->count; i++)
		add_descriptor(with, &list->items[i], row);
	list_numbers(list, row, &effective);
	if (list->errnum)
		row_add_unreadable(row, "descriptors", intended.data, list->errnum);
	row_finish(row, intended.data, effective.data);
}

const struct area_ops fds_area = { key, compare };
