/* The clients of a `check`, as they spoke in one run. */
#pragma once

#include "fuzz/shrink/client_lines.h"
#include "fuzz/shrink/pinnings.h"

typedef enum Discipline {
    DISCIPLINE_STRICT, /* a new turn begins whenever another client speaks */
    DISCIPLINE_RACING, /* but statements that overlapped share a turn */
    DISCIPLINE_AS_WRITTEN,
    DISCIPLINE_COUNT,
} Discipline;

typedef struct Speaker {
    size_t block;
    ClientLineList lines;
    Stretch *times;    /* for each line, its events; empty if it was never sent */
    Stretch *speaking; /* that of them which has yet to end, or NULL */
} Speaker;

typedef struct Cast {
    LIST(Speaker) speakers;
    Discipline discipline;
    size_t last_spoken; /* the position of that event */
} Cast;

/* With the turns that the discipline gives. Empty if the story does not fit the clients. */
Cast cast_of(Arena *arena, const Sketch *sketch, const Story *story, size_t check,
             Discipline discipline);

/* Gives the clients their speakers' lines, and drops those that have none. */
void cast_write(Arena *arena, Sketch *sketch, const Cast *cast);
