// SPDX-License-Identifier: 0BSD
/* Finds and loads the seccomp filter. */
#include "routes/launch/filter.h"

#include <linux/seccomp.h>
#include <sys/syscall.h>

int filter_for(const struct call_policy *policy, struct filter *out, struct error *err)
{
	return filter_compile(policy, out, err);
}

int filter_load(const struct filter *filter)
{
	struct sock_fprog program = { filter->length, filter->code };

	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program);
}

void filter_free(struct filter *filter)
{
	free(filter->code);
	*filter = (struct filter){ 0 };
}
