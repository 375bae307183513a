/* Orrery's own answer to each family of vectors. Each adds its members to `answer`, or fails. */
#pragma once

#include "dist/flow/pipe.h"
#include "harness/vectors/question.h"

Error *answer_recommendation(Question *question, json_t *answer);
Error *answer_partitions(Question *question, json_t *answer);

/* These two run in a fiber, and the question's arena is the flow's. */
Error *answer_routers(Question *question, const FlowContext *flow, json_t *answer);
Error *answer_processors(Question *question, const FlowContext *flow, json_t *answer);

/* A pipe that holds the whole of a table of the request, in batches of one to three rows. */
Pipe *pipe_of_table(Question *question, const FlowContext *flow, const json_t *table);

/* Appends the rows to an array, and closes the source. */
Error *source_drain(Arena *arena, Source *source, json_t *rows);
