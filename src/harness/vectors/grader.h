/* Puts vectors to an adapter, and judges its answers. */
#pragma once

#include "harness/vectors/adapter.h"
#include "harness/vectors/vector_file.h"

typedef enum VectorGrade {
    GRADE_PASS,
    GRADE_FAIL,
    GRADE_UNSUPPORTED,
    GRADE_DIFFERS, /* from Orrery's own choice */
    GRADE_COUNT,
} VectorGrade;

extern const char *const grade_names[GRADE_COUNT];

typedef struct Graded {
    const TestVector *vector;
    VectorGrade grade;
    const char *reason;  /* NULL for a pass */
    const char *request; /* the line that was sent, or NULL */
    const char *answer;  /* what came back, made safe to show, or NULL */
} Graded;

typedef struct Grader {
    Adapter adapter;
    bool is_strict; /* Orrery's own choices are required too */
    int64_t asked_count;
    const char *path;  /* of the last vector */
    size_t hang_count; /* in a row, in that file */
} Grader;

/* Fails only if the adapter cannot be started. */
Error *grader_ask(Grader *grader, Arena *arena, const TestVector *vector, Graded *graded);
