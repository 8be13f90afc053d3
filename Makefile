# SPDX-License-Identifier: 0BSD
# Plain `make` builds and never installs anything. CFLAGS, CPPFLAGS and LDFLAGS are the packager's.
prefix ?= /usr/local
bindir ?= $(prefix)/bin
BUILD ?= build
PKG_CONFIG ?= pkg-config
PYTEST ?= /usr/bin/python3 -m pytest
CFLAGS ?= -O2 -g
HARDEN ?= -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3 -fstack-protector-strong -fstack-clash-protection -fPIE

PKGS := ncursesw libseccomp libcap libnl-route-3.0 jansson inih
BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -I. -Wall -Wextra -Wshadow -Wformat=2 -Wvla \
	-Wmissing-prototypes -Wstrict-prototypes
PKG_CFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PKGS)))
OWN_CFLAGS = $(BASE_CFLAGS) $(PKG_CFLAGS) $(HARDEN) $(WERROR)
OWN_LDFLAGS := -pie -Wl,-z,relro,-z,now
LIBS = $(shell $(PKG_CONFIG) --libs $(PKGS))

find = $(sort $(shell find $(wildcard $(1)) /dev/null -type f $(2)))
LAYERS := base probes guide routes tui cli
SRCS := $(call find,$(LAYERS),-name '*.c')
EMBED := $(call find,$(LAYERS),-name '*.ini' -o -type f -name '*.txt')
UNIT_SRCS := $(call find,tests/unit,-name 'test_*.c')
-include $(wildcard mk/*.mk)
OBJS := $(SRCS:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o
UNITS := $(UNIT_SRCS:%.c=$(BUILD)/%)

.DEFAULT_GOAL := all
.PHONY: all clean FORCE
.SECONDARY:
all: $(BUILD)/heptad

$(BUILD)/heptad: $(OBJS)
	$(CC) $(OWN_LDFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(OWN_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The list changes when a file comes or goes, which no timestamp shows.
$(BUILD)/files.list: FORCE
	@mkdir -p $(@D)
	@echo $(SRCS) $(EMBED) | cmp -s - $@ || echo $(SRCS) $(EMBED) >$@

$(BUILD)/embedded.o: $(EMBED) $(BUILD)/files.list scripts/embed
	@scripts/embed $(sort $(EMBED)) | $(CC) $(OWN_CFLAGS) $(CPPFLAGS) $(CFLAGS) -x c -c -o $@ -

clean:
	rm -rf $(BUILD)

# Tests. ONLY narrows them: `make test-unit ONLY=base`, `make test-py ONLY=tests/cli`.
.PHONY: test-unit test-sanitized test-py
$(BUILD)/libheptad.a: $(filter-out $(BUILD)/cli/%,$(OBJS))
	@rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/tests/unit/%: $(BUILD)/tests/unit/%.o $(BUILD)/libheptad.a
	$(CC) $(OWN_LDFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(shell $(PKG_CONFIG) --libs cmocka)

CHOSEN_UNITS = $(foreach unit,$(UNITS),$(if $(findstring $(or $(ONLY),/),$(unit)),$(unit)))
test-unit: $(CHOSEN_UNITS)
	@for unit in $^; do $$unit || exit 1; done

test-sanitized:
	$(MAKE) test-unit BUILD=$(BUILD)/sanitized HARDEN= \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'

test-py: all
	HEPTAD=$(abspath $(BUILD)/heptad) $(PYTEST) -q $(or $(ONLY),tests/cli tests/live tests/tui)

# Lint. A stamp for each file keeps a second run short.
.PHONY: lint format
LINT_C := $(or $(FILES),$(call find,$(LAYERS) tests,-name '*.[ch]'))
SCRIPTS = $(call find,scripts tests .ci,! -name '*.pyc')
LINT_SH = $(shell grep -lE '^\#!/bin/(ba)?sh' $(SCRIPTS))
LINT_PY = $(sort $(filter %.py,$(SCRIPTS)) $(shell grep -lE '^\#!/usr/bin/(env )?python3' $(SCRIPTS)))

$(BUILD)/lint/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@$(CC) $(OWN_CFLAGS) -O2 -Werror -fsyntax-only -MMD -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy --quiet $< -- $(BASE_CFLAGS) $(PKG_CFLAGS) -Xclang -analyzer-config \
		-Xclang max-nodes=20000 2>/dev/null
	@touch $@

lint: $(patsubst %.c,$(BUILD)/lint/%.ok,$(filter %.c,$(LINT_C)))
	@clang-format --dry-run -Werror $(LINT_C)
	scripts/check-layers
	@shellcheck $(LINT_SH)
	@/usr/bin/python3 -m flake8 $(LINT_PY)

format:
	@clang-format -i $(LINT_C)

-include $(call find,$(addprefix $(BUILD)/,$(LAYERS) tests lint),-name '*.d')
