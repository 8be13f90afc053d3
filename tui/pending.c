// SPDX-License-Identifier: 0BSD
/* Lets the screens link before every job behind them does. Each real definition overrides its weak
 * one here, and until then the job fails, saying so. */
#include "base/alloc.h"
#include "routes/intent/remedy.h"
#include "routes/launch/launch.h"
#include "routes/plan.h"
#include "routes/trace/draft.h"
#include "routes/verify/inspect.h"

// NOLINTBEGIN
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define PENDING(declaration, result)                                                               \
	__attribute__((weak)) declaration                                                          \
	{                                                                                          \
		return result;                                                                     \
	}
#define MISSING error_set(err, 0, "this build lacks %s()", __func__)

PENDING(int why_run(const struct why_request *request, struct diagnosis *out, struct error *err),
	MISSING)
PENDING(int diagnosis_from_json(const json_t *document, struct diagnosis *out, struct error *err),
	MISSING)
PENDING(void diagnosis_free(struct diagnosis *diagnosis), )
PENDING(bool candidate_is_cause(const struct candidate *candidate), false)
PENDING(const struct candidate *diagnosis_question(const struct diagnosis *diagnosis), NULL)
PENDING(void diagnosis_reply(struct diagnosis *diagnosis, const char *entry_id, enum reply reply), )
PENDING(json_t *diagnosis_to_json(const struct diagnosis *diagnosis), NULL)
PENDING(const char *standing_name(enum standing standing), "")
PENDING(int draft_run(char *const *argv, struct draft *out, struct error *err), MISSING)
PENDING(void draft_free(struct draft *draft), )
PENDING(int inspect_run(const struct inspect_request *request, struct inspect_report *out,
			struct error *err),
	MISSING)
PENDING(void intent_from_diagnosis(const struct diagnosis *diagnosis, struct intent *intent,
				   struct strlist *notes), )
PENDING(int launch_run(const struct launch_request *request, struct launch_result *out,
		       struct error *err),
	MISSING)
PENDING(int plan_make(const struct intent *intent, struct plan *out, struct error *err), MISSING)
PENDING(int plan_from_json(const json_t *document, struct plan *out, struct error *err), MISSING)
PENDING(void plan_free(struct plan *plan), )
PENDING(json_t *plan_to_json(const struct plan *plan), NULL)
PENDING(const char *plan_standing(const struct plan *plan, const struct assessment *assessment), "")
PENDING(void alternative_apply(const struct alternative *alternative, struct intent *intent), )
PENDING(enum plane obstacle_plane(const struct obstacle *obstacle), PLANE_NONE)
PENDING(char *obstacle_text(const struct obstacle *obstacle), xasprintf("%s", obstacle->asked))
PENDING(const struct route *route_for(enum isolation isolation), NULL)
// NOLINTEND
