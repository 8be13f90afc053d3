// SPDX-License-Identifier: 0BSD
/* The call that killed a command would kill its diagnosis too, since heptad shares its filters. */
#include "probes/spared.h"

#include <sys/syscall.h>

#include "base/macros.h"
#include "probes/shadow.h"

static const struct shadow_call dispensable[] = {
	{ .number = SYS_getxattr },
	{ .number = SYS_sched_yield },
	{ .number = SYS_statx },
	{ .number = SYS_uname },
};

/* heptad puts no filter on itself, so these hold for as long as it runs. */
static struct shadow_answer answers[ARRAY_LEN(dispensable)];

void spared_survey(void)
{
	if (answers->verdict == SHADOW_UNKNOWN)
		shadow_ask_all(dispensable, ARRAY_LEN(dispensable), answers);
}

bool spared(int number)
{
	for (size_t i = 0; i < ARRAY_LEN(dispensable); i++)
		if (dispensable[i].number == number)
			return answers[i].verdict != SHADOW_KILLS;
	return true;
}
