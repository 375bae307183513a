/* Reads shares of rows off a column's statistics. */
#pragma once

#include "sql/catalog/statistics.h"
#include "sql/opt/key_ranges.h"

/* From 0 to 1. The ranges are of an ascending key with nulls last. */
double histogram_share(const ColumnStatistics *column, double row_count, KeyRanges ranges);
