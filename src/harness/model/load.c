/* A load is an INSERT of literals. */
#include <string.h>
#include <strings.h>

#include "harness/model/state.h"
#include "sql/bind/relation_name.h"

static const Object *find_table(Lookup *lookup, const char *name)
{
    FoundRelation found = {0};
    const char *dot = strchr(name, '.');
    if (find_relation(lookup, (TableName){.name = name}, &found) || found.object || !dot)
        return found.object;
    const char *schema = arena_format(lookup->arena, "%.*s", (int)(dot - name), name);
    return find_relation(lookup, (TableName){.schema = schema, .name = dot + 1}, &found)
               ? NULL
               : found.object;
}

/* An exact name, or else one in another case. */
static size_t find_column(Arena *arena, const TableDescriptor *table, Bytes name)
{
    const ColumnDescriptor *exact = table_find_column(table, name);
    size_t position = exact ? (size_t)(exact - table->columns.items) : 0;
    while (!exact &&
           strcasecmp(table->columns.items[position].name, bytes_to_text(arena, name)) != 0)
        position++;
    return position;
}

/* False if the file is too long for the budget, or no longer reads as it did. */
static bool read_rows(const Step *step, const Load *load, const TableDescriptor *table,
                      ExprRows *rows)
{
    Arena *arena = step->arena;
    size_t width = table_visible_column_count(table);
    if (step->observed.rows_written * width > MODEL_BUDGET / 32)
        return false;
    TypeIdList types = {0};
    EACH(name, load->columns)
        APPEND(arena, &types, table->columns.items[find_column(arena, table, *name)].type.id);
    if (load->describe)
        load->describe(load->context, types);
    for (BytesList fields = {0};; fields = (BytesList){0}) {
        if (load->read(load->context, arena, &fields, &(size_t){0}))
            return false;
        if (fields.count != load->columns.count)
            return fields.count == 0;
        ExprList row = {.items = NEW_ARRAY(arena, const Expr *, width), .count = width};
        for (size_t i = 0; i < width; i++)
            row.items[i] = column_default(arena, &table->columns.items[i]);
        for (size_t i = 0; i < fields.count; i++) {
            size_t position = find_column(arena, table, load->columns.items[i]);
            Type type = table->columns.items[position].type;
            Bytes text = fields.items[i];
            Value value = NULL_VALUE;
            if (text.data &&
                (input_reads_clock(type.id, text) ||
                 value_input(arena, &step->session->settings.conventions, 0, type, text, &value)))
                return false;
            row.items[position] = expr_constant(arena, type, value);
        }
        APPEND(arena, rows, row);
    }
}

/* GENERATED-2. The input's columns are numbered by position, as a generator reads them. */
static const Relation *with_generated(Arena *arena, const TableDescriptor *table,
                                      const Relation *input, BoundQuery *query)
{
    Relation *project = NEW(arena, Relation);
    *project = (Relation){.kind = RELATION_PROJECT, .input = input};
    EACH(position, input->columns) {
        const ColumnDescriptor *column = &table->columns.items[*position];
        APPEND(arena, &project->expressions,
               column->generator ? column->generator : expr_column(arena, column->type, *position));
        APPEND(arena, &project->columns, (ColumnId)query->columns.count);
        APPEND(arena, &query->columns, {.name = column->name, .type = column->type});
    }
    return project;
}

Ruling step_insert(Step *step, const Object *target, const ExprRows *rows, const Expr *filter)
{
    Relation values = {.kind = RELATION_VALUES};
    BoundStatement bound = {.kind = BOUND_WRITE, .targets = {.items = &target, .count = 1}};
    bool is_generated = false;
    for (uint32_t i = 0; i < table_visible_column_count(target->table); i++) {
        const ColumnDescriptor *column = &target->table->columns.items[i];
        APPEND(step->arena, &values.columns, i);
        APPEND(step->arena, &bound.query.columns, {.name = column->name, .type = column->type});
        is_generated |= column->generator != NULL;
    }
    if (rows) {
        values.rows = *rows;
    } else {
        ExprList defaults = {0};
        EACH(column, target->table->columns)
            APPEND(step->arena, &defaults, column->default_value);
        APPEND(step->arena, &values.rows, defaults); /* so that their sequences become open */
        step->reason = step->reason ? step->reason : REASON_WORK;
    }
    Relation filtered = {RELATION_FILTER, values.columns, &values, .condition = filter};
    const Relation *input = filter ? &filtered : &values;
    if (is_generated)
        input = with_generated(step->arena, target->table, input, &bound.query);
    bound.write = &(Write){WRITE_INSERT, target->table, .new_row = input->columns};
    bound.query.relation = &(Relation){RELATION_WRITE, input->columns, input, .write = bound.write};
    return step_bound(step, &bound);
}

void step_load(Step *step, const Load *load)
{
    ModelSession *session = step->session;
    const Object *target = find_table(
        database_lookup(step->arena, session_database(session), &session->settings.identity),
        load->table);
    ASSERT(target && target->table);
    ExprRows rows = {0};
    step_insert(step, target, read_rows(step, load, target->table, &rows) ? &rows : NULL, NULL);
}
