// SPDX-License-Identifier: 0BSD
/* Diagnoses a failure that is known only from text. */
#include "guide/engine/pasted.h"

#include <linux/capability.h>
#include <string.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "guide/engine/judge.h"
#include "guide/paste/paste.h"
#include "guide/paste/usual.h"
#include "guide/search.h"
#include "probes/discriminators/reported.h"

enum { MOST_READINGS = 32, MOST_NEAREST = 5 };

/* The reading of the text that was settled on. */
struct reading {
	struct inquiry inquiry;
	int score;
	const struct attempt *first; /* the most plausible hypothesis, or NULL */
	bool grounded;
	bool ordinary; /* the most plausible reading fails for anyone, anywhere */
	bool certain;  /* the text names the call, and each reading of it met a measured wall */
};

static void reading_free(struct reading *reading)
{
	inquiry_free(&reading->inquiry);
}

/* A reading that the words bear out beats a guess, unless it only raises a suspicion. */
static int score_of(enum wall wall, bool grounded)
{
	static const int scores[][2] = {
		[WALL_SUSPECTED] = { 1, 3 },
		[WALL_DEDUCED] = { 2, 6 },
		[WALL_INDICATED] = { 4, 7 },
		[WALL_MEASURED] = { 5, 8 },
	};

	return scores[wall][grounded];
}

/* So many calls and walls give these that a guess may well find the wrong one. */
static bool is_ambiguous(int errnum)
{
	return text_among(errno_name(errnum), "EPERM EACCES EINVAL ENOENT EAGAIN ENOSPC");
}

/* A wall that is deduced from the errno says nothing if the errno, or the call, was only assumed.
 * Nor does it matter that a less plausible reading would have failed by itself. */
static bool is_idle(struct inquiry *inquiry, enum wall wall, bool grounded,
		    const struct reading *best)
{
	const struct verdict *innocent = inquiry_verdict(inquiry, judge_innocent()->discriminator);
	const struct attempt *attempt = &inquiry->scene.attempt;

	if (!best->inquiry.count || !best->first)
		return false;
	if (best->ordinary)
		return true;
	if (innocent && innocent->wall > WALL_ABSENT)
		return true;

	bool errno_assumed = attempt->errnum != best->first->errnum;
	bool call_assumed =
		!grounded && attempt->call[0] && !text_equal(attempt->call, best->first->call);
	/* Of several calls that fit the words, each has some last check that could say EPERM. */
	if (attempt->errnum == EPERM && wall == WALL_DEDUCED && attempt->call[0] &&
	    !text_equal(attempt->call, best->first->call))
		return true;
	if (!errno_assumed && !call_assumed)
		return false;
	/* Hardly a call lacks some way of being refused with EPERM. */
	if (attempt->errnum == EPERM)
		return wall != WALL_MEASURED;
	/* Nor is a mere suspicion of a fork enough to say that it was not memory that ran out. */
	if (call_assumed && attempt->errnum == ENOMEM && wall == WALL_SUSPECTED)
		return true;
	return wall == WALL_DEDUCED && (errno_assumed || is_ambiguous(attempt->errnum));
}

/* What makes a reading more or less plausible than its wall alone would. */
static int bias_of(const struct scene *scene, enum wall wall, bool grounded)
{
	/* A filter on a few calls was put there on purpose, unlike most of what a guess meets. */
	if (!scene->attempt.call[0] && scene->attempt.errnum == EPERM && wall == WALL_INDICATED)
		return 1;
	/* Data may never be executed, so the shell more likely tried to redirect to it, and
	 * this is no better than a guess. */
	if (grounded && scene->is_data && wall == WALL_MEASURED)
		return score_of(WALL_MEASURED, false) - score_of(WALL_MEASURED, true);
	return 0;
}

