#include "fuzz/shrink/seeded_faults.h"

#include <string.h>

bool faults_are_seeded(Arena *arena, const Sketch *sketch)
{
    const char *faults = phrase_value(arena, sketch->cluster, "faults");
    return faults && strcmp(faults, "none") != 0;
}

TextList faults_listed(Arena *arena, const Sketch *sketch)
{
    TextList names = phrase_items(arena, sketch->cluster, "faults");
    return names.count == 1 && texts_include(fault_level_names(), names.items[0]) ? (TextList){0}
                                                                                  : names;
}

void faults_list(Arena *arena, Sketch *sketch, TextList names)
{
    sketch->cluster = phrase_with_items(arena, sketch->cluster, "faults", names);
    if (names.count == 0)
        sketch_set(arena, sketch, "pace", NULL);
}

void faults_keep_points(Arena *arena, Sketch *sketch)
{
    TextList names = faults_listed(arena, sketch);
    TextList points = {0};
    EACH(name, names) {
        if (fault_is_point(*name))
            APPEND(arena, &points, *name);
    }
    faults_list(arena, sketch, points);
}

bool fault_is_point(const char *name)
{
    return strchr(name, '/');
}
