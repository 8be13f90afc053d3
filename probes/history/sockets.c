// SPDX-License-Identifier: 0BSD
/* Network failures that no call reports outright. */
#include "probes/history/sockets.h"

#include <linux/audit.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/uio.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/text.h"
#include "probes/arch.h"
#include "probes/trace/tracee.h"

static bool protocol_of(const struct task *task, char out[static 32])
{
	auto_close int dir = tracee_dir_open(task->tid);

	return tracee_socket_protocol(dir, (int)task->args[0], out);
}

static int socket_type_of(const struct task *task)
{
	char protocol[32];

	if (!protocol_of(task, protocol))
		return 0;
	return text_starts(protocol, "UDP")				       ? SOCK_DGRAM
	       : text_starts(protocol, "RAW") || text_starts(protocol, "PING") ? SOCK_RAW
									       : SOCK_STREAM;
}

static struct pending_socket *find(struct process *process, int fd)
{
	for (size_t i = 0; i < process->socket_count; i++)
		if (process->sockets[i].fd == fd)
			return &process->sockets[i];
	return NULL;
}

static struct pending_socket *remember(struct process *process, int fd,
				       const struct attempt *attempt)
{
	struct pending_socket *socket = find(process, fd);

	if (!socket)
		socket = find(process, -1);
	if (!socket)
		socket = process->socket_count < HISTORY_SOCKETS
				 ? ARRAY_PUSH(process->sockets, process->socket_count)
				 : &process->sockets[fd % HISTORY_SOCKETS];
	*socket = (struct pending_socket){ fd, *attempt, false };
	return socket;
}

static void record_late(struct history *history, struct process *process, pid_t tid,
			struct pending_socket *socket, int errnum)
{
	struct scene scene = { .attempt = socket->attempt, .aftermath = true };

	scene.attempt.errnum = errnum;
	socket->waiting = false;
	history_record(history, process, tid, &scene);
}

/* A peer has answered, so earlier tries for that port (another address, another resolver) are moot.
 */
static void record_answer(struct history *history, struct process *process,
			  struct pending_socket *socket)
{
	int port = attempt_address(&socket->attempt).port;

	if (!socket->waiting)
		return;
	for (size_t i = 0; i < process->socket_count; i++)
		if (attempt_address(&process->sockets[i].attempt).port == port)
			process->sockets[i].waiting = false;
	for_each_incident(history, incident)
		if (incident->process == process && incident->inquiry.scene.address.port == port &&
		    incident->inquiry.scene.effect != EFFECT_BIND)
			incident->recovered = true;
	history_progress(history, process);
}

/* A connect or a send: the two calls that name an address. */
static bool observe_addressed(struct history *history, struct process *process,
			      const struct task *task)
{
	struct pending_socket *socket = find(process, (int)task->args[0]);
	struct scene scene = { .compat = task->arch != ARCH_NATIVE };
	int errnum = task->result < 0 ? (int)-task->result : 0;
	bool connects = task->shape->effect == EFFECT_CONNECT;

	task_decode(task, &scene.attempt);
	if (!scene.attempt.address_len && socket) {
		scene.attempt.address = socket->attempt.address;
		scene.attempt.address_len = socket->attempt.address_len;
	}
	if (attempt_address(&scene.attempt).port < 0)
		return false;
	scene.attempt.socket_type =
		socket && !connects ? socket->attempt.socket_type : socket_type_of(task);

	bool stream = scene.attempt.socket_type == SOCK_STREAM;
	if (errnum == EINPROGRESS || errnum == EALREADY || errnum == EINTR || errnum == EAGAIN) {
		if (connects)
			remember(process, (int)task->args[0], &scene.attempt)->waiting = true;
	} else if (errnum && errnum != EISCONN && errnum != EPIPE) {
		if (socket)
			socket->waiting = false;
		scene.attempt.errnum = errnum;
		history_record(history, process, task->tid, &scene);
	} else if (connects || !socket || !stream) {
		socket = remember(process, (int)task->args[0], &scene.attempt);
		socket->waiting = stream || !connects;
	}
	if (stream && socket && (!errnum || errnum == EISCONN))
		record_answer(history, process, socket);
	return true;
}

static void observe_netlink(struct history *history, struct process *process,
			    const struct task *task)
{
	struct {
		struct nlmsghdr header;
		struct nlmsgerr error;
	} reply = { 0 };
	struct msghdr message = { 0 };
	struct iovec first = { (void *)task->args[1], 0 };
	char protocol[32];

	if (text_equal(task->call, "recvmsg")) {
		tracee_read(task->tid, task->args[1], &message, sizeof(message));
		first.iov_base = NULL;
		tracee_read(task->tid, (uintptr_t)message.msg_iov, &first, sizeof(first));
	}
	tracee_read(task->tid, (uintptr_t)first.iov_base, &reply, sizeof(reply));
	if (reply.header.nlmsg_type != NLMSG_ERROR || reply.error.error >= 0 ||
	    reply.error.error < -ERRNO_LAST || !protocol_of(task, protocol) ||
	    !text_equal(protocol, "NETLINK"))
		return;

	uint16_t request = reply.error.msg.nlmsg_type;
	struct scene scene = { .attempt = { .errnum = -reply.error.error, .netlink = true },
			       .aftermath = true };
	text_copy(scene.attempt.call, sizeof(scene.attempt.call), "sendmsg");
	scene.attempt.args[0] = task->args[0];
	if (request >= AUDIT_GET && request <= AUDIT_LAST_USER_MSG)
		scene.attempt.name = xstrdup("audit");
	history_record(history, process, task->tid, &scene);
}

bool sockets_observe(struct history *history, struct process *process, const struct task *task)
{
	enum effect effect = task->shape->effect;
	struct pending_socket *socket = find(process, (int)task->args[0]);
	int errnum = task->result < 0 ? (int)-task->result : 0;

	if (effect == EFFECT_CONNECT || effect == EFFECT_SEND ||
	    (socket && (int)task->args[0] >= 0 && text_among(task->call, "write writev")))
		return observe_addressed(history, process, task);
	if (!socket && task->result >= (int64_t)NLMSG_LENGTH(sizeof(struct nlmsgerr)) &&
	    effect == EFFECT_RECEIVE && task->arch == ARCH_NATIVE &&
	    text_among(task->call, "recvmsg recvfrom"))
		observe_netlink(history, process, task);
	if (!socket || socket->fd < 0)
		return false;

	if (text_equal(task->call, "close")) {
		if (socket->waiting)
			record_late(history, process, task->tid, socket, ETIMEDOUT);
		socket->fd = -1;
		return false;
	}
	if (text_equal(task->call, "getsockopt") && !errnum && task->args[1] == SOL_SOCKET &&
	    task->args[2] == SO_ERROR) {
		tracee_read(task->tid, task->args[3], &errnum, sizeof(errnum));
		/* No error may also mean "not yet", so only data or a peer's name shows success. */
		if (!errnum)
			return false;
	} else if (effect != EFFECT_RECEIVE && !(text_equal(task->call, "getpeername") && !errnum &&
						 socket->attempt.socket_type == SOCK_STREAM)) {
		return false;
	}
	if (!errnum)
		record_answer(history, process, socket);
	else if (errnum != EAGAIN && errnum != EINTR && socket->waiting)
		record_late(history, process, task->tid, socket, errnum);
	return true;
}

void sockets_abandon(struct history *history, struct process *process, pid_t tid)
{
	for (size_t i = 0; i < process->socket_count; i++)
		if (process->sockets[i].waiting)
			record_late(history, process, tid, &process->sockets[i], ETIMEDOUT);
}