/* Keeps the reading if it is better explained than the best so far. Returns its wall, or -1. */
static int consider(const struct attempt *attempt, bool grounded,
		    const struct reported_context *context, struct reading *best, struct error *err)
{
	AUTO(inquiry_free) struct inquiry inquiry = { 0 };
	bool guessed;

	if (inquiry_open_reported(attempt, context, &inquiry, &guessed, err) < 0)
		return -1;

	enum wall wall = judge_best(&inquiry);
	int score = is_idle(&inquiry, wall, grounded, best) ? 0 : score_of(wall, grounded);

	if (score)
		score += bias_of(&inquiry.scene, wall, grounded);
	if (!best->inquiry.count || score > best->score) {
		struct inquiry worse = best->inquiry;
		const struct verdict *innocent =
			inquiry_verdict(&inquiry, judge_innocent()->discriminator);

		best->ordinary =
			!worse.count && grounded && innocent && innocent->wall > WALL_ABSENT;
		best->certain &= !worse.count && !guessed;
		best->inquiry = inquiry;
		best->score = score;
		best->grounded = grounded;
		inquiry = worse;
	}
	return (int)wall;
}

static enum standing ceiling_of(const struct reading *reading)
{
	if (reading->certain)
		return STANDING_PROVEN;
	if (!reading->score || reading->grounded)
		return STANDING_LIKELY;
	return reading->score <= score_of(WALL_DEDUCED, false) ||
			       is_ambiguous(reading->inquiry.scene.attempt.errnum)
		       ? STANDING_POSSIBLE
		       : STANDING_LIKELY;
}

static int choose_reading(const struct pasted_request *request, const struct paste *paste,
			  const struct reported_context *context, struct reading *best,
			  struct error *err)
{
	struct attempt bare = { .signo = request->signo };

	best->certain = paste->call_named && paste->grounded && !paste->followed;
	best->first = paste->attempts;
	for (size_t i = 0; i < paste->count && i < MOST_READINGS; i++) {
		int wall = consider(&paste->attempts[i], i < paste->grounded, context, best, err);

		if (wall < 0)
			return -1;
		if (i < paste->grounded &&
		    text_equal(paste->attempts[i].call, paste->attempts[0].call))
			best->certain &= wall == WALL_MEASURED;
	}
	/* Last, what is known without any reading: the signal, or else the errno alone. */
	if (!bare.signo && best->first)
		bare.errnum = best->first->errnum;
	/* That a guessed call is missing says less than a filter that answers some call so. */
	int enough = bare.errnum == ENOSYS ? score_of(WALL_DEDUCED, false) + 1 : 1;
	if (!bare.signo && best->inquiry.count && (best->score >= enough || paste->call_named))
		return 0;
	return consider(&bare, bare.signo, context, best, err) < 0 ? -1 : 0;
}

/* A program that complains of a refusal may be one whose setuid bit was ignored. */
static void add_lost_privilege(const struct paste *paste, const struct reported_context *context,
			       struct reading *reading, struct diagnosis *out)
{
	AUTO(inquiry_free) struct inquiry inquiry = { 0 };
	struct attempt exec = { "execve", .path = paste->program };
	int errnum = paste->count ? paste->attempts[0].errnum : 0;
	bool guessed;

	if (!exec.path || (errnum != EPERM && errnum != EACCES) ||
	    inquiry_open_reported(&exec, context, &inquiry, &guessed, NULL) < 0 ||
	    judge_best(&inquiry) != WALL_MEASURED ||
	    !privilege_is_gain(&inquiry.scene.privilege, &inquiry.scene.actor.status))
		return;
	/* In a user namespace nearly every setuid program loses its bit, and most never miss it. */
	if (inquiry_note_lost(&reading->inquiry, &inquiry.scene.privilege) ||
	    !inquiry.scene.setid_unmapped)
		judge(&inquiry, STANDING_LIKELY, out);
}

/* A bare EPERM is most often about some capability. A stock filter, or a guess at a call that only
 * the privileged may make, does not outweigh that. */
