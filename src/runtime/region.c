#include "runtime/region.h"

#include <sanitizer/asan_interface.h>

#include "runtime/state.h"

void *region_extend(Runtime *runtime, size_t size)
{
    if (size > REGION_BYTES - runtime->region_used)
        return NULL;
    if (!runtime->region.start)
        runtime->region = runtime->operations->memory->acquire_region();

    uint8_t *added = runtime->region.start + runtime->region_used;
    runtime->region_used += size;
    ASAN_UNPOISON_MEMORY_REGION(added, size);
    return added;
}

void *region_start(const Runtime *runtime)
{
    return runtime->region.start;
}

void region_drop(Runtime *runtime)
{
    if (!runtime->region.start)
        return;
    ASAN_POISON_MEMORY_REGION(runtime->region.start, runtime->region_used);
    runtime->operations->memory->release_region(runtime->region);
}
