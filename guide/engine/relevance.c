// SPDX-License-Identifier: 0BSD
/* Whether an incident is why the command failed. Two links must hold: its own process gave up over
 * it, and each parent gave up over its child. The first shows in what the process did and said
 * next; the second in exit codes, and in what else had failed by then. */
#include "guide/engine/relevance.h"

#include <string.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/text.h"
#include "guide/engine/paraphrase.h"
#include "guide/paste/paste.h"
#include "probes/history/observer.h"

/* A process that gives up does so within about this many calls. */
enum { NEARBY_CALLS = 40 };

static enum standing lower(enum standing a, enum standing b)
{
	return a < b ? a : b;
}

/* `phrases` are separated by '|'. */
static bool says(const char *text, const char *phrases)
{
	auto_strlist struct strlist list = { 0 };

	strlist_split(&list, phrases, "|");
	for (size_t i = 0; i < list.count; i++)
		if (strcasestr(text, list.items[i]))
			return true;
	return false;
}

static const char *find_errno(const char *text, int errnum)
{
	const char *found = errnum ? strcasestr(text, strerror(errnum)) : NULL;

	return found || !errnum ? found : strstr(text, errno_name(errnum));
}

static bool has_word(const char *text, const char *name)
{

	for (const char *at = text; name && *name && (at = strstr(at, name)); at++)
		if ((at == text || strchr(" \t\n/'\"`=:([\x98", at[-1])) &&
		    strchr(" \t\n/'\":,.)]\xe2", at[strlen(name)]))
			return true;
	return false;
}

static bool quotes(const char *text, const char *path)
{
	const char *slash = path ? strrchr(path, '/') : NULL;

	return has_word(text, slash && slash[1] ? slash + 1 : path);
}

static bool is_quoted(const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;
	const char *echo = strbuf_text(&incident->echo);

	return quotes(echo, scene->attempt.path) || quotes(echo, scene->attempt.path2) ||
	       quotes(echo, scene->place.path);
}

bool relevance_is_named(const struct incident *incident)
{
	const struct attempt *attempt = &incident->inquiry.scene.attempt;
	const char *echo = strbuf_text(&incident->echo);

	/* The words belong to the latest failure that they fit, unless they spell this one's path.
	 */
	return find_errno(echo, attempt->errnum) &&
	       (!incident->overtaken || has_word(echo, attempt->path));
}

bool relevance_is_described(const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;
	const char *path = scene->attempt.path;

	/* Of several tries the last speaks for all, except that each device is a thing to provide.
	 */
	return (!incident->overtaken || (path && text_starts(path, "/dev/"))) &&
	       !observer_is_upkeep(path) && paraphrase_fits(scene, strbuf_text(&incident->echo));
}

/* The words that a complaint about this kind of thing uses, or NULL. */
static const char *topic_of(const struct scene *scene)
{
	static const char network[] =
		"connect|resol|timed out|timeout|network|reach|socket|lookup|name or service|packet loss";
	static const char *const by_effect[] = {
		[EFFECT_EXEC] = "not found|exec|interpreter",
		[EFFECT_WRITE] = "writ|wrote|space",
		[EFFECT_MOUNT] = "mount|filesystem|file system",
		[EFFECT_MAP] = "memory|alloc|map|heap",
		[EFFECT_FORK] = "fork|thread|spawn|namespace",
		[EFFECT_BIND] = "bind|listen",
		[EFFECT_CONNECT] = network,
		[EFFECT_SEND] = network,
		[EFFECT_RECEIVE] = network,
	};

	return scene_is(scene, "socket") ? network : by_effect[scene->effect];
}

/* Whether the complaint is about this kind of thing, in whatever words. */
static bool is_on_topic(const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;
	const char *echo = strbuf_text(&incident->echo), *words = topic_of(scene);

	return is_quoted(incident) || (words && says(echo, words)) ||
	       (scene->effect == EFFECT_OTHER && has_word(echo, scene->attempt.call));
}

