// SPDX-License-Identifier: 0BSD
/* Landlock rules for an intent. The constants are spelled here because headers lag behind kernels.
 */
#include "routes/launch/landlock.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "probes/landlock_abi.h"
#include "routes/launch/sandbox.h"

enum {
	ON_FILES = FS_EXECUTE | FS_WRITE_FILE | FS_READ_FILE | FS_TRUNCATE | FS_IOCTL_DEV |
		   FS_RESOLVE_UNIX,
	TO_READ = FS_EXECUTE | FS_READ_FILE | FS_READ_DIR,
	TO_WRITE = (2 * FS_RESOLVE_UNIX - 1) & ~(FS_MAKE_CHAR | FS_MAKE_BLOCK | FS_IOCTL_DEV),
	TO_DRIVE = FS_READ_FILE | FS_WRITE_FILE | FS_READ_DIR | FS_TRUNCATE | FS_IOCTL_DEV,
};

enum { ASK_VERSION = 1 };

int landlock_abi(void)
{
	if (call_is_fatal(SYS_landlock_create_ruleset, 0)) {
		errno = 0;
		return -1;
	}
	return (int)syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
}

static uint64_t file_rights(int abi)
{
	return (FS_REFER - 1) | (abi >= 2 ? FS_REFER : 0) | (abi >= 3 ? FS_TRUNCATE : 0) |
	       (abi >= 5 ? FS_IOCTL_DEV : 0) | (abi >= 9 ? FS_RESOLVE_UNIX : 0);
}

static void allow(struct landlock *landlock, const char *path, uint64_t access)
{
	*ARRAY_PUSH(landlock->paths, landlock->path_count) =
		(struct landlock_path){ xstrdup(path), access };
}

static uint64_t rights_for(enum path_access access)
{
	return access == PATH_READ ? TO_READ : access == PATH_DEVICE ? TO_DRIVE : TO_WRITE;
}

static void allow_view(struct landlock *landlock, const struct view *view)
{
	allow(landlock, "/", FS_READ_DIR);
	for (size_t i = 0; i < view->count; i++) {
		const struct piece *piece = &view->pieces[i];

		if (piece->kind == PIECE_PROC)
			allow(landlock, piece->target, FS_READ_FILE | FS_WRITE_FILE | FS_TRUNCATE);
		else if (piece->kind >= PIECE_BIND)
			allow(landlock, piece->target, rights_for(piece->access));
	}
}

static void allow_host(struct landlock *landlock, const struct sandbox *box)
{
	const struct intent *intent = box->intent;

	for (const char *const *path = meaning_system_folders; *path; path++)
		if (access(*path, F_OK) == 0)
			allow(landlock, *path, TO_READ);
	for (const char *const *path = meaning_devices; *path; path++)
		if (access(*path, F_OK) == 0)
			allow(landlock, *path, TO_DRIVE);
	for (size_t i = 0; i < intent->grant_count; i++)
		allow(landlock, intent->grants[i].path,
		      rights_for(meaning_path(intent, intent->grants[i].path)));
	allow(landlock, "/proc", FS_READ_FILE | FS_READ_DIR);
	allow(landlock, box->scratch, TO_WRITE);
}

static int refuse(struct assessment *refusal, enum control control, int abi)
{
	struct obstacle obstacle = { control == CONTROL_LANDLOCK ? "Landlock" : "TCP port rules",
				     "landlock_create_ruleset(VERSION)", abi < 0 ? errno : 0,
				     .waiver = (char *)control_name(control) };

	if (abi > 0) {
		obstacle.detail =
			"this kernel's Landlock has no port rules; they came with Linux 6.7";
		obstacle.cause = "syscall-unimplemented";
	} else if (!obstacle.errnum) {
		obstacle.detail = "killed by SIGSYS";
		obstacle.cause = "seccomp-kill";
	}
	assessment_refuse(refusal, &obstacle);
	return -1;
}

int landlock_plan(struct sandbox *box, struct assessment *refusal)
{
	struct landlock *landlock = &box->landlock;
	bool files = meaning_wants(box->intent, CONTROL_LANDLOCK);
	bool ports = meaning_wants(box->intent, CONTROL_TCP_PORTS);

	if (!files && !ports)
		return 0;
	int abi = landlock_abi();
	if (files && abi < 1)
		return refuse(refusal, CONTROL_LANDLOCK, abi);
	if (ports && abi < ABI_PORTS)
		return refuse(refusal, CONTROL_TCP_PORTS, abi);
	landlock->handled.files = files ? file_rights(abi) : 0;
	landlock->handled.ports = ports ? NET_BIND_TCP | NET_CONNECT_TCP : 0;
	landlock->handled.scopes = abi >= ABI_SCOPES ? SCOPE_ABSTRACT_SOCKET | SCOPE_SIGNAL : 0;
	if (files && (box->namespaces & CLONE_NEWNS))
		allow_view(landlock, &box->view);
	else if (files)
		allow_host(landlock, box);
	return 0;
}

