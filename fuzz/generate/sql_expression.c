#include "fuzz/generate/sql_expression.h"

#include <string.h>

#include "fuzz/generate/sql_call.h"
#include "fuzz/generate/sql_query.h"
#include "fuzz/generate/sql_value.h"

enum {
    MOST_WORK_AROUND_SUBQUERY = 400,
    MOST_PARAMETERS = 4,
    MOST_FORMS = 32,
};

/*
 * One way to write an expression. Each has a *subject*, which is a term of the scope.
 *
 *   $x  an expression of the wanted type    $k  the subject
 *   $t  that type's name                    $l  a literal or a parameter for the subject
 *   $b  a condition                         $m  a constant that compares with the subject
 *   $i  a small integer                     $j  a term that does
 *   $f  a call of any function              $z  an expression that does
 *   $c  a cast from another type            $q  a query that does
 *   $s  a query of one value                $a  an array of the subject's type
 *   $e  any query                           $v  an array of the wanted type
 *   $o  a comparison's operator             $h  an equality on the first column of the key
 */
typedef struct Form {
    SqlFeature feature;
    int weight;
    const char *template;
    bool (*suits)(TypeId type); /* the wanted type, or for a condition the subject's; or NULL */
} Form;

typedef struct Filling {
    SqlDraft *sql;
    const SqlScope *scope;
    TypeId type;
    int depth; /* that is left for the parts */
    SqlTerm subject;
} Filling;

static bool is_number(TypeId type)
{
    return type_category(type) == CATEGORY_NUMBER;
}

static bool is_wide_integer(TypeId type)
{
    return type == TYPE_INTEGER || type == TYPE_BIGINT;
}

static bool is_string(TypeId type)
{
    return type_category(type) == CATEGORY_STRING;
}

static bool is_scalar(TypeId type)
{
    return !type_is_array(type);
}

static const Form value_forms[] = {
    {FEATURE_BASIC, 1, .template = "COALESCE($x, $x)"},
    {FEATURE_ARITHMETIC, 10, "($x {+;+;-;*} $x)", is_number},
    {FEATURE_ARITHMETIC, 6, "($x {%;%;/;+} {2;3})", is_wide_integer},
    {FEATURE_ARITHMETIC, 1, "{($x / $x);($x / NULLIF($x, 0));(- $x);($x - $x)}", is_number},
    {FEATURE_FUNCTIONS, 16, .template = "$f"},
    {FEATURE_CASTS, 6, .template = "{$c;$c;$c;$x::text::$t}"},
    {FEATURE_CONDITIONALS, 4, .template = "CASE WHEN $b THEN $x{; WHEN $b THEN $x}{; ELSE $x} END"},
    {FEATURE_CONDITIONALS, 1, .template = "CASE $k WHEN $l THEN $x ELSE $x END"},
    {FEATURE_CONDITIONALS, 3, .template = "{COALESCE;NULLIF;GREATEST;LEAST}($x, $x)"},
    {FEATURE_ARRAYS, 1, "($v)[$i]", is_scalar},
    {FEATURE_ARRAYS, 4, "($x)[{$i;}:{$i;}]", type_is_array},
    {FEATURE_SCALAR_SUBQUERIES, 12, "($s)", sql_type_is_exact},
};

#define ROW_COMPARISON "(($k, $k) $o ($l, $j))"

