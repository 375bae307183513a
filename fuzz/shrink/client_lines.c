#include "fuzz/shrink/client_lines.h"

#include <inttypes.h>

ClientLineList client_lines_read(Arena *arena, const Block *block)
{
    ClientLineList lines = {0};
    TextList texts = phrase_is(block->header, "client") ? block_lines(arena, block) : (TextList){0};
    EACH(text, texts) {
        Bytes rest = bytes_of_text(*text);
        Timing timing = {.turn = lines.count > 0 ? LAST(lines).timing.turn : 0};
        take_timing(arena, &rest, &timing);
        APPEND(arena, &lines, {(const char *)rest.data, timing});
    }
    return lines;
}

void client_lines_write(Arena *arena, Block *block, ClientLineList lines)
{
    Buffer sql = {.arena = arena};
    uint64_t turn = 0;
    bool is_in_transaction = false;
    EACH(line, lines) {
        is_in_transaction &= !sql_closes_transaction(line->statement);
        buffer_format(&sql, "%s%s", sql.size > 0 ? "\n" : "", is_in_transaction ? "  " : "");
        if (line->timing.turn > turn)
            buffer_format(&sql, "%" PRIu64 ": ", turn = line->timing.turn);
        else if (line->timing.delay > 0 && line->timing.delay % MILLISECONDS == 0)
            buffer_format(&sql, "%" PRId64 "ms: ", line->timing.delay / MILLISECONDS);
        else if (line->timing.delay >= MICROSECONDS)
            buffer_format(&sql, "%" PRId64 "us: ", line->timing.delay / MICROSECONDS);
        buffer_append_text(&sql, line->statement);
        is_in_transaction |= sql_opens_transaction(line->statement);
    }
    block->sql = buffer_text(&sql);
}

StretchList client_transactions(Arena *arena, ClientLineList lines)
{
    StretchList transactions = {0};
    for (size_t start = 0, end = 0; start < lines.count; start = end) {
        bool is_block = sql_opens_transaction(lines.items[start].statement);
        for (end = start + 1; is_block && end < lines.count; end++) {
            if (sql_closes_transaction(lines.items[end - 1].statement))
                break;
        }
        APPEND(arena, &transactions, {start, end});
    }
    return transactions;
}

ClientLineList client_lines_without(Arena *arena, ClientLineList lines, Stretch stretch)
{
    ClientLineList kept = {0};
    for (size_t i = 0; i < lines.count; i++) {
        if (i < stretch.start || i >= stretch.end)
            APPEND(arena, &kept, lines.items[i]);
    }
    return kept;
}
