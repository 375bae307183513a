/* Runs cases and probes in a site, each as if it were the only one. See spec/conformance.md. */
#pragma once

#include "harness/conform/profile.h"
#include "harness/conform/remote_run.h"
#include "harness/conform/site.h"
#include "harness/script/cases.h"

/* From best to worst. */
typedef enum CaseVerdict {
    VERDICT_PASS,
    VERDICT_NOT_APPLICABLE,
    VERDICT_UNSUPPORTED,
    VERDICT_FAIL,
    VERDICT_COUNT,
} CaseVerdict;

typedef struct Examination {
    CaseVerdict verdict;
    const char *reason;   /* one line, unless it passed */
    const char *details;  /* whole, indented lines; or NULL */
    const Record *record; /* at which it ended early, or NULL */
    const char *anomaly;  /* that an `interleave` saw, allowed or not; or NULL */
    bool is_incident;     /* the target hung, dropped a connection or crashed */
} Examination;

typedef struct Examiner Examiner;

/* It lives in `arena`, with the texts of its examinations, and must be closed before the site. */
Examiner *examiner_create(Arena *arena, Site *site, Isolation isolation);
void examiner_close(Examiner *examiner);

/* For later cases, and NULL for none. Fails if the target refuses its settings. */
Error *examiner_use_layout(Examiner *examiner, Arena *arena, TargetLayout *layout);

/* Runs a case or a probe, whatever it needs. A run of one group's cases shares the set-up. */
Examination examiner_run(Examiner *examiner, const Section *section);

/* Why it runs nothing more: the target has not come back. Otherwise NULL. */
const Error *examiner_loss(const Examiner *examiner);

const char *verdict_name(CaseVerdict verdict);
