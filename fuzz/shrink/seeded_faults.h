/* The list in a sketch's `faults=`. */
#pragma once

#include "fuzz/shrink/sketch.h"

/* Whether the seed may cause any fault. */
bool faults_are_seeded(Arena *arena, const Sketch *sketch);

/* None if the sketch states a level. */
TextList faults_listed(Arena *arena, const Sketch *sketch);

/* With no names, the seed causes no fault. */
void faults_list(Arena *arena, Sketch *sketch, TextList names);

/* Takes all that the nemesis plays off the list. */
void faults_keep_points(Arena *arena, Sketch *sketch);

bool fault_is_point(const char *name);