static const Form condition_forms[] = {
    {FEATURE_BASIC, 12, .template = "($k $o $l)"},
    {FEATURE_BASIC, 2, .template = "{($k $o $m);($m $o $k)}"},
    {FEATURE_BASIC, 4, .template = "($k $o {$j;$z})"},
    {FEATURE_BASIC, 3, .template = "($k {;NOT }IN ($l, $l{;, $l;, $l, $m;, $j;, NULL}))"},
    {FEATURE_BASIC, 2, .template = "($k {;;NOT }BETWEEN {;SYMMETRIC }$l AND $l)"},
    {FEATURE_BASIC, 3, .template = "({$k;$k;$z} IS {;NOT ;NOT }NULL)"},
    {FEATURE_BASIC, 1, .template = "($k IS {;NOT }DISTINCT FROM {$l;$j})"},
    {FEATURE_INDEXES, 2, .template = "{$h;($h AND $k $o $l)}"},
    {FEATURE_CONNECTIVES, 12, .template = "($b {AND;OR;OR} $b)"},
    {FEATURE_CONNECTIVES, 3, .template = "{(NOT $b);(NOT $b);($b IS {;NOT }{TRUE;FALSE;UNKNOWN})}"},
    {FEATURE_CONNECTIVES, 1, .template = "($k IS NOT NULL AND $b OR $k IS NOT NULL AND $b)"},
    {FEATURE_CONNECTIVES, 1, .template = "{" ROW_COMPARISON ";($b {AND;OR} {true;false;NULL})}"},
    {FEATURE_ARITHMETIC, 4, "($z $o $z)", is_number},
    {FEATURE_FUNCTIONS, 8, .template = "{$f;($z $o $z);($z $o $z)}"},
    {FEATURE_CONDITIONALS, 2, .template = "CASE WHEN $b THEN $b ELSE $b END"},
    {FEATURE_PATTERNS, 20, "($k {;;NOT }{LIKE;LIKE;ILIKE;SIMILAR TO} '{a;b;1;;_;%}{%;%;_;a%;}')",
     is_string},
    {FEATURE_ARRAYS, 2, "($k $o {ANY;ALL} ({$a;ARRAY[$j, $z]}))", is_scalar},
    {FEATURE_SCALAR_SUBQUERIES, 6, .template = "($k $o $z)"},
    {FEATURE_EXISTS, 14, .template = "({;NOT }EXISTS ($e))"},
    {FEATURE_QUANTIFIERS, 18, .template = "($k {IN;IN;NOT IN;NOT IN;$o ANY;$o ALL} ($q))"},
};

static SqlTerm term_of_column(SqlDraft *sql, const SqlColumn *column, const char *alias)
{
    const char *text = alias ? SQL_FORMAT(sql, "%s.%s", alias, column->name) : column->name;
    return (SqlTerm){text, column->type, column->ranks, column->name};
}

static SqlTermList terms_of_index(SqlDraft *sql, const SqlTable *table, const SqlIndex *index,
                                  const char *alias)
{
    SqlTermList terms = {0};
    EACH(name, index->columns)
        APPEND(sql->arena, &terms, term_of_column(sql, sql_find_column(table, *name), alias));
    return terms;
}

SqlScope sql_scope_of_table(SqlDraft *sql, const SqlTable *table, const char *alias,
                            const SqlScope *outer)
{
    SqlScope scope = {.rows = MAX(table->rows, 1), .outer = outer};
    EACH(column, table->columns)
        APPEND(sql->arena, &scope.terms, term_of_column(sql, column, alias));
    if (table->indexes.count > 0)
        scope.key = terms_of_index(sql, table, &DRAW_ITEM(sql->draft, table->indexes), alias);
    scope.identity = table->has_primary_key
                         ? terms_of_index(sql, table, &table->indexes.items[0], alias)
                         : scope.terms;
    return scope;
}

static SqlTermList terms_of_both(SqlDraft *sql, SqlTermList left, SqlTermList right)
{
    SqlTermList both = LIST_COPY(sql->arena, left);
    EACH(term, right)
        APPEND(sql->arena, &both, *term);
    return both;
}

SqlScope sql_scope_of_both(SqlDraft *sql, const SqlScope *left, const SqlScope *right)
{
    SqlScope both = *left;
    both.terms = terms_of_both(sql, left->terms, right->terms);
    both.identity = terms_of_both(sql, left->identity, right->identity);
    both.key = draw_chance(sql->draft, 60) ? left->key : right->key;
    both.rows = (int)MIN((int64_t)left->rows * right->rows, INT16_MAX);
    return both;
}

int64_t sql_scope_work(const SqlScope *scope)
{
    return scope ? MIN(MAX(scope->rows, 1) * sql_scope_work(scope->outer), INT32_MAX) : 1;
}

