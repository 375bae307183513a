/* The lines of an account that each stand for an event, or for a few. */
#pragma once

#include "harness/trace/chronicle.h"

typedef struct Line {
    const Entry *entry; /* the first that it stands for */
    const char *place;  /* a node, or two with an arrow */
    const char *text;
    const char *shape; /* lines of one shape count as a repetition */
    Weight weight;
} Line;

typedef LIST(Line) LineList;

Line line_of_entry(Arena *arena, const Chronicle *chronicle, const Entry *entry);

/*
 * REPLAY-5: appends the lines under a heading, unless there are none. Repetitions are folded. While
 * there are more than `most`, it leaves out the least telling, and at last the middle.
 */
void lines_tell(Buffer *out, const char *heading, LineList lines, size_t most);

/* The same for lines that are not a sequence: those of one shape are counted wherever they are. */
void lines_tally(Buffer *out, const char *heading, LineList lines, size_t most);

/* Adds one to the size_t under `name`. */
void count_in(Map *counts, Bytes name);
