// SPDX-License-Identifier: 0BSD
/* Labs of the path plane. */
#include <linux/landlock.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "guide/labs/stage.h"

static long mode_bits(struct stage *stage)
{
	stage_file(stage, "data", stage->walled ? 0044 : 0444, "");
	return open("data", O_RDONLY);
}

static long closed_folder(struct stage *stage)
{
	stage_folder(stage, "folder");
	stage_file(stage, "folder/data", 0644, "");
	STEP(stage, "setting a folder's mode", chmod("folder", stage->walled ? 0600 : 0700));

	long result = open("folder/data", O_RDONLY);
	/* Or an ordinary user could not remove it. Success leaves errno alone. */
	STEP(stage, "setting a folder's mode", chmod("folder", 0700));
	return result;
}

static long landlock_read(struct stage *stage)
{
	int ruleset = stage_ruleset(stage, 1,
				    (struct stage_domain){ .files = LANDLOCK_ACCESS_FS_READ_FILE });
	struct landlock_path_beneath_attr rule = { .allowed_access = LANDLOCK_ACCESS_FS_READ_FILE };

	stage_file(stage, "data", 0644, "");
	stage_folder(stage, "folder");
	rule.parent_fd =
		(int)STEP(stage, "opening a folder", open(stage->walled ? "folder" : ".", O_PATH));
	STEP(stage, "adding a Landlock rule",
	     syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0));
	stage_restrict(stage, ruleset);
	STEP(stage, "asking access()", access("data", R_OK));
	return open("data", O_RDONLY);
}

static long crlf_script(struct stage *stage)
{
	stage_file(stage, "script", 0700,
		   stage->walled ? "#!/bin/sh\r\nexit 0\r\n" : "#!/bin/sh\nexit 0\n");
	return execve("./script", (char *[]){ "script", NULL }, (char *[]){ NULL });
}

static long read_only_mount(struct stage *stage)
{
	stage_tmpfs(stage, "volume", NULL);
	stage_remount(stage, "volume", stage->walled ? MS_RDONLY : 0);
	return open("volume/data", O_WRONLY | O_CREAT, 0600);
}

static long noexec_mount(struct stage *stage)
{
	stage_tmpfs(stage, "volume", NULL);
	stage_file(stage, "volume/data", 0755, "code");
	stage_remount(stage, "volume", stage->walled ? MS_NOEXEC : 0);

	int fd = (int)STEP(stage, "opening a file", open("volume/data", O_RDONLY));
	return mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) == MAP_FAILED ? -1 : 0;
}

static long two_mounts(struct stage *stage)
{
	stage_folder(stage, "volume");
	stage_file(stage, "data", 0600, "");
	if (stage->walled)
		STEP(stage, "making a bind mount", mount("volume", "volume", NULL, MS_BIND, NULL));
	return rename("data", "volume/data");
}

const struct lab path_labs[] = {
	{
		.name = "mode-bits",
		.title = "A file that everyone else may read",
		.setup =
			"The child owns a file with mode 0044: its group and all others may read it. The child holds no capabilities.",
		.operation = "open(\"data\", O_RDONLY)",
		.outcome = "EACCES",
		.decoys = "ENOENT EPERM",
		.cause = "file-mode",
		.cause_as_root = "cap-missing",
		.repair = "Set the mode to 0444.",
		.moral =
			"Only the first class that fits is read: for the owner, the owner's bits. They bind uid 0 too, and then heptad names what root is missing: CAP_DAC_OVERRIDE.",
		.play = mode_bits,
	},
	{
		.name = "closed-folder",
		.title = "A readable file in a readable folder",
		.setup =
			"The child owns a file with mode 0644, in a folder of its own with mode 0600.",
		.operation = "open(\"folder/data\", O_RDONLY)",
		.outcome = "EACCES",
		.decoys = "ENOENT ENOTDIR",
		.cause = "file-mode",
		.cause_as_root = "cap-missing",
		.repair = "Set the folder's mode to 0700.",
		.moral =
			"Every folder on the way needs x. The message names the file, and the wall is higher up.",
		.play = closed_folder,
	},
	{
		.name = "landlock-read",
		.title = "access() says yes",
		.setup =
			"The child owns a file with mode 0644. It enters a Landlock domain that allows reading in another folder only. access() still says that it may read the file.",
		.operation = "open(\"data\", O_RDONLY)",
		.outcome = "EACCES",
		.decoys = "ENOENT EPERM",
		.cause = "landlock-fs",
		.repair = "Put the rule on the folder that holds the file.",
		.moral =
			"Landlock shows in neither ls, access() nor /proc. Try the operation itself.",
		.play = landlock_read,
	},
	{
		.name = "crlf-script",
		.title = "Run a script that was saved on Windows",
		.setup =
			"The child writes a script with mode 0700. It begins #!/bin/sh, and its lines end in CR LF.",
		.operation = "execve(\"./script\")",
		.outcome = "ENOENT",
		.decoys = "EACCES ENOEXEC",
		.cause = "interpreter-missing",
		.repair = "End the lines with LF alone.",
		.moral =
			"The file that was not found is the interpreter. A program whose loader is missing from a chroot fails in the same way.",
		.play = crlf_script,
	},
	{
		.name = "read-only-mount",
		.title = "Write in a folder with mode 1777",
		.setup =
			"The child is root of a user namespace, with every capability. It mounts a tmpfs, and remounts it ro.",
		.operation = "open(\"volume/data\", O_WRONLY|O_CREAT)",
		.outcome = "EROFS",
		.decoys = "EACCES EPERM",
		.cause = "mount-readonly",
		.repair = "Mount it rw.",
		.moral =
			"The flag belongs to the mount, not to the folder, and no capability overrides it.",
		.namespaces = CLONE_NEWUSER | CLONE_NEWNS,
		.play = read_only_mount,
	},
	{
		.name = "noexec-mount",
		.title = "Load a library from a noexec mount",
		.setup =
			"The child opens a file with mode 0755 on a noexec mount. It does not execute the file: it maps it, as dlopen does.",
		.operation = "mmap(PROT_READ|PROT_EXEC, \"volume/data\")",
		.outcome = "EPERM",
		.decoys = "EACCES ENOEXEC",
		.cause = "mount-noexec",
		.repair = "Mount it without noexec.",
		.moral =
			"One wall, two errnos: execve would get EACCES. This one reads \"failed to map segment from shared object\".",
		.namespaces = CLONE_NEWUSER | CLONE_NEWNS,
		.play = noexec_mount,
	},
	{
		.name = "two-mounts",
		.title = "Rename within one filesystem",
		.setup =
			"The child binds a folder onto itself, as a container's volume is bound, and moves a file in from the folder above.",
		.operation = "rename(\"data\", \"volume/data\")",
		.outcome = "EXDEV",
		.decoys = "EBUSY EPERM",
		.cause = "mount-crossing",
		.repair = "Keep both names on one mount.",
		.moral =
			"\"Cross-device\" means across mounts, even on one disk. mv hides it by copying; rename() does not.",
		.namespaces = CLONE_NEWUSER | CLONE_NEWNS,
		.play = two_mounts,
	},
	{ 0 },
};
