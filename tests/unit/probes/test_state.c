// SPDX-License-Identifier: 0BSD
/* The readers of /proc, and the BPF machine. */
#include "tests/unit/unit.h"

#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/file.h"
#include "base/tree.h"
#include "probes/state/processes.h"
#include "probes/state/snapshot.h"
#include "probes/state/sockets.h"

TEST(status_keeps_each_field_to_its_line)
{
	auto_status struct status status = { 0 };

	assert_int_equal(status_parse("Name:\tUid:\t9\nUid:\t1\t2\t3\t4\nGroups:\t\nNSpid:\t70\t1\n"
				      "VmSize:\t  8 kB\nCapEff:\t0000000000200000\n",
				      &status, NULL),
			 0);
	assert_int_equal(status.uid[ID_SAVED], 3);
	assert_int_equal(status.group_count, 0);
	assert_int_equal(status.ns_pids[1], 1);
	assert_int_equal(status.vm_size, 8192);
	assert_int_equal(status.seccomp_mode, STATUS_UNKNOWN);
	assert_true(status_has_cap(&status, CAPS_EFFECTIVE, CAP_SYS_ADMIN));
	assert_int_equal(status_parse("Name:\tx\n", &status, NULL), -1);
}

TEST(capability_names_go_both_ways)
{
	for (int cap = 0; cap < 64; cap++)
		assert_int_equal(capability_from_name(capability_name(cap).text), cap);
	assert_int_equal(capability_from_name("sys_admin"), CAP_SYS_ADMIN);
	assert_int_equal(capability_from_name("CAP_KILLER"), -1);
}

TEST(id_maps_go_both_ways)
{
	auto_idmap struct idmap map = { 0 };
	uint64_t seed = 5;

	assert_int_equal(idmap_parse("0 1000 1\n1 100000 65536\n", &map, NULL), 0);
	for (int i = 0; i < 1000; i++) {
		uint32_t inside = random_below(&seed, 70000), outside = 0, back = 0;

		assert_int_equal(idmap_to_outside(&map, inside, &outside), inside <= 65536);
		if (inside <= 65536)
			assert_true(idmap_to_inside(&map, outside, &back) && back == inside);
	}
}

TEST(a_covered_mount_is_never_the_answer)
{
	auto_mount_table struct mount_table table = { 0 };

	assert_int_equal(mount_table_parse("1 9 8:1 / / rw shared:4 - ext4 /dev/sda1 ro,x\n"
					   "2 1 0:2 / /a/b rw - tmpfs  rw\n"
					   "3 1 0:3 / /a ro,noexec - tmpfs t rw\n"
					   "4 3 0:4 / /a rw - tmpfs t rw\n"
					   "5 1 0:5 / /a\\040b rw - tmpfs t rw\n",
					   &table, NULL),
			 0);
	assert_int_equal(mount_by_path(&table, "/a/b/c")->id, 4);
	assert_int_equal(mount_by_path(&table, "/ab")->id, 1);
	assert_int_equal(mount_by_path(&table, "/a b")->id, 5);
	assert_int_equal(mount_by_id(&table, 3)->flags, MS_RDONLY | MS_NOEXEC);
	assert_int_equal(mount_by_id(&table, 1)->peer_group, 4);
	assert_true(mount_is_read_only(mount_by_id(&table, 1)));
}

TEST(both_ways_of_finding_covered_mounts_agree)
{
	static const char *const steps[] = { "", "/a", "/b", "/a/b" };
	uint64_t seed = 21;

	for (int round = 0; round < 300; round++) {
		auto_mount_table struct mount_table table = { 0 };
		auto_strlist struct strlist points = { 0 };
		auto_strbuf struct strbuf text = { 0 };

		strlist_add(&points, "");
		strbuf_puts(&text, "0 99 0:1 / / rw - tmpfs t rw\n");
		for (int id = 1; id < 12; id++) {
			int parent = (int)random_below(&seed, id);

			strlist_addf(&points, "%s%s", points.items[parent],
				     steps[random_below(&seed, 4)]);
			strbuf_printf(&text, "%d %d 0:1 / %s rw - tmpfs t rw\n", id, parent,
				      *points.items[id] ? points.items[id] : "/");
		}
		assert_int_equal(mount_table_parse(text.data, &table, NULL), 0);
		auto_free bool *in_reach = mounts_in_reach(&table);
		for (size_t i = 0; i < table.count; i++)
			assert_int_equal(in_reach[i],
					 mount_by_path(&table, table.mounts[i].point) ==
						 &table.mounts[i]);
	}
}

static void put(const char *top, const char *folder, const char *name, const char *text)
{
	auto_free char *dir = xasprintf("%s%s", top, folder), *path = xasprintf("%s/%s", dir, name);

	assert_int_equal(tree_make(dir, 0700), 0);
	assert_int_equal(file_save(path, text, strlen(text), 0600, NULL), 0);
}

