// SPDX-License-Identifier: 0BSD
/* Compiles a call policy into one program of four parts, each passing on to the next:
 *
 *	recent calls	which libseccomp cannot name, and whose numbers are the same everywhere
 *	denials		whole calls
 *	guards		arguments of the calls that are allowed in part
 *	allow-list	whatever is not on it gets ENOSYS
 *
 * The last three are separate because libseccomp cannot say "allow this call, except when", nor
 * give 32-bit socketcall two answers. */
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/arch.h"
#include "routes/launch/filter.h"
#include "routes/launch/filter_table.h"

enum { OPTIMIZE_AS_TREE = 2, SOCKET_TYPE_MASK = 0xf, PROTOCOL_SMC = 256, PROTOCOL_MPTCP = 262 };

/* The call is refused when (argument & mask) == value. Masks stay within 32 bits, because the
 * kernel ignores the upper half of an int, and a filter that does not can be walked around. */
static const struct guard {
	const char *calls;
	enum call_option option;
	unsigned argument;
	uint32_t mask, value;
	int errnum;
} guards[] = {
	{ "clone unshare", 0, 0, CLONE_NEWUSER, CLONE_NEWUSER, EPERM },
	{ "ioctl", 0, 1, UINT32_MAX, TIOCSTI, EPERM },
	{ "ioctl", 0, 1, UINT32_MAX, TIOCLINUX, EPERM },
	/* One of a pair of datagram sockets can still send to any address. */
	{ "socketpair", CALLS_NO_SOCKETS, 1, SOCKET_TYPE_MASK, SOCK_DGRAM, EPERM },
	{ "socketpair", CALLS_NO_SOCKETS, 1, SOCKET_TYPE_MASK, SOCK_RAW, EPERM },
	/* These reach a TCP port without Landlock's check. */
	{ "socket", CALLS_PLAIN_TCP, 2, UINT32_MAX, PROTOCOL_MPTCP, EAFNOSUPPORT },
	{ "socket", CALLS_PLAIN_TCP, 2, UINT32_MAX, PROTOCOL_SMC, EAFNOSUPPORT },
	{ "sendmsg", CALLS_PLAIN_TCP, 2, MSG_FASTOPEN, MSG_FASTOPEN, EOPNOTSUPP },
	{ "sendto sendmmsg", CALLS_PLAIN_TCP, 3, MSG_FASTOPEN, MSG_FASTOPEN, EOPNOTSUPP },
	/* A setuid program left in root's folder would be root for whoever ran it. */
	{ "chmod fchmod creat mknod", CALLS_NO_SETID, 1, S_ISUID, S_ISUID, EPERM },
	{ "chmod fchmod creat mknod", CALLS_NO_SETID, 1, S_ISGID, S_ISGID, EPERM },
	{ "fchmodat open mknodat", CALLS_NO_SETID, 2, S_ISUID, S_ISUID, EPERM },
	{ "fchmodat open mknodat", CALLS_NO_SETID, 2, S_ISGID, S_ISGID, EPERM },
	{ "openat", CALLS_NO_SETID, 3, S_ISUID, S_ISUID, EPERM },
	{ "openat", CALLS_NO_SETID, 3, S_ISGID, S_ISGID, EPERM },
};

struct compiler {
	const struct call_policy *policy;
	const struct bpf_program *tabled; /* leave out what its tables answer; may be NULL */
	struct strbuf *recent;
	scmp_filter_ctx denials, guards, allow_list;
	int failure; /* the first negative errno from libseccomp */
};

static void note(struct compiler *compiler, int result)
{
	if (result < 0 && !compiler->failure)
		compiler->failure = result;
}

static void refuse_when(struct compiler *compiler, int call, int errnum, struct scmp_arg_cmp when)
{
	note(compiler, seccomp_rule_add(compiler->guards, SCMP_ACT_ERRNO(errnum), call, 1, when));
}

