/* Numbers and dates as spreadsheets write them. See "Loading CSV" in spec/test-files.md. */
#pragma once

#include "sql/types/type.h"

typedef enum DecimalMark {
    DECIMAL_POINT,
    DECIMAL_COMMA,
    DECIMAL_UNSTATED,
} DecimalMark;

typedef enum DayOrder {
    DAY_FIRST,
    MONTH_FIRST,
    DAY_ORDER_UNSTATED,
} DayOrder;

typedef enum EmptyRows {
    EMPTY_ROWS_SKIPPED,
    EMPTY_ROWS_KEPT,
    EMPTY_ROWS_UNSTATED,
} EmptyRows;

/* What a `load` says that its file cannot. */
typedef struct CsvHabits {
    DecimalMark decimal;
    DayOrder days;
    EmptyRows empty_rows;
} CsvHabits;

#define CSV_HABITS_UNSTATED ((CsvHabits){DECIMAL_UNSTATED, DAY_ORDER_UNSTATED, EMPTY_ROWS_UNSTATED})

/*
 * Rewrites a field, which is not null, as SQL spells a value of `type`; or leaves it for the
 * type's input to judge. If it has two readings, gives the words to follow it in an error.
 */
const char *csv_value_respell(Arena *arena, CsvHabits habits, uint8_t delimiter, TypeId type,
                              Bytes *field);
