/* Tells the model what each record of a run did, and asks for its ruling. */
#pragma once

#include "harness/model/model.h"
#include "harness/script/driver.h"
#include "harness/script/judge.h"

typedef struct ModelCheck ModelCheck;

/* Lives in the driver's arena. */
ModelCheck *model_check_create(const Driver *driver);

/* Every record that is performed must be passed in turn. One that runs no SQL has no ruling. */
Ruling model_check_record(ModelCheck *check, Arena *arena, const Record *record,
                          const Outcome *outcome);

/* The record's judgement, with the ruling taken into account. */
Judgement judge_with_ruling(Arena *arena, const Record *record, const Outcome *outcome,
                            Judgement own, Ruling ruling);