static bool term_suits(const SqlDraft *sql, const SqlTerm *term, TypeId like)
{
    return (!like || sql_types_compare(term->type, like)) &&
           (!sql->statement.is_exact || sql_type_is_exact(term->type));
}

static SqlTerm draw_constant_like(SqlDraft *sql, TypeId like)
{
    TypeId type = like ? sql_draw_type_like(sql, like) : sql_draw_type(sql);
    return (SqlTerm){.text = sql_draw_constant(sql, type), .type = type};
}

SqlTerm sql_draw_term(SqlDraft *sql, const SqlScope *scope, TypeId like)
{
    if (scope->key.count > 0 && term_suits(sql, scope->key.items, like) &&
        draw_chance(sql->draft, 25))
        return scope->key.items[0];
    SqlTermList suitable = {0};
    EACH(term, scope->terms) {
        if (term_suits(sql, term, like))
            APPEND(sql->arena, &suitable, *term);
    }
    return suitable.count > 0 ? DRAW_ITEM(sql->draft, suitable) : draw_constant_like(sql, like);
}

/* The scope, or now and then the columns of one around it. */
static SqlScope draw_level(SqlDraft *sql, const SqlScope *scope)
{
    if (!scope->outer || (scope->terms.count > 0 && !sql_wants(sql, FEATURE_CORRELATION, 6)))
        return *scope;
    return draw_level(sql, scope->outer);
}

static const char *draw_leaf(SqlDraft *sql, const SqlScope *scope, TypeId type)
{
    if (draw_chance(sql->draft, 15))
        return sql_draw_constant(sql, type);
    SqlScope level = draw_level(sql, scope);
    SqlTermList same = {0};
    EACH(term, level.terms) {
        if (term->type == type)
            APPEND(sql->arena, &same, *term);
    }
    if (same.count > 0)
        return DRAW_ITEM(sql->draft, same).text;

    SqlTerm like = sql_draw_term(sql, &level, type);
    if (like.name || (like.ranks > 0 && like.type != type))
        return SQL_FORMAT(sql, "%s::%s", like.text, sql_type_name(sql, type));
    SqlTerm number = sql_draw_term(sql, &level, TYPE_INTEGER);
    if (number.type != TYPE_INTEGER || is_number(type) || draw_chance(sql->draft, 40))
        return sql_draw_constant(sql, type);
    return sql_expression_of_rank(sql, type, SQL_FORMAT(sql, "%s %% 50", number.text));
}

static const char *draw_cast(const Filling *filling)
{
    SqlDraft *sql = filling->sql;
    TypeId from = filling->subject.type;
    bool is_parsed = is_string(type_scalar(type_of(from)).id) && !is_string(filling->type);
    if (is_parsed || cast_context(from, filling->type) == CAST_NEVER)
        from = sql_draw_type_like(sql, filling->type);
    const char *value = sql_draw_expression(sql, filling->scope, from, filling->depth);
    return SQL_FORMAT(sql, "%s::%s", value, sql_draw_declaration(sql, filling->type));
}

static const char *draw_comparand(SqlDraft *sql, SqlTerm subject)
{
    SqlStatement *statement = &sql->statement;
    if (!statement->takes_parameters || statement->parameters.count == MOST_PARAMETERS)
        return sql_draw_literal_for(sql, subject);
    APPEND(sql->arena, &statement->parameters, subject);
    return SQL_FORMAT(sql, "$%zu", statement->parameters.count);
}

static const char *draw_key_equality(const Filling *filling)
{
    const SqlTermList *key = &filling->scope->key;
    SqlTerm first = key->count > 0 ? key->items[0] : filling->subject;
    return SQL_FORMAT(filling->sql, "(%s = %s)", first.text, draw_comparand(filling->sql, first));
}

static const char *draw_array(const Filling *filling, TypeId element)
{
    SqlDraft *sql = filling->sql;
    if (draw_chance(sql->draft, 60))
        return sql_draw_expression(sql, filling->scope, type_array(element), filling->depth);
    SqlTermList items = {0};
    for (int left = draw(sql->draft, 1, 3); left > 0; left--)
        APPEND(sql->arena, &items, {.text = sql_draw_expression(sql, filling->scope, element, 0)});
    return SQL_FORMAT(sql, "ARRAY[%s]", sql_term_list(sql, items));
}

