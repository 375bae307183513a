/* Looking for elements in arrays (EXPR-64 to EXPR-66). */
#include "sql/expr/kernel_array.h"

/* Here a null matches a null. */
static bool is_sought(const KernelCall *call, uint32_t row, Value element)
{
    Value sought = operand_get(&call->arguments[1], row);
    if (element.is_null || sought.is_null)
        return element.is_null == sought.is_null;
    return value_compare(element_type_of(call, 0), &element, &sought) == 0;
}

/* The first place, counting from 1, from `start` on that has the second argument, or 0. */
static int64_t next_match(const KernelCall *call, uint32_t row, int64_t start)
{
    Bytes array = ARGUMENT(0, strings);
    for (size_t i = (size_t)MAX(start, 1) - 1; i < array_count(array); i++) {
        if (is_sought(call, row, array_get(element_type_of(call, 0), array, i)))
            return (int64_t)i + 1;
    }
    return 0;
}

KERNEL(find_position)
{
    bool has_start = call->argument_count > 2;
    RESULT(nulls) = true;
    if (ARGUMENT(0, nulls) || ARGUMENT(0, strings).size == 0 ||
        (ARGUMENT(1, nulls) && next_match(call, row, 1) == 0))
        return NULL;
    if (has_start && ARGUMENT(2, nulls))
        return error_new(call->arena, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
                         "initial position must not be null");
    RESULT(integers) =
        next_match(call, row, has_start ? ARGUMENT(2, integers) + missing_start(call) : 1);
    RESULT(nulls) = RESULT(integers) == 0;
    RESULT(integers) -= missing_start(call);
    return NULL;
}

KERNEL(find_positions)
{
    RESULT(nulls) = ARGUMENT(0, nulls);
    if (RESULT(nulls))
        return NULL;
    ArrayBuilder builder = result_builder(call);
    for (int64_t found = next_match(call, row, 1); found > 0;
         found = next_match(call, row, found + 1))
        TRY(array_builder_append(&builder, (Value){.integer = found - missing_start(call)}));
    RESULT(strings) = array_builder_finish(&builder);
    return NULL;
}

/* By the third argument, or by nothing if there is none. */
KERNEL(replace_elements)
{
    RESULT(nulls) = ARGUMENT(0, nulls);
    if (RESULT(nulls))
        return NULL;
    ArrayBuilder builder = result_builder(call);
    for (size_t i = 0; i < array_count(ARGUMENT(0, strings)); i++) {
        Value element = array_get(element_type_of(call, 0), ARGUMENT(0, strings), i);
        if (!is_sought(call, row, element))
            TRY(array_builder_append(&builder, element));
        else if (call->argument_count > 2)
            TRY(array_builder_append(&builder, operand_get(&call->arguments[2], row)));
    }
    RESULT(strings) = array_builder_finish(&builder);
    return NULL;
}

/* An array's elements. Those of a constant are decoded once for all rows. */
typedef struct Elements {
    Vector vector;
    size_t count;
} Elements;

static bool refresh(const KernelCall *call, size_t position, uint32_t row, Elements *elements)
{
    if (elements->vector.nulls && operand_is_constant(&call->arguments[position]))
        return false;
    Bytes array = ARGUMENT(position, strings);
    elements->vector = array_elements(call->arena, element_type_of(call, position), array);
    elements->count = array_count(array);
    return true;
}

static void sort_elements(Arena *arena, Elements *elements)
{
    Batch column = {.row_count = elements->count, .column_count = 1, .columns = &elements->vector};
    Selection order = batch_sort(arena, &column, (Ordering){&(SortKey){0}, 1, 1});
    elements->vector = vector_gather(arena, &elements->vector, order);
}

/* A null never is. */
static bool is_among(Value value, const Elements *sorted)
{
    static const uint32_t first_row = 0;
    Value truth = {0};
    Operand sought = operand_of_value(sorted->vector.type, &value);
    Operand found = operand_of_value(TYPE_BOOLEAN, &truth);
    compare_with_any_sorted(COMPARE_EQUAL, &sought, &sorted->vector, sorted->count,
                            (Selection){&first_row, 1}, &found.vector);
    return operand_is_true(&found, 0);
}

