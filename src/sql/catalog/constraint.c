#include "sql/catalog/constraint.h"

#include "runtime/message.h"

ConstraintSpec *constraint_to_spec(Arena *arena, const Constraint *constraint)
{
    ConstraintSpec *spec = NEW_MESSAGE(arena, constraint_spec);
    spec->name = (char *)constraint->name;
    spec->is_valid = constraint->is_valid;
    spec->comment = comment_to_spec(constraint->comment);
    spec->columns = constraint->columns.items;
    spec->n_columns = constraint->columns.count;
    if (constraint->kind == CONSTRAINT_CHECK) {
        spec->condition = expr_to_spec(arena, constraint->condition);
        spec->source = (char *)constraint->source.text;
        spec->source_table = (char *)constraint->source.table;
        spec->source_columns = (char **)constraint->source.columns.items;
        spec->n_source_columns = constraint->source.columns.count;
        return spec;
    }
    spec->birth = constraint->birth;
    spec->referenced_table = constraint->referenced_table;
    spec->referenced_columns = constraint->referenced_columns.items;
    spec->n_referenced_columns = constraint->referenced_columns.count;
    spec->matches_full = constraint->matches_full;
    spec->deferral = constraint->deferral;
    spec->on_delete = constraint->on_delete;
    spec->on_update = constraint->on_update;
    spec->cleared_columns = constraint->cleared_columns.items;
    spec->n_cleared_columns = constraint->cleared_columns.count;
    return spec;
}

bool constraint_from_spec(Arena *arena, const ConstraintSpec *spec, Constraint *constraint)
{
    *constraint = (Constraint){
        .kind = spec->condition ? CONSTRAINT_CHECK : CONSTRAINT_FOREIGN_KEY,
        .name = spec->name,
        .is_valid = spec->is_valid,
        .comment = comment_from_spec(spec->comment),
        .columns = {.items = spec->columns, .count = spec->n_columns},
        .source = {spec->source,
                   spec->source_table,
                   {.items = (const char **)spec->source_columns, .count = spec->n_source_columns}},
        .birth = spec->birth,
        .referenced_table = spec->referenced_table,
        .referenced_columns = {.items = spec->referenced_columns,
                               .count = spec->n_referenced_columns},
        .matches_full = spec->matches_full,
        .deferral = spec->deferral,
        .on_delete = spec->on_delete,
        .on_update = spec->on_update,
        .cleared_columns = {.items = spec->cleared_columns, .count = spec->n_cleared_columns},
    };
    if (spec->condition)
        return spec->n_source_columns == spec->n_columns &&
               !expr_from_spec(arena, spec->condition, &constraint->condition) &&
               constraint->condition->type.id == TYPE_BOOLEAN;
    return spec->n_columns > 0 && spec->n_referenced_columns == spec->n_columns &&
           spec->deferral <= INITIALLY_DEFERRED && spec->on_delete < KEY_ACTION_COUNT &&
           spec->on_update < KEY_ACTION_COUNT;
}
