/* Streams rows into a table, a batch at a time: what `load` and COPY FROM share. */
#pragma once

#include "server/session/execution.h"
#include "server/session/row_feed.h"

/* Makes the execution unrepeatable, and counts the rows in its result. */
Error *loader_run(Execution *execution, const RowFeed *feed);