/* A word of the topic turns up by chance in other complaints, but not as what could not be done. */
static bool says_it_failed(const struct incident *incident)
{
	enum { REACH = 18 };
	static const char *const inability[] = { "cannot ",   "can't ",	    "could not ",
						 "couldn't ", "unable to ", "failed to " };
	const struct scene *scene = &incident->inquiry.scene;
	const char *echo = strbuf_text(&incident->echo), *words = topic_of(scene);

	if (is_quoted(incident) || scene->effect == EFFECT_MOUNT || !words ||
	    (scene->attempt.short_write && says(echo, "short write|wrote only")))
		return true;
	for (size_t i = 0; i < ARRAY_LEN(inability); i++) {
		for (const char *at = echo; (at = strcasestr(at, inability[i])); at++) {
			auto_free char *object = xstrndup(at + strlen(inability[i]), REACH);

			if (says(object, words))
				return true;
		}
	}
	return relevance_is_described(incident);
}

/* A program that gives up over a file names it. Without that, the errno's words may be another's.
 */
static bool lacks_its_path(const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;

	return (scene->effect == EFFECT_OPEN || scene->effect == EFFECT_LOOK ||
		scene->effect == EFFECT_ACCESS) &&
	       scene->attempt.errnum == EACCES && scene->attempt.path &&
	       !text_path_within(scene->attempt.path, "/dev") && !is_quoted(incident);
}

/* Whether the complaint at least sounds like this errno. */
static bool sounds_refused(const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;
	const char *echo = strbuf_text(&incident->echo);
	int errnum = scene->attempt.errnum;

	if (observer_is_upkeep(scene->attempt.path))
		return false;
	if (errnum == EPERM || errnum == EACCES)
		return says(
			echo,
			"permission|permitted|privilege|denied|be root|as root|superuser|not allowed|writable|readable|access");
	return (errnum == EROFS || errnum == ENOSPC) && says(echo, "writ|temporary|create");
}

/* Failures that libraries meet while probing for a feature, and have a fallback for. */
static bool is_probing(const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;

	return observer_is_upkeep(scene->attempt.path) ||
	       scene_is(scene, "rseq set_robust_list sched_getaffinity membarrier") ||
	       (scene->effect == EFFECT_CONNECT && scene->attempt.socket_type == SOCK_DGRAM &&
		scene->address.port != 53) ||
	       text_among(errno_name(scene->attempt.errnum),
			  "ENOSYS EOPNOTSUPP EXDEV ENXIO EINVAL ENOTTY ENODEV EAFNOSUPPORT ENOENT");
}

/* Tuning that programs ask for without looking at the answer. */
static bool is_best_effort(const struct incident *incident)
{
	return scene_is(
		&incident->inquiry.scene,
		"mlock mlock2 mlockall madvise setpriority sched_setscheduler sched_setaffinity "
		"ioprio_set prlimit64 setrlimit prctl setsockopt io_uring_setup fchown fchmod");
}

/* What was said after the line that names the errno. */
static const char *sequel_of(const struct incident *incident)
{
	const char *echo = strbuf_text(&incident->echo),
		   *start = find_errno(echo, incident->inquiry.scene.attempt.errnum);
	const char *end = start ? strchrnul(start, '\n') : "";

	return end + strspn(end, " \n");
}

/* Whether the sequel goes back to the failure, or sums up several. */
static bool sequel_confirms(const struct incident *incident)
{
	const struct attempt *attempt = &incident->inquiry.scene.attempt;
	const char *sequel = sequel_of(incident);

	return find_errno(sequel, attempt->errnum) || quotes(sequel, attempt->path) ||
	       says(sequel, "previous error|errors|some files|exiting now|dmesg(1)|***");
}

/* Whether the last word is about a fault of the program or its input, which came afterwards. */
static bool sequel_blames_other(const struct history *history, const struct incident *incident)
{
	const char *sequel = sequel_of(incident);

	if (!*sequel || find_errno(sequel, incident->inquiry.scene.attempt.errnum))
		return false;
	return paste_ends_in_own_fault(sequel) ||
	       (history->last_routine_at > incident->at && !sequel_confirms(incident) &&
		find_errno(sequel, history->last_routine.errnum) &&
		quotes(sequel, history->last_routine.path));
}

/* The first line that names the errno; empty if none does. */
static char *line_naming(const struct incident *incident)
{
	const char *echo = strbuf_text(&incident->echo),
		   *start = find_errno(echo, incident->inquiry.scene.attempt.errnum);

	while (start && start > echo && start[-1] != '\n')
		start--;
	return start ? xstrndup(start, strcspn(start, "\n")) : xstrdup("");
}

