// SPDX-License-Identifier: 0BSD
/* The resource plane: limits, and what is left under them. Only a limit that refuses now is denied.
 */
#include <inttypes.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/statvfs.h>

#include "base/child.h"
#include "base/file.h"
#include "base/size.h"
#include "probes/planes/trial.h"
#include "probes/state/cgroups.h"
#include "probes/state/rlimits.h"

/* Here running short is the very thing that is measured. */
static void shortage_is_denial(struct trial *trial)
{
	if (trial->out->result == RESULT_UNKNOWN && trial->out->errnum)
		trial_conclude(trial, RESULT_DENIED, "%s", "");
}

static void try_fork(struct trial *trial)
{
	struct error err = { 0 };

	trial_begin(trial, "fork()");
	/* To fork again from a child would ask for room for two. */
	pid_t pid = trial->in_child ? -1 : child_fork(CHILD_THROWAWAY, &err);
	if (pid == 0)
		_exit(0);
	child_kill(pid);
	trial_errno(trial, err.errnum);
	shortage_is_denial(trial);
}

static void read_rlimit(struct trial *trial)
{
	int resource = (int)trial->probe->number;
	struct rlimit limit;

	/* The probe's child has given up core dumps, so that limit must come from its parent. */
	pid_t whose = resource == RLIMIT_CORE && trial->in_child ? getppid() : 0;
	if (!TRY(trial, prlimit(whose, resource, NULL, &limit), "%s", rlimit_name(resource))) {
		trial_unread(trial, trial->out->errnum);
		return;
	}

	auto_free char *soft = rlimit_format(resource, limit.rlim_cur);
	auto_free char *hard = rlimit_format(resource, limit.rlim_max);
	if (limit.rlim_cur == limit.rlim_max)
		trial_value(trial, "%s", soft);
	else
		trial_value(trial, "%s (hard %s)", soft, hard);
}

static bool find_cgroup(struct trial *trial, const char *controller, struct cgroup *out)
{
	auto_strbuf struct strbuf membership = { 0 };
	const struct mount_table *mounts = trial_mounts(trial);
	struct error err;

	if (!mounts)
		return false;
	if (file_read(trial->self, "cgroup", MIB, &membership, &err) == 0 &&
	    cgroup_locate(strbuf_text(&membership), mounts, controller, out, &err) == 0)
		return true;
	trial_conclude(trial, RESULT_UNKNOWN, "%s", err.text);
	return false;
}

static void read_cgroup_version(struct trial *trial)
{
	struct cgroup cgroup;

	trial_begin(trial, "the version of the memory cgroup");
	if (find_cgroup(trial, "memory", &cgroup))
		trial_value(trial, "%d", cgroup.version);
}

static void read_cgroup_limit(struct trial *trial)
{
	enum cgroup_resource resource = trial->probe->number;
	struct cgroup_limit limit;
	struct cgroup cgroup;
	struct error err;

	trial_begin(trial, "the cgroup's %s limit", cgroup_resource_name(resource));
	if (!find_cgroup(trial, cgroup_resource_name(resource), &cgroup))
		return;
	if (cgroup_limit_tightest(&cgroup, resource, &limit, &err) < 0) {
		trial_conclude(trial, RESULT_UNKNOWN, "%s", err.text);
		return;
	}

	auto_free char *value = cgroup_limit_format(resource, limit.value);
	auto_free char *used = cgroup_limit_format(resource, limit.used);
	auto_strbuf struct strbuf detail = { 0 };
	if (resource != CGROUP_CPU)
		strbuf_printf(&detail, "%s in use", used);
	if (limit.hidden_above)
		strbuf_join(&detail, "; ", "a tighter limit may sit out of sight");
	if (limit.file[0])
		strbuf_join(&detail, "; set by ", limit.file);
	trial_value(trial, "%s", limit.value == CGROUP_UNLIMITED ? "none in sight" : value);
	trial_conclude(trial, RESULT_ALLOWED, "%s", strbuf_text(&detail));
}

static void read_cgroup_access(struct trial *trial)
{
	struct cgroup cgroup;

	trial_begin(trial, "access(our memory cgroup, W_OK)");
	if (find_cgroup(trial, "memory", &cgroup))
		trial_errno(trial, access(cgroup.dir, W_OK) < 0 ? errno : 0);
}

static void read_space(struct trial *trial)
{
	const char *folder = trial->probe->subject;
	bool inodes = trial->probe->number;
	struct statvfs fs;

	if (!TRY(trial, statvfs(folder, &fs), "free %s in %s", inodes ? "inodes" : "space",
		 folder)) {
		if (trial->out->result == RESULT_DENIED)
			trial_unread(trial, trial->out->errnum);
		return;
	}

	uint64_t total = inodes ? fs.f_files : fs.f_blocks;
	uint64_t left = inodes ? fs.f_favail : fs.f_bavail;
	enum result result = left ? RESULT_ALLOWED : RESULT_DENIED;
	/* gVisor's tmpfs claims exabytes. */
	if (total == 0 || (!inodes && total > (GIB << 30) / (fs.f_frsize | 1)))
		trial_conclude(trial, RESULT_ALLOWED, "no stated limit");
	else if (inodes)
		trial_conclude(trial, result, "%" PRIu64 " free", left);
	else
		trial_conclude(trial, result, "%s free", size_format(left * fs.f_frsize).text);
}

// clang-format off
#define RLIMIT_ROW(name, limit, prose)                                                             \
	{ "resource.rlimit." name, "What is the limit on " prose "?", read_rlimit, .number = (limit) }
#define CGROUP_ROW(name, resource, prose)                                                          \
	{ "resource.cgroup." name, "What is the lowest cgroup limit on " prose "?",                \
	  read_cgroup_limit, .number = (resource) }
