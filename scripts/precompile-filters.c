// SPDX-License-Identifier: 0BSD
/* Run by the build: prints the filters of the usual policies as C, for routes/launch/filter.c. */
#include <stdio.h>

#include "routes/launch/filter.h"

int main(void)
{
	static const unsigned usual[] = { 0, CALLS_NO_SETID, CALLS_PLAIN_TCP,
					  CALLS_NO_SETID | CALLS_PLAIN_TCP };

	for (size_t i = 0; i < ARRAY_LEN(usual); i++) {
		struct call_policy policy = { .options = usual[i] };
		struct filter filter;
		struct error err;

		if (filter_compile(&policy, &filter, &err) < 0 ||
		    filter_shorten(&policy, &filter, &err) < 0) {
			fprintf(stderr, "%s\n", err.text);
			return 1;
		}
		printf("{ %u, %zu, (const struct sock_filter[]){\n", usual[i], filter.length);
		for (const struct sock_filter *op = filter.code; op < filter.code + filter.length;
		     op++)
			printf("\t{ %#x, %u, %u, %#x },\n", op->code, op->jt, op->jf, op->k);
		printf("} },\n");
		free(filter.code);
	}
	return fflush(stdout) != 0;
}