static void add_some_capability(const struct reading *reading, struct diagnosis *out)
{
	const struct scene *scene = &reading->inquiry.scene;
	bool held = actor_has(&scene->actor, CAP_SYS_ADMIN);

	if (!reading->first || reading->first->call[0] || reading->first->errnum != EPERM ||
	    (held && scene->actor.initial_userns))
		return;
	if (scene->attempt.call[0] ? scene_is(scene, "setgroups setresuid")
				   : reading->score == score_of(WALL_SUSPECTED, false))
		judge_declare(out, entry_find(held ? "cap-foreign-userns" : "cap-missing"),
			      STANDING_POSSIBLE,
			      "capabilities %s, and the text does not say what was tried",
			      held ? "count only inside this user namespace" : "are missing here");
}

/* With no wall in heptad's own view, the command may have put one up itself, or run elsewhere. */
static bool suspect_elsewhere(const struct reading *reading, struct diagnosis *out)
{
	const struct scene *scene = &reading->inquiry.scene;
	const struct attempt *attempt = &scene->attempt;
	auto_strlist struct strlist ids = { 0 };

	/* Loopback needs no route, but the address must be the text's own and not a guess. */
	if (reading->grounded && attempt->errnum == ENETUNREACH && scene->net.to_loopback)
		strlist_add(&ids, "loopback-down");
	else
		usual_causes(attempt, &ids);
	/* Inside a user namespace, its root is refused for whose the object is. */
	if (ids.count && text_equal(ids.items[0], "cap-missing") && !scene->actor.initial_userns &&
	    actor_has(&scene->actor, CAP_SYS_ADMIN))
		judge_declare(
			out, entry_find("cap-foreign-userns"), STANDING_POSSIBLE,
			"heptad is root of a user namespace, whose capabilities stop at its edge");
	for (size_t i = 0; i < ids.count; i++)
		judge_declare(
			out, entry_find(ids.items[i]), STANDING_POSSIBLE,
			"this is a usual cause of %s%s%s, though it does not refuse heptad itself: "
			"name the process that failed with --pid, or let heptad run the command",
			errno_name(attempt->errnum), attempt->call[0] ? " from " : "",
			attempt->call);
	return ids.count;
}

/* What the text itself points to: a kernel's record of a refusal, or an entry's own phrase. */
static void add_pointed(const struct paste *paste, struct diagnosis *out)
{
	const struct entry *entry = paste->entry_id ? entry_find(paste->entry_id) : NULL;

	if (!entry)
		return;

	struct candidate *candidate = judge_declare(
		out, entry, paste->recorded ? STANDING_LIKELY : STANDING_POSSIBLE,
		paste->recorded ? "the text is the kernel's own record of this refusal"
				: "the text reads like this entry's symptom");
	struct strbuf subject = { 0 };
	for (size_t i = 0; i < DETAIL_COUNT && !*candidate->subject; i++) {
		if (!candidate->details.of[i])
			candidate->details.of[i] = xstrdup(paste->details.of[i]);
		if (paste->details.of[i] && (i == DETAIL_CALL || i == DETAIL_CAP ||
					     i == DETAIL_PATH || i == DETAIL_PROFILE))
			strbuf_join(&subject, " ", paste->details.of[i]);
	}
	if (subject.len) {
		free(candidate->subject);
		candidate->subject = strbuf_take(&subject);
	}
}

/* With an errno and nothing else, every entry that can give it is left to the user's answers. */
static void add_open_rivals(const struct attempt *attempt, struct diagnosis *out)
{
	const char *name =
		attempt->signo ? signal_name(attempt->signo) : errno_name(attempt->errnum);

	for (size_t i = 0; i < entry_count(); i++)
		if (entry_produces(entry_at(i), name))
			judge_declare(out, entry_at(i), STANDING_OPEN,
				      "it can give %s, and the text does not say what was tried",
				      name);
}

