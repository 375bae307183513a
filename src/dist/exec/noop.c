/* Passes on its input, for the sake of its post-process or its router. */
#include "dist/exec/core.h"

static Error *prepare(Processor *processor, const CoreSpec *spec)
{
    (void)spec;
    processor->core_types = processor->inputs.items[0].types;
    return NULL;
}

const Core noop_core = {
    .name = "no-op",
    .input_count = 1,
    .prepare = prepare,
    .next = processor_pass_on,
};
