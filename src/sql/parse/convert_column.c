/* Columns and constraints, as CREATE TABLE and ALTER TABLE define them. */
#include <string.h>

#include "sql/parse/convert_ddl.h"

#define CONSTRAINT_KIND(kind) PG_QUERY__CONSTR_TYPE__CONSTR_##kind

static const char deferrable_key[] = "a deferrable primary or unique key";

static Error *refuse_constraint_clauses(const Converter *converter,
                                        const PgQuery__Constraint *constraint)
{
    TRY(refuse_if(converter, constraint->contype == CONSTRAINT_KIND(EXCLUSION), "EXCLUDE"));
    TRY(refuse_if(converter,
                  (constraint->deferrable || constraint->initdeferred) &&
                      constraint->contype != CONSTRAINT_KIND(FOREIGN),
                  deferrable_key));
    TRY(refuse_if(converter, constraint->n_including > 0, "INCLUDE"));
    TRY(check_storage_parameters(converter, constraint->options, constraint->n_options));
    TRY(refuse_if(converter, *constraint->indexname, "USING INDEX"));
    return refuse_if(converter, *constraint->indexspace, "TABLESPACE");
}

static IndexDefinition convert_key(const Converter *converter, const PgQuery__Constraint *source,
                                   const char *column)
{
    IndexDefinition index = {
        .name = convert_optional_name(converter, source->conname),
        .is_primary = source->contype == CONSTRAINT_KIND(PRIMARY),
        .is_unique = true,
        .nulls_not_distinct = source->nulls_not_distinct,
        .position = position_of(source->location),
    };
    if (column)
        APPEND(converter->arena, &index.columns, {.name = column});
    for (size_t i = 0; i < source->n_keys; i++)
        APPEND(converter->arena, &index.columns,
               {.name = convert_name(converter, source->keys[i])});
    return index;
}

static KeyAction convert_action(const char *letter)
{
    static const char letters[KEY_ACTION_COUNT + 1] = "arcnd";
    return (KeyAction)(strchr(letters, *letter) - letters);
}

static Error *convert_foreign_key(const Converter *converter, const PgQuery__Constraint *source,
                                  const char *column, ConstraintDefinition *key)
{
    key->kind = CONSTRAINT_FOREIGN_KEY;
    key->columns = convert_names(converter, source->fk_attrs, source->n_fk_attrs);
    if (column)
        APPEND(converter->arena, &key->columns, column);
    key->referenced_columns = convert_names(converter, source->pk_attrs, source->n_pk_attrs);
    key->matches_full = *source->fk_matchtype == 'f';
    key->deferral = source->initdeferred ? INITIALLY_DEFERRED
                    : source->deferrable ? INITIALLY_IMMEDIATE
                                         : NOT_DEFERRABLE;
    key->on_delete = convert_action(source->fk_del_action);
    key->on_update = convert_action(source->fk_upd_action);
    key->cleared_columns =
        convert_names(converter, source->fk_del_set_cols, source->n_fk_del_set_cols);
    return convert_table_name(converter, source->pktable, &key->referenced);
}

/* `column` is the one that the constraint is written on, or NULL in the table form. */
static Error *convert_constraint(Converter *converter, const PgQuery__Constraint *source,
                                 const char *column, Additions *additions)
{
    TRY(error_at(position_of(source->location), refuse_constraint_clauses(converter, source)));
    if (source->contype != CONSTRAINT_KIND(CHECK) && source->contype != CONSTRAINT_KIND(FOREIGN)) {
        APPEND(converter->arena, &additions->indexes, convert_key(converter, source, column));
        return NULL;
    }
    APPEND(converter->arena, &additions->constraints,
           {.name = convert_optional_name(converter, source->conname),
            .is_not_valid = source->skip_validation});
    ConstraintDefinition *constraint = &LAST(additions->constraints);
    if (source->contype == CONSTRAINT_KIND(FOREIGN))
        return convert_foreign_key(converter, source, column, constraint);
    return convert_expression(converter, source->raw_expr, &constraint->condition);
}

Error *convert_table_constraint(Converter *converter, const PgQuery__Constraint *constraint,
                                Additions *additions)
{
    return convert_constraint(converter, constraint, NULL, additions);
}

/* What the clauses of a column have said so far. */
typedef struct Clauses {
    Converter *converter;
    const char *table;
    ColumnDefinition *column;
    Additions *additions;
    bool is_nullable;
    PgQuery__ConstrType last_constraint; /* a key may be followed by when it is checked */
    const char *deferrability;           /* these two as they were said of that */
    const char *timing;
    unsigned default_count;
    unsigned identity_count;
    unsigned generation_count;
} Clauses;

static const char *contradiction(const Clauses *clauses)
{
    if (clauses->default_count > 1)
        return "multiple default values specified";
    if (clauses->identity_count > 1)
        return "multiple identity specifications";
    if (clauses->generation_count > 1)
        return "multiple generation clauses specified";
    if (clauses->is_nullable && clauses->column->not_null)
        return "conflicting NULL/NOT NULL declarations";
    if (clauses->default_count && clauses->identity_count)
        return "both default and identity specified";
    if (clauses->default_count && clauses->generation_count)
        return "both default and generation expression specified";
    if (clauses->identity_count && clauses->generation_count)
        return "both identity and generation expression specified";
    return NULL;
}

static Error *check_clauses(const Clauses *clauses)
{
    const char *fault = contradiction(clauses);
    if (!fault)
        return NULL;
    return error_new(clauses->converter->arena, SQLSTATE_SYNTAX_ERROR,
                     "%s for column \"%s\" of table \"%s\"", fault, clauses->column->name,
                     clauses->table);
}