static int add_file(const struct landlock *landlock, int ruleset, int fd, uint64_t access)
{
	struct __attribute__((packed)) {
		uint64_t access;
		int32_t fd;
	} rule = { access, fd };
	struct stat st;

	if (fstat(fd, &st) < 0)
		return -1;
	/* There is only one reason to grant a socket by name. */
	if (S_ISSOCK(st.st_mode))
		rule.access |= FS_RESOLVE_UNIX;
	rule.access &= landlock->handled.files & (S_ISDIR(st.st_mode) ? UINT64_MAX : ON_FILES);
	return (int)syscall(SYS_landlock_add_rule, ruleset, RULE_PATH, &rule, 0);
}

/* Lets /dev/stdout and /proc/self/fd/N open a file again, but only as it is open already. A pipe
 * or a socket takes no rule and needs none, and a failure here only leaves things tighter. */
static void add_descriptor(const struct landlock *landlock, int ruleset, int fd)
{
	int flags = fcntl(fd, F_GETFL), mode = flags & O_ACCMODE;

	if (flags >= 0 && !(flags & O_PATH))
		add_file(landlock, ruleset, fd,
			 FS_IOCTL_DEV | (mode != O_WRONLY ? FS_READ_FILE : 0) |
				 (mode != O_RDONLY ? FS_WRITE_FILE | FS_TRUNCATE : 0));
}

static int add_files(const struct sandbox *box, int ruleset)
{
	const struct landlock *landlock = &box->landlock;
	const struct launch_request *request = box->request;

	for (size_t i = 0; i < landlock->path_count; i++) {
		const struct landlock_path *rule = &landlock->paths[i];
		auto_close int fd = open(rule->path, O_PATH | O_CLOEXEC);

		if (fd < 0 || add_file(landlock, ruleset, fd, rule->access) < 0)
			return step_failed(box, fd < 0 ? "open" : "landlock_add_rule", rule->path);
	}
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		add_descriptor(landlock, ruleset, fd);
	for (size_t i = 0; i < box->intent->keep_fds.count; i++)
		add_descriptor(landlock, ruleset, box->intent->keep_fds.items[i]);
	for (size_t i = 0; i < request->extra_fds.count; i++)
		add_descriptor(landlock, ruleset, request->extra_fds.items[i]);
	if (request->program_fd > STDERR_FILENO)
		add_file(landlock, ruleset, request->program_fd, FS_EXECUTE | FS_READ_FILE);
	return 0;
}

static int add_ports(const struct sandbox *box, int ruleset, const struct numbers *ports,
		     uint64_t access)
{
	for (size_t i = 0; i < ports->count; i++) {
		const uint64_t rule[] = { access, ports->items[i] };

		if (syscall(SYS_landlock_add_rule, ruleset, RULE_PORT, rule, 0) < 0) {
			box->progress->waiver = CONTROL_TCP_PORTS;
			return step_failed(box, "landlock_add_rule", "TCP port");
		}
	}
	return 0;
}

int landlock_apply(const struct sandbox *box)
{
	const struct landlock *landlock = &box->landlock;

	if (!landlock->handled.files && !landlock->handled.ports)
		return 0;
	if (!landlock->handled.files)
		box->progress->waiver = CONTROL_TCP_PORTS;

	auto_close int ruleset = (int)syscall(SYS_landlock_create_ruleset, &landlock->handled,
					      sizeof(landlock->handled), 0);
	if (ruleset < 0)
		return step_failed(box, "landlock_create_ruleset", NULL);
	if (landlock->handled.files && add_files(box, ruleset) < 0)
		return -1;
	if (landlock->handled.ports &&
	    (add_ports(box, ruleset, &box->intent->tcp_bind, NET_BIND_TCP) < 0 ||
	     add_ports(box, ruleset, &box->intent->tcp_connect, NET_CONNECT_TCP) < 0))
		return -1;
	if (syscall(SYS_landlock_restrict_self, ruleset, 0) < 0)
		return step_failed(box, "landlock_restrict_self", NULL);
	return 0;
}

void landlock_free(struct landlock *landlock)
{
	for (size_t i = 0; i < landlock->path_count; i++)
		free(landlock->paths[i].path);
	free(landlock->paths);
	*landlock = (struct landlock){ 0 };
}
