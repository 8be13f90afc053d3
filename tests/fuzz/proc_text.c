// SPDX-License-Identifier: 0BSD
/* Every parser of /proc text, on the same input. */
#include "base/alloc.h"
#include "probes/state/processes.h"
#include "probes/state/snapshot.h"
#include "probes/state/sockets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const tables[] = { "unix", "tcp", "udp6", "netlink", "packet" };
	auto_free char *text = xstrndup((const char *)data, size);
	auto_status struct status status = { 0 };
	auto_idmap struct idmap map = { 0 };
	auto_mount_table struct mount_table mounts = { 0 };
	struct process_stat stat;
	struct rlimits rlimits;
	struct cgroup cgroup;
	uint64_t inode;

	status_parse(text, &status, NULL);
	idmap_parse(text, &map, NULL);
	idmap_to_inside(&map, 1000, NULL);
	process_stat_parse(text, &stat);
	rlimits_parse(text, &rlimits, NULL);
	cgroup_parse(text, "memory", &cgroup);
	for (size_t i = 0; i < ARRAY_LEN(tables); i++)
		free(socket_row_parse(tables[i], text, &inode));
	mount_table_parse(text, &mounts, NULL);
	free(mounts_in_reach(&mounts));
	for (size_t i = 0; i < mounts.count; i++)
		mount_by_path(&mounts, mounts.mounts[i].point);
	return 0;
}
