/* What a processor computes, as the messages of spec/proto/processor.proto. */
#pragma once

#include "dist/plan/physical.h"

/* Points a repeated field at a list's items. */
#define SET_REPEATED(message, field, list)                                                         \
    do {                                                                                           \
        IndexList repeated = (list);                                                               \
        (message)->field = repeated.items;                                                         \
        (message)->n_##field = repeated.count;                                                     \
    } while (0)

/* All of these allocate in the plan's arena. */
CoreSpec *core_spec_of(const PhysicalPlan *plan, const Processor *processor);
PostProcessSpec *post_process_spec_of(const PhysicalPlan *plan, const PlanStage *stage);

SortKeySpec **ordering_spec_of(const PhysicalPlan *plan, ColumnList columns, Ordering ordering);
IndexList type_ids_of(const PhysicalPlan *plan, ColumnList columns);
