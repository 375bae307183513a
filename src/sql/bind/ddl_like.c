/* CREATE TABLE (LIKE ...) (DDL-15). */
#include "sql/bind/table_edit.h"

static const char *copied_comment(const Likeness *likeness, const char *comment)
{
    return likeness->options & LIKE_COMMENTS ? comment : NULL;
}

static Error *add_column(TableEdit *edit, const Likeness *likeness, const ColumnDescriptor *model)
{
    Draft *draft = edit->draft;
    SequenceOptions options = {0};
    ColumnDefinition definition = {
        .name = model->name, .type = model->type, .not_null = model->not_null};
    if (table_find_column(edit->table, bytes_of_text(model->name)))
        return report_repeated_column(draft, model->name);
    if (generation_is_identity(model->generation) && likeness->options & LIKE_IDENTITY) {
        TRY(copy_identity_options(draft, model, &options));
        definition.generation = model->generation;
        definition.sequence = &options;
    }
    TRY(table_edit_add_column(edit, &definition));

    ColumnDescriptor *column = &LAST(edit->table->columns);
    column->comment = copied_comment(likeness, model->comment);
    if (model->generation == GENERATED_NEVER && likeness->options & LIKE_DEFAULTS)
        column->default_value = model->default_value;
    if (model->generator && likeness->options & LIKE_GENERATED) {
        column->generation = GENERATED_STORED;
        column->generator =
            shift_columns(draft->arena, model->generator, 0, (int)likeness->first_column);
    }
    return NULL;
}

Error *table_edit_add_like_columns(TableEdit *edit, const ColumnDefinition *like,
                                   LikenessList *likenesses)
{
    Draft *draft = edit->draft;
    FoundRelation found = {0};
    TRY(error_at(like->like.position, require_relation(draft->lookup, like->like, &found)));
    if (found.kind != OBJECT_TABLE && found.kind != OBJECT_VIEW)
        return FAIL_AT(draft, like->like.position, SQLSTATE_WRONG_OBJECT_TYPE,
                       "relation \"%s\" is invalid in LIKE clause", like->like.name);
    TRY(check_privileges(draft->lookup, draft->role, found.object, PRIVILEGE_SELECT));
    Likeness likeness = {found.object->table, like->like_options,
                         (uint32_t)edit->table->columns.count};
    ColumnDescriptorList columns = object_columns(found.object);
    EACH(column, columns)
        if (!column->is_hidden)
            TRY(add_column(edit, &likeness, column));
    if (likeness.model)
        APPEND(draft->arena, likenesses, likeness);
    return NULL;
}

static Error *add_check(TableEdit *edit, const Likeness *likeness, Constraint check)
{
    Arena *arena = edit->draft->arena;
    check.is_valid = true;
    check.comment = copied_comment(likeness, check.comment);
    check.condition = shift_columns(arena, check.condition, 0, (int)likeness->first_column);
    check.columns = table_positions(arena, likeness->model, check.columns);
    EACH(column, check.columns)
        *column = edit->table->columns.items[likeness->first_column + *column].id;
    return table_insert_constraint(edit->draft, edit->table, check);
}

static Error *add_index(TableEdit *edit, const Likeness *likeness, const IndexDescriptor *index)
{
    const TableDescriptor *model = likeness->model;
    IndexDefinition definition = {.is_primary = index == table_primary_index(model),
                                  .is_unique = index->is_unique,
                                  .nulls_not_distinct = index->nulls_not_distinct};
    EACH(key, index->keys)
        APPEND(edit->draft->arena, &definition.columns,
               {model->columns.items[key->column].name,
                .direction = {key->descending, key->nulls_first}});
    uint32_t first_new_id = edit->table->next_index_id;
    TRY(index->is_constraint
            ? table_edit_add_keys(edit, (IndexDefinitionList){.items = &definition, .count = 1})
            : table_edit_add_index(edit, &definition, false));
    EACH(added, edit->table->indexes)
        if (added->id == first_new_id)
            added->comment = copied_comment(likeness, index->comment);
    return NULL;
}

Error *table_edit_add_like_constraints(TableEdit *edit, const Likeness *likeness)
{
    const TableDescriptor *model = likeness->model;
    EACH(constraint, model->constraints)
        if (constraint->kind == CONSTRAINT_CHECK && likeness->options & LIKE_CONSTRAINTS)
            TRY(add_check(edit, likeness, *constraint));
    if (likeness->options & LIKE_INDEXES)
        for (size_t i = table_has_hidden_key(model) ? 1 : 0; i < model->indexes.count; i++)
            TRY(add_index(edit, likeness, &model->indexes.items[i]));
    return NULL;
}
