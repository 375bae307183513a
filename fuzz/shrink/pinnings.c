#include "fuzz/shrink/pinnings.h"

void propose_setting(Proposals *proposals, const char *key, const char *value)
{
    Sketch *sketch = propose(proposals, 1);
    if (sketch)
        sketch_set(proposals->arena, sketch, key, value);
}

void propose_directive(Proposals *proposals, size_t block, const char *directive)
{
    Sketch *sketch = propose(proposals, 1);
    if (sketch)
        sketch_direct(proposals->arena, sketch, block, directive);
}
