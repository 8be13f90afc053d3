// SPDX-License-Identifier: 0BSD
/* The syscall plane: a filter's answer, or a call that the kernel does not have. */
#include <string.h>
#include <sys/socket.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "probes/arch.h"
#include "probes/discriminators/discriminator.h"
#include "probes/shadow.h"

static int own_filter_count(void)
{
	auto_close int dir = pid_dir_open(0, NULL);
	auto_status struct status status = { 0 };

	return status_read(dir, &status, NULL) < 0 ? STATUS_UNKNOWN : status.seccomp_filters;
}

/* Runs the filters that the tracer copied. False if the actor has others that we did not see. */
static bool ask_copies(const struct scene *scene, const struct seccomp_data *call,
		       struct shadow_answer *out)
{
	const struct actor *actor = &scene->actor;
	auto_free struct bpf_program *programs = NULL;
	size_t count = 0;

	for (const struct layer *layer = actor->layers; layer; layer = layer->older)
		if (layer->filter.count)
			*ARRAY_PUSH(programs, count) = layer->filter;

	uint32_t action = bpf_evaluate_stack(programs, count, call).action;
	uint32_t kind = action & SECCOMP_RET_ACTION_FULL;
	*out = (struct shadow_answer){ .verdict = SHADOW_PASSES,
				       .errnum = action & SECCOMP_RET_DATA };
	if (kind == SECCOMP_RET_ERRNO)
		out->verdict = SHADOW_ERRNO;
	else if (kind == SECCOMP_RET_KILL_PROCESS || kind == SECCOMP_RET_KILL_THREAD ||
		 kind == SECCOMP_RET_TRAP)
		out->verdict = SHADOW_KILLS;
	else if (!bpf_action_allows(action))
		*out = (struct shadow_answer){ .reason =
						       "a filter hands the call to a supervisor" };

	int inherited = actor->has_our_walls ? own_filter_count() : 0;
	if (actor->status.seccomp_filters == STATUS_UNKNOWN || inherited == STATUS_UNKNOWN)
		return actor->has_our_walls;
	return actor->status.seccomp_filters == inherited + (int)count;
}

/* What all the actor's filters, taken together, do with the attempt's call and these arguments. */
static struct shadow_answer ask_filters(const struct scene *scene, const uint64_t args[6])
{
	uint32_t arch = scene->compat ? ARCH_COMPAT : ARCH_NATIVE;
	struct seccomp_data call = { .nr = arch_call_number(arch, scene->attempt.call),
				     .arch = arch };
	struct shadow_answer copies, inherited = { .verdict = SHADOW_PASSES };

	if (scene->actor.status.seccomp_mode == 0)
		return inherited;
	if (call.nr < 0)
		return (struct shadow_answer){ .reason = "the call's number is not known" };
	memcpy(call.args, args, sizeof(call.args));
	if (!ask_copies(scene, &call, &copies))
		return (struct shadow_answer){
			.reason = "it has a filter whose rules cannot be read"
		};
	if (scene->actor.has_our_walls && scene->compat && shadow_filter_present())
		inherited = (struct shadow_answer){
			.reason = "inherited filters cannot be asked about 32-bit calls"
		};
	else if (scene->actor.has_our_walls)
		inherited = shadow_ask(call.nr, args);
	/* A kill outranks an errno, and between two errnos the newer filter's counts. */
	return inherited.verdict == SHADOW_KILLS || copies.verdict == SHADOW_PASSES ? inherited
										    : copies;
}

static bool has_filter(const struct scene *scene)
{
	return scene->actor.status.seccomp_mode == STATUS_UNKNOWN
		       ? shadow_filter_present()
		       : scene->actor.status.seccomp_mode;
}

enum { FEW_CALLS = 6 };

/* Adds every call that the inherited filters answer in this way. */
static void list_answered(enum shadow_verdict verdict, int errnum, struct strlist *out)
{
	auto_free struct shadow_call *calls = xcalloc(ARCH_CALL_LIMIT, sizeof(*calls));
	auto_free struct shadow_answer *answers = xcalloc(ARCH_CALL_LIMIT, sizeof(*answers));
	char name[32];
	size_t count = 0;

	/* The kernel lets the calls of its own uprobes past every filter, so those cannot be
	 * shadowed. */
	for (int number = 0; number < ARCH_CALL_LIMIT; number++)
		if (arch_call_name(ARCH_NATIVE, number, name) &&
		    !text_among(name, "uprobe uretprobe"))
			calls[count++].number = number;
	shadow_ask_all(calls, count, answers);
	for (size_t i = 0; i < count; i++)
		if (answers[i].verdict == verdict &&
		    (verdict != SHADOW_ERRNO || answers[i].errnum == errnum) &&
		    arch_call_name(ARCH_NATIVE, calls[i].number, name))
			strlist_add(out, name);
}

