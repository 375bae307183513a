/* Something that Orrery parses or decodes, and what must hold of it. See spec/fuzz-targets.md. */
#pragma once

#include "fuzz/targets/seeds.h"

/* What an input is made of, which decides how it is mutated. */
typedef enum InputForm {
    FORM_BYTES,
    FORM_TEXT,
    FORM_PROTOBUF,
} InputForm;

typedef struct FuzzTarget {
    const char *name;
    InputForm form;
    size_t most_bytes; /* of an input */
    size_t brief_runs; /* mutations in CI, which should take a few seconds at most */
    void (*sow)(Seeds *seeds);

    /* Whether Orrery accepted the input. Aborts if a property does not hold. */
    bool (*run)(Arena *arena, Bytes input);
} FuzzTarget;

extern const FuzzTarget script_target, csv_target, syntax_target, plan_target, value_target,
    key_target, row_target, batch_target, descriptor_target, statistics_target, frame_target,
    flow_target, protocol_target;

/* Ends with NULL. */
extern const FuzzTarget *const fuzz_targets[];

/* Prints the error, if there is one, and aborts. */
void require_success(const Error *error);

/* Likewise if there is an error with any other SQLSTATE. True if there is none. */
bool accepts_or_fails_with(const Error *error, const char *sqlstate);

/* Likewise for an internal error, or one with no message. */
bool accepts_or_explains(const Error *error);

/* Prints both, and aborts, if they differ. */
void require_same_text(Bytes left, Bytes right);
