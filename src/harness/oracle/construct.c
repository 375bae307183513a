#include "harness/oracle/construct.h"

#include <string.h>

#include "base/map.h"
#include "harness/oracle/trait.h"
#include "sql/expr/aggregate.h"
#include "sql/parse/ddl.h"
#include "sql/parse/parse.h"

static const char *const names[CONSTRUCT_COUNT] = {
    [CONSTRUCT_RACE] = "race",           [CONSTRUCT_RECURSION] = "recursion",
    [CONSTRUCT_WINDOW] = "window",       [CONSTRUCT_SET_OPERATION] = "set-operation",
    [CONSTRUCT_ANTI_JOIN] = "anti-join", [CONSTRUCT_SUBQUERY] = "subquery",
    [CONSTRUCT_JOIN] = "join",           [CONSTRUCT_DISTINCT_AGGREGATE] = "distinct-aggregate",
    [CONSTRUCT_GROUPING] = "grouping",   [CONSTRUCT_OFFSET] = "offset",
    [CONSTRUCT_LIMIT] = "limit",         [CONSTRUCT_WRITE] = "write",
    [CONSTRUCT_AGGREGATE] = "aggregate",
};

typedef struct Survey {
    Arena *arena;
    ConstructSet found;
    Map views; /* both of ConstructSet, by name */
    Map prepared;
    Traits *traits; /* or NULL */
} Survey;

static void survey_syntax(Survey *survey, const Syntax *syntax);
static void survey_select(Survey *survey, const Select *select);
static void survey_statement(Survey *survey, const Statement *statement);

const char *construct_name(Construct construct)
{
    return names[construct];
}

static void note(Survey *survey, Construct construct, bool is_there)
{
    survey->found |= is_there ? ONLY_CONSTRUCT(construct) : 0;
}

static void note_use(Survey *survey, const Map *definitions, const char *name)
{
    const ConstructSet *constructs = map_get(definitions, bytes_of_text(name));
    survey->found |= constructs ? *constructs : 0;
}

static void survey_list(Survey *survey, SyntaxList list)
{
    EACH(syntax, list)
        survey_syntax(survey, *syntax);
}

static void survey_items(Survey *survey, SelectItemList items)
{
    EACH(item, items)
        survey_syntax(survey, item->value);
}

static void survey_syntax(Survey *survey, const Syntax *syntax)
{
    if (!syntax)
        return;
    if (survey->traits)
        traits_note_syntax(survey->traits, syntax);
    AggregateKind kind;
    bool is_aggregate = syntax->kind == SYNTAX_CALL && aggregate_named(syntax->text, &kind);
    const Syntax *negated = syntax->kind == SYNTAX_NOT ? syntax->operands.items[0] : NULL;
    note(survey, CONSTRUCT_WINDOW, syntax->over);
    note(survey, CONSTRUCT_ANTI_JOIN, syntax->kind == SYNTAX_ALL || (negated && negated->select));
    note(survey, CONSTRUCT_SUBQUERY, syntax->select);
    note(survey, CONSTRUCT_DISTINCT_AGGREGATE, is_aggregate && syntax->is_distinct);
    note(survey, CONSTRUCT_AGGREGATE, is_aggregate);
    survey_list(survey, syntax->operands);
    survey_syntax(survey, syntax->filter);
    survey_select(survey, syntax->select);
}

static void survey_source(Survey *survey, const FromItem *item)
{
    if (!item)
        return;
    if (survey->traits)
        traits_note_source(survey->traits, item);
    if (item->kind == FROM_TABLE)
        note_use(survey, &survey->views, item->table.name);
    note(survey, CONSTRUCT_JOIN, item->kind == FROM_JOIN);
    survey_select(survey, item->select);
    survey_source(survey, item->left);
    survey_source(survey, item->right);
    survey_syntax(survey, item->condition);
    survey_list(survey, item->functions);
}

static void survey_with(Survey *survey, const With *with)
{
    note(survey, CONSTRUCT_RECURSION, with->is_recursive);
    EACH(item, with->items) {
        survey_select(survey, item->select);
        if (item->write)
            survey_statement(survey, item->write);
    }
}

