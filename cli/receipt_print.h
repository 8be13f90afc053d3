// SPDX-License-Identifier: 0BSD
/* A receipt for people: on the terminal, or as Markdown. */
#pragma once

#include "routes/verify/receipt/receipt.h"

void receipt_print(const struct receipt *receipt, bool markdown);
