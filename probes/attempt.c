// SPDX-License-Identifier: 0BSD
/* An operation that a process tried. */
#include "probes/attempt.h"

#include <stdlib.h>

#include "base/alloc.h"

void attempt_copy(const struct attempt *attempt, struct attempt *out)
{
	*out = *attempt;
	out->path = xstrdup(attempt->path);
	out->path2 = xstrdup(attempt->path2);
	out->name = xstrdup(attempt->name);
	out->data = xstrdup(attempt->data);
}

void attempt_free(struct attempt *attempt)
{
	free(attempt->path);
	free(attempt->path2);
	free(attempt->name);
	free(attempt->data);
	*attempt = (struct attempt){ 0 };
}
