# SPDX-License-Identifier: 0BSD
# The guest test bed. Kernels are unpacked once, into a cache beside the build; none is installed.
GUEST_KERNELS ?= linux-image-amd64 linux-image-6.12-amd64
GUEST_CACHE ?= $(abspath $(BUILD))/guest-cache

.PHONY: guest-kernels test-guest
$(GUEST_CACHE)/%.ok: | $(BUILD)/heptad
	@mkdir -p $(@D)
	XDG_CACHE_HOME=$(@D) $(BUILD)/heptad vm setup $*
	@touch $@

guest-kernels: $(GUEST_KERNELS:%=$(GUEST_CACHE)/%.ok)

test-guest: all guest-kernels
	HEPTAD=$(abspath $(BUILD)/heptad) HEPTAD_GUEST_KERNELS=$(GUEST_CACHE)/heptad/kernels \
		$(PYTEST) -q $(or $(ONLY),tests/guest)
