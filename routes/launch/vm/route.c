// SPDX-License-Identifier: 0BSD
/* The vm route: a host command under a kernel of its own. */
#include "routes/launch/vm/route.h"

#include <signal.h>

#include "routes/launch/vm/boot.h"
#include "routes/launch/vm/jail.h"
#include "routes/launch/vm/session.h"

static bool has_snapshot(const struct machine *machine)
{
	AUTO(boot_stream_close) struct boot_stream stream = { 0 };
	struct boot_label label;

	machine_label(machine, &label);
	return boot_snapshot_open(label.id, &stream);
}

static void describe(const struct machine *machine, struct assessment *out)
{
	struct boot_label label;
	struct error no_room;

	machine_label(machine, &label);
	strlist_addf(&out->notes, "Linux %s, with %s", label.kernel, label.machine);
	strlist_add(&out->notes, machine->kvm
					 ? "KVM: this path has not been tested on hardware"
					 : "TCG: the boundary is the QEMU process, not hardware");
	strlist_addf(&out->steps, "Start %s with -sandbox on, by the namespaces route",
		     machine->qemu);
	if (has_snapshot(machine))
		strlist_addf(&out->steps, "Resume snapshot %s, with fresh entropy and the time",
			     label.id);
	else if (boot_snapshot_room(&no_room) < 0)
		strlist_addf(&out->steps, "Boot %s; no snapshot is kept, since %s",
			     machine->kernel.image, no_room.text);
	else
		strlist_addf(&out->steps, "Boot %s, and keep a snapshot for later runs",
			     machine->kernel.image);
	for (size_t i = 0; i < machine->layout.share_count; i++)
		strlist_addf(&out->steps, "Share %s, %s", machine->layout.shares[i].path,
			     machine->layout.shares[i].writable ? "writable" : "read-only");
	if (machine->network)
		strlist_add(&out->steps, "Give the guest a way out, with the host's loopback "
					 "at " MACHINE_GATEWAY);
	strlist_add(&out->steps, "In the guest: set limits, ids, capabilities and no_new_privs, "
				 "and execute the command");
}

static void assess(const struct intent *intent, struct assessment *out)
{
	AUTO(machine_free) struct machine machine = { 0 };

	machine_make(intent, &machine, out);
	if (machine.jail.setting_count)
		jail_assess(&machine.jail, out);
	if (!out->obstacle_count)
		describe(&machine, out);
}

static int prepare(const struct intent *intent, struct machine *out, struct error *err)
{
	AUTO(assessment_free) struct assessment refusals = { .route = &vm_route };

	machine_make(intent, out, &refusals);
	return refusals.obstacle_count ? assessment_error(&refusals, err) : 0;
}

static void restore_sigpipe(struct sigaction *old)
{
	sigaction(SIGPIPE, old, NULL);
}

static int launch(const struct launch_request *request, struct launch_result *out,
		  struct error *err)
{
	AUTO(machine_free) struct machine machine = { 0 };
	AUTO(restore_sigpipe) struct sigaction old = { 0 };
	AUTO(qemu_free) struct qemu qemu = QEMU_NONE;

	sigaction(SIGPIPE, &(struct sigaction){ .sa_handler = SIG_IGN }, &old);
	if (request->before_exec || request->extra_fds.count)
		return error_set(err, 0, "a guest's processes are out of the host's reach");
	if (prepare(request->intent, &machine, err) < 0 || boot_guest(&machine, &qemu, err) < 0)
		return -1;
	return session_run(request, &machine, &qemu, out, err);
}

int vm_warm(const struct intent *intent, struct error *err)
{
	AUTO(machine_free) struct machine machine = { 0 };
	AUTO(qemu_free) struct qemu qemu = QEMU_NONE;

	if (prepare(intent, &machine, err) < 0)
		return -1;
	if (has_snapshot(&machine) || boot_snapshot_room(NULL) < 0)
		return 0;
	return boot_guest(&machine, &qemu, err);
}

const struct route vm_route = {
	.name = "vm",
	.isolation = ISOLATION_GUEST_KERNEL,
	.stops =
		"Attacks on the host kernel's system calls: a kernel of the workload's own answers "
		"them. Even root there sees only the granted files.",
	.does_not_stop =
		"A flaw in QEMU's devices or shared folders, which leads into QEMU's jail. "
		"Under TCG the boundary is that process, not hardware.",
	.needs =
		"QEMU and a kernel with its modules (heptad vm setup), on x86_64. No privilege and "
		"no KVM, but emulated code runs many times slower.",
	.assess = assess,
	.launch = launch,
};
