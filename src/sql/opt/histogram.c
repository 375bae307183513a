#include "sql/opt/histogram.h"

#include "sql/types/encoding.h"

/* How many of the histogram's values come before the bound. */
static size_t rank_of(BytesList histogram, KeyBound bound)
{
    if (bound.value.size == 0)
        return bound.is_after ? histogram.count : 0;
    size_t low = 0;
    size_t high = histogram.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = bytes_compare(histogram.items[middle], bound.value);
        if (order < 0 || (order == 0 && bound.is_after))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* What the frequent values, which the histogram repeats, leave for each of the others. */
static double share_of_rare_value(const ColumnStatistics *column)
{
    BytesList histogram = column->histogram;
    size_t frequent_count = 0;
    size_t rare_steps = histogram.count;
    for (size_t first = 0, end = 0; first < histogram.count; first = end) {
        while (end < histogram.count && bytes_equal(histogram.items[first], histogram.items[end]))
            end++;
        if (end - first > 1 && histogram.items[first].size < MAX_HISTOGRAM_KEY_BYTES) {
            frequent_count++;
            rare_steps -= end - first;
        }
    }
    double rare_count = (double)column->distinct_count - (double)frequent_count;
    return MAX((double)rare_steps, 0.5) / (double)histogram.count / MAX(rare_count, 1);
}

static bool is_null_bound(KeyBound bound)
{
    return bound.value.size > 0 && key_starts_with_null(bound.value);
}

/* Nulls come last, so only the last range can reach them. */
static bool holds_nulls(KeyRanges ranges)
{
    if (ranges.count == 0)
        return false;
    KeyBound end = LAST(ranges).end;
    return end.is_after && (end.value.size == 0 || is_null_bound(end));
}

/* OPT-70 */
double histogram_share(const ColumnStatistics *column, double row_count, KeyRanges ranges)
{
    BytesList histogram = column->histogram;
    double of_values = 0;
    double rare = histogram.count > 0 ? share_of_rare_value(column) : 0;
    for (size_t i = 0; histogram.count > 0 && i < ranges.count; i++) {
        KeyRange range = ranges.items[i];
        size_t steps = rank_of(histogram, range.end) - rank_of(histogram, range.start);
        if (!key_range_is_point(range))
            of_values += MAX((double)steps, 0.5) / (double)histogram.count;
        else if (!is_null_bound(range.start))
            of_values += steps > 1 ? (double)steps / (double)histogram.count : rare;
    }
    double null_share = (double)column->null_count / MAX(row_count, 1);
    return MIN(of_values, 1) * (1 - null_share) + (holds_nulls(ranges) ? null_share : 0);
}
