// SPDX-License-Identifier: 0BSD
/* From verdicts to standings. The rules are the same for every cause:
 *
 *   a measured wall that gives the errno seen is proven;
 *   a wall that gives another errno waits behind the first, untried, and is likely at most;
 *   a deduced wall is proven only if every rival for that errno is excluded. */
#include "guide/engine/judge.h"

#include <string.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/strbuf.h"
#include "base/text.h"

enum { MOST_SUBJECT = 400, MOST_EVIDENCE = 6 };

/* How the walls that give the errno seen are spread. */
struct tally {
	size_t at[WALL_MEASURED + 1];
	bool has_root;
	bool filtered; /* a filter gave the errno, so the call never ran */
};

static bool fits(const struct scene *scene, const struct verdict *verdict)
{
	const struct attempt *attempt = &scene->attempt;

	return !verdict->errnum || verdict->errnum == attempt->errnum ||
	       (scene->reported && !attempt->errnum && !attempt->signo);
}

static bool is_rival(const struct entry *entry, const struct attempt *attempt)
{
	return entry_produces(entry, attempt->signo ? signal_name(attempt->signo)
						    : errno_name(attempt->errnum));
}

static struct tally count(struct inquiry *inquiry)
{
	struct tally tally = { 0 };

	for (size_t i = 0; i < entry_count(); i++) {
		const struct verdict *verdict =
			inquiry_verdict(inquiry, entry_at(i)->discriminator);

		if (!verdict)
			continue;
		/* A filter can give any errno at all. */
		if (verdict->wall == WALL_UNKNOWN
			    ? is_rival(entry_at(i), &inquiry->scene.attempt) ||
				      entry_at(i)->plane == PLANE_SYSCALL
			    : fits(&inquiry->scene, verdict))
			tally.at[verdict->wall]++;
		tally.has_root |= verdict->is_root && verdict->wall >= WALL_INDICATED;
		tally.filtered |= entry_at(i)->plane == PLANE_SYSCALL &&
				  verdict->wall == WALL_MEASURED && fits(&inquiry->scene, verdict);
	}
	tally.has_root &= !tally.filtered;
	return tally;
}

static enum wall best_of(const struct tally *tally)
{
	static const enum wall by_firmness[] = { WALL_MEASURED, WALL_INDICATED, WALL_DEDUCED,
						 WALL_SUSPECTED };

	for (size_t i = 0; i < ARRAY_LEN(by_firmness); i++)
		if (tally->at[by_firmness[i]])
			return by_firmness[i];
	return WALL_ABSENT;
}

enum wall judge_best(struct inquiry *inquiry)
{
	struct tally tally = count(inquiry);

	return best_of(&tally);
}

bool judge_is_walled(struct inquiry *inquiry)
{
	struct tally tally = count(inquiry);

	return best_of(&tally) != WALL_ABSENT &&
	       (tally.filtered || !inquiry_verdict(inquiry, judge_innocent()->discriminator));
}

static enum standing standing_of(const struct scene *scene, const struct verdict *verdict,
				 const struct tally *tally)
{
	enum wall wall = verdict->wall, best = best_of(tally);
	bool seen_directly = wall == WALL_MEASURED || wall == WALL_INDICATED;

	if (wall == WALL_ABSENT)
		return STANDING_RULED_OUT;
	if (wall == WALL_UNKNOWN || (tally->has_root && !verdict->is_root))
		return STANDING_OPEN;
	if (verdict->is_consequence)
		return seen_directly || wall == best ? STANDING_POSSIBLE : STANDING_OPEN;
	if (!fits(scene, verdict) && best == WALL_ABSENT)
		return STANDING_OPEN;
	if (!fits(scene, verdict))
		return seen_directly	    ? STANDING_LIKELY
		       : verdict->is_hidden ? STANDING_POSSIBLE
					    : STANDING_OPEN;
	if (seen_directly)
		return wall == WALL_MEASURED ? STANDING_PROVEN : STANDING_LIKELY;
	if (wall != best)
		return STANDING_OPEN;
	if (tally->at[wall] > 1 ||
	    (wall == WALL_SUSPECTED &&
	     (tally->at[WALL_UNKNOWN] || (scene->reported && !scene->memo->ran_command))))
		return STANDING_POSSIBLE;
	return wall == WALL_DEDUCED && !tally->at[WALL_SUSPECTED] && !tally->at[WALL_UNKNOWN] &&
			       !scene->reported
		       ? STANDING_PROVEN
		       : STANDING_LIKELY;
}

