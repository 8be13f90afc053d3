// SPDX-License-Identifier: 0BSD
/* What a guest's init last said about its workload. */
#include "routes/launch/vm/state.h"

#include <dirent.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "routes/launch/record.h"
#include "routes/launch/vm/frame.h"
#include "routes/launch/vm/space.h"

#define MEMFD_NAME "heptad-guest-state"

int vm_state_publish(const json_t *snapshot)
{
	auto_free char *text = json_format(snapshot, true);

	return space_memfd(MEMFD_NAME, text, strlen(text), NULL);
}

static json_t *read_published(pid_t supervisor)
{
	auto_free char *path = xasprintf("/proc/%d/fd", supervisor);
	DIR *fds = opendir(path);
	json_t *found = NULL;

	for (struct dirent *entry; fds && !found && (entry = readdir(fds));) {
		auto_free char *link = file_read_link(dirfd(fds), entry->d_name);
		auto_strbuf struct strbuf text = { 0 };

		if (link && text_starts(link, "/memfd:" MEMFD_NAME " ") &&
		    file_read(dirfd(fds), entry->d_name, 8 * FRAME_DOCUMENT, &text, NULL) == 0)
			found = json_loadb(text.data, text.len, 0, NULL);
	}
	if (fds)
		closedir(fds);
	return found;
}

int vm_guest_state(pid_t pid, json_t **out, struct error *err)
{
	struct launch_record record;

	if (!record_find(pid, &record))
		return 0;
	bool is_vm = record.route == &vm_route;
	pid_t supervisor = record.supervisor;
	record_free(&record);
	if (!is_vm)
		return 0;
	/* Twice, since a newer state may take its place while we look. */
	for (int attempt = 0; attempt < 2; attempt++)
		if ((*out = read_published(supervisor)))
			return 1;
	return error_set(err, 0, "the guest has not reported its state yet");
}
