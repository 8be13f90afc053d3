// SPDX-License-Identifier: 0BSD
/* The virtual machine that an intent calls for, and QEMU's command line for it. */
#include "routes/launch/vm/machine.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/size.h"
#include "base/text.h"
#include "probes/arch.h"
#include "probes/report.h"
#include "routes/launch/record.h"
#include "routes/launch/vm/initramfs.h"
#include "routes/launch/vm/jail.h"

enum {
	DEFAULT_MEMORY = 512 * MIB,
	KERNEL_MEMORY = 160 * MIB, /* beyond the workload's limit */
	MEMORY_STEP = 128 * MIB,   /* so that limits near each other share a snapshot */
	CPU_LIMIT = 16,
	SHARES_A_SLOT = 8, /* a PCI slot's functions. Slots are filled, for the same reason. */
	FIRST_SHARE_SLOT = 4,
};

/* With panic=-1 and -no-reboot, a panic ends QEMU. The guest's kernel is the workload's to break,
 * so its mitigations would guard nothing. The self-tests of its ciphers cost 0.6 s. */
static void add_kernel_arguments(struct strlist *out)
{
	const char *more = getenv("HEPTAD_VM_KERNEL_ARGS");

	strlist_addf(
		out,
		"console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests no_timer_check "
		"LD_LIBRARY_PATH=" INITRAMFS_LIBRARIES " rdinit=" INITRAMFS_INIT
		" %s -- vm " MACHINE_INIT_VERB,
		more ? more : "");
}

/* The CPU is asked first: a host can have a /dev/kvm that no hardware stands behind. */
static bool can_use_kvm(const struct intent *intent)
{
	auto_probe_report struct probe_report report = { 0 };
	struct caller caller = caller_self();
	struct stat node;

	if (text_equal(getenv("HEPTAD_VM_ACCEL"), "tcg") || stat("/dev/kvm", &node) < 0)
		return false;
	/* The probes speak for us, and QEMU may run as somebody else. */
	if (meaning_identity(intent, &caller).host_uid != caller.uid && !(node.st_mode & S_IWOTH))
		return false;
	probe_named((const char *[]){ "virtualization.kvm.cpu", NULL }, &report);
	if (!probe_report_allows(&report, "virtualization.kvm.cpu"))
		return false;
	probe_named((const char *[]){ "virtualization.kvm.vcpu", NULL }, &report);
	return probe_report_allows(&report, "virtualization.kvm.vcpu");
}

static void find_parts(const struct intent *intent, struct machine *out,
		       struct assessment *refusals)
{
	struct error err;

	out->qemu = path_find_program(MACHINE_QEMU);
	if (!out->qemu)
		assessment_refuse(
			refusals,
			&(struct obstacle){ .asked = "an emulator",
					    .detail = MACHINE_QEMU " is not on PATH",
					    .remedy = "sudo apt-get install qemu-system-x86" });
	if (kernel_find(intent->kernel, &out->kernel, &err) < 0)
		assessment_refuse(refusals, &(struct obstacle){ .asked = "a guest kernel",
								.detail = err.text,
								.remedy = "heptad vm setup" });
}

static void refuse_foreign(const struct intent *intent, struct assessment *refusals)
{
	if (intent->keep_fds.count)
		assessment_refuse(refusals,
				  &(struct obstacle){
					  .asked = "--keep-fd",
					  .detail = "only descriptors 0, 1 and 2 reach a guest" });
	if (intent->tcp_bind.count)
		assessment_refuse(
			refusals,
			&(struct obstacle){ .asked = "--tcp-bind",
					    .detail = "nothing outside can connect to a guest" });
}

void machine_make(const struct intent *intent, struct machine *out, struct assessment *refusals)
{
	uint64_t limit = meaning_wants(intent, CONTROL_MEMORY) ? intent->memory_bytes : 0;
	uint64_t millis = meaning_wants(intent, CONTROL_CPU) ? intent->cpu_millis : 1000;
	struct error err;

	*out = (struct machine){
		.jail = INTENT_DEFAULT,
		/* A sixteenth more, for what the kernel keeps about each page. */
		.memory_bytes = limit ? roundup(limit + limit / 16 + KERNEL_MEMORY, MEMORY_STEP)
				      : DEFAULT_MEMORY,
		.cpus = MIN(howmany(millis, 1000), CPU_LIMIT),
		.network = intent->host_network,
	};
	if (!text_equal(ARCH_NAME, "x86_64")) {
		assessment_refuse(
			refusals,
			&(struct obstacle){
				.asked = "a guest that runs the host's programs",
				.detail = "guests are x86_64, and this host is " ARCH_NAME });
		return;
	}
	find_parts(intent, out, refusals);
	refuse_foreign(intent, refusals);
	out->kvm = can_use_kvm(intent);
	if (jail_make(intent, out->qemu, out->kvm, &out->jail, &err) < 0)
		assessment_refuse(refusals, &(struct obstacle){ .asked = "a jail for QEMU",
								.detail = err.text });
	layout_make(intent, meaning_wants(&out->jail, CONTROL_MOUNT_NAMESPACE), &out->layout,
		    refusals);
}

static size_t share_devices(const struct machine *machine)
{
	return roundup(machine->layout.share_count, SHARES_A_SLOT);
}

