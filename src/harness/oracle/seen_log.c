#include "harness/oracle/seen_log.h"

void seen_log_restart(SeenLog *log, Arena *arena, int64_t index, int64_t term)
{
    log->terms.count = 0;
    seen_log_store(log, arena, index, index, term);
}

void seen_log_store(SeenLog *log, Arena *arena, int64_t first, int64_t last, int64_t term)
{
    while (log->terms.count > 0 && LAST(log->terms).first >= first)
        log->terms.count--;
    if (log->terms.count == 0 || LAST(log->terms).term != term)
        APPEND(arena, &log->terms, {first, term});
    log->last = last;
}

int64_t seen_log_base(const SeenLog *log)
{
    return log->terms.count > 0 ? log->terms.items[0].first : 0;
}

static size_t count_terms_up_to(const SeenLog *log, int64_t index)
{
    size_t low = 0;
    for (size_t high = log->terms.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (log->terms.items[middle].first <= index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t seen_log_term(const SeenLog *log, int64_t index)
{
    size_t count = index <= log->last ? count_terms_up_to(log, index) : 0;
    return count > 0 ? log->terms.items[count - 1].term : 0;
}

int64_t seen_log_next_term(const SeenLog *log, int64_t index)
{
    if (index > log->last)
        return INT64_MAX;
    size_t count = count_terms_up_to(log, index);
    return count < log->terms.count ? log->terms.items[count].first : log->last + 1;
}

bool seen_log_holds(const SeenLog *log, int64_t index, int64_t term)
{
    return index < seen_log_base(log) || seen_log_term(log, index) == term;
}

bool seen_log_may_elect(const SeenLog *voter, const SeenLog *candidate)
{
    int64_t own_term = seen_log_term(voter, voter->last);
    int64_t term = seen_log_term(candidate, candidate->last);
    return term != own_term ? term > own_term : candidate->last >= voter->last;
}
