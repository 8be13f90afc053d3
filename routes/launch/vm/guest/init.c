// SPDX-License-Identifier: 0BSD
/* heptad as a guest's init. What comes before FRAME_READY is paid for once, in the snapshot. */
#include "routes/launch/vm/guest/init.h"

#include <linux/random.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/file.h"
#include "routes/launch/vm/console.h"
#include "routes/launch/vm/guest/files.h"
#include "routes/launch/vm/guest/network.h"
#include "routes/launch/vm/guest/serve.h"
#include "routes/launch/vm/initramfs.h"

/* Port 1 of the first virtio device. */
#define PORT "/dev/vport0p1"

bool guest_is_init(void)
{
	return getpid() == 1 && access(INITRAMFS_MODULES, F_OK) == 0;
}

static int load_modules(struct error *err)
{
	for (int i = 0;; i++) {
		auto_free char *path = xasprintf(INITRAMFS_MODULES "/%d", i);
		auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);

		if (fd < 0)
			return 0;
		if (syscall(SYS_finit_module, fd, "", 0) < 0)
			return error_set(err, errno, "cannot load module %d", i);
		unlink(path);
	}
}

/* The driver learns of its ports from the host, some time after it has loaded. */
static int open_port(struct error *err)
{
	auto_close int changes = inotify_init1(IN_CLOEXEC);
	char events[1024];
	int port;

	if (mount("dev", "/dev", "devtmpfs", 0, NULL) < 0 ||
	    inotify_add_watch(changes, "/dev", IN_CREATE) < 0)
		return error_set(err, errno, "cannot watch /dev");
	while ((port = open(PORT, O_RDWR | O_CLOEXEC)) < 0)
		if (errno != ENOENT || read(changes, events, sizeof(events)) < 0)
			return error_set(err, errno, PORT);
	return port;
}

static int receive_job(struct channel *channel, struct job *out, struct error *err)
{
	struct frame frame;
	int found;

	/* The port still blocks, so this write also waits until the host's end is connected. */
	channel_put(channel, FRAME_READY, NULL, 0);
	if (channel_send(channel) < 0)
		return error_set(err, errno, PORT);
	while ((found = channel_next(channel, &frame, err)) == 0)
		if (!channel_receive(channel))
			return error_set(err, 0, "the host is gone");
	if (found < 0)
		return -1;
	if (frame.type != FRAME_JOB)
		return error_set(err, 0, "the host sent no job");
	return job_decode(frame.data, frame.len, out, err);
}

static int become_unique(const struct job_numbers *numbers, struct error *err)
{
	struct {
		int bits, bytes;
		unsigned char data[sizeof(numbers->entropy)];
	} pool = { 8 * sizeof(pool.data), sizeof(pool.data), { 0 } };
	auto_close int random = open("/dev/urandom", O_WRONLY | O_CLOEXEC);

	memcpy(pool.data, numbers->entropy, sizeof(pool.data));
	if (ioctl(random, RNDADDENTROPY, &pool) < 0 || ioctl(random, RNDRESEEDCRNG) < 0)
		return error_set(err, errno, "cannot reseed the kernel");
	if (clock_settime(CLOCK_REALTIME, &numbers->now) < 0)
		return error_set(err, errno, "cannot set the clock");
	return 0;
}

static int boot(struct channel *channel, struct job *job, struct error *err)
{
	signal(SIGPIPE, SIG_IGN);
	umask(0);
	if (load_modules(err) < 0 || (channel->fd = open_port(err)) < 0 || files_prepare(err) < 0 ||
	    network_prepare(err) < 0 || receive_job(channel, job, err) < 0)
		return -1;
	return fcntl(channel->fd, F_SETFL, O_NONBLOCK) < 0 ? error_set(err, errno, PORT) : 0;
}

_Noreturn void guest_init(void)
{
	struct channel channel = { .fd = -1, .peer = FRAME_FROM_HOST };
	struct job job = { 0 };
	struct error err;

	if (boot(&channel, &job, &err) < 0) {
		/* The kernel answers with a panic, which ends QEMU. */
		dprintf(STDERR_FILENO, CONSOLE_INIT "%s\n", err.text);
		tcdrain(STDERR_FILENO);
		_exit(1);
	}
	if (become_unique(&job.numbers, &err) < 0 || files_place(&job.layout, &err) < 0 ||
	    (job.numbers.network && network_connect(&err) < 0) ||
	    serve_job(&channel, &job, &err) < 0)
		channel_put(&channel, FRAME_FAILED, err.text, strlen(err.text));

	/* Powering off would lose what is still on its way, so the host ends us once it has all. */
	fcntl(channel.fd, F_SETFL, 0);
	channel_send(&channel);
	for (;;)
		pause();
}