TEST(the_tightest_limit_may_be_an_ancestor_s)
{
	char top[] = "/tmp/heptad-cgroups.XXXXXX";
	auto_mount_table struct mount_table ours = { 0 };
	struct cgroup_limit limit;
	struct cgroup cgroup;

	assert_non_null(mkdtemp(top));
	put(top, "", "cgroup.type", "domain\n");
	put(top, "/a", "memory.max", "4096\n");
	put(top, "/a", "memory.current", "100\n");
	put(top, "/a/b", "memory.max", "8192\n");
	put(top, "/a/b", "cpu.max", "150000 100000\n");
	auto_free char *mounts = xasprintf("1 1 0:1 /pod %s rw - cgroup2 cgroup2 rw\n", top);
	assert_int_equal(mount_table_parse(mounts, &ours, NULL), 0);

	assert_int_equal(cgroup_locate("3:pids:/\n0::/pod/a/b\n", &ours, "memory", &cgroup, NULL),
			 0);
	assert_int_equal(cgroup_limit_tightest(&cgroup, CGROUP_MEMORY, &limit, NULL), 0);
	assert_true(limit.value == 4096 && limit.used == 100 && limit.hidden_above);
	assert_string_equal(limit.file + strlen(top), "/a/memory.max");
	assert_int_equal(cgroup_limit_tightest(&cgroup, CGROUP_CPU, &limit, NULL), 0);
	assert_int_equal(limit.value, 1500);
	assert_int_equal(cgroup_locate("3:pids:/\n0::/pod/a\n", &ours, "pids", &cgroup, NULL), -1);
	assert_int_equal(cgroup_locate("0::/other\n", &ours, "memory", &cgroup, NULL), -1);
	tree_remove(AT_FDCWD, top);
}

TEST(rlimits_are_those_of_getrlimit)
{
	auto_close int self = pid_dir_open(0, NULL);
	struct rlimits limits;
	struct rlimit real;

	assert_int_equal(rlimits_read(self, &limits, NULL), 0);
	for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
		getrlimit(resource, &real);
		assert_memory_equal(&limits.of[resource], &real, sizeof(real));
		assert_int_equal(rlimit_from_name(rlimit_name(resource)), resource);
	}
}

TEST(a_reused_pid_adopts_no_children)
{
	struct process_entry entries[] = {
		{ .stat = { .pid = 2, .ppid = 1, .start_time = 50 } },
		{ .stat = { .pid = 3, .ppid = 2, .start_time = 10 } },
		{ .stat = { .pid = 4, .ppid = 5, .start_time = 70 } },
		{ .stat = { .pid = 5, .ppid = 2, .start_time = 60 } },
	};
	const struct process_list list = { entries, ARRAY_LEN(entries) };
	size_t count;
	auto_free struct process_branch *tree = process_list_tree(&list, 2, &count);

	assert_int_equal(count, 3);
	assert_true(tree[2].entry->stat.pid == 4 && tree[2].depth == 2);
	auto_free struct process_branch *forest = process_list_tree(&list, 0, &count);
	assert_int_equal(count, 4);
}

TEST(a_name_cannot_forge_the_fields_of_stat)
{
	struct process_stat stat;

	assert_true(process_stat_parse("7 (a) Z 9 9) S 1 7 7 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 99 0",
				       &stat));
	assert_true(stat.ppid == 1 && stat.start_time == 99 && !stat.exiting);
}

TEST(parsers_survive_any_text)
{
	uint64_t seed = 77, inode;

	for (int i = 0; i < 5000; i++) {
		auto_status struct status status = { 0 };
		auto_mount_table struct mount_table table = { 0 };
		auto_idmap struct idmap map = { 0 };
		struct process_stat stat;
		char text[200];

		random_text(&seed, i % 2 ? "01 :-/\\)\n\t" : NULL, text, sizeof(text));
		assert_int_equal(status_parse(text, &status, NULL), -1);
		assert_true(mount_table_parse(text, &table, NULL) == 0 || !table.count);
		assert_true(idmap_parse(text, &map, NULL) == 0 || !map.count);
		process_stat_parse(text, &stat);
		free(socket_row_parse("tcp6", text, &inode));
	}
}

enum { STEPS = 24, MARK = 0x5ecc };

struct trial {
	struct sock_filter code[STEPS];
	struct seccomp_data call;
};

