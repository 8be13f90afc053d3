// SPDX-License-Identifier: 0BSD
/* Labs: each puts up one real wall in a throwaway child that holds no privilege, makes a call that
 * runs into it, and makes the call again after a repair. */
#pragma once

#include "guide/diagnosis.h"

struct stage;

struct lab {
	const char *name; /* public; never reuse one */
	const char *title;
	const char *setup;     /* what the child does first. It does not give the result away. */
	const char *operation; /* the call to predict */
	const char *outcome;   /* the errno or signal that the wall gives */
	const char *decoys;    /* other predictions to offer, space-separated */
	const char *cause;     /* the guide's entry that the engine should name */
	const char *cause_as_root; /* another for uid 0, whose remedy differs; or NULL */
	const char *repair;
	const char *moral;
	/* CLONE_NEW* flags. With any, the child is root of a new user namespace; with none it keeps
	 * its uid and has no capabilities. */
	int namespaces;
	/* Sets the stage, with the wall if stage->walled, and returns what the call does. */
	long (*play)(struct stage *stage);
};

/* Each ends with a NULL name. */
extern const struct lab identity_labs[], syscall_labs[], path_labs[], network_labs[], device_labs[],
	resource_labs[], virtualization_labs[];

size_t lab_count(void);
/* By plane. NULL past the end. */
const struct lab *lab_at(size_t index);
size_t lab_index(const struct lab *lab);
enum plane lab_plane(const struct lab *lab);
/* In any letter case. The error suggests the name that was meant. */
const struct lab *lab_find(const char *name, struct error *err);

#define LAB_WORKS "works"

/* What a learner may predict: LAB_WORKS, then errnos and signals in alphabetical order. */
void lab_predictions(const struct lab *lab, struct strlist *out);

enum clue_verdict { CLUE_UNKNOWN, CLUE_NO_BEARING, CLUE_CLEAR, CLUE_SUSPECT, CLUE_REFUSES };

/* What one discriminator said about the call, before the engine weighed it against the others. */
struct clue {
	const struct entry *entry;
	enum clue_verdict verdict;
	struct strlist evidence; /* never empty */
};

json_t *clue_to_json(const struct clue *clue);

struct lab_report {
	const struct lab *lab;
	char *unavailable; /* why the lab cannot run here; or NULL */
	bool recording;	   /* it ran on another machine, and says nothing about this one */
	char *kernel;	   /* where it ran: "Linux 6.12 x86_64" */

	bool reproduced; /* the wall gave the lab's outcome */
	bool diagnosed;	 /* the engine put the lab's cause first */
	bool repaired;	 /* the call worked after the repair */
	char *call;	 /* as the tracer saw it, with its result; NULL unless reproduced */
	struct diagnosis diagnosis;
	struct clue *clues; /* by label */
	size_t clue_count;
};

/* It cannot fail or hang, and leaves nothing behind: see `unavailable`. */
void lab_run(const struct lab *lab, struct lab_report *out);
/* The run that was recorded for machines where the lab is unavailable. */
int lab_recording(const struct lab *lab, struct lab_report *out, struct error *err);

/* The fields of a diagnosis, and the lab's own beside them. */
json_t *lab_report_to_json(const struct lab_report *report);
/* Release `out` on failure too. */
int lab_report_from_json(const json_t *document, struct lab_report *out, struct error *err);
void lab_report_free(struct lab_report *report);

#define auto_lab_report AUTO(lab_report_free)
