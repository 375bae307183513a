#include "fuzz/generate/sql_call.h"

#include <string.h>

#include "fuzz/generate/sql_value.h"
#include "harness/script/words.h"
#include "sql/expr/function_table.h"
#include "sql/expr/identifier.h"
#include "sql/expr/set_function.h"
#include "sql/expr/window.h"

/* Text that means something to a function, which random text would nearly never do. */
typedef struct Hint {
    const char *prefix; /* of the names of functions */
    size_t first;       /* of the positions of text parameters */
    size_t last;
    const char *template;
} Hint;

#define UNITS "'{year;month;day;hour;minute;second;quarter;week;century;milliseconds}'"
#define FIELDS "{" UNITS ";" UNITS ";'{epoch;dow;doy;isoyear;julian;decade;timezone}'}"
#define ZONES "'{UTC;America/New_York;Asia/Kolkata;+03;EST;Australia/Lord_Howe}'"
#define ATOM "{a;b;.;1;[a-c];[^a];\\d;\\w;(a|b);(.);[[:alpha:]];(?:1.)}{;;*;+;?;*?}"
#define PATTERNS "'{;;^}" ATOM "{;" ATOM ";|" ATOM ";(?=a);\\y}'"
#define DATE_PART "{YYYY;MM;DD;HH24;MI;SS;Mon;FMDay;IW;Q;MS;DDD;HH12 AM;J;YY;RM;DDth;TZ}"
#define NUMBER_FORMAT "{;FM;S}{999;0999;9G999;RN}{;.99;D0;V9;th}"

static const Hint hints[] = {
    {"date_trunc", 0, 0, UNITS},
    {"date_trunc", 2, 2, ZONES},
    {"date_part", 0, 0, FIELDS},
    {"extract", 0, 0, FIELDS},
    {"timezone", 0, 0, ZONES},
    {"make_timestamptz", 6, 6, ZONES},
    {"to_char", 1, 1, "'{" DATE_PART "{-; ;}" DATE_PART ";" NUMBER_FORMAT ";9.9EEEE;999{MI;PR}}'"},
    {"to_number", 0, 0, "'{12;-3.5;1,234;007}'"},
    {"to_number", 1, 1, "'{999;S9.9;9G999;99D9}'"},
    {"to_", 0, 0, "'{2000-01-02;1999-12-11 10:09;2020-02-03}'"},
    {"to_", 1, 1, "'{YYYY-MM-DD;YYYY-DD-MM HH24:MI;IYYY-IW-ID;YYYY-DDD;YYYY}'"},
    {"encode", 1, 1, "'{hex;base64;escape}'"},
    {"decode", 0, 0, "'{abcd;00ff;12345678}'"},
    {"decode", 1, 1, "'{hex;base64;escape}'"},
    {"convert_", 1, 1, "'UTF8'"},
    {"length", 1, 1, "'UTF8'"},
    {"format", 0, 0, "'{%s;%L;%1$-4s|;<%5s>;%%}'"},
    {"like_escape", 1, 1, "'{#;a;}'"},
    {"similar_to_escape", 1, 1, "'{#;a;}'"},
    {"substring", 2, 2, "'#'"},
    {"regexp_replace", 2, 2, "'{x;;<\\&>;\\1}'"},
    {"regexp_", 1, 1, PATTERNS},
    {"regexp_", 2, 5, "'{i;c;n;x}'"},
};

static const char *hint_for(const Function *function, size_t position)
{
    for (const Hint *hint = hints; hint < hints + COUNT_OF(hints); hint++) {
        if (function_parameter(function, position) == TYPE_TEXT && position >= hint->first &&
            position <= hint->last &&
            strncmp(function->name, hint->prefix, strlen(hint->prefix)) == 0)
            return hint->template;
    }
    return NULL;
}

static bool is_operator(const Function *function)
{
    return function->name[0] < 'a' || function->name[0] > 'z';
}

/* An integer that goes into something else may be a size, and so has to be small. */
static bool may_be_size(const Function *function, TypeId parameter)
{
    return types_are_comparable(parameter, TYPE_INTEGER) && !is_operator(function) &&
           (parameter != function->result || parameter != function->parameters[0]);
}

static const char *draw_argument(SqlDraft *sql, const SqlScope *scope, const Function *function,
                                 size_t position, TypeId element, int depth)
{
    TypeId declared = function_parameter(function, position);
    const char *hint = hint_for(function, position);
    if (hint)
        return SQL_FORMAT(sql, "%s::text", draw_text(sql->draft, hint));
    if (may_be_size(function, declared))
        return sql_draw_small_integer(sql, scope);
    if (declared == TYPE_INTEGER_ARRAY)
        return position == 1 ? SQL_FORMAT(sql, "ARRAY[%s]", sql_draw_small_integer(sql, scope))
                             : "ARRAY[1]";
    TypeId type = declared == TYPE_ANY ? sql_draw_type(sql) : type_instance(declared, element);
    return sql_draw_expression(sql, scope, type, depth);
}

