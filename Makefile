# SPDX-License-Identifier: 0BSD
# Plain `make` builds and never installs anything. CFLAGS, CPPFLAGS and LDFLAGS are the packager's.
prefix ?= /usr/local
bindir ?= $(prefix)/bin
datadir ?= $(prefix)/share
mandir ?= $(datadir)/man
zshdir ?= $(datadir)/zsh/site-functions
BUILD ?= build
PKG_CONFIG ?= pkg-config
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)
CFLAGS ?= -O2 -g
HARDEN ?= -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3 -fstack-protector-strong -fstack-clash-protection -fPIE

PKGS := ncursesw libseccomp libcap libnl-route-3.0 jansson inih
BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -I. -Wall -Wextra -Wshadow -Wformat=2 -Wvla \
	-Wmissing-prototypes -Wstrict-prototypes
PKG_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PKGS) 2>/dev/null))
OWN_CFLAGS = $(BASE_CFLAGS) $(PKG_CFLAGS) $(HARDEN) $(WERROR)
LIBS = $(shell $(PKG_CONFIG) --libs $(PKGS))
LINK = $(CC) -pie -Wl,-z,relro,-z,now $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)
SUBMAKE = $(MAKE) --no-print-directory $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(JOBS))

find = $(sort $(shell find $(wildcard $(1)) /dev/null -type f $(2)))
LAYERS := base probes guide routes tui cli
SRCS := $(call find,$(LAYERS),-name '*.c')
EMBED := $(call find,$(LAYERS),-name '*.ini' -o -type f -name '*.txt')
OBJS := $(SRCS:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o

.PHONY: all run static clean libraries FORCE
.SECONDARY:
all: $(BUILD)/heptad

run:
	@scripts/packages build
	@$(SUBMAKE) -s all
	@$(BUILD)/heptad

libraries:
	@$(PKG_CONFIG) --exists $(PKGS) || { scripts/packages --name build; exit 1; }

$(BUILD)/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	$(CC) $(OWN_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The list changes when a file comes or goes, which no timestamp shows.
$(BUILD)/files.list: FORCE
	@mkdir -p $(@D)
	@echo $(SRCS) $(EMBED) | cmp -s - $@ || echo $(SRCS) $(EMBED) >$@

$(BUILD)/embedded.o: $(EMBED) $(BUILD)/files.list scripts/embed | libraries
	@scripts/embed $(EMBED) | $(CC) $(OWN_CFLAGS) $(CPPFLAGS) $(CFLAGS) -x c -c -o $@ -

# libseccomp takes longer to compile a filter than heptad takes to launch, so the usual filters are
# compiled now. A cross build cannot run the compiler; heptad then compiles them at each launch.
PRECOMPILER_SRCS := scripts/precompile-filters.c routes/launch/filter_compile.c probes/arch.c \
	routes/launch/filter_table.c probes/state/bpf.c \
	$(addprefix routes/intent/,calls.c controls.c intent.c keys.c meaning.c) $(wildcard base/*.c)

$(BUILD)/precompile-filters: $(PRECOMPILER_SRCS:%.c=$(BUILD)/%.o)
	$(LINK)

$(BUILD)/filters.inc: $(BUILD)/precompile-filters
	@$< >$@.new || { [ $$? -ne 1 ] && echo 'note: filters will be compiled at each launch' && : >$@.new; }
	@mv $@.new $@

$(BUILD)/routes/launch/filter.o: $(BUILD)/filters.inc
$(BUILD)/routes/launch/filter.o: private OWN_CFLAGS += -DPRECOMPILED='"$(BUILD)/filters.inc"'

$(BUILD)/heptad: $(OBJS)
	@echo link $@ && $(LINK)

# libnl refers to name look-ups that heptad never reaches, and that would need glibc's NSS modules.
UNREACHED := getaddrinfo freeaddrinfo getnameinfo getprotobyname getprotobynumber
$(BUILD)/heptad-static: $(OBJS)
	@echo link $@ && $(CC) -static -s -Wl,-z,relro,-z,now $(CFLAGS) $(LDFLAGS) -o $@ $^ \
		$(foreach name,$(UNREACHED),-Wl,--wrap=$(name),--defsym=__wrap_$(name)=abort) \
		$(shell $(PKG_CONFIG) --static --libs $(PKGS))

static: $(BUILD)/heptad-static

clean:
	rm -rf $(BUILD)

# Installing. The man page, the completions and the field guide are generated, and checked in so that
# a cross build need not run heptad; tests fail when one is stale.
.PHONY: install uninstall deb generated
PRESETS := $(wildcard routes/presets/*.ini)
DATA := dist/heptad.1:$(mandir)/man1/heptad.1 \
	dist/heptad.bash:$(datadir)/bash-completion/completions/heptad \
	dist/heptad.zsh:$(zshdir)/_heptad \
	dist/heptad.fish:$(datadir)/fish/vendor_completions.d/heptad.fish \
	$(foreach preset,$(PRESETS),$(preset):$(datadir)/heptad/presets/$(notdir $(preset)))

install: all
	install -D -m 755 $(BUILD)/heptad "$(DESTDIR)$(bindir)/heptad"
	@for pair in $(DATA); do install -vD -m 644 "$${pair%%:*}" "$(DESTDIR)$${pair#*:}" || exit 1; done

uninstall:
	rm -f "$(DESTDIR)$(bindir)/heptad"
	@for pair in $(DATA); do rm -vf "$(DESTDIR)$${pair#*:}"; done
	-rmdir "$(DESTDIR)$(datadir)/heptad/presets" "$(DESTDIR)$(datadir)/heptad"

deb: all
	scripts/build-deb $(BUILD)

generated: all
	$(BUILD)/heptad guide --markdown >docs/failure-field-guide.md
	$(PYTHON) scripts/write-dist $(BUILD)/heptad dist

# Tests. ONLY narrows one kind: `make test-unit ONLY=base`, `make test-py ONLY=tests/cli`.
.PHONY: test test-unit test-sanitized test-py test-cases test-guest test-dist test-cross units bench fuzz
PYTEST = HEPTAD=$(abspath $(BUILD)/heptad) PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -m pytest -q
IN_PAIRS = $(shell $(PYTHON) -c 'import xdist' 2>/dev/null && echo --numprocesses=2)
UNITS := $(patsubst %.c,$(BUILD)/%,$(call find,tests/unit,-name 'test_*.c'))
UNITS := $(foreach unit,$(UNITS),$(if $(findstring $(or $(firstword $(ONLY)),/),$(unit)),$(unit)))
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

test:
	@scripts/packages build test
	@$(SUBMAKE) -s all units
	@$(SUBMAKE) -s test-unit
	@$(SUBMAKE) -s test-sanitized
	@$(SUBMAKE) -s test-py

$(BUILD)/libheptad.a: $(filter-out $(BUILD)/cli/%,$(OBJS))
	@rm -f $@ && $(AR) rcsT $@ $^

$(BUILD)/tests/unit/%: $(BUILD)/tests/unit/%.o $(BUILD)/libheptad.a
	$(LINK) $(shell $(PKG_CONFIG) --libs cmocka)

units: $(UNITS)
test-unit: $(UNITS)
	@for unit in $^; do $(EMULATOR) $$unit || exit 1; done

test-sanitized:
	@$(SUBMAKE) test-unit BUILD=$(BUILD)/sanitized HARDEN=-fPIE CFLAGS='-O0 -g1 $(SANITIZE)'

test-py: all
	$(PYTEST) $(IN_PAIRS) $(or $(ONLY),tests/cli tests/live tests/tui)

# Needs root. HEPTAD_NO_SKIPS makes a case that cannot run here a failure, as in the other suites.
SCORE = $(PYTHON) tests/cases/kit/score --heptad $(BUILD)/heptad $(if $(HEPTAD_NO_SKIPS),--no-skips)
test-cases: all
	@scripts/packages test cases
	$(SCORE) tests/cases/public/mount-*.sh tests/cases/public/stacked-mount-*.sh
	$(SCORE) --min 0.95 --proven 0.70 tests/cases/public
	$(SCORE) --min 0.70 --paste tests/cases/public
	$(SCORE) --min 0.95 tests/cases/own
	$(SCORE) --min 0.60 --paste tests/cases/own

# Kernels are unpacked once, into a cache beside the build; none is installed.
GUEST_KERNELS ?= linux-image-amd64 linux-image-6.12-amd64
GUEST_CACHE ?= $(abspath $(BUILD))/guest-cache
$(GUEST_CACHE)/%.ok: | $(BUILD)/heptad
	@scripts/packages test cases guest && mkdir -p $(@D)
	XDG_CACHE_HOME=$(@D) $(BUILD)/heptad vm setup $*
	@touch $@

test-guest: all $(GUEST_KERNELS:%=$(GUEST_CACHE)/%.ok)
	HEPTAD_GUEST_KERNELS=$(GUEST_CACHE)/heptad/kernels $(PYTEST) $(IN_PAIRS:%=% --dist=loadgroup) \
		$(or $(ONLY),tests/guest)

test-dist: all static deb
	$(PYTEST) $(IN_PAIRS) $(or $(ONLY),tests/dist)

test-cross:
	scripts/cross-aarch64 $(BUILD)/aarch64

bench: all
	@for bench in tests/bench/*; do \
		[ ! -x $$bench ] || [ -d $$bench ] || HEPTAD=$(abspath $(BUILD)/heptad) PYTHONDONTWRITEBYTECODE=1 \
		$$bench || exit 1; done

# The run is seeded, so that it finds the same things each time. FUZZ=-max_total_time=600 digs deeper.
FUZZ ?= -seed=1 -runs=3000
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))
$(FUZZERS): %: %.o $(BUILD)/libheptad.a
	$(LINK) -fsanitize=fuzzer

$(FUZZERS:=.run): $(BUILD)/%.run: $(BUILD)/%
	@mkdir -p $<.corpus
	@$< $(FUZZ) -artifact_prefix=$<. $<.corpus $*.seeds >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@echo "$*: $$(tail -n 1 $<.log)"

fuzz:
	@$(SUBMAKE) -s $(FUZZERS:$(BUILD)/%=$(BUILD)/fuzz/%.run) BUILD=$(BUILD)/fuzz CC=clang HARDEN=-fPIE \
		WERROR=-w CFLAGS='-O0 -g1 $(SANITIZE) -fsanitize=fuzzer-no-link -D__SANITIZE_ADDRESS__'

# Lint. Objects are built with -Werror; a stamp for each file keeps a second run short.
.PHONY: lint lint-c format
LINT_C := $(or $(FILES),$(call find,$(LAYERS) scripts tests,-name '*.[ch]'))
SCRIPTS = $(call find,scripts tests .ci,! -name '*.pyc')
LINT_SH = $(shell grep -lE '^\#!/bin/(ba)?sh' $(SCRIPTS)) dist/heptad.bash
LINT_PY = $(sort $(filter %.py,$(SCRIPTS)) $(shell grep -lE '^\#!/usr/bin/(env )?python3' $(SCRIPTS)))
# A case is a fragment: its variables come from the kit, and it hands "$@" and jq programs around.
CASE_FRAGMENTS = $(call find,tests/cases tests/guest/cases,-name '*.sh')
CASE_EXEMPT := SC1091,SC2015,SC2016,SC2086

$(BUILD)/lint/%.ok: %.c .clang-tidy | libraries
	@mkdir -p $(@D)
	@$(CC) $(OWN_CFLAGS) -O2 -Werror -fsyntax-only -MMD -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy --quiet $< -- $(BASE_CFLAGS) $(PKG_CFLAGS) -Xclang -analyzer-config \
		-Xclang max-nodes=10000 2>/dev/null
	@touch $@

lint-c: $(patsubst %.c,$(BUILD)/lint/%.ok,$(filter %.c,$(LINT_C)))

lint:
	clang-format --dry-run -Werror $(LINT_C)
	scripts/check-layers
	shellcheck $(LINT_SH)
	shellcheck -s sh -e $(CASE_EXEMPT) $(CASE_FRAGMENTS)
	$(PYTHON) -m flake8 $(LINT_PY)
	for script in $(filter scripts/%,$(LINT_PY)); do $(PYTHON) -m mypy --strict --cache-dir=/dev/null $$script || exit 1; done
	@$(SUBMAKE) -k lint-c
.SILENT: lint

format:
	@clang-format -i $(LINT_C)

-include $(call find,$(addprefix $(BUILD)/,$(LAYERS) scripts tests lint),-name '*.d')
