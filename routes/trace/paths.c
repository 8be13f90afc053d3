// SPDX-License-Identifier: 0BSD
/* From what a run did to paths, to grants. */
#include "routes/trace/paths.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "probes/interpreter.h"
#include "routes/intent/meaning.h"
#include "routes/trace/needs.h"

enum { LINK_LIMIT = 40, INTERPRETER_LIMIT = 5 };

struct survey {
	const struct ledger *ledger;
	struct draft *draft;
	struct needs needs;
	struct strlist linked; /* paths that were reached through symbolic links */
	char *home;
	bool uses_home;
};

static const struct intent bare = INTENT_DEFAULT;

static bool is_sandbox_own(const char *path)
{
	return text_path_within(path, "/proc") || text_path_within(path, "/dev/fd") ||
	       text_among(path, "/dev /dev/stdin /dev/stdout /dev/stderr") ||
	       meaning_path(&bare, path) == PATH_DEVICE;
}

static bool is_private_folder(const char *path)
{
	for (const char *const *folder = meaning_private_folders; *folder; folder++)
		if (text_path_within(*folder, path))
			return true;
	return false;
}

/* Whether a sandbox with no grants would do. */
static bool is_given(struct survey *survey, const char *path, enum need_kind kind,
		     const struct stat *file)
{
	if (is_sandbox_own(path) || (kind <= NEED_SCRATCH && is_private_folder(path)))
		return true;
	if (text_equal(path, "/") && kind == NEED_WRITE)
		draft_note(survey->draft, "The run changed / itself, which no draft grants.");
	if (text_equal(path, "/"))
		return true;
	if (meaning_path(&bare, path) != PATH_READ || (kind != NEED_READ && kind != NEED_FOLDER))
		return false;
	if (kind == NEED_READ && geteuid() == 0 && !(file->st_mode & S_IROTH))
		draft_note(survey->draft,
			   "%s is not readable to all, and the workload is not root.", path);
	return true;
}

/* A path that is not there, after the run, needs nothing. */
static void need(struct survey *survey, const char *path, enum need_kind kind, const char *why)
{
	auto_free char *real = is_sandbox_own(path) ? NULL : realpath(path, NULL);
	struct stat file;

	if (!real || stat(real, &file) < 0)
		return;
	if (!text_equal(real, path))
		strlist_add(&survey->linked, path);
	if (S_ISCHR(file.st_mode) || S_ISBLK(file.st_mode)) {
		if (kind == NEED_FOLDER)
			return;
		kind = NEED_DEVICE;
	} else if (kind == NEED_FOLDER && !S_ISDIR(file.st_mode)) {
		kind = NEED_READ;
	}
	if (is_given(survey, real, kind, &file))
		return;
	survey->uses_home |= survey->home && text_starts(path, survey->home) &&
			     text_starts(path + strlen(survey->home), "/.");
	needs_add(&survey->needs, real, kind, "%s", why);
}

static void need_above(struct survey *survey, const char *path, enum need_kind kind,
		       const char *verb)
{
	auto_free char *folder = folder_above(path);
	auto_free char *why = xasprintf("%s %s", verb, strrchr(path, '/') + 1);

	need(survey, folder, kind, why);
}

static bool was_made(const struct survey *survey, const char *path)
{
	for (enum outcome outcome = OUTCOME_UNKNOWN; outcome <= OUTCOME_OK; outcome++) {
		const struct ledger_row key = { path, USE_CREATE, .outcome = outcome };
		const struct ledger_row *row = ledger_find(survey->ledger, &key);

		if (row && !row->existed)
			return true;
	}
	return false;
}

/* The outermost part of the path that the run itself made, or NULL. */
static char *made_part(const struct survey *survey, const char *path)
{
	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');
		auto_free char *part = xstrndup(path, end - path);

		if (was_made(survey, part))
			return take_ptr(&part);
	}
	return NULL;
}

static void need_room_for(struct survey *survey, const char *made)
{
	auto_free char *folder = folder_above(made);
	struct stat file;

	if (lstat(made, &file) < 0)
		need(survey, folder, NEED_SCRATCH, "made temporary files here");
	else if (text_among(folder, "/tmp /dev/shm"))
		draft_note(survey->draft,
			   "%s will be made in a private %s, and discarded. To keep it: rw = %s",
			   made, folder, folder);
	else
		need_above(survey, made, NEED_WRITE, "created");
}