static const char *spell_call(const SqlDraft *sql, const Function *function, TextList arguments)
{
    size_t count = arguments.count;
    if (is_operator(function) && count > 0)
        return SQL_FORMAT(sql, "(%s%s%s %s)", count > 1 ? arguments.items[0] : "",
                          count > 1 ? " " : "", function->name, LAST(arguments));

    Buffer call = {.arena = sql->arena};
    identifier_format(&call, function->name);
    buffer_format(&call, "(%s)", sql_list(sql, arguments));
    return buffer_text(&call);
}

const char *sql_call_on_nulls(Arena *arena, const Function *function)
{
    const SqlDraft *sql = &(SqlDraft){.arena = arena};
    TextList arguments = {0};
    for (size_t i = 0; i < function->parameter_count; i++) {
        TypeId declared = function->parameters[i];
        TypeId type = declared == TYPE_ANY ? TYPE_INTEGER : type_instance(declared, TYPE_INTEGER);
        APPEND(arena, &arguments, SQL_FORMAT(sql, "NULL::%s", sql_type_name(sql, type)));
    }
    return spell_call(sql, function, arguments);
}

static const char *draw_call_of(SqlDraft *sql, const SqlScope *scope, const Function *function,
                                TypeId element, int depth)
{
    size_t count =
        function->parameter_count + (function->is_variadic && draw_chance(sql->draft, 60));
    TextList arguments = {0};
    for (size_t i = 0; i < count; i++)
        APPEND(sql->arena, &arguments, draw_argument(sql, scope, function, i, element, depth));
    return spell_call(sql, function, arguments);
}

/* No values of the catalog's types are drawn. */
static bool is_out_of_reach(const SqlLimits *limits, TypeId declared)
{
    TypeId type = type_instance(declared, TYPE_INTEGER);
    return type < TYPE_ID_COUNT && (type >= TYPE_OID || limits->lacks_type[type]);
}

/* Every engine has conditions and counts, so a result may have the type `implied` all the same. */
static bool has_types_for(const SqlLimits *limits, const Function *function, TypeId implied)
{
    for (size_t i = 0; i < function->parameter_count; i++) {
        if (is_out_of_reach(limits, function->parameters[i]))
            return false;
    }
    return function->result == implied || !is_out_of_reach(limits, function->result);
}

/* ENGINE-10: Orrery's own name, and the functions that stand for keywords. */
static bool is_orrerys_own(const Function *function)
{
    static const char *const names[] = {"version", "current_date", "current_timestamp", "localtime",
                                        "localtimestamp"};
    return texts_include(NAMES_OF(names), function->name);
}

bool sql_may_call(const SqlLimits *limits, const Function *function)
{
    if (function->is_internal || function->needs_session ||
        !has_types_for(limits, function, TYPE_BOOLEAN) ||
        (limits->is_foreign && function->volatility != IMMUTABLE && is_orrerys_own(function)))
        return false;
    EACH(lacking, limits->lacking_functions) {
        if (*lacking == function)
            return false;
    }
    return true;
}

static bool is_callable(const SqlDraft *sql, const Function *function)
{
    if (!sql_may_call(&sql->limits, function))
        return false;
    return function->volatility == IMMUTABLE ||
           (!sql->statement.is_exact && sql_allows(sql, FEATURE_OPEN_CHOICES));
}

static TypeId element_of(TypeId type)
{
    return type_scalar(type_of(type)).id;
}

/* Of those that can give the type, or of all for TYPE_UNKNOWN. NULL if there is none. */
static const Function *draw_function(SqlDraft *sql, TypeId type)
{
    const Function *drawn = NULL;
    int count = 0;
    for (const FunctionFamily *const *family = function_families; *family; family++) {
        for (size_t i = 0; i < (*family)->count; i++) {
            const Function *function = &(*family)->functions[i];
            if ((!type || type_instance(function->result, element_of(type)) == type) &&
                is_callable(sql, function) && draw(sql->draft, 0, count++) == 0)
                drawn = function;
        }
    }
    return drawn;
}

static TypeId draw_element(SqlDraft *sql)
{
    return element_of(sql_draw_type(sql));
}

