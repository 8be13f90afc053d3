// SPDX-License-Identifier: 0BSD
/* Checks an OCI document against the types that its importer expects, so that the importer itself
 * need not. */
#pragma once

#include "base/json.h"

/* Parses and checks. A mistake is named with `name`, its line and the path of the member. */
json_t *oci_read(const char *text, const char *name, struct error *err);
