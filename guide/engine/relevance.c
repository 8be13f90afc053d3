// SPDX-License-Identifier: 0BSD
/* Whether an incident is why the command failed. Two links must hold: its own process gave up over
 * it, and each parent gave up over its child. The first shows in what the process did and said
 * next; the second in exit codes, and in what else had failed by then. */
#include "guide/engine/relevance.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/text.h"
#include "guide/engine/paraphrase.h"
#include "guide/engine/wording.h"
#include "guide/paste/paste.h"
#include "probes/history/observer.h"

/* A process that gives up does so within about this many calls. */
enum { NEARBY_CALLS = 40 };

static enum standing lower(enum standing a, enum standing b)
{
	return a < b ? a : b;
}

/* The name that its process puts before its complaints. A fork keeps its parent's. */
static const char *speaker_of(const struct incident *incident)
{
	const struct process *process = incident->process;

	while (!process->name && process->parent)
		process = process->parent;
	return process->name;
}

static bool is_quoted(const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;
	const char *echo = strbuf_text(&incident->echo);

	return wording_quotes(echo, scene->attempt.path, speaker_of(incident)) ||
	       wording_quotes(echo, scene->attempt.path2, speaker_of(incident)) ||
	       wording_quotes(echo, scene->place.path, speaker_of(incident));
}