static void survey_select(Survey *survey, const Select *select)
{
    if (!select)
        return;
    if (survey->traits)
        traits_note_select(survey->traits, select);
    note(survey, CONSTRUCT_SET_OPERATION, select->operands.count > 0);
    note(survey, CONSTRUCT_JOIN, select->from.count > 1);
    note(survey, CONSTRUCT_GROUPING,
         select->group_by.count > 0 || select->is_distinct || select->distinct_on.count > 0);
    note(survey, CONSTRUCT_OFFSET, select->offset);
    note(survey, CONSTRUCT_LIMIT, select->limit);
    survey_with(survey, &select->with);
    EACH(row, select->rows)
        survey_list(survey, *row);
    EACH(operand, select->operands)
        survey_select(survey, *operand);
    survey_items(survey, select->items);
    EACH(item, select->from)
        survey_source(survey, *item);
    survey_syntax(survey, select->where);
    survey_list(survey, select->group_by);
    survey_syntax(survey, select->having);
    EACH(item, select->order_by)
        survey_syntax(survey, item->value);
}

static void survey_statement(Survey *survey, const Statement *statement)
{
    if (survey->traits)
        traits_note_statement(survey->traits, statement);
    if (statement->kind == STATEMENT_EXECUTE)
        note_use(survey, &survey->prepared, statement->name);
    if (statement->inner)
        survey_statement(survey, statement->inner);
    note(survey, CONSTRUCT_WRITE, statement_writes(statement));
    note(survey, CONSTRUCT_JOIN, statement->from.count > 0);
    survey_with(survey, &statement->with);
    survey_select(survey, statement->ddl ? statement->ddl->select : statement->select);
    EACH(assignment, statement->assignments)
        survey_list(survey, assignment->values);
    EACH(item, statement->from)
        survey_source(survey, *item);
    survey_syntax(survey, statement->where);
    survey_items(survey, statement->returning);
}

static void note_definition(Survey *survey, const Statement *statement)
{
    bool is_view = statement->ddl && statement->ddl->kind == DDL_CREATE_VIEW;
    if (is_view || statement->kind == STATEMENT_PREPARE)
        map_put(is_view ? &survey->views : &survey->prepared,
                bytes_of_text(is_view ? statement->ddl->names.items[0].name : statement->name),
                arena_copy(survey->arena, &survey->found, sizeof survey->found));
}

static ConstructSet survey_text(Survey *survey, const char *sql)
{
    StatementList statements = {0};
    if (strlen(sql) > SHORT_SQL_BYTES || parse_sql(NULL, survey->arena, sql, &statements))
        return 0;
    ConstructSet all = 0;
    EACH(statement, statements) {
        survey->found = 0;
        survey_statement(survey, *statement);
        note_definition(survey, *statement);
        all |= survey->found;
    }
    return all;
}

ConstructSet constructs_of_expression(const Syntax *syntax)
{
    Survey survey = {0};
    survey_syntax(&survey, syntax);
    return survey.found;
}

ConstructSet constructs_of(Arena *arena, const char *sql, TextList earlier)
{
    Survey survey = {.arena = arena, .views = {.arena = arena}, .prepared = {.arena = arena}};
    EACH(text, earlier) {
        if (strcasestr(*text, "VIEW") || strcasestr(*text, "PREPARE"))
            survey_text(&survey, *text);
    }
    return survey_text(&survey, sql);
}

/* Nearly every file has a write, so only its kind tells anything. */
TextList trait_names_of(Arena *arena, TextList texts)
{
    Traits traits = {.arena = arena};
    Survey survey = {arena, .views = {.arena = arena}, .prepared = {.arena = arena}, &traits};
    ConstructSet constructs = 0;
    EACH(text, texts)
        constructs |= survey_text(&survey, *text);
    for (Construct construct = 0; construct < CONSTRUCT_COUNT; construct++) {
        if (construct != CONSTRUCT_WRITE && (constructs & ONLY_CONSTRUCT(construct)))
            traits_note(&traits, names[construct]);
    }
    return traits.names;
}
