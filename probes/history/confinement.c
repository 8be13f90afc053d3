// SPDX-License-Identifier: 0BSD
/* Copies the seccomp filters and Landlock rules that a watched process puts on itself. */
#include "probes/history/confinement.h"

#include <stdio.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "base/alloc.h"
#include "base/text.h"
#include "probes/arch.h"
#include "probes/trace/tracee.h"

enum { MOST_LAYERS = 4096, MOST_RULES = 4096, RULE_PATH = 1, RULE_PORT = 2 };

static void add_layer(struct history *history, struct process *process, struct layer layer)
{
	layer.older = process->layers;
	process->layers = *ARRAY_PUSH(history->layers, history->layer_count) =
		xmemdup(&layer, sizeof(layer));
}

/* A filter that cannot be copied is left out; the kernel's count of filters then shows the gap. */
static void copy_filter(struct history *history, struct process *process, const struct task *task)
{
	struct sock_fprog program = { 0 };

	if (task->arch != ARCH_NATIVE ||
	    tracee_read(task->tid, task->args[2], &program, sizeof(program)) != sizeof(program))
		return;

	size_t size = program.len * sizeof(struct sock_filter);
	auto_free struct sock_filter *code = xcalloc(1, size);
	if (tracee_read(task->tid, (uintptr_t)program.filter, code, size) == size)
		add_layer(history, process,
			  (struct layer){ .filter = { take_ptr(&code), program.len } });
}

static struct layer *ruleset_of(struct process *process, int fd)
{
	for (size_t i = 0; i < process->ruleset_count; i++)
		if (process->rulesets[i].fd == fd)
			return &process->rulesets[i].layer;
	return NULL;
}

static void begin_ruleset(struct process *process, const struct task *task)
{
	struct layer *layer = ruleset_of(process, (int)task->result);
	uint64_t handled[3] = { 0 };

	if (!layer) {
		struct ruleset *ruleset = ARRAY_PUSH(process->rulesets, process->ruleset_count);

		ruleset->fd = (int)task->result;
		layer = &ruleset->layer;
	}
	free(layer->rules);
	tracee_read(task->tid, task->args[0], handled, MIN(task->args[1], sizeof(handled)));
	*layer = (struct layer){ .handled_fs = handled[0],
				 .handled_net = handled[1],
				 .scoped = handled[2] };
}

static void add_rule(struct layer *layer, const struct task *task)
{
	uint64_t words[2] = { 0 };
	bool is_path = task->args[1] == RULE_PATH;
	auto_close int dir = tracee_dir_open(task->tid);
	struct stat file = { 0 };
	char link[32];

	/* Both kinds begin with the rights; then comes a 32-bit descriptor, or a 64-bit port. */
	tracee_read(task->tid, task->args[2], words, is_path ? 12 : 16);
	snprintf(link, sizeof(link), "fd/%d", (int)words[1]);
	if (layer->rule_count == MOST_RULES ||
	    (is_path ? fstatat(dir, link, &file, 0) < 0 : task->args[1] != RULE_PORT))
		layer->incomplete = true;
	else
		*ARRAY_PUSH(layer->rules, layer->rule_count) =
			(struct landlock_rule){ words[0], file.st_dev, file.st_ino, words[1] };
}

static void enforce_ruleset(struct history *history, struct process *process, int fd)
{
	const struct layer *built = ruleset_of(process, fd);

	/* A parent may build the rules that its child enforces. */
	for (struct process *owner = process->parent; owner && !built; owner = owner->parent)
		built = ruleset_of(owner, fd);

	struct layer layer =
		built ? *built : (struct layer){ .handled_fs = UINT64_MAX, .incomplete = true };
	layer.rules = xmemdup(layer.rules, layer.rule_count * sizeof(*layer.rules));
	add_layer(history, process, layer);
}

void confinement_observe(struct history *history, struct process *process, const struct task *task)
{
	const uint64_t *args = task->args;
	struct layer *layer;

	if (history->layer_count == MOST_LAYERS)
		return;
	if ((text_equal(task->call, "seccomp") && args[0] == SECCOMP_SET_MODE_FILTER) ||
	    (text_equal(task->call, "prctl") && args[0] == PR_SET_SECCOMP &&
	     args[1] == SECCOMP_MODE_FILTER))
		copy_filter(history, process, task);
	else if (text_equal(task->call, "landlock_create_ruleset") && args[0])
		begin_ruleset(process, task);
	else if (text_equal(task->call, "landlock_add_rule") &&
		 (layer = ruleset_of(process, (int)args[0])))
		add_rule(layer, task);
	else if (text_equal(task->call, "landlock_restrict_self") && (int)args[0] >= 0)
		enforce_ruleset(history, process, (int)args[0]);
}
