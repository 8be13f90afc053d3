// SPDX-License-Identifier: 0BSD
/* Finds and executes the workload's program, from inside its own root. */
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/text.h"
#include "routes/launch/sandbox.h"

/* The kernel follows no more #! lines than this. */
enum { INTERPRETER_DEPTH = 5 };

static bool find(const struct sandbox *box, char out[static PATH_MAX])
{
	const char *name = box->request->argv[0], *folders = "";

	text_copy(out, PATH_MAX, name);
	if (strchr(name, '/'))
		return true;
	for (size_t i = 0; i < box->env.count; i++)
		if (text_starts(box->env.items[i], "PATH="))
			folders = box->env.items[i] + 5;
	for (size_t len; *folders; folders += len + (folders[len] == ':')) {
		len = strcspn(folders, ":");
		snprintf(out, PATH_MAX, "%.*s/%s", (int)len, folders, name);
		if (access(out, X_OK) == 0)
			return true;
	}
	return false;
}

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

/* Replaces the path by that of the program which the kernel would start for it, if there is one. */
static bool follow(char path[static PATH_MAX])
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char text[PATH_MAX] = "";
	off_t loader = loader_offset(fd);

	if (pread(fd, text, sizeof(text) - 1, loader) <= 0 || (!loader && !text_starts(text, "#!")))
		return false;
	char *name = loader ? text : text + 2 + strspn(text + 2, " \t");
	if (!loader)
		name[strcspn(name, " \t\n")] = '\0';
	text_copy(path, PATH_MAX, name);
	return true;
}

int program_check(const struct sandbox *box)
{
	char path[PATH_MAX];

	if (!box->request->argv || box->request->program_fd > STDERR_FILENO || !find(box, path))
		return 0;
	for (int depth = 0; depth < INTERPRETER_DEPTH && follow(path); depth++)
		if (access(path, F_OK) < 0)
			return step_failed(box, "open loader", path);
	return 0;
}

void program_execute(const struct sandbox *box)
{
	const struct launch_request *request = box->request;

	box->progress->executing = true;
	if (!request->argv)
		_exit(0);
	environ = box->env.items;
	if (request->program_fd > STDERR_FILENO)
		syscall(SYS_execveat, request->program_fd, "", request->argv, environ,
			AT_EMPTY_PATH);
	else
		execvp(request->argv[0], request->argv);

	int errnum = errno;
	step_failed(box, "execve", NULL);
	if (errnum == ENOENT)
		program_check(box);
	box->progress->failed = true;
	_exit(errnum == ENOENT || errnum == ENOTDIR ? 127 : 126);
}
