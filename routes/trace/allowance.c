// SPDX-License-Identifier: 0BSD
/* The line of intent that would let one call through. */
#include "routes/trace/allowance.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/text.h"
#include "routes/intent/calls.h"
#include "routes/trace/needs.h"

static const struct allowance none;

static struct allowance line(const char *key, const char *value)
{
	struct allowance out = { .key = key };

	text_copy(out.value, sizeof(out.value), value);
	return out;
}

char *allowance_format(const struct allowance *allowance)
{
	auto_intent struct intent alone = INTENT_DEFAULT;

	if (intent_set(&alone, allowance->key, allowance->value, NULL, NULL) < 0)
		return NULL;

	auto_free char *file = intent_format(&alone);
	return xstrdup(strrchr(text_trim(file), '\n') + 1);
}

bool allowance_is_guarded(const struct attempt *attempt)
{
	uint32_t first = attempt->args[0], second = attempt->args[1];

	if (text_equal(attempt->call, "ioctl"))
		return second == TIOCSTI || second == TIOCLINUX;
	if (text_equal(attempt->call, "socket"))
		return first != AF_UNIX && first != AF_INET && first != AF_INET6 &&
		       first != AF_NETLINK;
	return attempt_is(attempt, "clone clone3 unshare") &&
	       attempt_flags(attempt) & CLONE_NEWUSER;
}

struct allowance allowance_for_call(const struct intent *intent, const char *call, bool guarded)
{
	/* These calls need a capability as well, and come with it. */
	static const struct {
		enum call_option option;
		const char *key, *value;
	} options[] = {
		{ CALLS_MOUNT, "allow-mount", "yes" },
		{ CALLS_CHROOT, "cap", "CAP_SYS_CHROOT" },
		{ CALLS_HOSTNAME, "cap", "CAP_SYS_ADMIN" },
	};
	const struct caller caller = { getuid(), getgid(), getuid() == 0 };
	struct call_policy policy = call_policy_of(intent, &caller);

	/* The C library answers ENOSYS from these with an older call. */
	if (text_equal(call, "clone3") && guarded)
		call = "clone";
	else if (text_among(call, "clone3 openat2 fchmodat2") &&
		 !strlist_has(&intent->deny_calls, call))
		return none;

	enum call_verdict verdict = meaning_call(intent, &caller, call);
	if (verdict == CALL_ALLOWED || (verdict == CALL_GUARDED && !guarded) ||
	    text_starts(call, "syscall_"))
		return none;

	struct allowance out = line("allow-call", call);
	for (size_t i = 0; i < ARRAY_LEN(options); i++) {
		struct call_policy wider = policy;

		wider.options |= options[i].option;
		if (call_policy_verdict(&wider, call) == CALL_ALLOWED)
			out = line(options[i].key, options[i].value);
	}
	out.is_for_filter = true;
	return out;
}

static struct allowance for_address(const struct intent *intent, const struct attempt *attempt)
{
	struct address_text address = attempt_address(attempt);
	bool binds = attempt_is(attempt, "bind");
	char port[16];

	snprintf(port, sizeof(port), "%d", address.port);
	if (!intent->host_network &&
	    (attempt->errnum == ENETUNREACH || attempt->errnum == EADDRNOTAVAIL ||
	     attempt->errnum == ECONNREFUSED))
		return line("net", "host");
	if (intent->tcp_rules && attempt->errnum == EACCES && attempt->socket_type == SOCK_STREAM &&
	    !numbers_has(binds ? &intent->tcp_bind : &intent->tcp_connect, address.port))
		return line(binds ? "tcp-bind" : "tcp-connect", port);
	return none;
}

/* What a call wants of a path. */
enum want { WANT_READ, WANT_WRITE, WANT_ENTRY /* to add it to its folder, or take it out */ };

static enum want want_of(const struct attempt *attempt, bool exists)
{
	uint64_t flags = attempt_flags(attempt);

