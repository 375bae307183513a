/* Builds the processors that specs describe. */
#pragma once

#include "dist/flow/source.h"
#include "sql/catalog/descriptor.h"

/*
 * A ProcessorBuilder. The processor borrows `flow` and `spec` until it is closed, and closes its
 * inputs. After a failure they are still the caller's to close.
 */
Error *processor_build(const FlowContext *flow, const ProcessorSpec *spec, SourceList inputs,
                       Source **processor);

/* How a reader of `index` gets these columns, which are positions in the table. */
FetchSpec *fetch_spec_for(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index,
                          IndexList columns);