static char *subject_of(const struct entry *entry, const struct details *details,
			const struct scene *scene)
{
	static const enum detail named[] = { DETAIL_CAP, DETAIL_LIMIT, DETAIL_PROFILE, DETAIL_PATH,
					     DETAIL_ADDRESS };
	const char *path = details->of[DETAIL_PATH], *whole = scene->place.path;
	struct strbuf subject = { 0 };

	if (entry->plane == PLANE_SYSCALL && details->of[DETAIL_CALL])
		strbuf_puts(&subject, details->of[DETAIL_CALL]);
	for (size_t i = 0; i < ARRAY_LEN(named); i++)
		if (details->of[named[i]])
			strbuf_join(&subject, " ", details->of[named[i]]);
	if (details->of[DETAIL_PORT])
		strbuf_printf(&subject, " port %s", details->of[DETAIL_PORT]);
	if (!subject.len)
		strbuf_puts(&subject, scene->attempt.call);
	if (scene_mounts_anew(scene) && details->of[DETAIL_FSTYPE] && !path)
		strbuf_join(&subject, " ", details->of[DETAIL_FSTYPE]);
	if (whole && *whole == '/' && !text_equal(path, whole))
		strbuf_printf(&subject, " (for %s)", whole);
	return strbuf_take(&subject);
}

static bool differ(const struct details *a, const struct details *b, enum detail detail)
{
	return a->of[detail] && b->of[detail] && !text_equal(a->of[detail], b->of[detail]);
}

/* Two capabilities, limits or filtered calls are two things to change, so each is a cause. */
static struct candidate *find_twin(struct diagnosis *diagnosis, const struct candidate *fresh)
{
	for (size_t i = 0; i < diagnosis->candidate_count; i++) {
		struct candidate *old = &diagnosis->candidates[i];
		bool distinct = differ(&old->details, &fresh->details, DETAIL_CAP) ||
				differ(&old->details, &fresh->details, DETAIL_LIMIT) ||
				(old->entry->plane == PLANE_SYSCALL &&
				 differ(&old->details, &fresh->details, DETAIL_CALL));

		if (old->entry == fresh->entry &&
		    !(distinct && candidate_is_cause(old) && candidate_is_cause(fresh)))
			return old;
	}
	return NULL;
}

/* Takes over `fresh`. */
static struct candidate *merge(struct diagnosis *diagnosis, struct candidate *fresh)
{
	struct candidate *old = find_twin(diagnosis, fresh);

	fresh->measured = fresh->standing;
	if (old && !candidate_is_cause(old) && candidate_is_cause(fresh)) {
		candidate_free(old);
		memmove(old, old + 1,
			(diagnosis->candidates + --diagnosis->candidate_count - old) *
				sizeof(*old));
		old = NULL;
	}
	if (!old) {
		*ARRAY_PUSH(diagnosis->candidates, diagnosis->candidate_count) = *fresh;
		return &diagnosis->candidates[diagnosis->candidate_count - 1];
	}
	if (fresh->standing > old->standing && candidate_is_cause(fresh)) {
		struct candidate weaker = *old;

		*old = *fresh;
		*fresh = weaker;
	}
	if (fresh->standing >= STANDING_LIKELY && !strstr(old->subject, fresh->subject) &&
	    strlen(old->subject) < MOST_SUBJECT) {
		auto_free char *first = old->subject;

		old->subject = xasprintf("%s, %s", first, fresh->subject);
		for (size_t i = 0; i < fresh->evidence.count && old->evidence.count < MOST_EVIDENCE;
		     i++)
			strlist_add_once(&old->evidence, fresh->evidence.items[i]);
	}
	candidate_free(fresh);
	return old;
}

