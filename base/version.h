// SPDX-License-Identifier: 0BSD
/* The release's number. */
#pragma once

#define HEPTAD_VERSION "0.1.0"
