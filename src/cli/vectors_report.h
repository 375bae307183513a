/* What `orrery vectors` says of its findings: on the terminal, as JUnit and as JSON. */
#pragma once

#include <stdio.h>

#include "harness/vectors/grader.h"

typedef LIST(Graded) GradedList;

/* `program` is how Orrery was called, and `adapter` the words of the command that answered. */
typedef struct VectorReport {
    Arena *arena;
    const char *program;
    TextList adapter;
    const char *options; /* that a repetition needs, each after a blank */
    bool is_verbose;
    GradedList results;
    size_t counts[FAMILY_COUNT][GRADE_COUNT];
} VectorReport;

/* Prints it too, if it is worth a line. */
void vector_report_add(VectorReport *report, Graded graded);

size_t vector_report_total(const VectorReport *report, VectorGrade grade);

void vector_report_print_summary(const VectorReport *report);
void vector_report_write_junit(const VectorReport *report, FILE *file);
void vector_report_write_json(const VectorReport *report, FILE *file);
