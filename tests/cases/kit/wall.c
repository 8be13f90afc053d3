/* Puts up the walls that no Debian 12 command can (seccomp, Landlock), then runs a command.
 *
 *   wall [OPTION VALUE]... -- COMMAND...
 *     --errno CALL:N             fail CALL with errno N
 *     --errno-if CALL:N:ARG:MASK the same, when argument ARG has every bit of MASK
 *     --kill CALL                kill the process on CALL
 *     --ro PATH, --rw PATH       Landlock: allow only these trees (rw without cross-directory
 * links)
 *     --no-tcp bind|connect      Landlock: deny that TCP operation on every port
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <err.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SETUP_FAILED = 125, FS_READ = 0xd, FS_ALL = 0x1fff, NET_BIND = 1, NET_CONNECT = 2 };

static int ruleset(uint64_t fs, uint64_t net)
{
	uint64_t attr[2] = { fs, net };
	int fd = (int)syscall(SYS_landlock_create_ruleset, attr, sizeof attr, 0);
	if (fd < 0)
		err(SETUP_FAILED, "landlock_create_ruleset");
	return fd;
}

static void allow_tree(int rules, const char *path, uint64_t access)
{
	struct landlock_path_beneath_attr tree = { access, open(path, O_PATH | O_CLOEXEC) };
	if (syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &tree, 0))
		err(SETUP_FAILED, "landlock rule for %s", path);
}

/* no_new_privs is itself a wall, so it is set only where the kernel insists on it. */
static void enforce(int rules)
{
	if (syscall(SYS_landlock_restrict_self, rules, 0) &&
	    (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	     syscall(SYS_landlock_restrict_self, rules, 0)))
		err(SETUP_FAILED, "landlock_restrict_self");
}

static void add_rule(scmp_filter_ctx filter, const char *option, const char *value)
{
	char call[64];
	unsigned errnum = 0, arg = 0;
	long long mask = 0;
	int fields = sscanf(value, "%63[^:]:%u:%u:%lli", call, &errnum, &arg, &mask);
	uint32_t action = strcmp(option, "--kill") ? SCMP_ACT_ERRNO(errnum) : SCMP_ACT_KILL_PROCESS;
	if (fields < 1 ||
	    seccomp_rule_add(filter, action, seccomp_syscall_resolve_name(call), fields == 4,
			     SCMP_CMP(arg, SCMP_CMP_MASKED_EQ, mask, mask)))
		errx(SETUP_FAILED, "bad rule: %s %s", option, value);
}

int main(int argc, char **argv)
{
	scmp_filter_ctx filter = NULL;
	int paths = -1, i;

	for (i = 1; i + 1 < argc && strcmp(argv[i], "--"); i += 2) {
		const char *option = argv[i], *value = argv[i + 1];
		if (!strcmp(option, "--ro") || !strcmp(option, "--rw")) {
			if (paths < 0)
				paths = ruleset(FS_ALL, 0);
			allow_tree(paths, value, option[3] == 'o' ? FS_READ : FS_ALL);
		} else if (!strcmp(option, "--no-tcp")) {
			enforce(ruleset(0, strcmp(value, "bind") ? NET_CONNECT : NET_BIND));
		} else {
			if (!filter)
				filter = seccomp_init(SCMP_ACT_ALLOW);
			add_rule(filter, option, value);
		}
	}
	if (i + 1 >= argc)
		errx(SETUP_FAILED, "usage: wall [OPTION VALUE]... -- COMMAND...");
	if (paths >= 0)
		enforce(paths);
	if (filter) {
		seccomp_attr_set(filter, SCMP_FLTATR_CTL_NNP, 0);
		if (seccomp_load(filter) &&
		    (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || seccomp_load(filter)))
			errx(SETUP_FAILED, "cannot load the filter");
	}
	execvp(argv[i + 1], argv + i + 1);
	err(SETUP_FAILED, "%s", argv[i + 1]);
}
