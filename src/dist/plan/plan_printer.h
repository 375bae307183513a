/* The pieces that a plan's text and its graph share; private to this folder. */
#pragma once

#include "dist/plan/plan_text.h"

typedef struct Printer {
    Buffer *out;
    const QueryPlan *query;
    bool shows_times;
    const Measurement **of_processors; /* both by id, or NULL if the step has not run */
    const Measurement **of_streams;
} Printer;

Printer printer_of_step(Buffer *out, const Step *step, bool shows_times);

/* Whole lines. Without its `wiring`, only what a box in a graph needs. */
void print_processor(const Printer *printer, const Processor *processor, size_t depth, bool wiring);

/* As in "rows=3 bytes=20 time=1.250ms". Prints nothing if the step has not run. */
void print_stream_measurement(const Printer *printer, const Stream *stream);