static const char *draw_subquery(const Filling *filling, char letter)
{
    SqlDraft *sql = filling->sql;
    SqlRequest request = {.outer = filling->scope};
    if (letter != 'e')
        APPEND(sql->arena, &request.types, letter == 's' ? filling->type : filling->subject.type);
    request.takes_like_types = letter == 'q';
    request.wants_one_row = letter == 's';
    sql->statement.fuel--;
    return sql_draw_query(sql, request).text;
}

static const char *fill(void *context, char letter)
{
    const Filling *filling = context;
    SqlDraft *sql = filling->sql;
    const SqlScope *scope = filling->scope;
    TypeId like = filling->subject.type;
    switch (letter) {
    case 'x':
        return sql_draw_expression(sql, scope, filling->type, filling->depth);
    case 't':
        return sql_type_name(sql, filling->type);
    case 'b':
        return sql_draw_expression(sql, scope, TYPE_BOOLEAN, MAX(filling->depth, 1));
    case 'i':
        return sql_draw_small_integer(sql, scope);
    case 'f':
        return sql_draw_call(sql, scope, filling->type, filling->depth);
    case 'c':
        return draw_cast(filling);
    case 'o':
        return draw_text(sql->draft, "{=;=;<>;<;<=;<=;>;>=;>=}");
    case 'k':
        return filling->subject.text;
    case 'l':
        return draw_comparand(sql, filling->subject);
    case 'm':
        return draw_constant_like(sql, like).text;
    case 'j': {
        SqlScope level = draw_level(sql, scope);
        return sql_draw_term(sql, &level, like).text;
    }
    case 'z':
        return sql_draw_expression(sql, scope, sql_draw_type_like(sql, like),
                                   MAX(filling->depth, 1));
    case 'a':
        return draw_array(filling, like);
    case 'v':
        return draw_array(filling, filling->type);
    case 'h':
        return draw_key_equality(filling);
    default:
        return draw_subquery(filling, letter);
    }
}

static int weight_of(const Filling *filling, const Form *form, int depth)
{
    const SqlScope *scope = filling->scope;
    SqlFeature feature = form->feature;
    bool is_condition = filling->type == TYPE_BOOLEAN;
    bool has_query = feature >= FEATURE_SCALAR_SUBQUERIES && feature <= FEATURE_QUANTIFIERS;
    bool nests_conditions = feature == FEATURE_CONNECTIVES || feature == FEATURE_CONDITIONALS;
    if (form->suits && !form->suits(is_condition ? filling->subject.type : filling->type))
        return 0;
    if (filling->sql->limits.lacks_rows && strstr(form->template, ROW_COMPARISON))
        return 0;
    if (has_query && (scope->bars_subqueries || filling->sql->statement.fuel <= 0 ||
                      sql_scope_work(scope) > MOST_WORK_AROUND_SUBQUERY))
        return 0;
    return nests_conditions && depth < 2 ? 0 : sql_weigh(filling->sql, feature, form->weight);
}

/* STORY-4 */
const char *sql_draw_expression(SqlDraft *sql, const SqlScope *scope, TypeId type, int depth)
{
    bool is_condition = type == TYPE_BOOLEAN;
    if (depth == 0 || draw_chance(sql->draft, is_condition ? 2 : 25))
        return draw_leaf(sql, scope, type);

    SqlScope level = draw_level(sql, scope);
    Filling filling = {sql, scope, type, depth - 1, sql_draw_term(sql, &level, TYPE_UNKNOWN)};
    const Form *forms = is_condition ? condition_forms : value_forms;
    size_t count = is_condition ? COUNT_OF(condition_forms) : COUNT_OF(value_forms);
    int weights[MOST_FORMS];
    ASSERT(count <= MOST_FORMS);
    for (size_t i = 0; i < count; i++)
        weights[i] = weight_of(&filling, &forms[i], depth);
    const Form *form = &forms[draw_weighted(sql->draft, weights, count)];
    return draw_template(sql->draft, form->template, fill, &filling);
}

