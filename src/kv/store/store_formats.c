#include "kv/store/store_formats.h"

#include <inttypes.h>
#include <string.h>

enum {
    PAGE_NUMBER_OFFSET = 8,
    PAGE_CHECKSUM_OFFSET = 28,
    FIRST_PAGE_CHECKSUM_OFFSET = 492,
    FIRST_PAGE_USED_BYTES = 512,
};

typedef struct RecordHeader {
    uint32_t previous_offset;
    uint32_t size; /* with this header */
    uint32_t checksum;
} RecordHeader;

uint32_t store_checksum(Bytes bytes)
{
    return (uint32_t)bytes_hash(bytes, 0);
}

uint32_t log_number_of(const char *name)
{
    if (strncmp(name, LOG_PREFIX, strlen(LOG_PREFIX)) != 0)
        return 0;
    const char *digit = name + strlen(LOG_PREFIX);
    uint32_t number = 0;
    while (*digit >= '0' && *digit <= '9')
        number = number * 10 + (uint32_t)(*digit++ - '0');
    return *digit ? 0 : number;
}

const char *log_name(Arena *arena, uint32_t number)
{
    return arena_format(arena, LOG_PREFIX "%010" PRIu32, number);
}

size_t log_whole_bytes(Bytes log)
{
    size_t previous = 0;
    size_t end = 0;
    RecordHeader header;
    while (log.size - end >= sizeof header) {
        memcpy(&header, log.data + end, sizeof header);
        if (header.size <= sizeof header || header.size > log.size - end ||
            (end > 0 && header.previous_offset != previous))
            break;
        Bytes body = {log.data + end + sizeof header, header.size - sizeof header};
        if (header.checksum != (store_checksum(body) ^ header.previous_offset ^ header.size))
            break;
        previous = end;
        end += header.size;
    }
    return end;
}

static uint32_t number_at(const uint8_t *place)
{
    uint32_t number = 0;
    memcpy(&number, place, sizeof number);
    return number;
}

void log_count_records(RecordCounter *counter, Bytes appended)
{
    size_t start = counter->written_bytes;
    size_t end = counter->written_bytes += appended.size;
    for (;;) {
        size_t field = counter->whole_bytes + offsetof(RecordHeader, size);
        size_t field_end = field + sizeof counter->size_field;
        for (size_t at = MAX(field, start); at < MIN(field_end, end); at++)
            counter->size_field[at - field] = appended.data[at - start];
        uint32_t size = number_at(counter->size_field);
        if (field_end > end || counter->whole_bytes + size > end)
            return;
        ASSERT(size > sizeof(RecordHeader));
        counter->whole_bytes += size;
    }
}

LogPlace page_last_change(Bytes page)
{
    return (LogPlace){number_at(page.data), number_at(page.data + sizeof(uint32_t))};
}

/* The library's own check passes a blank or a misplaced page, and trusts its type beforehand. */
bool page_is_whole(Bytes page, uint64_t number)
{
    size_t size = number == 0 ? FIRST_PAGE_USED_BYTES : STORE_PAGE_BYTES;
    size_t place = number == 0 ? FIRST_PAGE_CHECKSUM_OFFSET : PAGE_CHECKSUM_OFFSET;
    if (page.size < size || number_at(page.data + PAGE_NUMBER_OFFSET) != number)
        return false;
    uint8_t summed[STORE_PAGE_BYTES];
    memcpy(summed, page.data, size);
    memset(summed + place, 0, sizeof(uint32_t));
    return number_at(page.data + place) == store_checksum((Bytes){summed, size});
}

uint32_t page_stated_checksum(Bytes page)
{
    return number_at(page.data + PAGE_CHECKSUM_OFFSET);
}

bool page_is_blank(Bytes page)
{
    return page.size == 0 ||
           (page.data[0] == 0 && memcmp(page.data, page.data + 1, page.size - 1) == 0);
}