/* `said` is one of the two pairs of opposite clauses. */
static Error *convert_timing(Clauses *clauses, const char **said, const char *words, Deferral least)
{
    Arena *arena = clauses->converter->arena;
    if (clauses->last_constraint < CONSTRAINT_KIND(PRIMARY))
        return error_new(arena, SQLSTATE_SYNTAX_ERROR, "misplaced %s clause", words);
    if (*said)
        return error_new(arena, SQLSTATE_SYNTAX_ERROR, "multiple %s clauses not allowed",
                         said == &clauses->timing ? "INITIALLY IMMEDIATE/DEFERRED"
                                                  : "DEFERRABLE/NOT DEFERRABLE");
    *said = words;
    if (clauses->last_constraint != CONSTRAINT_KIND(FOREIGN))
        return refuse_if(clauses->converter, least != NOT_DEFERRABLE, deferrable_key);
    Deferral *deferral = &LAST(clauses->additions->constraints).deferral;
    *deferral = MAX(*deferral, least);
    if (*deferral == INITIALLY_DEFERRED && clauses->deferrability &&
        strcmp(clauses->deferrability, "DEFERRABLE") != 0)
        return error_new(arena, SQLSTATE_SYNTAX_ERROR,
                         "constraint declared INITIALLY DEFERRED must be DEFERRABLE");
    return NULL;
}

static Error *convert_clause(Clauses *clauses, const PgQuery__Constraint *clause)
{
    Converter *converter = clauses->converter;
    ColumnDefinition *column = clauses->column;
    switch (clause->contype) {
    case CONSTRAINT_KIND(NULL):
        clauses->is_nullable = true;
        return NULL;
    case CONSTRAINT_KIND(NOTNULL):
        column->not_null = true;
        return NULL;
    case CONSTRAINT_KIND(DEFAULT):
        clauses->default_count++;
        return convert_expression(converter, clause->raw_expr, &column->default_value);
    case CONSTRAINT_KIND(GENERATED):
        clauses->generation_count++;
        column->generation = GENERATED_STORED;
        return convert_expression(converter, clause->raw_expr, &column->default_value);
    case CONSTRAINT_KIND(IDENTITY):
        clauses->identity_count++;
        column->not_null = true;
        return convert_identity(converter, clause, column);
    case CONSTRAINT_KIND(ATTR_DEFERRABLE):
        return convert_timing(clauses, &clauses->deferrability, "DEFERRABLE", INITIALLY_IMMEDIATE);
    case CONSTRAINT_KIND(ATTR_NOT_DEFERRABLE):
        return convert_timing(clauses, &clauses->deferrability, "NOT DEFERRABLE", NOT_DEFERRABLE);
    case CONSTRAINT_KIND(ATTR_DEFERRED):
        return convert_timing(clauses, &clauses->timing, "INITIALLY DEFERRED", INITIALLY_DEFERRED);
    case CONSTRAINT_KIND(ATTR_IMMEDIATE):
        return convert_timing(clauses, &clauses->timing, "INITIALLY IMMEDIATE", NOT_DEFERRABLE);
    default:
        return convert_constraint(converter, clause, column->name, clauses->additions);
    }
}

/* Accepts any name. Gives TYPE_UNKNOWN for one that is no kind of serial. */
static TypeId serial_type(const PgQuery__TypeName *type)
{
    const char *name = type->n_names == 1 ? type->names[0]->string->sval : "-";
    if (is_among_words(name, "smallserial serial2"))
        return TYPE_SMALLINT;
    if (is_among_words(name, "serial serial4"))
        return TYPE_INTEGER;
    return is_among_words(name, "bigserial serial8") ? TYPE_BIGINT : TYPE_UNKNOWN;
}

static Error *convert_column_type(const Converter *converter, const PgQuery__TypeName *name,
                                  ColumnDefinition *column)
{
    column->type = type_of(serial_type(name));
    column->is_serial = column->type.id != TYPE_UNKNOWN;
    if (!column->is_serial)
        return convert_type(converter, name, &column->type);
    if (name->n_array_bounds > 0)
        return error_new(converter->arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "array of serial is not implemented");
    if (name->n_typmods > 0)
        return error_new(converter->arena, SQLSTATE_SYNTAX_ERROR,
                         "type modifier is not allowed for type \"%s\"",
                         type_name(column->type.id));
    return NULL;
}

Error *convert_column_definition(Converter *converter, const PgQuery__ColumnDef *source,
                                 const char *table, ColumnDefinition *column, Additions *additions)
{
    TRY(refuse_if(converter, *source->compression, "COMPRESSION"));
    TRY(refuse_if(converter, source->n_fdwoptions > 0, "OPTIONS"));
    *column = (ColumnDefinition){.name = arena_copy_text(converter->arena, source->colname)};
    TRY(error_at(position_of(source->type_name->location),
                 convert_column_type(converter, source->type_name, column)));

    TRY(convert_column_collation(converter, source->coll_clause, column->type));

    Clauses clauses = {converter, table, column, .additions = additions};
    for (size_t i = 0; i < source->n_constraints; i++) {
        const PgQuery__Constraint *clause = source->constraints[i]->constraint;
        TRY(error_at(position_of(clause->location), convert_clause(&clauses, clause)));
        TRY(error_at(position_of(clause->location), check_clauses(&clauses)));
        if (clause->contype < CONSTRAINT_KIND(ATTR_DEFERRABLE)) {
            clauses.last_constraint = clause->contype;
            clauses.deferrability = clauses.timing = NULL;
        }
    }
    clauses.default_count += column->is_serial;
    column->not_null |= column->is_serial;
    return check_clauses(&clauses);
}
