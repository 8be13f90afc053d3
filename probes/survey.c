// SPDX-License-Identifier: 0BSD
/* The calls that heptad can do without. */
#include "probes/survey.h"

#include <linux/nsfs.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/macros.h"
#include "base/spared.h"
#include "probes/shadow.h"

static const struct shadow_call dispensable[] = {
	{ .number = SYS_getxattr },
	{ .number = SYS_ioctl, .args = { STDERR_FILENO, TCGETS } },
	{ .number = SYS_ioctl, .args = { 0, NS_GET_USERNS } },
#ifdef SYS_readlink
	{ .number = SYS_readlink },
#endif
	{ .number = SYS_readlinkat },
	{ .number = SYS_sched_yield },
	{ .number = SYS_statx },
	{ .number = SYS_uname },
};

void survey_fatal_calls(void)
{
	static struct shadow_answer answers[ARRAY_LEN(dispensable)];

	if (answers->verdict != SHADOW_UNKNOWN)
		return;
	shadow_ask_all(dispensable, ARRAY_LEN(dispensable), answers);
	for (size_t i = 0; i < ARRAY_LEN(dispensable); i++)
		if (answers[i].verdict == SHADOW_KILLS)
			spared_mark_fatal(dispensable[i].number, dispensable[i].args[1]);
}
