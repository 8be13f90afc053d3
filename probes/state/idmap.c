// SPDX-License-Identifier: 0BSD
/* A user namespace's uid and gid maps. */
#include "probes/state/idmap.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/strlist.h"
#include "base/text.h"

int idmap_parse(const char *text, struct idmap *out, struct error *err)
{
	auto_strlist struct strlist words = { 0 };

	*out = (struct idmap){ 0 };
	strlist_split(&words, text, " \t\n");
	for (size_t at = 0; at < words.count; at += 3) {
		uint64_t numbers[3];

		for (size_t i = 0; i < 3; i++) {
			if (at + i < words.count && text_to_u64(words.items[at + i], &numbers[i]) &&
			    numbers[i] <= UINT32_MAX)
				continue;
			idmap_free(out);
			return error_set(err, 0, "range %zu is not three ids", at / 3 + 1);
		}
		*ARRAY_PUSH(out->ranges, out->count) =
			(struct id_range){ numbers[0], numbers[1], numbers[2] };
	}
	return 0;
}

int idmap_read(int pid_dir, const char *file, struct idmap *out, struct error *err)
{
	auto_strbuf struct strbuf text = { 0 };
	struct error failure;

	*out = (struct idmap){ 0 };
	if (file_read(pid_dir, file, 64 * KIB, &text, &failure) == 0)
		return idmap_parse(text.data, out, err);
	if (failure.errnum == ENOENT && faccessat(pid_dir, "status", F_OK, 0) == 0)
		return idmap_parse("0 0 4294967295", out, err);
	return error_set(err, failure.errnum, "%s", file);
}

void idmap_free(struct idmap *map)
{
	free(map->ranges);
	*map = (struct idmap){ 0 };
}

static bool translate(const struct idmap *map, bool outward, uint32_t id, uint32_t *out)
{
	for (size_t i = 0; i < map->count; i++) {
		const struct id_range *range = &map->ranges[i];
		uint32_t from = outward ? range->inside : range->outside;
		uint32_t to = outward ? range->outside : range->inside;

		/* The kernel prints -1 for a range that the reader's own namespace cannot name. */
		if (id < from || id - from >= range->count || range->outside == UINT32_MAX)
			continue;
		if (out)
			*out = to + (id - from);
		return true;
	}
	return false;
}

bool idmap_to_outside(const struct idmap *map, uint32_t inside, uint32_t *out)
{
	return translate(map, true, inside, out);
}

bool idmap_to_inside(const struct idmap *map, uint32_t outside, uint32_t *out)
{
	return translate(map, false, outside, out);
}

bool idmap_is_identity(const struct idmap *map)
{
	return map->count == 1 && !map->ranges->inside && !map->ranges->outside &&
	       map->ranges->count == UINT32_MAX;
}

char *idmap_format(const struct idmap *map)
{
	struct strbuf text = { 0 };

	for (size_t i = 0; i < map->count; i++)
		strbuf_printf(&text, "%s%u %u %u", i ? ", " : "", map->ranges[i].inside,
			      map->ranges[i].outside, map->ranges[i].count);
	return map->count ? strbuf_take(&text) : xasprintf("empty");
}

enum setgroups setgroups_read(int pid_dir)
{
	char text[16];

	if (file_read_line(pid_dir, "setgroups", text, sizeof(text)) < 0)
		return SETGROUPS_UNKNOWN;
	return text_equal(text, "allow") ? SETGROUPS_ALLOWED : SETGROUPS_DENIED;
}