/* Other families, such as vsock, ignore network namespaces or load modules. */
static void guard_families(struct compiler *compiler, int call)
{
	int last = compiler->policy->options & CALLS_PACKET ? AF_PACKET : AF_NETLINK;

	for (int family = AF_INET + 1; family < AF_NETLINK; family++)
		if (family != AF_INET6)
			refuse_when(compiler, call, EAFNOSUPPORT, SCMP_A0(SCMP_CMP_EQ, family));
	refuse_when(compiler, call, EAFNOSUPPORT, SCMP_A0(SCMP_CMP_GT, last));
}

static void guard_call(struct compiler *compiler, const char *name, int call)
{
	for (const struct guard *guard = guards; guard < guards + ARRAY_LEN(guards); guard++)
		if (!(guard->option & ~compiler->policy->options) && text_among(name, guard->calls))
			refuse_when(compiler, call, guard->errnum,
				    SCMP_CMP(guard->argument, SCMP_CMP_MASKED_EQ, guard->mask,
					     guard->value));
	if (text_equal(name, "socket"))
		guard_families(compiler, call);
}

static void add_recent(struct compiler *compiler, int number, enum call_verdict verdict)
{
	const struct sock_filter code[] = {
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K,
			 verdict == CALL_ALLOWED ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO(EPERM)),
	};

	strbuf_add(compiler->recent, code, sizeof(code));
}

static void add_call(struct compiler *compiler, const char *name)
{
	enum call_verdict verdict = call_policy_verdict(compiler->policy, name);
	int call = seccomp_syscall_resolve_name(name);

	/* libseccomp gives a multiplexer one rule for each call that it stands for. */
	if (verdict == CALL_UNKNOWN ||
	    (verdict == CALL_GUARDED && text_among(name, "socketcall ipc")))
		return;
	if (call == __NR_SCMP_ERROR) {
		add_recent(compiler, arch_call_number(ARCH_NATIVE, name), verdict);
		return;
	}
	if (verdict == CALL_DENIED)
		note(compiler, seccomp_rule_add(compiler->denials, SCMP_ACT_ERRNO(EPERM), call, 0));
	else
		note(compiler, seccomp_rule_add(compiler->allow_list, SCMP_ACT_ALLOW, call, 0));
	if (verdict == CALL_GUARDED)
		guard_call(compiler, name, call);
}

/* Whether tables answer the call by each of its numbers, a multiplexer's included. */
static bool is_tabled(const struct bpf_program *whole, const char *name)
{
	static const uint32_t arches[] = { ARCH_NATIVE, ARCH_COMPAT };

	for (size_t i = 0; i < ARRAY_LEN(arches); i++) {
		int own = arch_call_number(arches[i], name);
		int shared = seccomp_syscall_resolve_name_rewrite(arches[i], name);

		if ((own >= 0 && !filter_table_answers(whole, arches[i], own)) ||
		    (shared >= 0 && !filter_table_answers(whole, arches[i], shared)))
			return false;
	}
	return true;
}

static void add_calls(struct compiler *compiler)
{
	/* Calls that have no number below ARCH_CALL_LIMIT. */
	auto_strlist struct strlist names = { 0 };
	char name[32];

	strlist_split(&names, "send recv cacheflush set_tls", " ");
	for (int number = 0; number < ARCH_CALL_LIMIT; number++) {
		if (arch_call_name(ARCH_NATIVE, number, name))
			strlist_add_once(&names, name);
		if (arch_call_name(ARCH_COMPAT, number, name))
			strlist_add_once(&names, name);
	}
	for (size_t i = 0; i < names.count; i++)
		if (!compiler->tabled || !is_tabled(compiler->tabled, names.items[i]))
			add_call(compiler, names.items[i]);
}