/* All that a guest can tell about its machine, and so all that a snapshot depends on. */
static void add_hardware(const struct machine *machine, struct strlist *out)
{
	strlist_split(out,
		      "-nodefaults -no-user-config -display none -no-reboot "
		      "-machine pc,usb=off,vmport=off,dump-guest-core=off -serial stdio "
		      "-device virtio-serial-pci,addr=2,max_ports=2 "
		      "-device virtserialport,chardev=port,nr=1",
		      " ");
	/* Emulated, five-level paging and `rep movsb` are slower than doing without. */
	strlist_split(out,
		      machine->kvm ? "-accel kvm -cpu host"
				   : "-accel tcg,tb-size=256 -cpu max,la57=off,erms=off",
		      " ");
	strlist_add(out, "-m");
	strlist_addf(out, "%" PRIu64 "M", machine->memory_bytes >> 20);
	strlist_add(out, "-smp");
	strlist_addf(out, "%u", machine->cpus);
	if (machine->network)
		strlist_split(out,
			      "-netdev user,id=net,ipv6=off "
			      "-device virtio-net-pci,netdev=net,addr=3,romfile=",
			      " ");
	for (size_t i = 0; i < share_devices(machine); i++) {
		strlist_add(out, "-device");
		strlist_addf(
			out,
			"virtio-9p-pci,fsdev=s%zu,mount_tag=s%zu,addr=%zx.%zu,multifunction=on", i,
			i, FIRST_SHARE_SLOT + i / SHARES_A_SLOT, i % SHARES_A_SLOT);
	}
}

static void add_shares(const struct machine *machine, struct strlist *out)
{
	const struct layout *layout = &machine->layout;

	for (size_t i = 0; i < share_devices(machine); i++) {
		/* A spare device repeats the first share, read-only. */
		struct share share = i < layout->share_count
					     ? layout->shares[i]
					     : (struct share){ layout->shares[0].path, false };
		auto_strbuf struct strbuf path = { 0 };

		/* In an option's value, QEMU reads two commas as one. */
		for (const char *at = share.path; *at; at++)
			strbuf_add(&path, *at == ',' ? ",," : at, *at == ',' ? 2 : 1);
		strlist_add(out, "-fsdev");
		strlist_addf(
			out,
			"local,id=s%zu,security_model=none,multidevs=remap,readonly=%s,path=%s", i,
			share.writable ? "off" : "on", strbuf_text(&path));
	}
}

void machine_command(const struct machine *machine, const struct machine_fds *fds,
		     struct strlist *out)
{
	auto_free char *joints =
		xasprintf("-sandbox on,obsolete=deny,elevateprivileges=deny,spawn=deny "
			  "-chardev socket,id=port,fd=%d -chardev socket,id=monitor,fd=%d "
			  "-mon monitor,mode=control",
			  fds->port, fds->monitor);

	strlist_add(out, machine->qemu);
	strlist_split(out, joints, " ");
	add_hardware(machine, out);
	add_shares(machine, out);
	if (fds->incoming >= 0) {
		/* The stream names the ROM that loaded the kernel, which was one of these. */
		strlist_split(out, "-option-rom pvh.bin -option-rom linuxboot_dma.bin -incoming",
			      " ");
		strlist_addf(out, "fd:%d", fds->incoming);
		return;
	}
	strlist_add(out, "-kernel");
	strlist_addf(out, "/proc/self/fd/%d", fds->kernel);
	strlist_add(out, "-initrd");
	strlist_addf(out, "/proc/self/fd/%d", fds->initramfs);
	strlist_add(out, "-append");
	add_kernel_arguments(out);
}

void machine_label(const struct machine *machine, struct boot_label *out)
{
	auto_strlist struct strlist parts = { 0 }, files = { 0 };

	strlist_add(&files, machine->qemu);
	strlist_add(&files, machine->kernel.image);
	strlist_addf(&files, "%s/modules.order", machine->kernel.modules);
	initramfs_sources(&files);
	for (size_t i = 0; i < files.count; i++) {
		struct stat file = { 0 };

		stat(files.items[i], &file);
		strlist_addf(&parts, "%ju:%jd:%jd.%ld", (uintmax_t)file.st_ino,
			     (intmax_t)file.st_size, (intmax_t)file.st_ctim.tv_sec,
			     file.st_ctim.tv_nsec);
	}
	add_hardware(machine, &parts);
	add_kernel_arguments(&parts);

	auto_free char *key = strlist_join(&parts, " ");
	memset(out, 0, sizeof(*out));
	snprintf(out->id, sizeof(out->id), "%016" PRIx64, boot_checksum(key, strlen(key)));
	text_copy(out->kernel, sizeof(out->kernel), machine->kernel.release);
	snprintf(out->machine, sizeof(out->machine), "%s, %u CPU%s, %s%s",
		 size_format(machine->memory_bytes).text, machine->cpus,
		 machine->cpus > 1 ? "s" : "", machine->network ? "network, " : "",
		 machine->kvm ? "KVM" : "TCG");
}

void machine_free(struct machine *machine)
{
	free(take_ptr(&machine->qemu));
	kernel_free(&machine->kernel);
	intent_free(&machine->jail);
	layout_free(&machine->layout);
}
