// SPDX-License-Identifier: 0BSD
/* What a receipt is about, when it was made, and what it does not claim. */
#pragma once

#include "routes/verify/receipt/verify.h"

/* `intent` is the request's, resolved. */
void scope_describe(const struct verify_request *request, const struct intent *intent,
		    struct receipt *out);