/* With an errno and no call, the filter is asked about every call. */
static void seccomp_any_call(const struct scene *scene, struct verdict *out)
{
	auto_strlist struct strlist refused = { 0 };

	if (!scene->attempt.errnum || !scene->actor.has_our_walls || !has_filter(scene))
		return;
	list_answered(SHADOW_ERRNO, scene->attempt.errnum, &refused);

	auto_free char *list = refused.count > FEW_CALLS ? xasprintf("%zu calls", refused.count)
							 : strlist_join(&refused, ", ");
	if (refused.count)
		verdict_set(
			out, refused.count > FEW_CALLS ? WALL_SUSPECTED : WALL_INDICATED,
			scene->attempt.errnum,
			"a seccomp filter answers %s with %s; the text does not say which call failed",
			list, errno_name(scene->attempt.errnum));
	if (refused.count == 1)
		verdict_detail(out, DETAIL_CALL, "%s", refused.items[0]);
}

static void add_family(uint64_t family, struct strbuf *out)
{
	static const char *const names[AF_MAX] = {
		[AF_UNIX] = "AF_UNIX",		 [AF_INET] = "AF_INET",	    [AF_INET6] = "AF_INET6",
		[AF_NETLINK] = "AF_NETLINK",	 [AF_PACKET] = "AF_PACKET", [AF_CAN] = "AF_CAN",
		[AF_BLUETOOTH] = "AF_BLUETOOTH", [AF_ALG] = "AF_ALG",	    [AF_VSOCK] = "AF_VSOCK",
	};

	if (family < AF_MAX && names[family])
		strbuf_puts(out, names[family]);
}

/* Those that the filters refuse, if they would pass the call without any. */
static void add_namespaces(const struct scene *scene, struct strbuf *out)
{
	uint64_t asked = scene->attempt.args[0], plain = asked, args[6];

	memcpy(args, scene->attempt.args, sizeof(args));
	for (enum namespace_kind kind = 0; kind < NAMESPACE_KINDS; kind++)
		plain &= ~(uint64_t)namespace_kinds[kind].flag;
	args[0] = plain;
	if (plain == asked || ask_filters(scene, args).verdict != SHADOW_PASSES)
		return;
	for (enum namespace_kind kind = 0; kind < NAMESPACE_KINDS; kind++) {
		args[0] = plain | (asked & namespace_kinds[kind].flag);
		if (args[0] != plain && ask_filters(scene, args).verdict != SHADOW_PASSES)
			strbuf_join(out, " ", namespace_kinds[kind].name);
	}
}

/* A rule on an argument is not lifted by allowing the call. A pasted call's arguments are guesses.
 */
static void name_argument(const struct scene *scene, struct verdict *out)
{
	auto_strbuf struct strbuf argument = { 0 };

	if (scene->reported)
		return;
	if (scene_failed(scene, "socket", EAFNOSUPPORT))
		add_family(scene->attempt.args[0], &argument);
	else if (text_among(scene->attempt.call, "unshare clone"))
		add_namespaces(scene, &argument);
	if (argument.len)
		verdict_detail(out, DETAIL_ARGUMENT, "%s", argument.data);
}