/* Whether every element of one argument, or else some element, is in the other. */
static void test_membership(const KernelCall *call, size_t container, bool needs_all)
{
    Elements sorted = {0};
    EACH_ROW(row, call->selection) {
        if (refresh(call, container, row, &sorted))
            sort_elements(call->arena, &sorted);
        Bytes members = ARGUMENT(1 - container, strings);
        bool holds = needs_all;
        for (size_t i = 0; i < array_count(members) && holds == needs_all; i++)
            holds = is_among(array_get(element_type_of(call, 1 - container), members, i), &sorted);
        RESULT(integers) = holds;
    }
}

Error *contains_array(const KernelCall *call)
{
    test_membership(call, 0, true);
    return NULL;
}

Error *is_contained_in_array(const KernelCall *call)
{
    test_membership(call, 1, true);
    return NULL;
}

Error *arrays_overlap(const KernelCall *call)
{
    test_membership(call, operand_is_constant(&call->arguments[1]), false);
    return NULL;
}

/* The operator of an ANY or an ALL: a function, or if there is none, a comparison. */
typedef struct Test {
    const Function *function;
    Comparison comparison;
    bool deciding; /* the outcome that settles it: true for ANY, false for ALL */
} Test;

static Error *find_test(const KernelCall *call, Test *test)
{
    const Operand *name = &call->arguments[2];
    if (operand_is_constant(name) && !*name->vector.nulls) {
        const char *sign = bytes_to_text(call->arena, *name->vector.strings);
        TypeId types[] = {type_widest_comparable(argument_type(call, 0)),
                          type_widest_comparable(element_type_of(call, 1))};
        if (comparison_named(sign, &test->comparison) && types[0] == types[1])
            return NULL;
        test->function = function_find(sign, types, COUNT_OF(types));
        if (test->function && test->function->result == TYPE_BOOLEAN)
            return NULL;
    }
    return error_new(call->arena, SQLSTATE_PROTOCOL_VIOLATION,
                     "malformed expression: an array is tested by no operator");
}

/* A function can fail, so it sees no element after the first that decides. */
static Error *apply_test(const KernelCall *call, Test test, Value value, const Elements *elements,
                         Vector *truths)
{
    Operand operands[] = {operand_of_value(argument_type(call, 0), &value),
                          operand_of_vector(elements->vector)};
    KernelCall inner = *call;
    inner.arguments = operands;
    inner.argument_count = COUNT_OF(operands);
    inner.selection = selection_of_range(call->arena, 0, elements->count);
    inner.result = *truths = vector_create(call->arena, TYPE_BOOLEAN, elements->count);
    if (!test.function) {
        operands_compare(test.comparison, &operands[0], &operands[1], inner.selection, truths);
        return NULL;
    }
    skip_null_rows(&inner);
    Selection present = inner.selection;
    EACH_ROW(element, present) {
        inner.selection = (Selection){&element, 1};
        TRY(test.function->kernel(&inner));
        if (!truths->nulls[element] && truths->integers[element] == test.deciding)
            break;
    }
    return NULL;
}

/* An OR over the elements, which true decides, or an AND, which false decides. */
static Error *test_elements(const KernelCall *call, bool deciding)
{
    Test test = {.deciding = deciding};
    Elements elements = {0};
    TRY(find_test(call, &test));
    KernelCall scratch = *call;
    scratch.arena = arena_create_child(call->arena);
    EACH_ROW(row, call->selection) {
        RESULT(nulls) = ARGUMENT(1, nulls);
        RESULT(integers) = !deciding;
        if (RESULT(nulls))
            continue;
        Vector truths;
        refresh(call, 1, row, &elements);
        TRY(apply_test(&scratch, test, operand_get(&call->arguments[0], row), &elements, &truths));
        for (size_t i = 0; i < elements.count && RESULT(integers) != deciding; i++) {
            bool decides = !truths.nulls[i] && truths.integers[i] == deciding;
            RESULT(integers) = decides ? deciding : !deciding;
            RESULT(nulls) = !decides && (RESULT(nulls) || truths.nulls[i]);
        }
        arena_reset(scratch.arena);
    }
    arena_destroy(scratch.arena);
    return NULL;
}

Error *test_any_element(const KernelCall *call)
{
    return test_elements(call, true);
}

Error *test_all_elements(const KernelCall *call)
{
    return test_elements(call, false);
}
