// SPDX-License-Identifier: 0BSD
/* Folds needed paths into folders. */
#include "routes/trace/needs.h"

#include <dirent.h>
#include <string.h>

#include "base/alloc.h"
#include "base/cleanup.h"
#include "base/text.h"

enum {
	FEW_ENTRIES = 3,   /* up to this many stay apart, even if they are all that a folder has */
	MANY_ENTRIES = 16, /* more than this become their folder, whatever else is in it */
	READABLE_LINES = 200,
};

bool folder_is_wide(const char *path)
{
	auto_free char *home = getenv("HOME") ? realpath(getenv("HOME"), NULL) : NULL;
	auto_free char *above = folder_above(path);

	return text_among(above, "/ /home") || (home && text_path_within(home, path)) ||
	       text_among(path, "/var/tmp /var/lib /var/log /var/cache /dev/shm /run/user");
}

size_t folder_size(const char *path)
{
	DIR *folder = opendir(path);
	size_t count = 0;

	if (!folder)
		return 0;
	for (const struct dirent *entry; (entry = readdir(folder));)
		count += !text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..");
	closedir(folder);
	return count;
}

static size_t folder_length(const char *path)
{
	return strrchr(path, '/') - path;
}

char *folder_above(const char *path)
{
	return xstrndup(path, folder_length(path) ?: 1);
}

void needs_add(struct needs *needs, const char *path, enum need_kind kind, const char *why_format,
	       ...)
{
	va_list args;

	va_start(args, why_format);
	struct need need = { xstrdup(path), kind, xvasprintf(why_format, args), needs->count };
	va_end(args);
	*ARRAY_PUSH(needs->items, needs->count) = need;
}

static void need_free(struct need *need)
{
	free(need->path);
	free(need->why);
}

void needs_free(struct needs *needs)
{
	for (size_t i = 0; i < needs->count; i++)
		need_free(&needs->items[i]);
	free(needs->items);
	*needs = (struct needs){ 0 };
}

/* A folder comes just before all that is below it, and the strongest need of a path first. */
static int compare_paths(const void *left, const void *right)
{
	const struct need *a = left, *b = right;
	const unsigned char *x = (const void *)a->path, *y = (const void *)b->path;

	while (*x && *x == *y)
		x++, y++;
	if (*x != *y)
		return (*x == '/' ? 1 : *x * 2) - (*y == '/' ? 1 : *y * 2);
	return (int)b->kind - (int)a->kind ?: (int)(b->order - a->order);
}

static int compare_folders(const void *left, const void *right)
{
	const struct need *a = left, *b = right;
	size_t length = folder_length(a->path);

	if (length != folder_length(b->path))
		return length < folder_length(b->path) ? -1 : 1;
	return memcmp(a->path, b->path, length);
}

static void sort(struct needs *needs, int (*compare)(const void *, const void *))
{
	if (needs->count)
		qsort(needs->items, needs->count, sizeof(*needs->items), compare);
}

/* An empty folder cannot stand in for one whose content is needed as well. */
static void settle_scratch(struct needs *needs)
{
	const char *readable = NULL;

	sort(needs, compare_paths);
	for (size_t i = 0; i < needs->count; i++) {
		struct need *need = &needs->items[i];
		bool in_use = readable && text_path_within(need->path, readable);

		if (!in_use && need->kind == NEED_READ)
			readable = need->path;
		if (need->kind != NEED_SCRATCH)
			continue;
		for (size_t j = i + 1; !in_use && !folder_is_wide(need->path) && j < needs->count &&
				       text_path_within(needs->items[j].path, need->path);
		     j++)
			in_use = needs->items[j].kind >= NEED_READ;
		if (in_use) {
			need->kind = NEED_WRITE;
			need->order = 0; /* a lasting change explains the line better */
		}
	}
}

static void prune(struct needs *needs)
{
	const char *readable = NULL, *writable = NULL;
	size_t kept = 0;

	sort(needs, compare_paths);
	for (size_t i = 0; i < needs->count; i++) {
		struct need need = needs->items[i];
		const struct need *next = i + 1 < needs->count ? &needs->items[i + 1] : NULL;
		bool in_readable = readable && text_path_within(need.path, readable);
		bool in_writable = writable && text_path_within(need.path, writable);

		if ((kept && text_equal(need.path, needs->items[kept - 1].path)) ||
		    (in_writable && need.kind != NEED_DEVICE) ||
		    (in_readable && need.kind <= NEED_READ) ||
		    (need.kind == NEED_FOLDER && next && text_path_within(next->path, need.path))) {
			need_free(&need);
			continue;
		}
		if (need.kind == NEED_READ)
			readable = need.path;
		if (need.kind == NEED_WRITE)
			writable = need.path;
		needs->items[kept++] = need;
	}
	needs->count = kept;
}

/* `first` to `end` are the needs directly in one folder. */
static bool fold_folder(struct needs *needs, size_t first, size_t end, size_t many)
{
	auto_free char *folder = folder_above(needs->items[first].path);
	size_t counts[NEED_DEVICE + 1] = { 0 };

	for (size_t i = first; i < end; i++)
		counts[needs->items[i].kind]++;
	for (enum need_kind kind = NEED_WRITE; kind >= NEED_READ; kind--) {
		if (counts[kind] <= FEW_ENTRIES && counts[kind] <= many)
			continue;
		if (folder_is_wide(folder))
			return false;

		size_t size = folder_size(folder);
		size_t given = counts[kind] + (kind == NEED_READ ? counts[NEED_WRITE] : 0);
		if (given == size || counts[kind] > many) {
			needs_add(needs, folder, kind, "%s %zu of its %zu entries",
				  kind == NEED_READ ? "used" : "wrote", given, size);
			return true;
		}
	}
	return false;
}

static bool fold_once(struct needs *needs, size_t many)
{
	size_t count = needs->count;
	bool folded = false;

	sort(needs, compare_folders);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !compare_folders(&needs->items[first], &needs->items[end]))
			end++;
		folded |= fold_folder(needs, first, end, many);
	}
	settle_scratch(needs);
	prune(needs);
	return folded;
}

void needs_fold(struct needs *needs)
{
	settle_scratch(needs);
	prune(needs);
	for (size_t many = MANY_ENTRIES; many > 0; many /= 2) {
		while (fold_once(needs, many))
			continue;
		if (needs->count <= READABLE_LINES)
			break;
	}
}
