// SPDX-License-Identifier: 0BSD
/* Boot snapshots in the user's cache. A file is QEMU's migration stream, after a header. */
#include "routes/launch/vm/snapshot.h"

#include <dirent.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/cache.h"
#include "base/file.h"
#include "base/text.h"
#include "routes/launch/vm/space.h"

#define FOLDER "snapshots"
#define SUFFIX ".snapshot"
#define MAGIC "heptad boot 1\n"

enum { USUAL_SIZE = 96 * MIB, ABANDONED_AFTER_S = 600 };

struct header {
	char magic[16];
	uint64_t checksum; /* of everything after it */
	struct boot_label label;
};

enum { CHECKED_FROM = offsetof(struct header, label) };

static uint64_t mix(uint64_t state, uint64_t word)
{
	state = (state ^ word) * 0x9e3779b97f4a7c15;
	return state ^ state >> 29;
}

/* Four independent lanes keep the multiplier busy: this runs over 70 MiB before every launch. */
uint64_t boot_checksum(const void *data, size_t len)
{
	uint64_t lanes[4] = { 1, 2, 3, 4 }, words[4], sum = len;
	const unsigned char *bytes = data;

	for (; len >= sizeof(words); bytes += sizeof(words), len -= sizeof(words)) {
		memcpy(words, bytes, sizeof(words));
		for (int i = 0; i < 4; i++)
			lanes[i] = mix(lanes[i], words[i]);
	}
	while (len--)
		sum = mix(sum, *bytes++);
	for (int i = 0; i < 4; i++)
		sum = mix(sum, lanes[i]);
	return sum;
}

static char *path_of(const char *id, struct error *err)
{
	auto_free char *folder = cache_folder(FOLDER, err);

	return folder ? xasprintf("%s/%s" SUFFIX, folder, id) : NULL;
}

static const struct header *header_of(const struct boot_stream *stream)
{
	return (const struct header *)stream->data - 1;
}

static bool map_whole(int fd, const char *id, struct boot_stream *out)
{
	struct stat file;

	if (fstat(fd, &file) < 0 || !S_ISREG(file.st_mode) ||
	    file.st_size <= (off_t)sizeof(struct header) || file.st_size > BOOT_SNAPSHOT_LIMIT)
		return false;
	const struct header *header =
		mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
	if (header == MAP_FAILED)
		return false;
	*out = (struct boot_stream){ (const char *)(header + 1), file.st_size - sizeof(*header) };
	if (!memcmp(header->magic, MAGIC, sizeof(MAGIC)) &&
	    !strncmp(header->label.id, id, sizeof(header->label.id)) &&
	    header->checksum == boot_checksum(&header->label, file.st_size - CHECKED_FROM))
		return true;
	boot_stream_close(out);
	return false;
}

bool boot_snapshot_open(const char *id, struct boot_stream *out)
{
	auto_free char *path = path_of(id, NULL);
	auto_close int fd = path ? open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;

	if (fd < 0 || !map_whole(fd, id, out))
		return false;
	futimens(fd, NULL);
	return true;
}

void boot_stream_close(struct boot_stream *stream)
{
	if (stream->data)
		munmap((void *)header_of(stream), sizeof(struct header) + stream->len);
	*stream = (struct boot_stream){ 0 };
}

static int by_use(const void *a, const void *b)
{
	const struct boot_snapshot *first = a, *second = b;

	return (first->used_at < second->used_at) - (first->used_at > second->used_at);
}

/* Also removes the temporary file of a save that was killed. */
static size_t list_files(struct boot_snapshot **out)
{
	auto_free char *folder = cache_folder(FOLDER, NULL);
	DIR *dir = folder ? opendir(folder) : NULL;
	size_t count = 0;

	*out = NULL;
	for (struct dirent *entry; dir && (entry = readdir(dir));) {
		const char *suffix = strstr(entry->d_name, SUFFIX);
		struct stat file;

		if (!suffix || fstatat(dirfd(dir), entry->d_name, &file, AT_SYMLINK_NOFOLLOW) < 0)
			continue;
		size_t id_len = suffix - entry->d_name;
		if (text_equal(suffix, SUFFIX) && id_len < sizeof((*out)->label.id)) {
			struct boot_snapshot *found = ARRAY_PUSH(*out, count);

			text_copy(found->label.id, id_len + 1, entry->d_name);
			found->file_bytes = file.st_size;
			found->used_at = file.st_mtime;
		} else if (file.st_mtime < time(NULL) - ABANDONED_AFTER_S) {
			unlinkat(dirfd(dir), entry->d_name, 0);
		}
	}
	if (dir)
		closedir(dir);
	if (count)
		qsort(*out, count, sizeof(**out), by_use);
	return count;
}

size_t boot_snapshot_list(struct boot_snapshot **out)
{
	size_t count = list_files(out);

	for (struct boot_snapshot *one = *out; count && one < *out + count; one++) {
		AUTO(boot_stream_close) struct boot_stream stream = { 0 };
		auto_free char *path = path_of(one->label.id, NULL);
		auto_close int fd = path ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;

		one->damaged = fd < 0 || !map_whole(fd, one->label.id, &stream);
		if (!one->damaged)
			one->label = header_of(&stream)->label;
	}
	return count;
}

static int check_room(uint64_t size, struct error *err)
{
	auto_free char *folder = cache_folder(FOLDER, err);

	/* Twice over, since filling a disk to the last byte does more harm than a slow boot. */
	return folder ? space_check(folder, 2 * size, size, err) : -1;
}

int boot_snapshot_room(struct error *err)
{
	return check_room(USUAL_SIZE, err);
}

int boot_snapshot_save(const struct boot_label *label, const struct strbuf *stream,
		       struct error *err)
{
	struct header header = { .magic = MAGIC, .label = *label };
	auto_free struct boot_snapshot *others = NULL;
	auto_free char *path = path_of(label->id, err);
	auto_strbuf struct strbuf file = { 0 };

	if (!path)
		return -1;
	for (size_t count = list_files(&others); count >= BOOT_SNAPSHOTS_KEPT; count--)
		boot_snapshot_remove(others[count - 1].label.id, NULL);
	if (check_room(sizeof(header) + stream->len, err) < 0)
		return -1;
	strbuf_add(&file, &header, sizeof(header));
	strbuf_add(&file, stream->data, stream->len);
	header.checksum = boot_checksum(file.data + CHECKED_FROM, file.len - CHECKED_FROM);
	memcpy(file.data, &header, sizeof(header));
	return file_save(path, file.data, file.len, 0600, err);
}

int boot_snapshot_remove(const char *id, struct error *err)
{
	auto_free char *path = path_of(id, err);

	if (!path)
		return -1;
	return unlink(path) < 0 ? error_set(err, errno, "cannot remove %s", path) : 0;
}