/* Mangles an argument of getppid(MARK, ...) at random, and answers with 1 to 1024 as the errno. */
static void make_trial(uint64_t *seed, struct trial *out)
{
	static const uint16_t codes[] = {
		BPF_ALU | BPF_ADD,	   BPF_ALU | BPF_SUB | BPF_X,
		BPF_ALU | BPF_MUL,	   BPF_ALU | BPF_DIV,
		BPF_ALU | BPF_OR,	   BPF_ALU | BPF_XOR | BPF_X,
		BPF_ALU | BPF_LSH,	   BPF_ALU | BPF_RSH,
		BPF_ALU | BPF_NEG,	   BPF_MISC | BPF_TAX,
		BPF_JMP | BPF_JGT,	   BPF_JMP | BPF_JSET,
		BPF_JMP | BPF_JGE | BPF_X, BPF_ST,
	};
	const struct sock_filter head[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[0])),
		BPF_JUMP(BPF_JMP | BPF_JEQ, MARK, 1, 0),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
	}, tail[] = {
		BPF_STMT(BPF_ALU | BPF_XOR, 0),
		BPF_STMT(BPF_ALU | BPF_AND, 1023),
		BPF_STMT(BPF_ALU | BPF_ADD, SECCOMP_RET_ERRNO + 1),
		BPF_STMT(BPF_RET | BPF_A, 0),
	};

	memcpy(out->code, head, sizeof(head));
	for (size_t i = ARRAY_LEN(head); i < STEPS - ARRAY_LEN(tail); i++)
		out->code[i] = (struct sock_filter){ codes[random_below(seed, ARRAY_LEN(codes))],
						     random_below(seed, 2), random_below(seed, 2),
						     1 + random_below(seed, 15) };
	memcpy(out->code + STEPS - ARRAY_LEN(tail), tail, sizeof(tail));
	out->call = (struct seccomp_data){ .args = { MARK, random_below(seed, UINT32_MAX) } };
}

static void ask_kernel(const void *context, void *result)
{
	const struct trial *trial = context;
	struct sock_fprog program = { STEPS, (struct sock_filter *)trial->code };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0 &&
	    syscall(SYS_getppid, trial->call.args[0], trial->call.args[1]) < 0)
		*(uint32_t *)result = SECCOMP_RET_ERRNO | errno;
}

TEST(random_programs_answer_as_in_the_kernel)
{
	uint64_t seed = 11;

	for (int i = 0; i < 100; i++) {
		struct child_end end;
		struct trial trial;
		uint32_t real = 0;

		make_trial(&seed, &trial);
		assert_int_equal(
			child_call(ask_kernel, &trial, &real, sizeof(real), 30000, &end, NULL), 0);
		assert_int_equal(
			bpf_evaluate(&(struct bpf_program){ trial.code, STEPS }, &trial.call)
				.action,
			real);
	}
}

TEST(the_most_severe_filter_wins_and_a_broken_one_kills)
{
	struct sock_filter notify = BPF_STMT(BPF_RET, SECCOMP_RET_USER_NOTIF);
	struct sock_filter newer = BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EACCES);
	struct sock_filter older = BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM);
	struct sock_filter wild = BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 64);
	const struct bpf_program stack[] = {
		{ &notify, 1 }, { &newer, 1 }, { &older, 1 }, { &wild, 1 }
	};
	const struct seccomp_data call = { 0 };

	assert_string_equal(bpf_action_name(bpf_evaluate_stack(stack, 3, &call).action).text,
			    "EACCES");
	assert_true(bpf_evaluate_stack(stack, 4, &call).invalid);
	assert_int_equal(bpf_evaluate_stack(stack, 4, &call).action, SECCOMP_RET_KILL_PROCESS);
}

TEST(a_snapshot_survives_json_and_a_bad_one_is_refused)
{
	auto_snapshot struct snapshot taken = { 0 }, copy = { 0 }, bad = { 0 };

	assert_int_equal(snapshot_take(&(struct snapshot_request){ .pid = getpid() }, &taken, NULL),
			 0);
	auto_json json_t *first = snapshot_to_json(&taken);
	assert_int_equal(snapshot_from_json(first, &copy, NULL), 0);
	auto_json json_t *second = snapshot_to_json(&copy);
	assert_true(json_equal(first, second));
	assert_int_equal(copy.views->mounts.count, taken.views->mounts.count);

	json_put(json_array_get(json_object_get(first, "processes"), 0), "view", json_integer(99));
	assert_int_equal(snapshot_from_json(first, &bad, NULL), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(status_keeps_each_field_to_its_line),
		cmocka_unit_test(capability_names_go_both_ways),
		cmocka_unit_test(id_maps_go_both_ways),
		cmocka_unit_test(a_covered_mount_is_never_the_answer),
		cmocka_unit_test(both_ways_of_finding_covered_mounts_agree),
		cmocka_unit_test(the_tightest_limit_may_be_an_ancestor_s),
		cmocka_unit_test(rlimits_are_those_of_getrlimit),
		cmocka_unit_test(a_reused_pid_adopts_no_children),
		cmocka_unit_test(a_name_cannot_forge_the_fields_of_stat),
		cmocka_unit_test(parsers_survive_any_text),
		cmocka_unit_test(random_programs_answer_as_in_the_kernel),
		cmocka_unit_test(the_most_severe_filter_wins_and_a_broken_one_kills),
		cmocka_unit_test(a_snapshot_survives_json_and_a_bad_one_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
