#include "fuzz/shrink/reductions.h"
#include "fuzz/shrink/seeded_faults.h"

static void keep_only(Proposals *proposals, TextList names, bool keeps_points)
{
    TextList kept = {0};
    EACH(name, names) {
        if (fault_is_point(*name) == keeps_points)
            APPEND(proposals->arena, &kept, *name);
    }
    Sketch *sketch = propose(proposals, names.count);
    if (sketch)
        faults_list(proposals->arena, sketch, kept);
}

void drop_faults(Proposals *proposals)
{
    Arena *arena = proposals->arena;
    if (!faults_are_seeded(arena, proposals->base))
        return;
    TextList names = faults_listed(arena, proposals->base);
    Sketch *sketch = propose(proposals, names.count);
    if (sketch)
        faults_list(arena, sketch, (TextList){0});
    keep_only(proposals, names, false);
    keep_only(proposals, names, true);
    EACH_CHUNK(first, size, names.count)
    {
        if ((sketch = propose(proposals, size)))
            faults_list(arena, sketch, texts_without(arena, names, first, size));
    }
}
