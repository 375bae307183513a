#include "dist/exec/violation.h"

#include "sql/catalog/row_format.h"
#include "sql/expr/identifier.h"
#include "sql/expr/strings.h"
#include "sql/types/encoding.h"
#include "sql/types/text.h"

enum {
    SHOWN_COLUMN_BYTES = 64,
    SHOWN_KEY_BYTES = MAX_KEY_BYTES,
};

Violation violation_in(const TableDescriptor *table, const char *constraint)
{
    return (Violation){.table_id = table->id,
                       .table = table->name,
                       .constraint = constraint,
                       .source_id = table->id};
}

typedef struct ShownValues {
    Buffer text;
    size_t count;
    size_t most_bytes; /* of each */
    const EvaluationContext *evaluation;
} ShownValues;

static void add_value(ShownValues *list, TypeId type, Value value)
{
    Buffer *out = &list->text;
    buffer_append_text(out, list->count++ > 0 ? ", " : "");
    size_t end = out->size + list->most_bytes;
    if (value.is_null)
        buffer_append_text(out, "null");
    else
        value_output(out, &list->evaluation->conventions, type, &value);
    if (out->size <= end)
        return;
    out->size = text_clip(buffer_bytes(out), end).size;
    buffer_append_text(out, "...");
}

const char *describe_failing_row(Arena *arena, const EvaluationContext *evaluation,
                                 const TableDescriptor *table, const Batch *rows, size_t row)
{
    ShownValues values = {{.arena = arena}, 0, SHOWN_COLUMN_BYTES, evaluation};
    for (size_t i = 0; i < table_visible_column_count(table); i++)
        add_value(&values, rows->columns[i].type, vector_get(&rows->columns[i], row));
    return arena_format(arena, "Failing row contains (%s).", buffer_text(&values.text));
}

const char *describe_key(Arena *arena, const EvaluationContext *evaluation,
                         const TableDescriptor *table, IndexList columns, const Batch *rows,
                         size_t row)
{
    Buffer names = {.arena = arena};
    ShownValues values = {{.arena = arena}, 0, SHOWN_KEY_BYTES, evaluation};
    EACH(column, columns) {
        buffer_format(&names, "%s%s", values.count > 0 ? ", " : "",
                      table->columns.items[*column].name);
        add_value(&values, rows->columns[*column].type, vector_get(&rows->columns[*column], row));
    }
    return arena_format(arena, "Key (%s)=(%s)", buffer_text(&names), buffer_text(&values.text));
}

const char *describe_index_key(Arena *arena, const EvaluationContext *evaluation,
                               const TableDescriptor *table, const IndexDescriptor *index,
                               Bytes key)
{
    Buffer names = {.arena = arena};
    ShownValues values = {{.arena = arena}, 0, SHOWN_KEY_BYTES, evaluation};
    Bytes rest = bytes_from(key, row_format_of(arena, table, index).prefix.size);
    EACH(part, index->keys) {
        const ColumnDescriptor *column = &table->columns.items[part->column];
        Value value;
        if (!key_decode(arena, &rest, column->type.id, part->descending, &value))
            break;
        buffer_append_text(&names, values.count > 0 ? ", " : "");
        identifier_format(&names, column->name);
        add_value(&values, column->type.id, value);
    }
    return arena_format(arena, "Key (%s)=(%s)", buffer_text(&names), buffer_text(&values.text));
}