#define SPACE_ROWS(name, folder)                                                                   \
	{ "resource.blocks." name, "Is there free space in " folder "?", read_space,               \
	  .subject = (folder) },                                                                   \
	{ "resource.inodes." name, "Are there free inodes in " folder "?", read_space,             \
	  .subject = (folder), .number = true }
#define TUNABLE_ROW(folder, name, question)                                                        \
	SYSCTL_ROW("resource.sysctl." name, folder "/" name, question)
// clang-format on

static const struct probe state_probes[] = {
	{ "resource.fork", "Can another process be started?", .run = try_fork },
	{ "resource.cgroup.version", "Which cgroup version governs memory?",
	  .run = read_cgroup_version },
	CGROUP_ROW("memory", CGROUP_MEMORY, "memory"),
	CGROUP_ROW("pids", CGROUP_PIDS, "tasks"),
	CGROUP_ROW("cpu", CGROUP_CPU, "CPU time"),
	{ "resource.cgroup.writable", "Does our cgroup's mode and mount let us write there?",
	  .run = read_cgroup_access },
	RLIMIT_ROW("nofile", RLIMIT_NOFILE, "open files"),
	RLIMIT_ROW("nproc", RLIMIT_NPROC, "this user's tasks"),
	RLIMIT_ROW("as", RLIMIT_AS, "address space"),
	RLIMIT_ROW("data", RLIMIT_DATA, "private writable memory"),
	RLIMIT_ROW("stack", RLIMIT_STACK, "the stack"),
	RLIMIT_ROW("fsize", RLIMIT_FSIZE, "a file's size"),
	RLIMIT_ROW("cpu", RLIMIT_CPU, "CPU time"),
	RLIMIT_ROW("core", RLIMIT_CORE, "core dumps"),
	RLIMIT_ROW("memlock", RLIMIT_MEMLOCK, "locked memory"),
	RLIMIT_ROW("sigpending", RLIMIT_SIGPENDING, "queued signals"),
	RLIMIT_ROW("msgqueue", RLIMIT_MSGQUEUE, "message queues"),
	RLIMIT_ROW("nice", RLIMIT_NICE, "raising priority"),
	RLIMIT_ROW("rtprio", RLIMIT_RTPRIO, "real-time priority"),
	RLIMIT_ROW("rttime", RLIMIT_RTTIME, "real-time CPU time"),
	SPACE_ROWS("root", "/"),
	SPACE_ROWS("cwd", "."),
	SPACE_ROWS("tmp", "/tmp"),
	SPACE_ROWS("shm", "/dev/shm"),
	TUNABLE_ROW("kernel", "pid_max", "What is the highest pid?"),
	TUNABLE_ROW("kernel", "threads-max", "How many tasks may the machine have?"),
	TUNABLE_ROW("kernel", "shmmax", "How large may a System V segment be?"),
	TUNABLE_ROW("kernel", "perf_event_paranoid", "Who may use performance counters?"),
	TUNABLE_ROW("kernel", "unprivileged_bpf_disabled", "Is BPF kept from ordinary users?"),
	TUNABLE_ROW("kernel", "io_uring_disabled", "Is io_uring switched off?"),
	TUNABLE_ROW("kernel", "dmesg_restrict", "Is the kernel's log kept from ordinary users?"),
	TUNABLE_ROW("fs", "file-max", "How many files may the machine have open?"),
	TUNABLE_ROW("fs", "nr_open", "How high can RLIMIT_NOFILE go?"),
	TUNABLE_ROW("fs", "aio-max-nr", "How many asynchronous requests may there be?"),
	TUNABLE_ROW("fs", "mount-max", "How many mounts may a namespace hold?"),
	TUNABLE_ROW("fs/inotify", "max_user_instances",
		    "How many inotify instances may a user have?"),
	TUNABLE_ROW("fs/inotify", "max_user_watches", "How many inotify watches may a user have?"),
	TUNABLE_ROW("vm", "max_map_count", "How many mappings may a process have?"),
	TUNABLE_ROW("vm", "overcommit_memory", "Is memory promised beyond what there is?"),
	TUNABLE_ROW("vm", "unprivileged_userfaultfd", "May ordinary users use userfaultfd?"),
};

const struct probe_group resource_state_group = { PLANE_RESOURCE, GROUP_READS,
						  PROBE_ROWS(state_probes) };

static void try_mapping(struct trial *trial)
{
	size_t size = trial->probe->number;
	bool locked = size < MIB;

	trial_begin(trial, "mmap(%s%s)", size_format(size).text, locked ? ", MAP_LOCKED" : "");
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | (locked ? MAP_LOCKED : 0), -1, 0);

	if (trial_errno(trial, memory == MAP_FAILED ? errno : 0))
		munmap(memory, size);
	shortage_is_denial(trial);
}

static void try_real_time(struct trial *trial)
{
	const struct sched_param lowest = { .sched_priority = 1 }, normal = { 0 };

	trial_begin(trial, "sched_setscheduler(SCHED_FIFO)");
	if (TRY_CALL(trial, SYS_sched_setscheduler, 0, SCHED_FIFO, POINTER(&lowest)) == 0)
		sched_setscheduler(0, SCHED_OTHER, &normal);
	trial_absent_if(trial, EINVAL);
}

static const struct probe resource_probes[] = {
	{ "resource.memory.reserve", "Can 64 MiB of address space be reserved?", try_mapping,
	  .number = 64 * MIB },
	{ "resource.memory.lock", "Can memory be locked?", try_mapping, .number = 4 * KIB },
	{ "resource.realtime", "Can a process be scheduled in real time?", .run = try_real_time },
};

const struct probe_group resource_group = { PLANE_RESOURCE, GROUP_HARMLESS,
					    PROBE_ROWS(resource_probes) };