static void add_nearest(const char *text, struct diagnosis *out)
{
	auto_strlist struct strlist ids = { 0 };

	entry_search(text, &ids);
	for (size_t i = 0; i < ids.count && i < MOST_NEAREST; i++)
		strlist_add(&out->nearest, ids.items[i]);
}

static void conclude_without_wall(const struct pasted_request *request, const struct paste *paste,
				  const struct reading *reading, struct diagnosis *out)
{
	const struct scene *scene = &reading->inquiry.scene;
	const struct attempt *attempt = &scene->attempt;
	const char *name =
		attempt->signo ? signal_name(attempt->signo) : errno_name(attempt->errnum);
	bool recognised = attempt->errnum || attempt->signo;
	/* gVisor's errnos are its own, and may not mean what they do elsewhere. */
	bool doubtful = paste->errno_assumed || scene->actor.in_gvisor;

	if (recognised && !attempt->call[0])
		add_open_rivals(attempt, out);
	if (judge_has(out, STANDING_POSSIBLE))
		return;

	bool elsewhere = (attempt->call[0] || paste->count > 1) && !request->pid &&
			 suspect_elsewhere(reading, out);
	if (recognised && !elsewhere && entry_produces(judge_innocent(), name))
		judge_declare(out, judge_innocent(), doubtful ? STANDING_POSSIBLE : STANDING_LIKELY,
			      "%s is an ordinary failure, and no wall that gives it is present",
			      name);
	else if (request->watched)
		judge_declare(out, judge_innocent(),
			      recognised ? STANDING_POSSIBLE : STANDING_LIKELY, "%s",
			      recognised ? "no wall that gives this error is in sight"
					 : "its error output names no refusal by the kernel");
	else if (text_equal(paste->entry_id, judge_innocent()->id))
		judge_declare(
			out, judge_innocent(), STANDING_LIKELY,
			"the text is a program's own complaint, and names no refusal by the kernel");
	else if (attempt->call[0])
		judge_declare(
			out, judge_innocent(), STANDING_POSSIBLE,
			"no wall refuses this here; if it failed elsewhere, name that process with --pid");
	else if (paste->complains && !recognised)
		judge_declare(out, judge_innocent(), STANDING_POSSIBLE,
			      "the text reports an error, and names no refusal by the kernel");
	if (!attempt->call[0] && !judge_has(out, STANDING_LIKELY))
		add_nearest(request->text, out);
}

int pasted_diagnose(const struct pasted_request *request, struct diagnosis *out, struct error *err)
{
	AUTO(paste_free) struct paste paste = { 0 };
	AUTO(reading_free) struct reading reading = { 0 };

	paste_read(request->text, &paste);
	AUTO(reported_context_free)
	struct reported_context context = { .pid = request->pid,
					    .program = paste.program,
					    .text = request->text,
					    .memo = request->memo };
	reported_context_read_filters(&context);
	if (choose_reading(request, &paste, &context, &reading, err) < 0)
		return -1;

	const struct attempt *attempt = &reading.inquiry.scene.attempt;
	free(out->view);
	out->view = actor_describe(&reading.inquiry.scene.actor);
	if (paste.line)
		strlist_addf(&out->trail, "\"%s\"", paste.line);
	if (attempt->errnum || attempt->signo)
		strlist_add(&out->trail, attempt->signo ? signal_name(attempt->signo)
							: errno_name(attempt->errnum));
	if (attempt->call[0])
		strlist_add(&out->trail, attempt->call);

	if (paste.recorded) {
		add_pointed(&paste, out);
	} else {
		add_lost_privilege(&paste, &context, &reading, out);
		add_some_capability(&reading, out);
		judge(&reading.inquiry, ceiling_of(&reading), out);
	}
	if (!paste.recorded && !judge_has(out, STANDING_LIKELY) &&
	    !text_equal(paste.entry_id, judge_innocent()->id))
		add_pointed(&paste, out);
	if (!judge_has(out, STANDING_LIKELY))
		conclude_without_wall(request, &paste, &reading, out);
	return 0;
}
