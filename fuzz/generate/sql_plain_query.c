/* The queries that are too plain to be drawn often by chance. */
#include "fuzz/generate/sql_from.h"
#include "fuzz/generate/sql_query.h"

enum {
    MOST_PAIRS = 4000,
    SUMMARY_PERCENT = 12,
};

/* Some can be done in parts on each node and some cannot, and a plan must suit them all. */
#define AGGREGATE "{count({*;$k;DISTINCT $k});cardinality(array_agg({;DISTINCT ;DISTINCT }$k))}"

/*
 *   $s  the first source    $k  one of its columns    $c  a condition on it
 *   $t  the second          $j  one like that         $l  a link between the two
 */
typedef struct Sources {
    SqlDraft *sql;
    SqlSource first;
    SqlSource second;
    SqlTerm key;
} Sources;

static const char *fill(void *context, char letter)
{
    const Sources *sources = context;
    SqlDraft *sql = sources->sql;
    switch (letter) {
    case 's':
        return sources->first.text;
    case 't':
        return sources->second.text;
    case 'k':
        return sources->key.text;
    case 'j':
        return sql_draw_term(sql, &sources->second.scope, sources->key.type).text;
    case 'c':
        return sql_draw_condition(sql, &sources->first.scope);
    default:
        return sql_draw_link(sql, &sources->first.scope, &sources->second.scope);
    }
}

static Sources draw_sources(SqlDraft *sql, SqlTable *table)
{
    Sources sources = {sql, .first = sql_source_of_table(sql, table, NULL)};
    sources.key = sql_draw_term(sql, &sources.first.scope, TYPE_UNKNOWN);
    return sources;
}

const char *sql_draw_scan(SqlDraft *sql, SqlTable *table)
{
    Sources sources = draw_sources(sql, table);
    return draw_template(
        sql->draft, "SELECT {*;*;*;*;$k;count(*)} FROM $s{;;; WHERE $c}{;; ORDER BY 1{; DESC}}",
        fill, &sources);
}

const char *sql_draw_shuffle(SqlDraft *sql, SqlTable *table, SqlTable *other)
{
    Sources sources = draw_sources(sql, table);
    if (draw_chance(sql->draft, SUMMARY_PERCENT))
        return draw_template(sql->draft,
                             "SELECT " AGGREGATE ", " AGGREGATE "{;, " AGGREGATE "} FROM $s", fill,
                             &sources);
    sources.second = sql_source_of_table(sql, other, NULL);
    const char *template =
        table->rows * other->rows > MOST_PAIRS || draw_chance(sql->draft, 30)
            ? "SELECT {DISTINCT * FROM $s;$k, count(*) FROM $s GROUP BY 1;"
              "*, count(*) OVER (PARTITION BY $k) FROM $s;"
              "$k FROM $s {INTERSECT;EXCEPT} ALL SELECT $j FROM $t}"
            : "SELECT * FROM $s {{;;LEFT ;RIGHT ;FULL }JOIN $t ON $l;"
              "WHERE {{;NOT }EXISTS (SELECT FROM $t WHERE $l);$k {;NOT }IN (SELECT $j FROM $t)}}";
    return draw_template(sql->draft, template, fill, &sources);
}
