/* Names what an oracle saw. See spec/signatures.md. */
#pragma once

#include "base/error.h"
#include "harness/oracle/episode.h"

enum {
    SYMPTOM_BYTES = 64,
};

/* Lower-case letters, digits and dashes. It holds no pointer, so it can leave its process. */
typedef struct Symptom {
    char name[SYMPTOM_BYTES];
} Symptom;

#define WRONG_RESULT "wrong-result"
#define MISSING_ERROR "missing-error"
#define STALE_PLAN "stale-plan"
#define NOT_SERIALIZABLE "not-serializable"
#define STALE_READ "stale-read"
#define APPLIED_TWICE "applied-twice"
#define COMMIT_MISREPORTED "commit-misreported"

Symptom symptom_named(const char *name);
bool symptom_is(const Symptom *symptom, const char *name);

/* The first few words of the first line, without numbers and whatever stands in quotes. */
Symptom symptom_of_words(const char *prefix, Bytes text);

/* Of an error that should not have come. */
Symptom symptom_of_error(const Error *error);

/* Of a statement that has ended in the wrong way: with `error`, or with none if that is NULL. */
Symptom symptom_of_outcome(const Error *error, bool should_have_failed);

Symptom symptom_of_anomaly(const Anomaly *anomaly);

/* Of a worker that has died, from its status and what it wrote to standard error. */
Symptom symptom_of_crash(int wait_status, const char *diagnostics);
