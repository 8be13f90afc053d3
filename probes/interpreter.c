// SPDX-License-Identifier: 0BSD
/* The program that the kernel starts in order to run another. */
#include "probes/interpreter.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/text.h"

/* Where an ELF file of either class names its loader, or 0. */
static off_t loader_offset(int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} file;
	union {
		Elf32_Phdr narrow;
		Elf64_Phdr wide;
	} part;

	if (pread(fd, &file, sizeof(file), 0) != sizeof(file) ||
	    memcmp(file.wide.e_ident, ELFMAG, SELFMAG) != 0)
		return 0;
	bool wide = file.wide.e_ident[EI_CLASS] == ELFCLASS64;
	uint64_t at = wide ? file.wide.e_phoff : file.narrow.e_phoff;
	size_t size = wide ? sizeof(part.wide) : sizeof(part.narrow);
	for (int left = wide ? file.wide.e_phnum : file.narrow.e_phnum; left > 0;
	     left--, at += size)
		if (pread(fd, &part, size, (off_t)at) == (ssize_t)size &&
		    part.wide.p_type == PT_INTERP)
			return (off_t)(wide ? part.wide.p_offset : part.narrow.p_offset);
	return 0;
}

enum interpreter_kind interpreter_read(int fd, char out[static PATH_MAX])
{
	char text[PATH_MAX] = "";
	off_t loader = loader_offset(fd);

	if (pread(fd, text, sizeof(text) - 1, loader) <= 0 || (!loader && !text_starts(text, "#!")))
		return INTERPRETER_NONE;

	char *name = loader ? text : text + 2 + strspn(text + 2, " \t");
	if (!loader)
		name[strcspn(name, " \t\n")] = '\0';
	text_copy(out, PATH_MAX, name);
	return loader ? INTERPRETER_LOADER : INTERPRETER_SCRIPT;
}

bool interpreter_follow(char path[static PATH_MAX])
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return interpreter_read(fd, path) != INTERPRETER_NONE;
}
