// SPDX-License-Identifier: 0BSD
/* Root's workload runs as nobody, so that it has none of root's power over files. Its grants still
 * work, because each is mounted with an id map in which nobody and the grant's owner trade places.
 */
#include <sched.h>
#include <signal.h>
#include <stdio.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "routes/launch/sandbox.h"

/* A user namespace that exists only to carry the map for one owner. */
struct swap {
	uid_t uid;
	gid_t gid;
	int userns;
};

static void add_range(struct strbuf *map, uint64_t from, uint64_t to, uint64_t count)
{
	if (count > 0)
		strbuf_printf(map, "%ju %ju %ju\n", (uintmax_t)from, (uintmax_t)to,
			      (uintmax_t)count);
}

/* Other ids map to themselves: a file whose owner has no mapping cannot be written at all. */
static int write_swap(int dir, const char *file, uint64_t a, uint64_t b)
{
	uint64_t low = a < b ? a : b, high = a < b ? b : a;
	auto_strbuf struct strbuf map = { 0 };

	add_range(&map, low, high, 1);
	add_range(&map, high, low, low < high);
	size_t pair = map.len;
	add_range(&map, 0, 0, low);
	add_range(&map, low + 1, low + 1, low < high ? high - low - 1 : 0);
	add_range(&map, high + 1, high + 1, UINT32_MAX - high - 1);
	if (file_write_line(dir, file, map.data) == 0)
		return 0;
	/* Inside a user namespace, not every id is ours to map. */
	map.data[pair] = '\0';
	return file_write_line(dir, file, map.data);
}

static int open_swap(const struct swap *swap, const struct identity *id)
{
	pid_t pid = child_clone(CLONE_NEWUSER, NULL);
	char path[32];
	int userns = -1;

	if (pid == 0) {
		if (child_follow_parent(SIGKILL))
			pause();
		_exit(0);
	}
	if (pid < 0)
		return -1;
	snprintf(path, sizeof(path), "/proc/%d", pid);
	auto_close int dir = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (write_swap(dir, "uid_map", swap->uid, id->host_uid) == 0 &&
	    write_swap(dir, "gid_map", swap->gid, id->host_gid) == 0)
		userns = openat(dir, "ns/user", O_RDONLY | O_CLOEXEC);
	child_kill(pid);
	return userns;
}

/* Naming a system folder, or one above it, for reading is not asking for root's secrets. */
static bool wants_idmap(const struct piece *piece)
{
	for (const char *const *folder = meaning_system_folders; *folder; folder++)
		if (piece->access == PATH_READ && text_path_within(*folder, piece->source))
			return false;
	return true;
}

static void open_grant(struct piece *piece, const struct identity *id, struct swap *swap)
{
	const char *call;

	if (!piece->granted || piece->kind == PIECE_FOLDER)
		return;
	if (id->stands_in && wants_idmap(piece)) {
		if (swap->userns < 0 || swap->uid != piece->uid || swap->gid != piece->gid) {
			fd_close(&swap->userns);
			*swap = (struct swap){ piece->uid, piece->gid, -1 };
			swap->userns = open_swap(swap, id);
		}
		piece->idmapped = swap->userns >= 0 && piece_open(piece, swap->userns, &call) == 0;
	}
	/* Only out here can root pass through another user's private folder. */
	if (!piece->idmapped)
		piece_open(piece, -1, &call);
}

void view_open_as_root(struct sandbox *box)
{
	struct swap swap = { .userns = -1 };

	for (size_t i = 0; i < box->view.count; i++)
		open_grant(&box->view.pieces[i], &box->id, &swap);
	if (box->view.changes)
		open_grant(box->view.changes, &box->id, &swap);
	fd_close(&swap.userns);
}
