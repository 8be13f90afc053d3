// SPDX-License-Identifier: 0BSD
/* heptad why: name what refused a command, or the error that it printed. */
#include <limits.h>

#include "base/file.h"
#include "base/spared.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/diagnosis.h"
#include "cli/print.h"

/* A pasted log may be in any state, so a NUL byte is noise rather than an error. */
static int read_pasted(struct strbuf *out, struct error *err)
{
	if (file_read_fd(STDIN_FILENO, WHY_TEXT_LIMIT, out, err) < 0)
		return error_wrap(err, "the text on standard input");
	if (!text_starts(out->data, "\xff\xfe") && !text_starts(out->data, "\xfe\xff"))
		for (size_t i = 0; i < out->len; i++)
			out->data[i] = out->data[i] ? out->data[i] : ' ';
	return file_normalise(out, err);
}

static int read_request(const struct arguments *args, struct strbuf *pasted,
			struct why_request *out, struct error *err)
{
	const char *pid = arguments_get(args, "pid");
	uint64_t number = 0;

	*out = (struct why_request){
		.argv = args->workload.items,
		.stdout_to_stderr = args->json,
		.text = arguments_get(args, "error"),
		.entry_id = arguments_get(args, "symptom"),
		.runtime = arguments_get(args, "runtime"),
	};
	if (!!out->argv + !!out->text + !!out->entry_id != 1)
		return error_set(err, 0,
				 "why takes one of: -- COMMAND, --error TEXT, --symptom ID");
	if (pid && out->argv)
		return error_set(err, 0, "--pid %s goes with --error, not with a command", pid);
	if (pid && (!text_to_u64(pid, &number) || !number || number > INT_MAX))
		return error_set(err, 0, "--pid: '%s' is not a process id", pid);
	out->pid = (pid_t)number;
	if (text_equal(out->text, "-")) {
		if (read_pasted(pasted, err) < 0)
			return -1;
		out->text = pasted->data;
	}
	return out->text && !*out->text ? error_set(err, 0, "--error: the text is empty") : 0;
}

static int run(const struct arguments *args, struct error *err)
{
	AUTO(diagnosis_free) struct diagnosis diagnosis = { 0 };
	auto_strbuf struct strbuf pasted = { 0 };
	bool verbose = arguments_get(args, "verbose");
	struct why_request request;

	if (read_request(args, &pasted, &request, err) < 0 ||
	    why_run(&request, &diagnosis, err) < 0)
		return -1;
	if (args->json) {
		print_json(diagnosis_to_json(&diagnosis));
	} else if (!request.argv) {
		diagnosis_print(stdout, &diagnosis, verbose);
	} else if (diagnosis.exit_code) {
		/* Standard output belongs to the command. */
		print_blank(stderr);
		diagnosis_print(stderr, &diagnosis, verbose);
	} else if (verbose || spared_isatty(STDERR_FILENO)) {
		print_line(stderr, INK_PLAIN,
			   "heptad: the command succeeded, so there is nothing to explain");
	}
	if (request.argv)
		return diagnosis.exit_code;
	return diagnosis.candidate_count ? EXIT_MATCHED : EXIT_CONTRADICTED;
}

const struct command why_command = {
	.name = "why",
	.summary = "Name what refused a command, and the smallest fix",
	.usage = "[FLAGS] -- COMMAND...\n--error TEXT [--pid PID]\n--symptom ID",
	.about =
		"Runs the command once, picks the failure that mattered, and asks each kernel check that "
		"could have caused it, as the process that failed. The diagnosis goes to standard error, and "
		"the exit status is the command's own. With --error the text is read, never run.",
	.example = "heptad why -- mount -t tmpfs none /mnt\n"
		   "heptad why --error 'unshare failed: Operation not permitted'\n"
		   "journalctl -u app -n 50 | heptad why --error - --pid 4312",
	.flags =
		(const struct flag[]){
			{ "error", "TEXT",
			  "Diagnose a pasted error or strace log; - reads standard input" },
			{ "pid", "PID", "The error came from this process, so use its facts" },
			{ "symptom", "ID", "Start from an entry of the field guide" },
			{ "runtime", "NAME",
			  "Spell the fix for docker, podman, compose, kubernetes, systemd, bwrap, oci or host" },
			{ "verbose", NULL,
			  "Add the other runtimes' fixes, and the harmless failures" },
			{ 0 },
		},
	.runs_workload = true,
	.instead_of_workload = "error symptom",
	.run = run,
};