TypeId sql_draw_result_type(SqlDraft *sql)
{
    const Function *function = draw_function(sql, TYPE_UNKNOWN);
    TypeId type = function ? type_instance(function->result, draw_element(sql)) : TYPE_TEXT;
    bool is_unfit =
        sql->limits.lacks_type[type] || (sql->statement.is_exact && !sql_type_is_exact(type));
    return is_unfit ? TYPE_TEXT : type;
}

/* STORY-4 */
const char *sql_draw_call(SqlDraft *sql, const SqlScope *scope, TypeId type, int depth)
{
    const Function *function = draw_function(sql, type);
    if (!function)
        return sql_draw_expression(sql, scope, type, 0);
    TypeId element = function->result == type ? draw_element(sql) : element_of(type);
    return draw_call_of(sql, scope, function, element, depth);
}

static const Function *draw_set_function(SqlDraft *sql)
{
    FunctionList functions = {0};
    for (size_t i = 0; i < set_function_count; i++) {
        bool lists_keywords = i >= SET_FUNCTION_KEYWORDS && i < SET_FUNCTION_INTEGERS;
        if (!lists_keywords &&
            has_types_for(&sql->limits, &set_functions[i].signature, TYPE_UNKNOWN))
            APPEND(sql->arena, &functions, &set_functions[i].signature);
    }
    ASSERT(functions.count > 0);
    return functions.items[draw(sql->draft, 0, (int)functions.count - 1)];
}

SqlTerm sql_draw_set_call(SqlDraft *sql, const SqlScope *scope)
{
    const Function *function = draw_set_function(sql);
    TypeId element = draw_element(sql);
    TypeId type = type_instance(function->result, element);
    if (!function->is_internal && strcmp(function->name, "generate_series") != 0)
        return (SqlTerm){.text = draw_call_of(sql, scope, function, element, 0), .type = type};

    /* Bounds that were drawn apart could be any distance apart. */
    const char *bound = sql_draw_small_integer(sql, scope);
    if (type_category(type) == CATEGORY_DATETIME) {
        const char *name = sql_type_name(sql, type);
        const char *last = sql_expression_of_rank(sql, type, bound);
        return (SqlTerm){
            .text = draw_format(
                sql->draft, "generate_series('2000-01-01'::%s, %s, '{1 day;36:00}')", name, last),
            .type = type};
    }
    const char *template = type == TYPE_NUMERIC ? "generate_series(0.0, $b{;, 1.5})"
                                                : "generate_series({0, $b;1, $b, 2;$b, 0, -1})";
    return (SqlTerm){.text = draw_around(sql->draft, template, bound),
                     .type = type == TYPE_NUMERIC ? type : TYPE_INTEGER};
}

/* Aggregates */

typedef struct AggregateCall {
    AggregateKind kind;
    TextList arguments;
    TypeId type;
} AggregateCall;

static AggregateKind draw_aggregate_kind(SqlDraft *sql)
{
    static const AggregateKind common[] = {
        AGGREGATE_COUNT,     AGGREGATE_SUM,        AGGREGATE_SUM,
        AGGREGATE_MIN,       AGGREGATE_MAX,        AGGREGATE_AVG,
        AGGREGATE_ARRAY_AGG, AGGREGATE_STRING_AGG, AGGREGATE_COUNT_ROWS};
    if (sql_wants(sql, FEATURE_RARE_AGGREGATES, 20))
        return (AggregateKind)draw(sql->draft, 0, AGGREGATE_KIND_COUNT - 1);
    return DRAW_FROM(sql->draft, common);
}

static bool takes_first(const Function *overload, TypeId type)
{
    TypeId parameter = overload->parameters[0];
    return parameter == TYPE_ANY || type_instance(parameter, element_of(type)) == type;
}

