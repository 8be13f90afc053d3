// SPDX-License-Identifier: 0BSD
/* The guest's network: loopback always, and QEMU's user-mode network if the intent asks. */
#pragma once

#include "base/error.h"

int network_prepare(struct error *err);
/* Call once the files are in place, since it covers /etc/resolv.conf. */
int network_connect(struct error *err);