	switch (call_shape(attempt->call)->effect) {
	case EFFECT_OPEN:
		if (flags & O_CREAT && !exists)
			return WANT_ENTRY;
		return flags & (O_ACCMODE | O_TRUNC) ? WANT_WRITE : WANT_READ;
	case EFFECT_ACCESS:
		return attempt_argument(attempt, 'M', 0) & W_OK ? WANT_WRITE : WANT_READ;
	case EFFECT_CREATE:
	case EFFECT_BIND:
		return exists ? WANT_READ : WANT_ENTRY;
	case EFFECT_REMOVE:
	case EFFECT_RENAME:
	case EFFECT_LINK:
		return WANT_ENTRY;
	case EFFECT_ALTER:
	case EFFECT_TRUNCATE:
	case EFFECT_CONNECT:
	case EFFECT_SEND:
		return WANT_WRITE;
	default:
		return WANT_READ;
	}
}

static struct allowance for_path(const struct intent *intent, const struct attempt *attempt,
				 const char *path)
{
	struct stat file;
	enum want want = want_of(attempt, stat(path, &file) == 0);
	auto_free char *folder = folder_above(path);
	auto_free char *real = realpath(want == WANT_ENTRY ? folder : path, NULL);

	if (!real || stat(real, &file) < 0 || text_equal(real, "/") ||
	    text_path_within(real, "/proc") || text_path_within(path, "/proc"))
		return none;

	const char *name = want == WANT_ENTRY ? folder : path;
	const struct grant *grant = meaning_grant(intent, real);
	enum path_access access = meaning_path(intent, real);
	bool is_private = access == PATH_PRIVATE && !(grant && grant->kind == GRANT_OVERLAY);
	bool unseen = attempt->errnum == ENOENT &&
		      (access == PATH_HIDDEN ||
		       (is_private && !(want == WANT_ENTRY && folder_is_wide(real))));

	if (S_ISCHR(file.st_mode) || S_ISBLK(file.st_mode))
		return access == PATH_DEVICE ? none : line("device", name);
	if (want == WANT_READ)
		return unseen || (access == PATH_HIDDEN && attempt->errnum == EACCES)
			       ? line("ro", name)
			       : none;
	if (unseen || access == PATH_HIDDEN || (access == PATH_READ && attempt->errnum != ENOENT))
		return line("rw", name);
	return none;
}

/* Where the caller's folder is out of view the workload starts in its HOME, and relative paths
 * miss. */
static struct allowance for_working_directory(const struct intent *intent,
					      const struct trace_call *call)
{
	const char *given = call->path.given;
	auto_free char *cwd = getcwd(NULL, 0);

	if (call->attempt.errnum != ENOENT || !cwd || intent->workdir || !given || !*given ||
	    *given == '/' || !text_path_within(call->attempt.path, MEANING_HOME) ||
	    text_equal(meaning_workdir(intent, cwd), cwd) || access(given, F_OK) < 0)
		return none;
	return line(want_of(&call->attempt, true) == WANT_READ ? "ro" : "rw", cwd);
}

struct allowance allowance_for_failure(const struct intent *intent, const struct trace_call *call)
{
	const struct attempt *attempt = &call->attempt;
	struct allowance found = none;
	int errnum = attempt->errnum;

	if (errnum == EPERM || errnum == ENOSYS || errnum == EAFNOSUPPORT)
		found = allowance_for_call(intent, attempt->call, allowance_is_guarded(attempt));
	if (!found.key && attempt_address(attempt).port >= 0)
		return for_address(intent, attempt);
	/* With a root of its own, the host's file of the same name is another file. */
	if (found.key || intent->root || (errnum != ENOENT && errnum != EROFS && errnum != EACCES))
		return found;
	if (call->path2.resolved && *attempt->path2 == '/' && !attempt_is(attempt, "mount"))
		found = for_path(intent, attempt, attempt->path2);
	if (!found.key && call->path.resolved && *attempt->path == '/')
		found = for_path(intent, attempt, attempt->path);
	return found.key ? found : for_working_directory(intent, call);
}
