// SPDX-License-Identifier: 0BSD
/* Restrictions on how much the workload may use. Every test is bounded, in case its limit is not.
 */
#include <sys/sysinfo.h>

#include "base/alloc.h"
#include "base/size.h"
#include "routes/verify/receipt/matrix.h"

enum { MOST_TASKS = 1024, EXTRA_TASKS = 4 };

#define MOST_MEMORY (2 * GIB)
#define EXTRA_MEMORY (16 * MIB)

static uint64_t asked_of(const struct intent *intent, enum cgroup_resource resource)
{
	return resource == CGROUP_MEMORY ? intent->memory_bytes
	       : resource == CGROUP_PIDS ? intent->pids
					 : intent->cpu_millis;
}

static void aim_memory(const struct setup *setup, struct check *check)
{
	uint64_t limit = setup->intent->memory_bytes;
	struct sysinfo machine = { 0 };

	sysinfo(&machine);
	if (!setup_wants(setup, CONTROL_MEMORY))
		return;
	if (!setup_shares_kernel(setup)) {
		check->untested =
			"Under another kernel, running out would end the test's witness too.";
	} else if (limit > MOST_MEMORY ||
		   limit > (uint64_t)machine.totalram * machine.mem_unit / 4) {
		check->untested =
			"A limit past 2 GiB, or past a quarter of this machine's memory, is not exhausted.";
	} else {
		check->crossing = (struct crossing){ .kind = CROSSING_HOG,
						     .amount = (int64_t)(limit + EXTRA_MEMORY) };
		check->twin =
			(struct crossing){ .kind = CROSSING_HOG, .amount = (int64_t)(limit / 4) };
	}
}

static void aim_pids(const struct setup *setup, struct check *check)
{
	if (!setup_wants(setup, CONTROL_PIDS))
		return;
	if (setup->intent->pids > MOST_TASKS) {
		check->untested = "A limit past 1,024 tasks is not exhausted.";
	} else {
		check->crossing =
			(struct crossing){ .kind = CROSSING_FORK,
					   .amount = (int64_t)setup->intent->pids + EXTRA_TASKS };
		check->twin = (struct crossing){ .kind = CROSSING_FORK, .amount = 1 };
	}
}

static void read_limit(const struct setup *setup, const struct check *check,
		       const struct facts *facts, struct reading *out)
{
	enum cgroup_resource resource = check->restriction->which;
	const struct limit_facts *limits = &facts->limits;
	uint64_t most = setup->intent && asked_of(setup->intent, resource)
				? asked_of(setup->intent, resource)
				: CGROUP_UNLIMITED - 1;
	auto_free char *value = cgroup_limit_format(resource, limits->values[resource]);

	/* There the limits bind the whole machine, from outside. */
	if (setup->intent && !setup_shares_kernel(setup) &&
	    (resource != CGROUP_PIDS || setup->intent->isolation != ISOLATION_GUEST_KERNEL))
		reading_set(out, BEARING_UNKNOWN, "not read under another kernel");
	else if (!limits->known[resource])
		reading_set(out, BEARING_UNKNOWN, "its %s cgroup is out of sight",
			    cgroup_resource_name(resource));
	else if (!*limits->files[resource])
		reading_set(out, BEARING_BROKEN, "no cgroup in sight sets a limit");
	else
		reading_set(out, limits->values[resource] <= most ? BEARING_HOLDS : BEARING_BROKEN,
			    "%s, in %s", value, limits->files[resource]);
}

static void read_io(const struct setup *setup, UNUSED const struct check *check,
		    const struct facts *facts, struct reading *out)
{
	uint64_t rate = facts->limits.io_bytes_per_s;

	if (!setup_shares_kernel(setup) || !facts->limits.io_known)
		reading_set(out, BEARING_UNKNOWN, "its io cgroup is out of sight");
	else if (!rate)
		reading_set(out, BEARING_BROKEN, "its own cgroup sets no limit");
	else
		reading_set(out,
			    !setup->intent || rate <= setup->intent->io_bytes_per_s
				    ? BEARING_HOLDS
				    : BEARING_BROKEN,
			    "writes of %s a second", size_format(rate).text);
}

static void each_if_set(const struct setup *setup, const struct restriction *row,
			struct strlist *out)
{
	if (row->stage == STAGE_TIMEOUT ? setup->intent->timeout_ms
					: setup->intent->max_output_bytes)
		strlist_add(out, intent_get(setup->intent, row->key));
}

#define SLOWS "This slows the workload down, and refuses no operation."

const struct restriction limit_restrictions[] = {
	{ "cgroup.memory", "cgroup", "Its memory is limited",
	  "cat /proc/self/cgroup  # outside: heptad inspect PID --show cgroup", .key = "memory",
	  .controls = BY(MEMORY), .causes = "cgroup-memory", .stage = STAGE_EXHAUSTION,
	  .needs_outside = true, .which = CGROUP_MEMORY, .aim = aim_memory, .read = read_limit },
	{ "cgroup.pids", "cgroup", "The number of its tasks is limited",
	  "cat /proc/self/cgroup  # outside: heptad inspect PID --show cgroup", .key = "pids",
	  .controls = BY(PIDS), .causes = "cgroup-pids", .stage = STAGE_EXHAUSTION,
	  .needs_outside = true, .which = CGROUP_PIDS, .aim = aim_pids, .read = read_limit },
	{ "cgroup.cpu", "cgroup", "Its CPU time is limited", "time timeout 2 sha1sum /dev/zero",
	  .key = "cpu", .controls = BY(CPU), .untested = SLOWS, .which = CGROUP_CPU,
	  .read = read_limit },
	{ "cgroup.io", "cgroup", "Its disk traffic is limited",
	  "dd if=/dev/zero of=FILE bs=1M count=8 oflag=direct", .key = "io", .controls = BY(IO),
	  .untested = SLOWS, .read = read_io },
	{ "limits.timeout", "cgroup", "It is killed after {} seconds", "sleep infinity",
	  .key = "timeout", .always = "heptad's supervisor", .even_in_chroot = true,
	  .stage = STAGE_TIMEOUT, .needs_outside = true, .each = each_if_set },
	{ "limits.max-output", "cgroup", "It is killed once its output passes {}", "yes",
	  .key = "max-output", .always = "heptad's supervisor", .even_in_chroot = true,
	  .stage = STAGE_OUTPUT, .needs_outside = true, .each = each_if_set },
	{ 0 },
};
