# libseccomp takes longer to compile a filter than heptad takes to launch, so the usual filters are
# compiled now. A cross build cannot run the compiler; heptad then compiles them at each launch.
PRECOMPILER_SRCS := scripts/precompile-filters.c routes/launch/filter_compile.c probes/arch.c \
	$(addprefix routes/intent/,calls.c controls.c intent.c keys.c meaning.c) $(wildcard base/*.c)

$(BUILD)/precompile-filters: $(PRECOMPILER_SRCS:%.c=$(BUILD)/%.o)
	$(CC) $(OWN_LDFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/filters.inc: $(BUILD)/precompile-filters
	$< >$@.new || { [ $$? -ne 1 ] && echo 'note: filters will be compiled at each launch' && : >$@.new; }
	@mv $@.new $@

$(BUILD)/routes/launch/filter.o: $(BUILD)/filters.inc
$(BUILD)/routes/launch/filter.o: private OWN_CFLAGS += -DPRECOMPILED='"$(BUILD)/filters.inc"'
-include $(BUILD)/scripts/precompile-filters.d