/* Whether that line calls it a warning, and more was said or done after it. */
static bool is_only_warned(const struct incident *incident)
{
	auto_free char *line = line_naming(incident);

	return says(line, "warn|ignor|continuing|falling back|skipp|note:|notice") &&
	       (*sequel_of(incident) || incident->carried_on_at);
}

/* Whether the process worked on after its complaint, and then complained of something else. */
static bool is_outvoted(const struct history *history, const struct incident *incident)
{
	const char *later = strbuf_text(&incident->echo) + incident->carried_on_at;

	if (!incident->carried_on_at || !later[strspn(later, " \n")] ||
	    says(later, "previous error|errors|some files"))
		return false;
	if (is_best_effort(incident))
		return !find_errno(later, incident->inquiry.scene.attempt.errnum);
	for_each_incident(history, other)
		if (other->process == incident->process &&
		    find_errno(later, other->inquiry.scene.attempt.errnum))
			return false;
	return true;
}

/* Whether the complaint names an ordinary failure that came after the incident. */
static bool blames_routine(const struct history *history, const struct incident *incident)
{
	return history->last_routine_at > incident->at && !is_quoted(incident) &&
	       find_errno(strbuf_text(&incident->echo), history->last_routine.errnum);
}

/* For an incident whose errno the complaint spells out. */
static enum standing named_link(const struct history *history, const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;
	const char *sequel = sequel_of(incident);

	/* A later, ordinary failure with the same errno may be what the words are about. */
	if (blames_routine(history, incident) &&
	    history->last_routine.errnum == scene->attempt.errnum) {
		auto_free char *line = line_naming(incident);

		return quotes(line, history->last_routine.path) ? STANDING_RULED_OUT
								: STANDING_LIKELY;
	}
	if (is_outvoted(history, incident) || sequel_blames_other(history, incident))
		return STANDING_POSSIBLE;
	/* Some programs give the reason as a warning, and then the error without one. */
	if (is_only_warned(incident))
		return !incident->carried_on_at && scene->effect == EFFECT_OPEN &&
				       says(sequel, "writing|reading|opening")
			       ? STANDING_LIKELY
			       : STANDING_POSSIBLE;
	if (!is_quoted(incident) && (incident->moved_on || observer_is_upkeep(scene->attempt.path)))
		return scene->attempt.path ? STANDING_POSSIBLE : STANDING_LIKELY;
	/* Tidying up on the way out, after the real error. */
	if (incident->after_complaint && scene->effect == EFFECT_REMOVE)
		return says(incident->echo.data, "ignored") ? STANDING_POSSIBLE : STANDING_LIKELY;
	if (lacks_its_path(incident))
		return STANDING_LIKELY;
	return (*sequel || incident->carried_on_at) && !sequel_confirms(incident) ? STANDING_LIKELY
										  : STANDING_PROVEN;
}

static enum standing own_link(const struct history *history, const struct incident *incident)
{
	const struct attempt *attempt = &incident->inquiry.scene.attempt;
	bool crashed = incident->end_status > 0 && WIFSIGNALED(incident->end_status);

	if (attempt->signo)
		return STANDING_PROVEN;
	if (incident->recovered || incident->replaced)
		return STANDING_RULED_OUT;
	if (incident->latent)
		return blames_routine(history, incident) ? STANDING_POSSIBLE : STANDING_LIKELY;
	if (relevance_is_named(incident))
		return named_link(history, incident);

