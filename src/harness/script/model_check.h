/* Tells the model what each record of a run did, and asks for its ruling. */
#pragma once

#include "harness/script/driver.h"
#include "harness/script/judge.h"
#include "harness/script/model_replay.h"

typedef struct ModelCheck ModelCheck;

/* Lives in the driver's arena. */
ModelCheck *model_check_create(const Driver *driver);

/* Every record that is performed must be passed in turn. One that runs no SQL has no ruling. */
Ruling model_check_record(ModelCheck *check, Arena *arena, const Record *record,
                          const Outcome *outcome);

/* Instead of that, for a `check`. For `check model` it runs the cluster, to read every table. */
Replay model_check_clients(ModelCheck *check, Arena *arena, const Record *record,
                           const Outcome *outcome);

/* The record's judgement, with the ruling taken into account. */
Judgement judge_with_ruling(Arena *arena, const Record *record, const Outcome *outcome,
                            Judgement own, Ruling ruling);

/* ORACLE-14: the ruling, or else a wrong one if it excuses a refusal that is not plausible. */
Ruling ruling_on_refusal(Arena *arena, Ruling ruling, const char *sql, const Error *error,
                         bool may_limit_memory);

/* Of a statement that the model has found wrong. */
Symptom symptom_of_ruling(Ruling ruling, const char *sql, const Error *error,
                          const StatementResult *result);
