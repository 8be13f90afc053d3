// SPDX-License-Identifier: 0BSD
/* Finds and executes the workload's program, from inside its own root. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/text.h"
#include "probes/interpreter.h"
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

int program_check(const struct sandbox *box)
{
	char path[PATH_MAX];

	if (!box->request->argv || box->request->program_fd > STDERR_FILENO || !find(box, path))
		return 0;
	for (int depth = 0; depth < INTERPRETER_DEPTH && interpreter_follow(path); depth++)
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