static int draw_depth(SqlDraft *sql)
{
    static const int depths[] = {1, 1, 2, 2, 2, 3};
    return DRAW_FROM(sql->draft, depths);
}

SqlTerm sql_draw_operand(SqlDraft *sql, const SqlScope *scope, TypeId like)
{
    SqlTerm term = sql_draw_term(sql, scope, like);
    int percent = 8 + sql_weigh(sql, FEATURE_FUNCTIONS, 10) + sql_weigh(sql, FEATURE_CASTS, 3) +
                  sql_weigh(sql, FEATURE_SCALAR_SUBQUERIES, 8);
    if (!draw_chance(sql->draft, percent))
        return term;

    TypeId type = term.type;
    if (!like && sql_wants(sql, FEATURE_FUNCTIONS, 20))
        type = sql_draw_result_type(sql);
    else if (!like && !sql->limits.lacks_type[TYPE_BOOLEAN] && draw_chance(sql->draft, 15))
        type = TYPE_BOOLEAN;
    return (SqlTerm){.text = sql_draw_expression(sql, scope, type, draw_depth(sql)), .type = type};
}

SqlTermList sql_draw_keys(SqlDraft *sql, const SqlScope *scope)
{
    static const size_t counts[] = {1, 1, 1, 2, 2, 3};
    size_t count = DRAW_FROM(sql->draft, counts);
    SqlTermList keys = {0};
    if (draw_chance(sql->draft, 50)) {
        EACH(term, scope->key) {
            if (keys.count == count || !term_suits(sql, term, TYPE_UNKNOWN))
                break;
            APPEND(sql->arena, &keys, *term);
        }
        count = keys.count > 0 ? keys.count : count;
    }
    SqlScope own = {.terms = scope->terms, .bars_subqueries = true};
    while (keys.count < count) {
        SqlTerm key = sql_draw_operand(sql, &own, TYPE_UNKNOWN);
        if (!key.name) /* a bare constant would be a position */
            key.text = SQL_FORMAT(sql, "%s::%s", key.text, sql_type_name(sql, key.type));
        APPEND(sql->arena, &keys, key);
    }
    return keys;
}

const char *sql_draw_small_integer(SqlDraft *sql, const SqlScope *scope)
{
    SqlTerm term = sql_draw_term(sql, scope, TYPE_INTEGER);
    if (types_are_comparable(term.type, TYPE_INTEGER) && draw_chance(sql->draft, 25))
        return SQL_FORMAT(sql, "(%s %% 4 + 1)::int", term.text);
    return draw_text(sql->draft, "{1;1;1;2;2;3;{0;(-1);5;12}}");
}

const char *sql_draw_condition(SqlDraft *sql, const SqlScope *scope)
{
    return sql_draw_expression(sql, scope, TYPE_BOOLEAN, draw_depth(sql));
}

const char *sql_draw_link(SqlDraft *sql, const SqlScope *left, const SqlScope *right)
{
    SqlTerm first = {0};
    SqlTerm second = {0};
    for (int tries = 4; tries > 0 && !(first.name && second.name); tries--) {
        first = sql_draw_term(sql, right, TYPE_UNKNOWN);
        second = sql_draw_term(sql, left, first.type);
    }
    if (sql_wants(sql, FEATURE_ARITHMETIC, 6))
        second.text = sql_draw_expression(sql, left, second.type, 1);
    if (draw_chance(sql->draft, 85))
        return SQL_FORMAT(sql, "%s = %s", second.text, first.text);
    return draw_format(sql->draft, "%s {<;<=;>;<>;IS NOT DISTINCT FROM} %s", second.text,
                       first.text);
}

const char *sql_draw_direction(SqlDraft *sql)
{
    return draw_text(sql->draft, "{;;;;; DESC; DESC;{; DESC} NULLS {FIRST;LAST}}");
}