bool relevance_is_named(const struct incident *incident)
{
	const struct attempt *attempt = &incident->inquiry.scene.attempt;
	const char *echo = strbuf_text(&incident->echo);

	/* The words belong to the latest failure that they fit, unless they spell this one's path.
	 */
	return wording_find_errno(echo, attempt->errnum) &&
	       (!incident->overtaken || wording_has_word(echo, attempt->path));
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

#define NETWORK_WORDS "connect|timed out|timeout|network|reach|unreach|socket|packet loss"

/* The words that a complaint about this kind of thing uses, or NULL. */
static const char *topic_of(const struct scene *scene)
{
	static const char *const by_effect[] = {
		[EFFECT_EXEC] = "not found|exec|interpreter",
		[EFFECT_WRITE] = "writ|wrote|space",
		[EFFECT_MOUNT] = "mount|umount|unmount|remount|filesystem|file system",
		[EFFECT_MAP] = "memory|outofmemory|alloc|malloc|xmalloc|realloc|map|mmap|heap",
		[EFFECT_FORK] = "fork|vfork|thread|pthread|spawn|namespace",
		[EFFECT_BIND] = "bind|listen",
		[EFFECT_CONNECT] = NETWORK_WORDS,
		[EFFECT_SEND] = NETWORK_WORDS,
		[EFFECT_RECEIVE] = NETWORK_WORDS,
	};

	/* A failed look-up goes back only to a socket, or to what was sent to a resolver. */
	if (scene_is(scene, "socket") || scene->address.port == 53)
		return NETWORK_WORDS "|resol|lookup|name or service";
	return by_effect[scene->effect];
}

/* Whether the complaint is about this kind of thing, in whatever words. */
static bool is_on_topic(const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;
	const char *echo = strbuf_text(&incident->echo), *words = topic_of(scene);

	return is_quoted(incident) || (words && wording_mentions(echo, words)) ||
	       (scene->effect == EFFECT_OTHER && wording_has_word(echo, scene->attempt.call));
}

/* A program that gives up over a file names it. Without that, the errno's words may be another's.
 */
static bool lacks_its_path(const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;

	return (scene->effect == EFFECT_OPEN || scene->effect == EFFECT_LOOK ||
		scene->effect == EFFECT_ACCESS || scene->effect == EFFECT_CREATE) &&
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
		return wording_says(
			echo,
			"permission|permitted|privilege|denied|be root|as root|superuser|not allowed|writable|readable|"
			"not access|'t access|to access|access to |accessible|accessing|write access|read access");
	return (errnum == EROFS || errnum == ENOSPC) && wording_says(echo, "writ|temporary|create");
}

bool relevance_speaks_of_privilege(const struct incident *incident)
{
	return wording_mentions(strbuf_text(&incident->echo),
				"setuid|suid|setgid|effective|privilege|uid 0|be root|as root");
}

/* A file's name or a word of the topic turns up by chance in other complaints, but not as what
 * could not be done. */
static bool says_it_failed(const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;
	const char *echo = strbuf_text(&incident->echo), *words = topic_of(scene);

	if (is_quoted(incident))
		return sounds_refused(incident) || relevance_is_described(incident) ||
		       (words && wording_mentions(echo, words)) ||
		       wording_says_unable(echo,
					   "open|creat|writ|read|mak|remov|delet|run|cd|find");
	return !words || wording_says_unable(echo, words) || relevance_is_described(incident) ||
	       (scene->effect == EFFECT_MOUNT && sounds_refused(incident)) ||
	       (scene->attempt.short_write && wording_says(echo, "short write|wrote only"));
}

/* Failures that libraries meet while probing for a feature, and have a fallback for. */
static bool is_probing(const struct incident *incident)
{
	const struct scene *scene = &incident->inquiry.scene;

	return observer_is_upkeep(scene->attempt.path) ||
	       scene_is(scene, "rseq set_robust_list sched_getaffinity membarrier epoll_ctl") ||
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

/* Programs do without a cache that they cannot keep. */
static bool is_for_cache(const struct incident *incident)
{
	const char *path = incident->inquiry.scene.place.path;

	return path && (text_path_within(path, "/var/cache") || strstr(path, "/.cache"));
}

/* A program that could not read its settings, or fetch its data, may well complain of those. */
static bool withholds_input(const struct scene *scene)
{
	return (scene->effect == EFFECT_OPEN && (scene->flags & O_ACCMODE) != O_WRONLY) ||
	       scene->effect == EFFECT_LOOK || scene->effect == EFFECT_ACCESS ||
	       scene->effect == EFFECT_EXEC || scene->effect == EFFECT_CONNECT ||
	       scene->effect == EFFECT_SEND || scene->effect == EFFECT_RECEIVE ||
	       scene_is(scene, "socket");
}

/* Whether the last word, which does not speak of the incident, gives another reason. */
static bool gives_other_reason(const struct incident *incident)
{
	const char *words = strbuf_text(incident->echo.len ? &incident->echo : &incident->printed);

	return !wording_find_errno(words, incident->inquiry.scene.attempt.errnum) &&
	       !withholds_input(&incident->inquiry.scene) && wording_blames_input(words);
}

/* What was said after the line that names the errno. */
static const char *sequel_of(const struct incident *incident)
{
	const char *echo = strbuf_text(&incident->echo),
		   *start = wording_find_errno(echo, incident->inquiry.scene.attempt.errnum);
	const char *end = start ? strchrnul(start, '\n') : "";

	return end + strspn(end, " \n");
}

/* Whether the sequel goes back to the failure, or sums up several. */
static bool sequel_confirms(const struct incident *incident)
{
	const struct attempt *attempt = &incident->inquiry.scene.attempt;
	const char *sequel = sequel_of(incident);

	return wording_find_errno(sequel, attempt->errnum) ||
	       wording_quotes(sequel, attempt->path, speaker_of(incident)) ||
	       wording_says(sequel, "previous error|errors|some files|exiting now|dmesg(1)|***");
}

/* Whether the last word is about a fault of the program or its input, which came afterwards. */
static bool sequel_blames_other(const struct history *history, const struct incident *incident)
{
	const char *sequel = sequel_of(incident);

	if (!*sequel || wording_find_errno(sequel, incident->inquiry.scene.attempt.errnum))
		return false;
	return paste_ends_in_own_fault(sequel) ||
	       (history->last_routine_at > incident->at && !sequel_confirms(incident) &&
		wording_find_errno(sequel, history->last_routine.errnum) &&
		wording_quotes(sequel, history->last_routine.path, speaker_of(incident)));
}

/* The first line that names the errno; empty if none does. */
static char *line_naming(const struct incident *incident)
{
	const char *echo = strbuf_text(&incident->echo),
		   *start = wording_find_errno(echo, incident->inquiry.scene.attempt.errnum);

	while (start && start > echo && start[-1] != '\n')
		start--;
	return start ? xstrndup(start, strcspn(start, "\n")) : xstrdup("");
}

/* Whether that line calls it a warning, and more was said or done after it. */
static bool is_only_warned(const struct incident *incident)
{
	auto_free char *line = line_naming(incident);

	return wording_says(line, "warn|ignor|continuing|falling back|skipp|note:|notice") &&
	       (*sequel_of(incident) || incident->carried_on_at);
}

/* Whether that line passes on a server's refusal, whose words are by chance the errno's. */
static bool is_anothers_refusal(const struct incident *incident)
{
	auto_free char *line = line_naming(incident);

	return paste_is_relayed(line) &&
	       !wording_find_errno(sequel_of(incident), incident->inquiry.scene.attempt.errnum);
}

/* Whether the process worked on after its complaint, and then complained of something else. */
static bool is_outvoted(const struct history *history, const struct incident *incident)
{
	const char *later = strbuf_text(&incident->echo) + incident->carried_on_at;

	if (!incident->carried_on_at || !later[strspn(later, " \n")] ||
	    wording_says(later, "previous error|errors|some files"))
		return false;
	if (is_best_effort(incident))
		return !wording_find_errno(later, incident->inquiry.scene.attempt.errnum);
	for_each_incident(history, other)
		if (other->process == incident->process &&
		    wording_find_errno(later, other->inquiry.scene.attempt.errnum))
			return false;
	return true;
}

/* Whether the complaint names an ordinary failure that came after the incident. */
static bool blames_routine(const struct history *history, const struct incident *incident)
{
	return history->last_routine_at > incident->at && !is_quoted(incident) &&
	       wording_find_errno(strbuf_text(&incident->echo), history->last_routine.errnum);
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

		return wording_quotes(line, history->last_routine.path, speaker_of(incident))
			       ? STANDING_RULED_OUT
			       : STANDING_LIKELY;
	}
	if (is_outvoted(history, incident) || sequel_blames_other(history, incident))
		return STANDING_POSSIBLE;
	if (!is_quoted(incident) && is_anothers_refusal(incident))
		return STANDING_POSSIBLE;
	/* Some programs give the reason as a warning, and then the error without one. */
	if (is_only_warned(incident))
		return !incident->carried_on_at && scene->effect == EFFECT_OPEN &&
				       wording_says(sequel, "writing|reading|opening")
			       ? STANDING_LIKELY
			       : STANDING_POSSIBLE;
	if (!is_quoted(incident) && (incident->moved_on || observer_is_upkeep(scene->attempt.path)))
		return scene->attempt.path ? STANDING_POSSIBLE : STANDING_LIKELY;
	/* Tidying up on the way out, after the real error. */
	if (incident->after_complaint && scene->effect == EFFECT_REMOVE)
		return wording_says(incident->echo.data, "ignored") ? STANDING_POSSIBLE
								    : STANDING_LIKELY;
	if (lacks_its_path(incident))
		return STANDING_LIKELY;
	return (*sequel || incident->carried_on_at) && !sequel_confirms(incident) ? STANDING_LIKELY
										  : STANDING_PROVEN;
}

/* For an incident of which the complaint, if there is one, names neither errno nor subject. */
static enum standing unspoken_link(const struct incident *incident)
{
	const struct attempt *attempt = &incident->inquiry.scene.attempt;
	bool crashed = incident->end_status > 0 && WIFSIGNALED(incident->end_status);

	if (sounds_refused(incident))
		return paste_is_relayed(strbuf_text(&incident->echo)) ? STANDING_POSSIBLE
								      : STANDING_LIKELY;
	if (is_probing(incident))
		return STANDING_RULED_OUT;
	if (gives_other_reason(incident))
		return STANDING_POSSIBLE;
	if (wording_find_errno(strbuf_text(&incident->printed), attempt->errnum))
		return STANDING_LIKELY;
	if (is_for_cache(incident) && !wording_mentions(strbuf_text(&incident->echo), "cache"))
		return STANDING_POSSIBLE;
	if (incident->distance > NEARBY_CALLS || (incident->echo.len && is_best_effort(incident)))
		return STANDING_POSSIBLE;
	/* It had its reason to fail already, and does not mention this. */
	if (incident->after_complaint && !incident->echo.len && !crashed &&
	    (is_best_effort(incident) || incident->inquiry.scene.effect == EFFECT_ALTER))
		return STANDING_POSSIBLE;
	return crashed || !incident->echo.len ||
			       wording_says(incident->echo.data,
					    "cannot|can't|unable|fail|could not|couldn't")
		       ? STANDING_LIKELY
		       : STANDING_POSSIBLE;
}

static enum standing own_link(const struct history *history, const struct incident *incident)
{
	const struct attempt *attempt = &incident->inquiry.scene.attempt;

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
	if (!described && is_on_topic(incident) && !says_it_failed(incident) &&
	    gives_other_reason(incident))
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
	return unspoken_link(incident);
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
	       wording_says(strbuf_text(&incident->echo), "not found|no such file");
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
