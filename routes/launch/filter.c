// SPDX-License-Identifier: 0BSD
/* Finds and loads the seccomp filter. */
#include "routes/launch/filter.h"

#include <linux/seccomp.h>
#include <sys/syscall.h>

#include "base/alloc.h"

/* scripts/precompile-filters.c writes these. A length of 0 ends them. */
static const struct precompiled {
	unsigned options;
	size_t length;
	const struct sock_filter *code;
} precompiled[] = {
#ifdef PRECOMPILED
#include PRECOMPILED
#endif
	{ 0 },
};

int filter_for(const struct call_policy *policy, struct filter *out, struct error *err)
{
	bool edited = (policy->allowed && policy->allowed->count) ||
		      (policy->denied && policy->denied->count);

	for (const struct precompiled *usual = precompiled; usual->length && !edited; usual++) {
		if (usual->options == policy->options) {
			*out = (struct filter){ xmemdup(usual->code,
							usual->length * sizeof(*usual->code)),
						usual->length };
			return 0;
		}
	}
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
