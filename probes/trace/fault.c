// SPDX-License-Identifier: 0BSD
/* Failures that the user asks for. */
#include "probes/trace/fault.h"

#include <string.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/strbuf.h"
#include "base/text.h"

/* The C library chooses among these, so the first name of each line stands for all of it. */
static const char *const families[] = {
	"access faccessat faccessat2",
	"chmod fchmodat fchmodat2",
	"chown lchown fchownat chown32 lchown32",
	"execve execveat",
	"fork vfork clone clone3",
	"link linkat",
	"mkdir mkdirat",
	"mknod mknodat",
	"open openat openat2 creat",
	"readlink readlinkat",
	"rename renameat renameat2",
	"stat lstat newfstatat statx stat64 lstat64 fstatat64",
	"symlink symlinkat",
	"unlink unlinkat",
};

static int parse_call(char *name, struct fault *out, struct error *err)
{
	struct suggestion near = { .word = name };
	auto_strlist struct strlist known = { 0 };
	char one[32];

	text_lower(name);
	for (size_t i = 0; i < ARRAY_LEN(families); i++) {
		if (text_starts(families[i], name) && families[i][strlen(name)] == ' ' &&
		    !strchr(name, ' ')) {
			strlist_split(&out->calls, families[i], " ");
			return 0;
		}
	}
	for (int number = 0; number < 2 * ARCH_CALL_LIMIT; number++)
		if (arch_call_name(number < ARCH_CALL_LIMIT ? ARCH_NATIVE : ARCH_COMPAT,
				   number % ARCH_CALL_LIMIT, one))
			strlist_add(&known, one);
	if (strlist_has(&known, name)) {
		strlist_add(&out->calls, name);
		return 0;
	}
	for (size_t i = 0; i < known.count; i++)
		suggestion_offer(&near, known.items[i]);
	if (near.best)
		return error_set(err, 0, "unknown call '%s' (did you mean %s?)", name, near.best);
	return error_set(err, 0, "unknown call '%s'", name);
}

static int parse_errno(const char *name, struct fault *out, struct error *err)
{
	struct suggestion near = { .word = name };
	uint64_t number;

	out->errnum = text_to_u64(name, &number) && number <= ERRNO_LAST ? (int)number
									 : errno_from_name(name);
	if (out->errnum)
		return 0;
	for (int errnum = 1; errnum <= ERRNO_LAST; errnum++)
		suggestion_offer(&near, errno_name(errnum));
	if (near.best)
		return error_set(err, 0, "unknown errno '%s' (did you mean %s?)", name, near.best);
	return error_set(err, 0, "unknown errno '%s'", name);
}

/* The file need not exist yet, so the links of its folder are followed too. */
static int parse_path(const char *path, struct fault *out, struct error *err)
{
	auto_free char *cwd = *path == '/' ? xstrdup("") : getcwd(NULL, 0);
	auto_strlist struct strlist parts = { 0 };
	auto_strbuf struct strbuf written = { 0 };
	auto_strbuf struct strbuf real = { 0 };

	if (!*path)
		return error_set(err, 0, "the path after the colon is empty");
	if (!cwd)
		return error_set(err, errno, "cannot tell where '%s' is", path);
	if (!strpbrk(call_shape(out->calls.items[0])->arguments, "pf"))
		return error_set(err, 0, "%s names no path that heptad can read",
				 out->calls.items[0]);
	strlist_split(&parts, cwd, "/");
	strlist_split(&parts, path, "/");
	for (size_t i = 0; i < parts.count; i++) {
		if (text_equal(parts.items[i], "."))
			continue;
		strbuf_printf(&written, "/%s", parts.items[i]);
		strbuf_printf(&real, "/%s", parts.items[i]);

		auto_free char *followed = realpath(real.data, NULL);
		if (followed) {
			real.len = 0;
			strbuf_puts(&real, followed[1] ? followed : "");
		}
	}
	strlist_add(&out->paths, written.len ? written.data : "/");
	strlist_add_once(&out->paths, real.len ? real.data : "/");
	return 0;
}

int fault_parse(const char *text, struct fault *out, struct error *err)
{
	auto_free char *copy = xstrdup(text);
	char *rest = copy;
	char *call = strsep(&rest, "=");
	char *errnum = strsep(&rest, ":");

	*out = (struct fault){ .text = xstrdup(text) };
	if (!errnum)
		return error_set(err, 0,
				 "expected CALL=ERRNO or CALL=ERRNO:PATH, as in open=EACCES");
	if (parse_call(text_trim(call), out, err) < 0 ||
	    parse_errno(text_trim(errnum), out, err) < 0)
		return -1;
	return rest ? parse_path(rest, out, err) : 0;
}

static bool names_path(const struct fault *fault, struct locus *locus, const char *path,
		       bool follow)
{
	struct stat ours, theirs;

	for (size_t i = 0; path && i < fault->paths.count; i++)
		if (text_path_within(path, fault->paths.items[i]))
			return true;
	/* The same file under another name. */
	return path && stat(fault->paths.items[0], &ours) == 0 &&
	       locus_stat(locus, path, follow, &theirs) && ours.st_dev == theirs.st_dev &&
	       ours.st_ino == theirs.st_ino;
}

bool fault_matches(const struct fault *fault, struct locus *locus, const struct trace_call *call)
{
	const struct attempt *attempt = &call->attempt;

	if (!strlist_has(&fault->calls, attempt->call))
		return false;
	return !fault->paths.count ||
	       names_path(fault, locus, attempt->path, attempt_follows(attempt)) ||
	       names_path(fault, locus, attempt->path2, false);
}

void fault_free(struct fault *fault)
{
	free(fault->text);
	strlist_free(&fault->calls);
	strlist_free(&fault->paths);
	*fault = (struct fault){ 0 };
}
