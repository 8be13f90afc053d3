// SPDX-License-Identifier: 0BSD
/* Skims a shell's script. This is no parser: whatever it does not recognise may go on. */
#include "probes/history/script.h"

#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/strlist.h"
#include "base/text.h"

enum { SCRIPT_LIMIT = 256 << 10 };

static bool holds_any(const char *text, const char *const *marks)
{
	while (*marks && !strstr(text, *marks))
		marks++;
	return *marks;
}

static bool names(const char *command, const char *program)
{
	for (const char *at = command; (at = strstr(at, program)); at++)
		if ((at == command || strchr(" \t/('\"`", at[-1])) &&
		    strchr(" \t)'\"`", at[strlen(program)]))
			return true;
	return false;
}

/* "... || true", "x=$(...) || x=default", or the body of a trap. */
static bool discards_status(const char *command)
{
	const char *other = strstr(command, "||");
	auto_strlist struct strlist words = { 0 };

	if (text_starts(command, "trap "))
		return true;
	if (other && !strstr(other, "exit") && !strstr(other, "&& "))
		strlist_split(&words, other + strlen("||"), " \t)'\"");
	if (!words.count)
		return false;

	size_t variable = strcspn(command, "=") + 1;
	return text_among(words.items[0], "true : echo printf") ||
	       (command[variable - 1] && !strncmp(command, words.items[0], variable));
}

enum script_stance script_skim(const char *script, bool errexit, const char *program)
{
	static const char *const branches[] = {
		"||",	  "trap ", "if ", "while ", "until ", "! ",
		"set +e", "| ",	   "$(",  "`",	    " & ",    NULL
	};
	auto_strlist struct strlist lines = { 0 }, commands = { 0 };
	size_t named = 0, discarded = 0;
	bool branched = false;

	strlist_split(&lines, script, "\n");
	for (size_t i = 0; i < lines.count; i++)
		if (*text_trim(lines.items[i]) != '#')
			strlist_split(&commands, lines.items[i], ";");
	for (size_t i = 0; i < commands.count; i++) {
		const char *command = text_trim(commands.items[i]);

		errexit |= text_starts(command, "set -e");
		branched |= holds_any(command, branches);
		if (program && *program && names(command, program)) {
			named++;
			discarded += discards_status(command);
		}
	}
	if (named && named == discarded)
		return SCRIPT_IGNORES;
	return !branched && (errexit || commands.count == 1) ? SCRIPT_STOPS : SCRIPT_MAY_GO_ON;
}

enum script_stance script_stance(int pid_dir, const char *program)
{
	auto_free char *shell = file_read_link(pid_dir, "exe");
	auto_strbuf struct strbuf arguments = { 0 }, script = { 0 };
	bool errexit = false, inline_text = false;
	struct stat file;

	if (!shell || file_read(pid_dir, "cmdline", SCRIPT_LIMIT, &arguments, NULL) < 0 ||
	    !arguments.len)
		return SCRIPT_ABSENT;
	if (!text_among(basename(shell), "sh bash dash ash ksh mksh zsh") &&
	    !text_among(basename(arguments.data), "sh ash"))
		return SCRIPT_ABSENT;

	const char *end = arguments.data + arguments.len, *word = strchr(arguments.data, 0) + 1;
	for (; word < end && (*word == '-' || text_equal(word, "pipefail"));
	     word += strlen(word) + 1) {
		errexit |= *word == '-' && word[1] != '-' && strchr(word, 'e');
		inline_text |= *word == '-' && word[1] != '-' && strchr(word, 'c');
	}
	if (word >= end)
		return SCRIPT_MAY_GO_ON;
	if (inline_text)
		return script_skim(word, errexit, program);

	auto_free char *path = xasprintf("%s/%s", *word == '/' ? "root" : "cwd", word);
	if (fstatat(pid_dir, path, &file, 0) < 0 || !S_ISREG(file.st_mode) ||
	    file_read(pid_dir, path, SCRIPT_LIMIT, &script, NULL) < 0)
		return SCRIPT_MAY_GO_ON;
	return script_skim(strbuf_text(&script), errexit, program);
}
