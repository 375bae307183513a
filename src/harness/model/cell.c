#include "harness/model/cell.h"

#include <float.h>

#include "harness/model/collection.h"
#include "harness/model/trial.h"

enum {
    STEPS_FOR_A_CELL = 4,
    BYTES_FOR_A_STEP = 16,
};

Cell null_cell = {.value = {.is_null = true}};
Cell true_cell = {.value = {.integer = 1}, .type = TYPE_BOOLEAN};
Cell false_cell = {.type = TYPE_BOOLEAN};
Cell absent_cell = {.kind = CELL_FAILED};

static Cell *new_cell(Trial *trial, Cell cell)
{
    trial_spend(trial, STEPS_FOR_A_CELL);
    return arena_copy(trial->arena, &cell, sizeof cell);
}

Cell *cell_of(Trial *trial, TypeId type, Value value)
{
    if (value.is_null)
        return &null_cell;
    if (type_representation(type) == AS_BYTES)
        trial_spend(trial, value.bytes.size / BYTES_FOR_A_STEP);
    if (type_representation(type) == AS_NUMERIC)
        trial_spend(trial, value.numeric.large_size);
    return new_cell(trial, (Cell){.value = value, .type = type});
}

Cell *cell_of_integer(Trial *trial, TypeId type, int64_t integer)
{
    return cell_of(trial, type, (Value){.integer = integer});
}

Cell *cell_unknown(Trial *trial, Reason reason)
{
    trial->unknown = reason;
    return new_cell(trial, (Cell){.kind = CELL_UNKNOWN, .reason = reason});
}

Cell *cell_failed(Trial *trial, const Error *error)
{
    trial_may_raise(trial, error);
    return new_cell(trial, (Cell){.kind = CELL_FAILED, .error = error});
}

/* MODEL-30 */
static Cell *stand_in_for(Trial *trial, TypeId type, StandIn stand_in)
{
    static const char *const texts[][3] = {
        [CATEGORY_BOOLEAN] = {"false", "false", "true"},
        [CATEGORY_NUMBER] = {"-100", "1", "100"},
        [CATEGORY_STRING] = {"", "a", "~"},
        [CATEGORY_DATETIME] = {"1000-01-01 00:00", "2000-01-01 00:01", "3000-01-01 23:59"},
        [CATEGORY_TIMESPAN] = {"-100 years", "1 day", "100 years"},
        [CATEGORY_OTHER] = {"00000000000000000000000000000000", "00000000000000000000000000000001",
                            "ffffffffffffffffffffffffffffffff"},
        [CATEGORY_ARRAY] = {"{}", "{NULL}", "{NULL,NULL}"},
        [CATEGORY_INTERNAL] = {"", "a", "~"},
    };
    if (stand_in == STAND_IN_NULL || type == TYPE_UNKNOWN)
        return &null_cell;
    const char *text = texts[type_category(type)][stand_in - STAND_IN_LOW];
    Value value = {0};
    const Error *error = value_parse(trial->arena, type_of(type), bytes_of_text(text), &value);
    ASSERT(!error || type >= TYPE_OID); /* some types of the catalog have no input */
    return error ? &null_cell : cell_of(trial, type, value);
}

Cell *cell_or_failure(Trial *trial, TypeId type, const Value *value, const Error *error)
{
    if (!error)
        return cell_of(trial, type, *value);
    Cell *failed = cell_failed(trial, error);
    return trial->stand_in ? stand_in_for(trial, type, trial->stand_in) : failed;
}

Cell *cell_of_failed_cast(Trial *trial, TypeId type, const Error *error)
{
    Cell *failed = cell_failed(trial, error);
    return trial->stand_in ? stand_in_for(trial, type, MAX(trial->stand_in, STAND_IN_LOW)) : failed;
}

/* What is unknown may make a failure needless, and a ghost needs nothing. */
static int weight_as_obstacle(const Cell *cell)
{
    if (!cell || !cell_has_no_value(cell))
        return 0;
    if (cell == &absent_cell)
        return 3;
    return cell->kind == CELL_UNKNOWN ? 2 : 1;
}