static scmp_filter_ctx begin(struct compiler *compiler, uint32_t otherwise)
{
	scmp_filter_ctx context = seccomp_init(otherwise);

	note(compiler, seccomp_arch_add(context, ARCH_COMPAT));
	note(compiler, seccomp_attr_set(context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS)));
	note(compiler, seccomp_attr_set(context, SCMP_FLTATR_CTL_OPTIMIZE, OPTIMIZE_AS_TREE));
	return context;
}

/* Appends the context's program, and releases the context. */
static void export(struct compiler *compiler, scmp_filter_ctx context, struct strbuf *out)
{
	auto_close int fd = memfd_create("filter", MFD_CLOEXEC);

	note(compiler, fd < 0 ? -errno : seccomp_export_bpf(context, fd));
	if (lseek(fd, 0, SEEK_SET) < 0 || file_read_fd(fd, MIB, out, NULL) < 0)
		note(compiler, -EIO);
	seccomp_release(context);
}

/* The same, but where that program would allow, it goes on to the next. */
static void export_passing(struct compiler *compiler, scmp_filter_ctx context, struct strbuf *out)
{
	size_t start = out->len / sizeof(struct sock_filter);

	export(compiler, context, out);
	struct sock_filter *code = (struct sock_filter *)out->data;
	for (size_t i = start, end = out->len / sizeof(*code); i < end; i++)
		if (code[i].code == (BPF_RET | BPF_K) && code[i].k == SCMP_ACT_ALLOW)
			code[i] = (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA, end - i - 1);
}

/* Appends the four parts. With `tabled`, only for the calls that its tables pass on. */
static int compile(const struct call_policy *policy, const struct bpf_program *tabled,
		   struct strbuf *out, struct error *err)
{
	static const struct sock_filter head[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ARCH_NATIVE, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ARCH_COMPAT, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SCMP_ACT_ERRNO(ENOSYS)),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
	};
	struct compiler compiler = { .policy = policy, .tabled = tabled, .recent = out };

	/* libseccomp exports only to a file, and takes a short write for a whole one. */
	if (!file_size_allowed(BPF_MAXINSNS * sizeof(*head)))
		return error_set(err, 0,
				 "compiling the seccomp filter needs an RLIMIT_FSIZE of 32 KiB");
	strbuf_add(out, head, sizeof(head));
	compiler.denials = begin(&compiler, SCMP_ACT_ALLOW);
	compiler.guards = begin(&compiler, SCMP_ACT_ALLOW);
	compiler.allow_list = begin(&compiler, SCMP_ACT_ERRNO(ENOSYS));
	add_calls(&compiler);
	export_passing(&compiler, compiler.denials, out);
	export_passing(&compiler, compiler.guards, out);
	export(&compiler, compiler.allow_list, out);
	if (compiler.failure)
		return error_set(err, -compiler.failure, "cannot compile the seccomp filter");
	return 0;
}

static struct filter filter_from(const struct strbuf *program)
{
	return (struct filter){ xmemdup(program->data, program->len),
				program->len / sizeof(struct sock_filter) };
}

int filter_compile(const struct call_policy *policy, struct filter *out, struct error *err)
{
	auto_strbuf struct strbuf program = { 0 };

	if (compile(policy, NULL, &program, err) < 0)
		return -1;
	*out = filter_from(&program);
	return 0;
}

int filter_shorten(const struct call_policy *policy, struct filter *filter, struct error *err)
{
	struct bpf_program whole = { filter->code, filter->length };
	auto_strbuf struct strbuf program = { 0 };

	if (!filter_table_add(&whole, ARCH_NATIVE, &program) ||
	    !filter_table_add(&whole, ARCH_COMPAT, &program))
		return 0;
	if (compile(policy, &whole, &program, err) < 0)
		return -1;
	free(filter->code);
	*filter = filter_from(&program);
	return 0;
}

#ifdef __SANITIZE_ADDRESS__
/* libseccomp 2.5.4 loses a few nodes when one rule absorbs another, as on socketcall. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
	return "leak:libseccomp.so\n";
}
#endif