/* Mostly of the subject, and count(*) where the kind would not do. */
static AggregateCall draw_aggregate_call(SqlDraft *sql, const SqlScope *scope, SqlTerm subject)
{
    const AggregateCall count_rows = {.kind = AGGREGATE_COUNT_ROWS, .type = TYPE_BIGINT};
    AggregateCall call = {.kind = draw_aggregate_kind(sql)};
    FunctionList all = aggregate_overloads(sql->arena, call.kind);
    FunctionList overloads = {0};
    EACH(overload, all)
        if (has_types_for(&sql->limits, *overload, TYPE_BIGINT))
            APPEND(sql->arena, &overloads, *overload);
    if (overloads.count == 0 || !aggregate_named(aggregate_name(call.kind), &call.kind) ||
        (call.kind == AGGREGATE_ARRAY_AGG && type_is_array(subject.type)))
        return count_rows;

    const Function *chosen = DRAW_ITEM(sql->draft, overloads);
    EACH(overload, overloads)
        chosen = takes_first(*overload, subject.type) ? *overload : chosen;
    TypeId element = element_of(subject.type);
    TypeId first = type_instance(chosen->parameters[0], element);
    call.type = type_instance(chosen->result, element);
    if (sql->statement.is_exact && !sql_type_is_exact(call.type))
        return count_rows;

    APPEND(sql->arena, &call.arguments,
           takes_first(chosen, subject.type) ? subject.text
                                             : sql_draw_expression(sql, scope, first, 0));
    if (call.kind == AGGREGATE_STRING_AGG)
        APPEND(sql->arena, &call.arguments, "','");
    else if (chosen->parameter_count > 1)
        APPEND(sql->arena, &call.arguments,
               sql_draw_expression(sql, scope, chosen->parameters[1], 0));
    return call;
}

static bool depends_on_order(AggregateKind kind)
{
    return kind == AGGREGATE_STRING_AGG || kind == AGGREGATE_ARRAY_AGG;
}

static bool leaves_order_open(SqlDraft *sql)
{
    return !sql->statement.is_exact && sql_wants(sql, FEATURE_OPEN_CHOICES, 10);
}

static const char *draw_filter(SqlDraft *sql, const SqlScope *scope)
{
    if (!sql_wants(sql, FEATURE_FILTERED_AGGREGATES, 15))
        return "";
    return SQL_FORMAT(sql, " FILTER (WHERE %s)", sql_draw_condition(sql, scope));
}

static const char *call_text(SqlDraft *sql, const AggregateCall *call, const char *before,
                             const char *after)
{
    if (call->kind == AGGREGATE_COUNT_ROWS)
        return "count(*)";
    return SQL_FORMAT(sql, "%s(%s%s%s)", aggregate_name(call->kind), before,
                      sql_list(sql, call->arguments), after);
}

static const char *draw_aggregate_text(SqlDraft *sql, const SqlScope *scope,
                                       const AggregateCall *call)
{
    bool is_distinct = sql_allows(sql, FEATURE_DISTINCT_AGGREGATES) && draw_chance(sql->draft, 45);
    bool is_ordered = depends_on_order(call->kind)
                          ? !leaves_order_open(sql)
                          : call->arguments.count > 0 && sql_wants(sql, FEATURE_ORDERING, 2);
    Buffer order = {.arena = sql->arena};
    if (is_ordered) {
        buffer_append_text(&order, " ORDER BY ");
        if (!is_distinct && draw_chance(sql->draft, 40))
            buffer_format(&order, "%s, ", sql_draw_term(sql, scope, TYPE_UNKNOWN).text);
        buffer_format(&order, "%s%s", call->arguments.items[0], sql_draw_direction(sql));
    }
    return call_text(sql, call, is_distinct ? "DISTINCT " : "", buffer_text(&order));
}

static SqlTerm draw_ordered_set_call(SqlDraft *sql, SqlTerm subject)
{
    bool interpolates = type_category(subject.type) == CATEGORY_NUMBER &&
                        !sql->statement.is_exact && draw_chance(sql->draft, 40);
    const char *call =
        draw_text(sql->draft, interpolates ? "percentile_cont({0;0.25;0.5;1})"
                                           : "{mode();percentile_disc({0;0.3;0.5;1})}");
    const char *text =
        draw_format(sql->draft, "%s WITHIN GROUP (ORDER BY %s{; DESC})", call, subject.text);
    return (SqlTerm){.text = text, .type = interpolates ? TYPE_DOUBLE : subject.type};
}

static SqlTerm draw_aggregate(SqlDraft *sql, const SqlScope *scope, SqlTerm subject, TypeId like)
{
    if (!type_is_array(subject.type) && sql_wants(sql, FEATURE_RARE_AGGREGATES, 3))
        return draw_ordered_set_call(sql, subject);
    AggregateCall call = draw_aggregate_call(sql, scope, subject);
    for (int tries = 4; tries > 0 && like && !sql_types_compare(call.type, like); tries--)
        call = draw_aggregate_call(sql, scope, subject);
    return (SqlTerm){.text = draw_aggregate_text(sql, scope, &call), .type = call.type};
}