/* The kernel opens a script's interpreter and a program's loader without any call. */
static void need_program(struct survey *survey, const char *path)
{
	char program[PATH_MAX];
	struct stat file;

	need(survey, path, NEED_READ, "executed");
	text_copy(program, sizeof(program), path);
	for (int depth = 0; depth < INTERPRETER_LIMIT && stat(program, &file) == 0 &&
			    S_ISREG(file.st_mode) && interpreter_follow(program) && *program == '/';
	     depth++)
		need(survey, program, NEED_READ, "interprets a program");
}

/* An interpreter lists its script's folder in search of modules, and needs only what it found. */
static bool holds_script(const struct survey *survey, const char *folder)
{
	const struct strlist *command = &survey->draft->command;
	struct stat file;

	for (size_t i = 0; i < command->count; i++) {
		auto_free char *real = realpath(command->items[i], NULL);
		auto_free char *above = real ? folder_above(real) : NULL;

		if (real && text_equal(above, folder) && stat(real, &file) == 0 &&
		    S_ISREG(file.st_mode) && !was_made(survey, real))
			return true;
	}
	return false;
}

static void need_listing(struct survey *survey, const char *path)
{
	bool is_seen = is_sandbox_own(path) || meaning_path(&bare, path) == PATH_READ;
	bool in_part = !is_seen && (folder_is_wide(path) || holds_script(survey, path));

	need(survey, path, in_part ? NEED_FOLDER : NEED_READ, "listed");
	if (in_part)
		draft_note(survey->draft,
			   "The run listed %s, which will show only what is granted in it. To show "
			   "it all: ro = %s",
			   path, path);
}

/* Where a read led through a symbolic link that the run made, or NULL. Only the end state is known,
 * and a name that was written may have become a link later: tar unpacks links in that way. */
static char *read_beyond(const struct survey *survey, const struct ledger_row *row,
			 const char *made)
{
	const struct ledger_row written = { row->path, USE_WRITE, .outcome = row->outcome };

	if ((row->use != USE_READ && row->use != USE_EXECUTE) ||
	    ledger_find(survey->ledger, &written))
		return NULL;

	auto_free char *above = folder_above(made), *folder = realpath(above, NULL);
	auto_free char *own =
		xasprintf("%s%s", folder && folder[1] ? folder : "", strrchr(made, '/'));
	auto_free char *real = realpath(row->path, NULL);
	auto_free char *also_made = real ? made_part(survey, real) : NULL;

	return real && !also_made && !text_path_within(real, own) ? take_ptr(&real) : NULL;
}

static void need_for_made(struct survey *survey, const struct ledger_row *row, const char *made)
{
	auto_free char *target = read_beyond(survey, row, made);
	struct stat file;

	need_room_for(survey, made);
	if (target && row->use == USE_EXECUTE)
		need_program(survey, target);
	else if (target && stat(target, &file) == 0)
		need(survey, target, S_ISDIR(file.st_mode) ? NEED_FOLDER : NEED_READ,
		     "read through a link that the run made");
}

static void survey_row(struct survey *survey, const struct ledger_row *row)
{
	auto_free char *made = made_part(survey, row->path);
	struct stat file;

	if (made)
		need_for_made(survey, row, made);
	else if (row->use == USE_GLANCE && lstat(row->path, &file) == 0 && S_ISLNK(file.st_mode))
		need_above(survey, row->path, NEED_FOLDER, "holds the link");
	else if (row->use <= USE_LOOK || row->errnum == EEXIST)
		need(survey, row->path, NEED_FOLDER, "looked at");
	else if (row->use == USE_READ)
		need(survey, row->path,
		     stat(row->path, &file) == 0 && S_ISDIR(file.st_mode) ? NEED_FOLDER : NEED_READ,
		     "read");
	else if (row->use == USE_LIST)
		need_listing(survey, row->path);
	else if (row->use == USE_EXECUTE)
		need_program(survey, row->path);
	else if (row->use == USE_CREATE)
		need_above(survey, row->path, NEED_WRITE, "replaced");
	else if (row->use == USE_REMOVE && row->existed)
		need_above(survey, row->path, NEED_WRITE, "removed");
	else if (row->use != USE_REMOVE)
		need(survey, row->path, NEED_WRITE,
		     row->use == USE_CONNECT ? "connected to" : "changed");
}

