/* Spreads over the nodes every index whose layout the test file does not state. */
#pragma once

#include "harness/script/cluster.h"
#include "harness/script/script.h"
#include "server/session/placement.h"

typedef struct Scatterer Scatterer;

/* If `is_fixed`, pieces are even and in the nodes' order. Otherwise the seed decides. */
Scatterer *scatterer_create(Arena *arena, Cluster *cluster, bool is_fixed);

void scatterer_note_write(Scatterer *scatterer, uint32_t table_id, uint64_t row_count);

/* Has it read the table's definition anew, whenever it next catches up. Does not run the cluster.
 */
void scatterer_note_table(Scatterer *scatterer, uint32_t table_id);

/* Tells it that there may be a new index. */
void scatterer_note_schema_change(Scatterer *scatterer);

/* Has it scatter every index anew, as over a cluster that has grown. */
void scatterer_start_over(Scatterer *scatterer);

/* Applies a stated layout, and leaves that index alone from then on. */
Error *scatterer_apply_layout(Scatterer *scatterer, Arena *arena, const Record *layout);

/* Scatters the indexes that are new, or have doubled. Costs nothing if none can have. */
Error *scatterer_catch_up(Scatterer *scatterer, Arena *arena, uint64_t label);
