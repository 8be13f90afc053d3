// SPDX-License-Identifier: 0BSD
/* The device plane, in stages: driver, node, creating a node, open, and a request. */
#include <linux/fuse.h>
#include <linux/if_tun.h>
#include <linux/kvm.h>
#include <linux/loop.h>
#include <linux/major.h>
#include <linux/random.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/file.h"
#include "base/names.h"
#include "probes/planes/trial.h"

struct device {
	const char *path;
	unsigned int major, minor;
	const char *list, *entry; /* where the kernel lists its driver, and as what */
	const char *request_name;
	unsigned long request;
	int provokes; /* the errno that the request is meant to get, or 0 */
};

#define REQUEST(name) .request_name = #name, .request = (name)
#define MISC(minor, name) MISC_MAJOR, minor, "/proc/misc", #minor " " name "\n"

static const struct device kvm_device = { "/dev/kvm", MISC(232, "kvm"),
					  REQUEST(KVM_GET_API_VERSION) },
			   tun_device = { "/dev/net/tun", MISC(200, "tun"),
					  REQUEST(TUNGETFEATURES) },
			   fuse_device = { "/dev/fuse", MISC(229, "fuse"),
					   REQUEST(FUSE_DEV_IOC_CLONE), EFAULT },
			   loop_device = { "/dev/loop-control", MISC(237, "loop-control"),
					   REQUEST(LOOP_CTL_REMOVE), ENODEV },
			   ptmx_device = { "/dev/ptmx",	    TTYAUX_MAJOR, 2,
					   "/proc/devices", " ptm\n",	  REQUEST(TIOCGPTN) },
			   null_device = { "/dev/null", MEM_MAJOR, 3, "/proc/devices",
					   .entry = " mem\n" },
			   urandom_device = { "/dev/urandom",  MEM_MAJOR, 9,
					      "/proc/devices", " mem\n",  REQUEST(RNDGETENTCNT) };

static void read_driver(struct trial *trial)
{
	const struct device *device = trial->probe->data;
	auto_strbuf struct strbuf list = { 0 };
	struct error err;

	trial_begin(trial, "driver %u:%u in %s", device->major, device->minor, device->list);
	if (file_read(AT_FDCWD, device->list, MIB, &list, &err) < 0) {
		trial->out->errnum = err.errnum;
		trial_conclude(trial, RESULT_UNKNOWN, "the list cannot be read");
	} else if (strstr(strbuf_text(&list), device->entry)) {
		trial_conclude(trial, RESULT_ALLOWED, "registered");
	} else {
		trial_conclude(trial, RESULT_ABSENT, "not registered");
	}
}

static void read_node(struct trial *trial)
{
	const struct device *device = trial->probe->data;
	struct stat node;

	if (!TRY(trial, stat(device->path, &node), "stat(\"%s\")", device->path))
		return;
	if (!S_ISCHR(node.st_mode))
		trial_conclude(trial, RESULT_ABSENT, "it is not a character device");
	else if (node.st_rdev != makedev(device->major, device->minor))
		trial_conclude(trial, RESULT_ABSENT, "it is another device, %u:%u",
			       major(node.st_rdev), minor(node.st_rdev));
	else
		trial_value(trial, "%04o %u:%u", node.st_mode & 07777, node.st_uid, node.st_gid);
}

/* The node has mode 0 and is gone at once. Only EPERM is about the node rather than the folder. */
static void try_mknod(struct trial *trial)
{
	static const char *const folders[] = { "/dev/shm", "/tmp", "/var/tmp" };
	const struct device *device = trial->probe->data;
	char name[64];

	for (size_t i = 0; i < ARRAY_LEN(folders); i++) {
		trial_begin(trial, "mknod(c %u:%u)", device->major, device->minor);
		if (!trial_scratch_name(trial, folders[i], name))
			continue;
		if (TRY_CALL(trial, SYS_mknodat, AT_FDCWD, POINTER(name), S_IFCHR,
			     makedev(device->major, device->minor)) == 0)
			unlink(name);
		if (trial->out->errnum == 0 || trial->out->errnum == EPERM)
			return;
	}
	trial_conclude(trial, RESULT_UNKNOWN, "no temporary folder takes a new file (%s)",
		       errno_name(trial->out->errnum));
}

static void try_open(struct trial *trial)
{
	const struct device *device = trial->probe->data;
	int flags = O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC;

	trial_begin(trial, "open(\"%s\", O_RDWR)", device->path);
	if (!trial_would_load(trial, device->list, device->entry))
		trial_errno(trial, trial_hold(trial, open(device->path, flags)) < 0 ? errno : 0);
}

static void try_ioctl(struct trial *trial)
{
	/* Neither an address nor the number of a loop device, which has 20 bits. */
	const uint64_t nothing = 0xffffffff7fffffff;
	const struct device *device = trial->probe->data;
	uint64_t answer = 0;
	uint64_t argument = _IOC_DIR(device->request) == _IOC_NONE ? 0 : POINTER(&answer);

	trial_begin(trial, "ioctl(%s, %s)", device->path, device->request_name);
	TRY_CALL(trial, SYS_ioctl, trial->fd, device->request,
		 device->provokes ? nothing : argument);
	if (device->provokes)
		trial_expect(trial, device->provokes);
}

static void try_write(struct trial *trial)
{
	TRY(trial, write(trial->fd, "", 1), "write(/dev/null)");
}

// clang-format off
#define OPEN_ROWS(name)                                                                            \
	{ "device." #name ".driver", "Does the kernel have the " #name " driver?", read_driver,    \
	  .data = &name##_device },                                                                \
	{ "device." #name ".node", "Is the " #name " node in /dev?", read_node,                    \
	  .data = &name##_device },                                                                \
	{ "device." #name ".mknod", "Can a " #name " node be created?", try_mknod,                 \
	  .data = &name##_device },                                                                \
	{ "device." #name ".open", "Can the " #name " node be opened?", try_open,                  \
	  "device." #name ".node", .data = &name##_device }
#define DEVICE_ROWS(name)                                                                          \
	OPEN_ROWS(name),                                                                           \
	{ "device." #name ".ioctl", "Does the " #name " driver answer a request?", try_ioctl,      \
	  "device." #name ".open", .data = &name##_device }
// clang-format on

static const struct probe device_probes[] = {
	DEVICE_ROWS(kvm),
	DEVICE_ROWS(fuse),
	DEVICE_ROWS(tun),
	DEVICE_ROWS(loop),
	DEVICE_ROWS(ptmx),
	DEVICE_ROWS(urandom),
	OPEN_ROWS(null),
	{ "device.null.write", "Does /dev/null take a write?", try_write,
	  .needs = "device.null.open" },
};

const struct probe_group device_group = { PLANE_DEVICE, GROUP_HARMLESS, PROBE_ROWS(device_probes) };
