/* Rows between JSON and batches. */
#include "harness/vectors/families.h"

enum {
    LARGEST_BATCH = 3
};

static Batch *batch_of_rows(Question *question, TypeIdList types, const json_t *rows)
{
    Batch *batch = batch_create(question->arena, types, json_array_size(rows));
    EACH_ITEM(row, rows) {
        question_expect(question, json_is_array(row) && json_array_size(row) == types.count,
                        "a value for each type", row);
        for (size_t i = 0; i < types.count; i++)
            vector_set(&batch->columns[i], row_at,
                       question_value(question, types.items[i], json_array_get(row, i)));
    }
    return batch;
}

static const Error *error_of_table(Question *question, const json_t *table)
{
    const json_t *code = json_object_get(table, "error");
    if (!code || !question_expect(question, json_string_length(code) == 5, "a SQLSTATE", code))
        return NULL;
    return error_new(question->arena, json_string_value(code), "an input has failed");
}

Pipe *pipe_of_table(Question *question, const FlowContext *flow, const json_t *table)
{
    question_expect(question, json_is_object(table), "a table", table);
    TypeIdList types = {0};
    const json_t *names = question_items(question, table, "types");
    EACH_ITEM(name, names)
        APPEND(flow->arena, &types, question_type(question, name));
    const Batch *rows = batch_of_rows(question, types, question_items(question, table, "rows"));

    Pipe *pipe = pipe_create(flow, types, NEW(flow->arena, Condition));
    for (size_t first = 0, number = 0; first < rows->row_count; number++) {
        size_t count = MIN(1 + number % LARGEST_BATCH, rows->row_count - first);
        Arena *arena = arena_create_child(flow->arena);
        pipe_push(pipe, arena, batch_copy(arena, batch_slice(arena, rows, first, count)));
        first += count;
    }
    pipe_end(pipe, error_of_table(question, table));
    return pipe;
}

static json_t *json_of_row(Arena *arena, const Batch *batch, size_t row)
{
    json_t *values = json_array();
    for (size_t i = 0; i < batch->column_count; i++) {
        Value value = vector_get(&batch->columns[i], row);
        Buffer text = {.arena = arena};
        if (!value.is_null)
            value_format(&text, batch->columns[i].type, &value);
        json_array_append_new(values,
                              value.is_null ? json_null() : json_string(buffer_text(&text)));
    }
    return values;
}

Error *source_drain(Arena *arena, Source *source, json_t *rows)
{
    const Batch *batch = NULL;
    Error *error = source->next(source, &batch);
    for (; !error && batch; error = source->next(source, &batch)) {
        for (size_t row = 0; row < batch->row_count; row++)
            json_array_append_new(rows, json_of_row(arena, batch, row));
    }
    error = error_copy(arena, error);
    source->close(source);
    return error;
}
