// SPDX-License-Identifier: 0BSD
/* What the host asks of a guest: the numbers, then strings that each begin with a tag. */
#include "routes/launch/vm/job.h"

#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "routes/launch/record.h"

enum tag {
	TAG_WORKDIR = 'd',
	TAG_ARGUMENT = 'a',
	TAG_VARIABLE = 'e',
	TAG_DENIED_CALL = 'c',
	TAG_LIMIT = 'l',
	TAG_READ_SHARE = 'r',
	TAG_WRITE_SHARE = 'w',
	TAG_SOURCE = 's',
	TAG_PLACEMENT = 'p', /* "KIND SHARE TARGET", from the source before it */
};

static bool is_heptad(int fd)
{
	struct stat given, self;

	return fstat(fd, &given) == 0 && stat("/proc/self/exe", &self) == 0 &&
	       given.st_dev == self.st_dev && given.st_ino == self.st_ino;
}

static void describe_terminal(const int *streams, struct job_numbers *out)
{
	for (int i = 0; i < 3; i++) {
		out->on_terminal[i] = isatty(streams[i]);
		if (out->on_terminal[i]) {
			tcgetattr(streams[i], &out->modes);
			ioctl(streams[i], TIOCGWINSZ, &out->size);
		}
	}
}

static void copy_layout(const struct layout *layout, struct layout *out)
{
	for (size_t i = 0; i < layout->share_count; i++)
		layout_share(out, layout->shares[i].path, layout->shares[i].writable);
	for (size_t i = 0; i < layout->placement_count; i++) {
		const struct placement *one = &layout->placements[i];

		layout_place(out, one->kind, one->share, one->source, one->target);
	}
}

int job_make(const struct launch_request *request, const struct machine *machine,
	     const int *streams, struct job *out, struct error *err)
{
	static const enum control limits[] = { CONTROL_MEMORY, CONTROL_PIDS, CONTROL_CPU };
	const struct intent *intent = request->intent;
	struct caller caller = caller_self();
	struct identity identity = meaning_identity(
		intent->has_user || intent->allow_mount ? intent : &machine->jail, &caller);
	struct job_numbers *numbers = &out->numbers;
	auto_free char *cwd = getcwd(NULL, 0);

	memset(out, 0, sizeof(*out));
	numbers->runs_heptad = request->program_fd > STDERR_FILENO;
	if (numbers->runs_heptad && !is_heptad(request->program_fd))
		return error_set(err, 0, "a guest cannot execute a descriptor of the host");
	if (getrandom(numbers->entropy, sizeof(numbers->entropy), 0) < 0)
		return error_set(err, errno, "no entropy for the guest");
	clock_gettime(CLOCK_REALTIME, &numbers->now);
	numbers->uid = identity.uid;
	numbers->gid = identity.gid;
	numbers->caps = meaning_caps(intent);
	umask(numbers->umask = umask(0));
	numbers->network = intent->host_network;
	numbers->state_at_exec = request->guest_state;
	numbers->merged = streams[STDOUT_FILENO] == streams[STDERR_FILENO];
	describe_terminal(streams, numbers);

	out->workdir = xstrdup(meaning_workdir(intent, cwd));
	strlist_extend(&out->argv, request->argv);
	meaning_environment(intent, environ, &out->env);
	if (!intent_waives(intent, CONTROL_SECCOMP))
		strlist_extend(&out->deny_calls, intent->deny_calls.items);
	for (size_t i = 0; i < ARRAY_LEN(limits); i++)
		if (meaning_wants(intent, limits[i])) {
			strlist_add(&out->limits, control_name(limits[i]));
			strlist_add(&out->limits, intent_get(intent, control_name(limits[i])));
		}
	copy_layout(&machine->layout, &out->layout);
	return 0;
}

static void put(struct strbuf *out, enum tag tag, const char *text)
{
	strbuf_add(out, &(char){ tag }, 1);
	strbuf_add(out, text, strlen(text) + 1);
}

static void put_all(struct strbuf *out, enum tag tag, const struct strlist *list)
{
	for (size_t i = 0; i < list->count; i++)
		put(out, tag, list->items[i]);
}

void job_encode(const struct job *job, struct strbuf *out)
{
	const struct layout *layout = &job->layout;

	strbuf_add(out, &job->numbers, sizeof(job->numbers));
	put(out, TAG_WORKDIR, job->workdir);
	put_all(out, TAG_ARGUMENT, &job->argv);
	put_all(out, TAG_VARIABLE, &job->env);
	put_all(out, TAG_DENIED_CALL, &job->deny_calls);
	put_all(out, TAG_LIMIT, &job->limits);
	for (size_t i = 0; i < layout->share_count; i++)
		put(out, layout->shares[i].writable ? TAG_WRITE_SHARE : TAG_READ_SHARE,
		    layout->shares[i].path);
	for (size_t i = 0; i < layout->placement_count; i++) {
		const struct placement *one = &layout->placements[i];
		auto_free char *text = xasprintf("%d %zu %s", one->kind, one->share, one->target);

		put(out, TAG_SOURCE, one->source);
		put(out, TAG_PLACEMENT, text);
	}
}

static bool take_placement(struct layout *layout, const char *source, char *text)
{
	unsigned long kind = strtoul(text, &text, 10), share = strtoul(text, &text, 10);

	if (kind > PLACE_LINK || (kind == PLACE_SHARE && share >= layout->share_count) ||
	    *text != ' ')
		return false;
	layout_place(layout, kind, share, source, text + 1);
	return true;
}

static struct strlist *list_for(struct job *job, enum tag tag)
{
	return tag == TAG_ARGUMENT	? &job->argv
	       : tag == TAG_VARIABLE	? &job->env
	       : tag == TAG_DENIED_CALL ? &job->deny_calls
	       : tag == TAG_LIMIT	? &job->limits
					: NULL;
}

int job_decode(const char *data, size_t len, struct job *out, struct error *err)
{
	const char *source = "", *end = data + len;

	*out = (struct job){ 0 };
	if (len <= sizeof(out->numbers) || end[-1])
		return error_set(err, 0, "the job is cut short");
	memcpy(&out->numbers, data, sizeof(out->numbers));
	for (const char *at = data + sizeof(out->numbers); at < end; at += strlen(at) + 1) {
		enum tag tag = (unsigned char)*at;

		if (list_for(out, tag))
			strlist_add(list_for(out, tag), at + 1);
		else if (tag == TAG_READ_SHARE || tag == TAG_WRITE_SHARE)
			layout_share(&out->layout, at + 1, tag == TAG_WRITE_SHARE);
		else if (tag == TAG_SOURCE)
			source = at + 1;
		else if (tag == TAG_WORKDIR && !out->workdir)
			out->workdir = xstrdup(at + 1);
		else if (tag != TAG_PLACEMENT ||
			 !take_placement(&out->layout, source, (char *)at + 1))
			return error_set(err, 0, "the job is malformed");
	}
	return out->workdir && out->argv.count ? 0 : error_set(err, 0, "the job has no command");
}

void job_free(struct job *job)
{
	free(job->workdir);
	strlist_free(&job->argv);
	strlist_free(&job->env);
	strlist_free(&job->deny_calls);
	strlist_free(&job->limits);
	layout_free(&job->layout);
	job->workdir = NULL;
}