/* Neighbours often have one argument, so that a plan can share their work. */
SqlTermList sql_draw_aggregates(SqlDraft *sql, const SqlScope *scope, TypeId like, int count)
{
    /* One that read only outer columns would belong to the outer query. */
    SqlScope own = {.terms = scope->terms, .key = scope->key, .rows = (int)sql_scope_work(scope)};
    SqlTermList terms = {0};
    SqlTerm subject = {0};
    for (; count > 0; count--) {
        if (!subject.text || draw_chance(sql->draft, 50))
            subject = sql_draw_operand(sql, &own, like);
        SqlTerm term = draw_aggregate(sql, &own, subject, like);
        term.text = SQL_FORMAT(sql, "%s%s", term.text, draw_filter(sql, &own));
        term.ranks = sql->ranks;
        APPEND(sql->arena, &terms, term);
    }
    return terms;
}

/* Windows */

static const char *draw_frame(SqlDraft *sql, const char *unit, bool takes_offsets)
{
    const char *bounds =
        takes_offsets ? "{{UNBOUNDED;0;1;2} PRECEDING AND {CURRENT ROW;1 PRECEDING;"
                        "{UNBOUNDED;0;1;3} FOLLOWING};{CURRENT ROW;1 FOLLOWING} AND "
                        "{UNBOUNDED;1;2} FOLLOWING}"
                      : "{UNBOUNDED PRECEDING;CURRENT ROW} AND {CURRENT ROW;UNBOUNDED FOLLOWING}";
    return draw_format(sql->draft, " %s BETWEEN %s{;;; EXCLUDE {CURRENT ROW;GROUP;TIES}}", unit,
                       draw_text(sql->draft, bounds));
}

/* A call that tells peers apart gets an order in which only equal rows are peers. */
static const char *draw_over(SqlDraft *sql, const SqlScope *scope, bool has_frame,
                             bool tells_peers_apart)
{
    Buffer over = {.arena = sql->arena};
    if (draw_chance(sql->draft, 60))
        buffer_format(&over, "PARTITION BY %s ", sql_term_list(sql, sql_draw_keys(sql, scope)));
    const char *unit = draw_text(sql->draft, has_frame ? "{;;ROWS;ROWS;RANGE;GROUPS}" : "");
    tells_peers_apart |= strcmp(unit, "ROWS") == 0;
    if (!tells_peers_apart && !*unit && draw_chance(sql->draft, 35))
        return buffer_text(&over);

    SqlTerm first = sql_draw_keys(sql, scope).items[0];
    buffer_format(&over, "ORDER BY %s%s", first.text, sql_draw_direction(sql));
    bool is_total = tells_peers_apart && scope->identity.count > 0 && !leaves_order_open(sql);
    if (is_total)
        buffer_format(&over, ", %s", sql_term_list(sql, scope->identity));
    bool takes_offsets =
        strcmp(unit, "RANGE") != 0 || (!is_total && type_category(first.type) == CATEGORY_NUMBER);
    if (*unit)
        buffer_append_text(&over, draw_frame(sql, unit, takes_offsets));
    return buffer_text(&over);
}

SqlTerm sql_draw_window_call(SqlDraft *sql, const SqlScope *scope)
{
    SqlScope own = *scope;
    own.outer = NULL;
    own.bars_subqueries = true;
    SqlTerm subject = sql_draw_term(sql, &own, TYPE_UNKNOWN);
    WindowKind kind = (WindowKind)draw(sql->draft, 0, WINDOW_KIND_COUNT - 1);
    bool is_fraction = kind == WINDOW_PERCENT_RANK || kind == WINDOW_CUME_DIST;
    SqlTerm term = {.ranks = sql->ranks};
    const char *over = NULL;
    if (kind == WINDOW_AGGREGATE || draw_chance(sql->draft, 35) || type_is_array(subject.type) ||
        (is_fraction && sql->statement.is_exact)) {
        AggregateCall call = draw_aggregate_call(sql, &own, subject);
        term.text = SQL_FORMAT(sql, "%s%s", call_text(sql, &call, "", ""), draw_filter(sql, &own));
        term.type = call.type;
        over = draw_over(sql, &own, true, depends_on_order(call.kind));
    } else {
        FunctionList overloads = window_overloads(sql->arena, kind);
        const Function *function = DRAW_ITEM(sql->draft, overloads);
        bool ranks_peers_alike = is_fraction || kind == WINDOW_RANK || kind == WINDOW_DENSE_RANK;
        term.text = kind == WINDOW_NTILE ? draw_text(sql->draft, "ntile({1;2;3;50})")
                                         : draw_call_of(sql, &own, function, subject.type, 0);
        term.type = type_instance(function->result, subject.type);
        over = draw_over(sql, &own, kind >= WINDOW_FIRST_VALUE, !ranks_peers_alike);
    }
    term.text = SQL_FORMAT(sql, "%s OVER (%s)", term.text, over);
    return term;
}
