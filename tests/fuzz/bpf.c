// SPDX-License-Identifier: 0BSD
/* Any bytes as a seccomp program. */
#include <stdlib.h>

#include "base/alloc.h"
#include "probes/arch.h"
#include "routes/verify/witnesses.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free struct sock_filter *code = xmemdup(data, size);
	struct bpf_program program = { code, size / sizeof(*code) };
	struct filter filter = { &program, 1, NULL };
	struct call_contrast contrast = call_contrast(&filter, &filter, ARCH_NATIVE, 1);

	if (contrast.looser || contrast.tighter)
		abort();
	bpf_action_name(contrast.effective.refusal);
	return 0;
}