static void add_candidate(struct diagnosis *diagnosis, const struct entry *entry,
			  const struct scene *scene, const struct verdict *verdict,
			  enum standing standing)
{
	struct candidate fresh = { .entry = entry, .standing = standing };

	strlist_extend(&fresh.evidence, verdict->evidence.items);
	if (standing >= STANDING_POSSIBLE && !fits(scene, verdict))
		strlist_addf(&fresh.evidence, "it waits behind the first wall, and would answer %s",
			     errno_name(verdict->errnum));
	for (size_t i = 0; i < DETAIL_COUNT; i++)
		fresh.details.of[i] = xstrdup(verdict->details.of[i]);
	if (scene->attempt.call[0] && !fresh.details.of[DETAIL_CALL])
		fresh.details.of[DETAIL_CALL] = xstrdup(scene->attempt.call);
	fresh.subject = subject_of(entry, &fresh.details, scene);
	merge(diagnosis, &fresh);
}

/* The wall that was hit comes first; then what was measured; then the kernel's order. */
static int compare_order(const void *left, const void *right, void *inquiry)
{
	const struct entry *a = *(const struct entry *const *)left,
			   *b = *(const struct entry *const *)right;
	const struct scene *scene = &((struct inquiry *)inquiry)->scene;
	const struct verdict *of_a = inquiry_verdict(inquiry, a->discriminator),
			     *of_b = inquiry_verdict(inquiry, b->discriminator);
	int behind = fits(scene, of_b) - fits(scene, of_a);

	if (!behind)
		behind = (of_b->wall == WALL_MEASURED) - (of_a->wall == WALL_MEASURED);

	return behind ? behind : a->stage != b->stage ? a->stage - b->stage : strcmp(a->id, b->id);
}

void judge(struct inquiry *inquiry, enum standing ceiling, struct diagnosis *out)
{
	const struct scene *scene = &inquiry->scene;
	struct tally tally = count(inquiry);
	auto_free const struct entry **order = xcalloc(entry_count(), sizeof(*order));
	size_t heard = 0;

	/* Facts that had to be taken from heptad itself prove nothing about another process. */
	if (scene->actor.borrowed && ceiling == STANDING_PROVEN)
		ceiling = STANDING_LIKELY;
	for (size_t i = 0; i < entry_count(); i++)
		if (inquiry_verdict(inquiry, entry_at(i)->discriminator) &&
		    !(tally.filtered && entry_at(i) == judge_innocent()))
			order[heard++] = entry_at(i);
	qsort_r(order, heard, sizeof(*order), compare_order, inquiry);
	for (size_t i = 0; i < heard; i++) {
		const struct verdict *verdict = inquiry_verdict(inquiry, order[i]->discriminator);
		enum standing standing = standing_of(scene, verdict, &tally);

		if (standing >= STANDING_POSSIBLE)
			add_candidate(out, order[i], scene, verdict,
				      standing < ceiling ? standing : ceiling);
		else if (ceiling > STANDING_POSSIBLE && is_rival(order[i], &scene->attempt) &&
			 (standing == STANDING_RULED_OUT || !tally.has_root))
			add_candidate(out, order[i], scene, verdict, standing);
	}
}

struct candidate *judge_declare(struct diagnosis *diagnosis, const struct entry *entry,
				enum standing standing, const char *format, ...)
{
	struct candidate fresh = { .entry = entry, .standing = standing, .subject = xstrdup("") };
	va_list args;

	va_start(args, format);
	auto_free char *fact = xvasprintf(format, args);
	va_end(args);
	strlist_add(&fresh.evidence, fact);
	return merge(diagnosis, &fresh);
}

bool judge_has(const struct diagnosis *diagnosis, enum standing standing)
{
	for (size_t i = 0; i < diagnosis->candidate_count; i++)
		if (diagnosis->candidates[i].standing >= standing)
			return true;
	return false;
}

const struct entry *judge_innocent(void)
{
	return entry_find("not-confinement");
}
