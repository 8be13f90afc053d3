// SPDX-License-Identifier: 0BSD
/* A lab without its name: the learner sees only the failed call, and asks one discriminator after
 * another until they can name the wall. */
#pragma once

#include <stdint.h>

#include "guide/labs/lab.h"
#include "guide/lessons/passage.h"

struct challenge_request {
	uint32_t seed;	  /* the same one stages the same wall, where the same labs can run */
	enum plane plane; /* or PLANE_NONE for any */
	bool recording;
};

/* Set `report` with challenge_stage(), and leave the rest zeroed. Its clues are the suspects. */
struct challenge {
	struct lab_report report;
	struct strlist asked, missed; /* ids of entries, in the order of the moves */
	bool solved, given_up;
};

/* A seed that is short enough to type. */
uint32_t challenge_new_seed(void);
/* Runs a lab that works here, and whose cause the discriminators can show. */
int challenge_stage(const struct challenge_request *request, struct lab_report *out,
		    struct error *err);
/* The command line that stages the same. */
char *challenge_command(const struct challenge_request *request) NEVER_NULL;

/* The suspect with that number (from 1), id or label. */
const struct clue *challenge_suspect(const struct challenge *challenge, const char *word,
				     struct error *err);
void challenge_ask(struct challenge *challenge, const struct clue *suspect);
/* Returns whether that is the wall. */
bool challenge_name(struct challenge *challenge, const struct clue *suspect);

static inline bool challenge_is_over(const struct challenge *challenge)
{
	return challenge->solved || challenge->given_up;
}

struct mark challenge_mark(const struct clue *suspect);
void challenge_tell_symptom(const struct challenge *challenge, struct passage *out);
/* Once it is over: the score, and what was staged. */
void challenge_tell_ending(const struct challenge *challenge, struct passage *out);

/* Holds only the verdicts that were asked for, and names the lab only once it is over. */
json_t *challenge_to_json(const struct challenge *challenge, uint32_t seed);
void challenge_free(struct challenge *challenge);
