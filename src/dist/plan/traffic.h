/* Guesses at what moving rows costs. The unit is a byte between two nodes. */
#pragma once

#include "dist/plan/physical.h"

enum {
    STREAM_COST = 256,       /* opening and ending a stream between nodes, with no row in it */
    ROUND_COST = 256 * 1024, /* what a node could take in while a round crosses the network */
    READ_ROW_COST = 50       /* and while it reads one row from its store */
};

double traffic_of_row(const PhysicalPlan *plan, ColumnList columns);
double traffic_of_streams(const PhysicalPlan *plan, Streams streams);

/* Of asking another node for one of the rows that an index join or a lookup join reads. */
double traffic_of_lookup(const PhysicalPlan *plan, const PlanNode *join);

/* For each row of `input`, how many copies the dispatch sends to other nodes than the row's own. */
double traffic_share_moved(const PhysicalPlan *plan, Streams input, Dispatch dispatch,
                           NodeList nodes);

/* Of the rows that move, and of the streams that they move in. */
double traffic_of_dispatch(const PhysicalPlan *plan, Streams input, Dispatch dispatch,
                           NodeList nodes);

/* When the last row of `input` gets to where the dispatch sends it. */
double traffic_delay(Streams input, Dispatch dispatch, NodeList nodes);

/* The share of a column's rows that have one of the values, which are ascending keys. */
double traffic_share_of_keys(const PhysicalPlan *plan, ColumnId column, BytesList keys);

/* The values of the column, null among them, that would each overload one of so many nodes. */
BytesList traffic_hot_keys(const PhysicalPlan *plan, ColumnId column, size_t node_count);

Bytes traffic_null_key(const PhysicalPlan *plan, ColumnId column);
