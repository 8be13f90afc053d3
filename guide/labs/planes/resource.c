// SPDX-License-Identifier: 0BSD
/* Labs of the resource plane. Each makes a limit small; none uses much of anything. */
#include <sys/mman.h>
#include <sys/resource.h>

#include "guide/labs/stage.h"

static void set_soft_limit(struct stage *stage, int resource, rlim_t soft)
{
	struct rlimit limit;

	STEP(stage, "reading a limit", getrlimit(resource, &limit));
	limit.rlim_cur = soft;
	STEP(stage, "setting a limit", setrlimit(resource, &limit));
}

static int create(struct stage *stage, const char *path)
{
	return (int)STEP(stage, "creating a file", open(path, O_WRONLY | O_CREAT | O_EXCL, 0600));
}

static long descriptors(struct stage *stage)
{
	/* The kernel gives the lowest free number, so all below this one are taken. */
	int last = create(stage, "data");

	set_soft_limit(stage, RLIMIT_NOFILE, last + (stage->walled ? 1 : 64));
	return open("data", O_RDONLY);
}

static long file_size(struct stage *stage)
{
	int fd = create(stage, "data");

	set_soft_limit(stage, RLIMIT_FSIZE, (stage->walled ? 4 : 64) * KIB);
	return ftruncate(fd, 16 * KIB);
}

static long address_space(struct stage *stage)
{
	set_soft_limit(stage, RLIMIT_AS, (stage->walled ? 1 : 4) * GIB);
	return mmap(NULL, 2 * GIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED ? -1
												: 0;
}

static long no_blocks(struct stage *stage)
{
	stage_tmpfs(stage, "volume", stage->walled ? "size=64k" : "size=1m");

	int fd = create(stage, "volume/data");
	STEP(stage, "filling the volume", fallocate(fd, 0, 0, 64 * KIB));
	return pwrite(fd, "more", 4, 64 * KIB);
}

static long no_inodes(struct stage *stage)
{
	/* The top folder takes one. */
	stage_tmpfs(stage, "volume",
		    stage->walled ? "size=1m,nr_inodes=2" : "size=1m,nr_inodes=64");
	create(stage, "volume/first");
	return open("volume/data", O_WRONLY | O_CREAT, 0600);
}

const struct lab resource_labs[] = {
	{
		.name = "descriptors",
		.title = "Open one file more",
		.setup =
			"The child lowers its soft RLIMIT_NOFILE to the descriptors that it has open.",
		.operation = "open(\"data\", O_RDONLY)",
		.outcome = "EMFILE",
		.decoys = "EAGAIN ENFILE",
		.cause = "rlimit",
		.repair = "Raise the soft limit, which takes no privilege up to the hard one.",
		.moral =
			"EMFILE is this process's limit, and ENFILE the machine's. The one that counts is in /proc/PID/limits, not in your shell's ulimit.",
		.play = descriptors,
	},
	{
		.name = "file-size",
		.title = "Grow a file on a disk with room",
		.setup = "The child sets RLIMIT_FSIZE to 4 KiB, and grows an empty file to 16 KiB.",
		.operation = "ftruncate(\"data\", 16384)",
		.outcome = "SIGXFSZ",
		.decoys = "EFBIG ENOSPC",
		.cause = "rlimit",
		.repair = "Set the limit to 64 KiB.",
		.moral =
			"The call does fail with EFBIG, but a signal ends the process before it can say so. Look for status 153.",
		.play = file_size,
	},
	{
		.name = "address-space",
		.title = "Reserve memory, and use none",
		.setup =
			"The child sets RLIMIT_AS to 1 GiB. It reserves 2 GiB that it can never touch, as Go and the JVM do when they start.",
		.operation = "mmap(2 GiB, PROT_NONE)",
		.outcome = "ENOMEM",
		.decoys = "EPERM SIGKILL",
		.cause = "rlimit",
		.repair = "Set the limit to 4 GiB.",
		.moral =
			"RLIMIT_AS counts addresses, not memory in use. A cgroup counts memory, and answers with SIGKILL.",
		.play = address_space,
	},
	{
		.name = "no-blocks",
		.title = "Write past a small tmpfs",
		.setup =
			"The child mounts a tmpfs of 64 KiB, like a container's /dev/shm in miniature, and fills it.",
		.operation = "pwrite(\"volume/data\", 4 more bytes)",
		.outcome = "ENOSPC",
		.decoys = "EFBIG ENOMEM",
		.cause = "disk-full",
		.repair = "Mount it with size=1m.",
		.moral =
			"Space belongs to each mount. Ask df about the very path, in the process's own view.",
		.namespaces = CLONE_NEWUSER | CLONE_NEWNS,
		.play = no_blocks,
	},
	{
		.name = "no-inodes",
		.title = "Create an empty file on an empty disk",
		.setup =
			"The child mounts a tmpfs of 1 MiB with nr_inodes=2, and creates one empty file. df shows 0% in use.",
		.operation = "open(\"volume/data\", O_WRONLY|O_CREAT)",
		.outcome = "ENOSPC",
		.decoys = "EMFILE ENFILE",
		.cause = "inodes-full",
		.repair = "Mount it with nr_inodes=64.",
		.moral =
			"Blocks and inodes run out separately, with one errno. df -i shows the second.",
		.namespaces = CLONE_NEWUSER | CLONE_NEWNS,
		.play = no_inodes,
	},
	{ 0 },
};
