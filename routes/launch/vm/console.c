// SPDX-License-Identifier: 0BSD
/* What the console and QEMU's own complaints say about a guest that failed. */
#include "routes/launch/vm/console.h"

#include <string.h>

#include "base/alloc.h"
#include "base/strlist.h"
#include "base/text.h"

enum { LINES_SHOWN = 4, TEXT_SHOWN = 480 };

/* The first that appears wins, so causes come before what they lead to. */
static const struct {
	const char *sign, *cause;
} signs[] = {
	{ "cannot set up guest memory",
	  "the host has no room for the guest's memory: lower --memory, or raise ulimit -v" },
	{ "for jit buffer", "QEMU was refused executable memory: see heptad probe virtualization" },
	{ "qemu_thread_create", "QEMU could not start a thread: see heptad probe resource" },
	{ "failed to install seccomp", "QEMU could not load its filter: see heptad probe syscall" },
	{ "died of SIGSYS", "a seccomp filter killed QEMU" },
	{ "cannot initialize fsdev", "QEMU may not open a shared folder" },
	{ "failed to initialize kvm", "KVM does not work here: set HEPTAD_VM_ACCEL=tcg" },
	{ CONSOLE_INIT "cannot load", "the modules are not this kernel's" },
	{ "deadlocked on memory", "the guest ran out of memory: raise --memory" },
	{ "Initramfs unpacking failed", "the guest ran out of memory: raise --memory" },
	{ "System halted", "the kernel's image is damaged, or not for this machine" },
	{ "invalid kernel header", "the kernel's image is damaged, or not for this machine" },
	{ "reboot: ", "the guest shut itself down" },
	{ "Kernel panic", "the guest's kernel panicked" },
};

/* Each line without the kernel's time stamp. */
static void split_lines(const char *text, struct strlist *out)
{
	auto_strlist struct strlist raw = { 0 };

	strlist_split(&raw, text, "\r\n");
	for (size_t i = 0; i < raw.count; i++) {
		char *line = raw.items[i], *stamp_end = line + strspn(line, "[ 0123456789.");

		line = text_trim(*line == '[' && *stamp_end == ']' ? stamp_end + 1 : line);
		if (*line)
			strlist_add(out, line);
	}
}

char *console_explain(const struct strbuf *log)
{
	auto_free char *text = xmemdup(strbuf_text(log), log->len + 1);
	auto_strlist struct strlist lines = { 0 };
	struct strbuf out = { 0 };

	for (size_t i = 0; i < log->len; i++)
		if (!text[i])
			text[i] = ' ';
	split_lines(text, &lines);
	if (!lines.count)
		return xstrdup("the console is empty, so the kernel may never have started");
	if (text_starts(lines.items[lines.count - 1], CONSOLE_JAIL))
		return xstrdup(lines.items[lines.count - 1]);
	for (size_t i = 0; i < ARRAY_LEN(signs) && !out.len; i++)
		if (strstr(text, signs[i].sign))
			strbuf_printf(&out, "likely cause: %s; ", signs[i].cause);

	/* What follows a panic's first line is registers and a backtrace. */
	size_t end = 0;
	while (end < lines.count && !text_starts(lines.items[end++], "Kernel panic"))
		continue;
	size_t first = end - 1, len = strlen(lines.items[first]);
	while (first && end - first < LINES_SHOWN &&
	       (len += strlen(lines.items[first - 1])) <= TEXT_SHOWN)
		first--;
	strbuf_puts(&out, "the console ends:");
	for (size_t i = first; i < end; i++)
		strbuf_printf(&out, " \"%.*s\"", TEXT_SHOWN, lines.items[i]);
	return strbuf_take(&out);
}