static void survey_rows(struct survey *survey)
{
	auto_free struct ledger_row *rows = ledger_rows(survey->ledger);

	for (const struct ledger_row *row = rows; row < rows + survey->ledger->count; row++) {
		if (row->inherited || (row->outcome > OUTCOME_OK && row->errnum != EEXIST))
			continue;
		if (row->resolved)
			survey_row(survey, row);
		else if (row->use > USE_LOOK)
			draft_note(survey->draft, "Not granted, since it could not be resolved: %s",
				   row->path);
	}
}

static void need_one_mount(struct survey *survey, const char *folder)
{
	auto_free char *made = made_part(survey, folder);

	if (!made && folder_is_wide(folder))
		draft_note(survey->draft,
			   "A rename or link between two folders of %s will fail with EXDEV.",
			   folder);
	else if (!made)
		need(survey, folder, NEED_WRITE,
		     "renamed or linked from one folder in it to another");
}

static bool shows_host_file(const struct intent *intent, const char *path)
{
	enum path_access access = meaning_path(intent, path);

	return access != PATH_HIDDEN && access != PATH_PRIVATE && !text_equal(path, "/");
}

/* Grants the shortest part of `path`, from `end` on, that leads to something granted already. */
static void grant_other_name(struct draft *draft, const char *path, const char *end)
{
	for (;; end = strchrnul(end + 1, '/')) {
		auto_free char *name = xstrndup(path, end - path);
		auto_free char *real = realpath(name, NULL);

		if (real && shows_host_file(&draft->intent, real)) {
			const struct grant *grant = meaning_grant(&draft->intent, real);
			auto_free char *why = xasprintf("another name for %s", real);

			draft_set(draft, grant_key(grant ? grant->kind : GRANT_RO), name, why);
			return;
		}
		if (!*end)
			return;
	}
}

/* Follows the path as the sandbox would, up to the first symbolic link that is out of view. */
static void grant_links(struct draft *draft, const char *given)
{
	auto_free char *path = xstrdup(given);
	const char *end = path;

	for (int followed = 0; *end && followed < LINK_LIMIT;) {
		end = strchrnul(end + 1, '/');
		auto_free char *part = xstrndup(path, end - path);
		auto_free char *target = file_read_link(AT_FDCWD, part);
		if (!target)
			continue;

		auto_free char *above = folder_above(part);
		auto_free char *folder = realpath(above, NULL);
		auto_free char *link =
			xasprintf("%s%s", folder && folder[1] ? folder : "", strrchr(part, '/'));
		if (is_sandbox_own(link))
			return;
		if (!shows_host_file(&draft->intent, link)) {
			auto_free char *name = xasprintf("%s%s", link, end);

			if (!shows_host_file(&draft->intent, name))
				grant_other_name(draft, name, name + strlen(link));
			return;
		}
		char *next = *target == '/' ? xasprintf("%s%s", target, end)
					    : xasprintf("%s/%s%s", above, target, end);
		free(path);
		end = path = next;
		followed++;
	}
}

static void grant_needs(struct survey *survey)
{
	static const enum grant_kind grants[] = { GRANT_TMP, GRANT_TMP, GRANT_RO, GRANT_RW,
						  GRANT_DEVICE };

	needs_fold(&survey->needs);
	for (size_t i = 0; i < survey->needs.count; i++) {
		const struct need *one = &survey->needs.items[i];

		draft_set(survey->draft, grant_key(grants[one->kind]), one->path, one->why);
		if (one->kind == NEED_WRITE &&
		    (folder_is_wide(one->path) || meaning_path(&bare, one->path) == PATH_READ))
			draft_note(survey->draft, "rw = %s gives away much. Check that it must.",
				   one->path);
	}
	for (size_t i = 0; i < survey->linked.count; i++)
		grant_links(survey->draft, survey->linked.items[i]);
}

void draft_paths(const struct ledger *ledger, const struct strlist *joined, struct draft *draft)
{
	auto_free char *cwd = getcwd(NULL, 0);
	struct survey survey = { ledger, draft, .home = getenv("HOME") };

	if (cwd) {
		draft_set(draft, "workdir", cwd, "the run began here");
		need(&survey, cwd, NEED_FOLDER, "the working directory");
	}
	survey_rows(&survey);
	for (size_t i = 0; i < joined->count; i++)
		need_one_mount(&survey, joined->items[i]);
	grant_needs(&survey);
	if (survey.uses_home)
		draft_set(draft, "env", "HOME", "used hidden files in the home folder");
	needs_free(&survey.needs);
	strlist_free(&survey.linked);
}
