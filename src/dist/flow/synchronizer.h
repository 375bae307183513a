/* Makes one source of several streams. Both kinds live in the flow's arena. */
#pragma once

#include "dist/flow/pipe.h"

/* Batches as they come. The pipes must still be empty. */
Source *synchronizer_unordered(const FlowContext *flow, TypeIdList types, PipeList streams);

/* Merges streams that are each sorted by `ordering`. Events call it by `name`. */
Source *synchronizer_ordered(const FlowContext *flow, TypeIdList types, SourceList streams,
                             Ordering ordering, uint32_t name);
