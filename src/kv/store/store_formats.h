/* What we know of Berkeley DB 5.3's files: enough to verify them before the library reads them. */
#pragma once

#include "base/bytes.h"

#define TREE_NAME "versions.db"
#define LOG_PREFIX "log."

enum {
    STORE_PAGE_BYTES = 4096,
};

/* Takes the place of the library's own, which is weak and took a quarter of its time. */
uint32_t store_checksum(Bytes bytes);

/* 0 if it is not the name of a log. */
uint32_t log_number_of(const char *name);
const char *log_name(Arena *arena, uint32_t number);

/* How many bytes at the start of a log are whole records. */
size_t log_whole_bytes(Bytes log);

/* Follows what is appended to a log, which may be cut anywhere. Start both at a record's end. */
typedef struct RecordCounter {
    uint32_t whole_bytes;
    uint32_t written_bytes;
    uint8_t size_field[sizeof(uint32_t)]; /* of the record at `whole_bytes`, as far as it came */
} RecordCounter;

void log_count_records(RecordCounter *counter, Bytes appended);

typedef struct LogPlace {
    uint32_t log;
    uint32_t offset;
} LogPlace;

/* Where the record of its last change starts. */
LogPlace page_last_change(Bytes page);

/* Whether the library wrote these bytes as this page. Of page 0, the first 512 are enough. */
bool page_is_whole(Bytes page, uint64_t number);

/* Of any page but page 0. */
uint32_t page_stated_checksum(Bytes page);

bool page_is_blank(Bytes page);