	bool described = relevance_is_described(incident);
	if ((incident->overtaken && !described) || blames_routine(history, incident))
		return STANDING_RULED_OUT;
	if (incident->moved_on && !described)
		return is_quoted(incident) && !is_probing(incident) ? STANDING_POSSIBLE
								    : STANDING_RULED_OUT;
	if (is_outvoted(history, incident) || paste_ends_in_own_fault(strbuf_text(&incident->echo)))
		return STANDING_POSSIBLE;
	if (described && (incident->moved_on || incident->overtaken || !is_on_topic(incident)))
		return STANDING_LIKELY;
	if (is_on_topic(incident))
		return (incident->distance <= NEARBY_CALLS || is_quoted(incident)) &&
				       says_it_failed(incident) &&
				       (!is_probing(incident) ||
					incident->inquiry.scene.effect == EFFECT_MOUNT)
			       ? STANDING_PROVEN
			       : STANDING_LIKELY;
	if (sounds_refused(incident))
		return STANDING_LIKELY;
	if (is_probing(incident))
		return STANDING_RULED_OUT;
	if (incident->distance > NEARBY_CALLS || (incident->echo.len && is_best_effort(incident)))
		return STANDING_POSSIBLE;
	/* It had its reason to fail already, and does not mention this. */
	if (incident->after_complaint && !incident->echo.len && !crashed &&
	    (is_best_effort(incident) || incident->inquiry.scene.effect == EFFECT_ALTER))
		return STANDING_POSSIBLE;
	return crashed || !incident->echo.len ||
			       says(incident->echo.data,
				    "cannot|can't|unable|fail|could not|couldn't")
		       ? STANDING_LIKELY
		       : STANDING_POSSIBLE;
}

/* Whether what failed last was looking for what this incident kept from being made. */
static bool left_something_missing(const struct history *history, const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;
	const char *made = scene->effect == EFFECT_LINK || scene->effect == EFFECT_RENAME
				   ? scene->attempt.path2
				   : scene->attempt.path;
	const char *missed = history->last_routine.path;

	for_each_incident(history, later)
		if (scene->effect == EFFECT_BIND && later->at > incident->at &&
		    later->inquiry.scene.effect == EFFECT_CONNECT &&
		    later->inquiry.scene.address.port == scene->address.port && !later->absorbed)
			return true;
	return made && missed && history->last_routine_at > incident->at &&
	       history->last_routine.errnum == ENOENT && scene->effect != EFFECT_LOOK &&
	       !observer_is_upkeep(made) && text_path_within(missed, made);
}

/* A worker may hand its error to its parent, say nothing itself, and end well. */
static bool is_relayed(const struct history *history, const struct incident *incident)
{
	if (incident->process->complained || incident->process->hushed || !incident->audible ||
	    incident->ignored || !relevance_is_named(incident))
		return false;
	for_each_incident(history, later)
		if (later->at > incident->at && !later->absorbed && relevance_is_named(later))
			return false;
	return !incident->inquiry.scene.attempt.path || is_quoted(incident);
}

/* A search that met a closed folder says "not found", and what it sought may not be there at all.
 */
static bool may_be_missing_anyway(const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;

	return (scene->effect == EFFECT_EXEC || scene->effect == EFFECT_LOOK) &&
	       scene->place.errnum && scene->attempt.errnum == EACCES &&
	       says(strbuf_text(&incident->echo), "not found|no such file");
}

enum standing relevance_of(const struct history *history, const struct incident *incident)
{
	enum standing link = own_link(history, incident);

	if (incident->unconfirmed || may_be_missing_anyway(incident))
		link = lower(link, STANDING_LIKELY);
	if (incident->ignored && !incident->latent)
		link = lower(link, STANDING_POSSIBLE);
	if (incident->absorbed && is_relayed(history, incident))
		link = lower(link, STANDING_LIKELY);
	else if (incident->absorbed && !incident->latent)
		/* A pipeline succeeds although a member was killed, and what it wrote is then cut
		 * short. */
		link = incident->inquiry.scene.attempt.signo && !incident->superseded &&
				       !incident->ignored
			       ? STANDING_LIKELY
		       : relevance_is_named(incident) && incident->audible
			       ? lower(link, STANDING_POSSIBLE)
			       : STANDING_RULED_OUT;
	else if (incident->superseded)
		link = lower(link, incident->one_of_several && incident->audible &&
						   relevance_is_named(incident)
					   ? STANDING_LIKELY
					   : STANDING_POSSIBLE);
	else if (incident->outlasted)
		link = lower(link, incident->audible || incident->inquiry.scene.attempt.signo
					   ? STANDING_LIKELY
					   : STANDING_POSSIBLE);
	return link < STANDING_LIKELY && !incident->recovered &&
			       left_something_missing(history, incident)
		       ? STANDING_LIKELY
		       : link;
}