static void seccomp_errno(const struct scene *scene, struct verdict *out)
{
	const struct attempt *attempt = &scene->attempt;

	if (!attempt->call[0])
		return seccomp_any_call(scene, out);
	/* These results were made after the call had run. */
	if (attempt->signo || attempt->netlink || attempt->short_write || scene->aftermath)
		return;

	struct shadow_answer answer = ask_filters(scene, attempt->args);
	if (answer.verdict == SHADOW_ERRNO && answer.errnum) {
		verdict_set(out, WALL_MEASURED, answer.errnum,
			    "a seccomp filter answers %s with %s before the kernel runs it",
			    attempt->call, errno_name(answer.errnum));
		strlist_addf(&out->evidence,
			     "the filters were asked about %s, and the call was never run",
			     scene->reported ? "the call with typical arguments"
					     : "this very call and its arguments");
		name_argument(scene, out);
	} else if (answer.verdict != SHADOW_UNKNOWN ||
		   (answer.passes_or_enosys && attempt->errnum != ENOSYS)) {
		if (has_filter(scene))
			verdict_absent(out, "the seccomp filters let %s through", attempt->call);
		else
			verdict_absent(out, "the process has no seccomp filter");
	} else {
		verdict_unknown(out, "%s", answer.reason);
	}
}

/* The fatal call was not seen, but a short list of those that kill narrows it down. A filter that
 * keeps heptad from tracing has the debugger's calls on that list, and few programs make them. */
static void name_fatal_calls(struct verdict *out)
{
	auto_strlist struct strlist fatal = { 0 }, everyday = { 0 };

	list_answered(SHADOW_KILLS, 0, &fatal);
	if (!fatal.count || fatal.count > FEW_CALLS)
		return;

	auto_free char *list = strlist_join(&fatal, ", ");
	strlist_addf(&out->evidence, "the call was not seen; the filter kills for %s", list);
	for (size_t i = 0; i < fatal.count; i++)
		if (fatal.count == 1 ||
		    !text_among(fatal.items[i], "ptrace process_vm_readv process_vm_writev"))
			strlist_add(&everyday, fatal.items[i]);
	if (everyday.count == 1)
		verdict_detail(out, DETAIL_CALL, "%s", everyday.items[0]);
}

static void seccomp_kill(const struct scene *scene, struct verdict *out)
{
	const struct attempt *attempt = &scene->attempt;

	if (attempt->signo != SIGSYS)
		return;

	struct shadow_answer answer =
		attempt->call[0] ? ask_filters(scene, attempt->args) : (struct shadow_answer){ 0 };
	if (answer.verdict == SHADOW_KILLS)
		verdict_set(out, WALL_MEASURED, 0, "a seccomp filter answers %s with SIGSYS",
			    attempt->call);
	else if (has_filter(scene) && answer.verdict == SHADOW_UNKNOWN)
		verdict_set(out, WALL_INDICATED, 0,
			    "the process has a seccomp filter, and died of SIGSYS");
	else if (scene->reported)
		verdict_set(out, WALL_INDICATED, 0,
			    "SIGSYS hardly ever comes from anything but a seccomp filter");
	else
		verdict_absent(out, "no filter kills for %s", attempt->call);
	if (!attempt->call[0] && scene->reported && scene->actor.has_our_walls && has_filter(scene))
		name_fatal_calls(out);
}

static void syscall_unimplemented(const struct scene *scene, struct verdict *out)
{
	const char *call = scene->attempt.call[0] ? scene->attempt.call : "the call";
	int errnum = scene->attempt.errnum;
	bool partial = errnum == EOPNOTSUPP || errnum == EINVAL || errnum == ENOPROTOOPT ||
		       errnum == ENOTTY || errnum == EPERM;
	bool family =
		scene_is(scene, "socket") &&
		(errnum == EAFNOSUPPORT || errnum == EPROTONOSUPPORT || errnum == ESOCKTNOSUPPORT);

	if (errnum == ENOSYS)
		verdict_set(out, WALL_DEDUCED, ENOSYS, "%s answered %s with ENOSYS",
			    scene->actor.in_gvisor ? "gVisor, which stands in for the kernel,"
						   : "the kernel itself",
			    call);
	else if (family)
		verdict_set(out, WALL_SUSPECTED, errnum,
			    "the kernel has no such socket family or protocol");
	else if (partial && scene->actor.in_gvisor && !(errnum == EPERM && scene->place.path))
		verdict_set(out, WALL_SUSPECTED, errnum,
			    "this is gVisor, which answers so for the parts of %s that it lacks",
			    call);
}

const struct discriminator syscall_discriminators[] = {
	{ .name = "seccomp-errno", .ask = seccomp_errno, .late = true },
	{ .name = "seccomp-kill", .ask = seccomp_kill, .late = true },
	{ .name = "syscall-unimplemented", .ask = syscall_unimplemented, .late = true },
	{ 0 },
};
