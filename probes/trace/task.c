// SPDX-License-Identifier: 0BSD
/* From registers to a named call. */
#include "probes/trace/task.h"

#include <linux/net.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "probes/trace/tracee.h"

#define STAND_IN_CONTENT_LIMIT (64 * MIB)

/* What socketcall(2) stands for. send and recv are sendto and recvfrom without an address. */
static const struct {
	const char *name;
	size_t argument_count;
} socket_calls[] = {
	[SYS_SOCKET] = { "socket", 3 },
	[SYS_BIND] = { "bind", 3 },
	[SYS_CONNECT] = { "connect", 3 },
	[SYS_LISTEN] = { "listen", 2 },
	[SYS_ACCEPT] = { "accept", 3 },
	[SYS_GETSOCKNAME] = { "getsockname", 3 },
	[SYS_GETPEERNAME] = { "getpeername", 3 },
	[SYS_SOCKETPAIR] = { "socketpair", 4 },
	[SYS_SEND] = { "sendto", 4 },
	[SYS_RECV] = { "recvfrom", 4 },
	[SYS_SENDTO] = { "sendto", 6 },
	[SYS_RECVFROM] = { "recvfrom", 6 },
	[SYS_SHUTDOWN] = { "shutdown", 2 },
	[SYS_SETSOCKOPT] = { "setsockopt", 5 },
	[SYS_GETSOCKOPT] = { "getsockopt", 5 },
	[SYS_SENDMSG] = { "sendmsg", 3 },
	[SYS_RECVMSG] = { "recvmsg", 3 },
	[SYS_ACCEPT4] = { "accept4", 4 },
	[SYS_RECVMMSG] = { "recvmmsg", 5 },
	[SYS_SENDMMSG] = { "sendmmsg", 4 },
};

/* 32-bit calls that pass a 64-bit number in two registers, from argument `first` on. */
static const struct {
	const char *name;
	size_t first, count;
} split_calls[] = {
	{ "fallocate", 2, 2 },
	{ "ftruncate64", 1, 1 },
	{ "pwrite64", 3, 1 },
	{ "truncate64", 1, 1 },
};

const char *task_outliving_reason(const struct tracer_hooks *hooks)
{
	return hooks->never_let_go
		       ? "it outlived the command, and is killed before it changes anything"
		       : "it outlived the command";
}

/* Takes the arguments from an array in memory. If that cannot be read, the call has no shape. */
static void unpack(struct task *task, const char *name, uint64_t address, size_t count)
{
	uint32_t words[ARRAY_LEN(task->args)] = { 0 };
	size_t size = count * sizeof(*words);

	task->shape = call_shape("");
	if (tracee_read(task->tid, address, words, size) != size)
		return;
	for (size_t i = 0; i < ARRAY_LEN(words); i++)
		task->args[i] = words[i];
	task->call = name;
	task->shape = call_shape(name);
}

static void join_halves(struct task *task, size_t first, size_t count)
{
	size_t from = first + (ARCH_COMPAT_ALIGNS_PAIRS ? first % 2 : 0);

	for (size_t i = 0; i < count; i++, from += 2)
		task->args[first + i] = task->args[from] | task->args[from + 1] << 32;
}

static void translate_compat(struct task *task)
{
	for (size_t i = 0; i < ARRAY_LEN(task->args); i++)
		task->args[i] = (uint32_t)task->args[i];

	uint64_t first = task->args[0];
	if (text_equal(task->call, "socketcall") && first && first < ARRAY_LEN(socket_calls))
		unpack(task, socket_calls[first].name, task->args[1],
		       socket_calls[first].argument_count);
	else if (text_equal(task->call, "mmap"))
		unpack(task, "mmap", first, 6);
	for (size_t i = 0; i < ARRAY_LEN(split_calls); i++)
		if (text_equal(task->call, split_calls[i].name))
			join_halves(task, split_calls[i].first, split_calls[i].count);
}

void task_begin_call(struct task *task, const struct arch_registers *call, struct call_table *table)
{
	task->arch = call->arch;
	task->number = call->number;
	memcpy(task->args, call->args, sizeof(task->args));
	task->in_call = true;
	task->trapped = false;
	task->stand_in = (struct stand_in){ .content = -1 };
	if (call->number >= ARCH_CALL_LIMIT) {
		arch_call_name(call->arch, call->number, task->unlisted_name);
		task->call = task->unlisted_name;
		task->shape = call_shape("");
		return;
	}

	struct known_call *known = &table->calls[call->arch != ARCH_NATIVE][call->number];
	if (!known->shape) {
		arch_call_name(call->arch, call->number, known->name);
		known->shape = call_shape(known->name);
	}
	task->call = known->name;
	task->shape = known->shape;
	if (call->arch != ARCH_NATIVE)
		translate_compat(task);
}

void task_decode(const struct task *task, struct attempt *out)
{
	tracee_decode(task->tid, task->call, task->arch != ARCH_NATIVE, task->args, out);
}

void task_fill_stand_in(const struct task *task, int fd)
{
	char block[16 * KIB];

	for (off_t at = 0; task->stand_in.content >= 0 && at < (off_t)STAND_IN_CONTENT_LIMIT;) {
		ssize_t got = pread(task->stand_in.content, block, sizeof(block), at);

		if (got <= 0 || pwrite(fd, block, got, at) != got)
			break;
		at += got;
	}
}