Cell *cell_obstacle(Cell *first, Cell *second)
{
    Cell *heavier = weight_as_obstacle(second) > weight_as_obstacle(first) ? second : first;
    return weight_as_obstacle(heavier) > 0 ? heavier : NULL;
}

static double next_float(TypeId type, double from, double toward)
{
    return type == TYPE_REAL ? nextafterf((float)from, (float)toward) : nextafter(from, toward);
}

/* Steps away from the likeliest value, on one side or the other, for as long as the trial likes. */
static double choose_rounding(Trial *trial, const Cell *cell)
{
    uint64_t likeliest = floating_to_rank(cell->value.floating);
    uint64_t reach =
        MAX(floating_to_rank(cell->most) - likeliest, likeliest - floating_to_rank(cell->least));
    if (cell->type == TYPE_REAL)
        reach = (reach >> (DBL_MANT_DIG - FLT_MANT_DIG)) + 1;
    size_t pick = trial_choose(trial, 2 * MIN(reach, MODEL_BUDGET) + 1);
    trial_spend(trial, pick);
    double value = cell->value.floating;
    for (size_t step = 0; step < (pick + 1) / 2; step++)
        value = next_float(cell->type, value, pick % 2 ? cell->most : cell->least);
    return value;
}

Cell *cell_settle(Trial *trial, Cell *cell)
{
    if (cell->kind == CELL_UNKNOWN)
        trial->unknown = cell->reason;
    if (cell->kind != CELL_ROUNDED && cell->kind != CELL_COLLECTED)
        return cell;
    if (cell->kind == CELL_ROUNDED)
        cell->value.floating = choose_rounding(trial, cell);
    else
        cell->value = collection_choose(trial, cell->collection);
    cell->kind = CELL_VALUE;
    return cell;
}

Cell *cell_consult(Trial *trial, Cell *cell)
{
    if (cell->kind == CELL_UNKNOWN)
        trial_give_up(trial, cell->reason);
    return cell_settle(trial, cell);
}

bool cell_permits(Trial *trial, const Cell *cell, const Value *value)
{
    switch (cell->kind) {
    case CELL_VALUE:
        if (cell->value.is_null || value->is_null)
            return cell->value.is_null == value->is_null;
        return value_is_identical(cell->type, &cell->value, value);
    case CELL_ROUNDED:
        return !value->is_null && value->floating >= cell->least && value->floating <= cell->most;
    case CELL_COLLECTED:
        return !value->is_null && collection_permits(trial, cell->collection, value->bytes);
    case CELL_FAILED:
        return false;
    case CELL_UNKNOWN:
        trial->reservation = cell->reason;
        return true;
    }
    UNREACHABLE();
}

int cell_compare(const Cell *left, const Cell *right)
{
    ASSERT(left->kind == CELL_VALUE && right->kind == CELL_VALUE);
    if (left->value.is_null || right->value.is_null)
        return THREE_WAY(left->value.is_null, right->value.is_null);
    return value_compare(left->type, &left->value, &right->value);
}

bool cell_is_identical(const Cell *left, const Cell *right)
{
    if (left->kind != CELL_VALUE || right->kind != CELL_VALUE)
        return left == right;
    if (left->value.is_null || right->value.is_null)
        return left->value.is_null == right->value.is_null;
    return value_is_identical(left->type, &left->value, &right->value);
}

void cell_format(Buffer *out, const Cell *cell)
{
    if (cell->kind == CELL_FAILED)
        buffer_format(out, "(error %s)", cell->error ? cell->error->sqlstate : "");
    else if (cell->kind == CELL_UNKNOWN)
        buffer_append_text(out, "(anything)");
    else if (cell->value.is_null)
        buffer_append_text(out, "NULL");
    else
        value_format_literal(out, cell->type, &cell->value);
    if (cell->kind == CELL_ROUNDED)
        buffer_append_text(out, " (or near it)");
    if (cell->kind == CELL_COLLECTED)
        buffer_append_text(out, " (or reordered)");
}
