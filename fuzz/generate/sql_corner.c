#include "fuzz/generate/sql_corner.h"

#include "fuzz/generate/sql_expression.h"
#include "fuzz/generate/sql_value.h"
#include "harness/script/words.h"

/*
 * A template has a statement on each line.
 *
 *   $t  the table    $a  its first column    $l  a literal for $b    $c  a condition on the table
 *   $n  a new name   $b  any of its columns  $o  a comparison's operator
 */
typedef struct Corner {
    SqlDraft *sql;
    const SqlTable *table;
    SqlScope scope;
    SqlTerm column;
    const char *name;
} Corner;

/* clang-format off */

#define DAY \
    "{2001-02-{03;28;30};{Feb;february} 3{,;} {2001;01};3 Mar 99;1/{8;18}/1999;19990108;990108;" \
    "1999.008;J2451187{;.5};08-Jan-{99;1999};1999-Jan-08;January 8, 99 {BC;AD};Fri Jan 8 1999;" \
    "y2001m02d04;epoch;3.2.2001}"
#define CLOCK \
    "{04:05{;:06;:06.789;:60};040506{;.5};4:05 {AM;PM};T{0405;04:05:06};allballs;h04mm05s06;24:00}"
#define ZONE "{;;Z;-8;+05:30;-0800; PST; EDT; MET DST; America/New_York; UTC+3; zulu}"
#define SPAN \
    "{{;@ }{1;-2;1.5} {year;mons;weeks;d;h;min;ms;decades;century} {;3 days ;-4:05:06.7 }{;ago};" \
    "{;-}1-2 {;3 4:05:06};P{1Y2M;1.5W;0001-02-03;00010203}{;T4H5M6.5S;T04:05:06;T040506};" \
    "{;-}{1;1 2:03;100:00.5}}"
#define FIELDS "{;;; YEAR; MONTH; DAY TO {HOUR;MINUTE;SECOND(1)}; MINUTE TO SECOND; YEAR TO MONTH}"
#define PIECE \
    "{a;b;.;[a-c];[^b];\\d;\\W;\\s;(a|b);(a*);(.)\\1;(?:ab);[[:{alpha;digit;upper}:]];[[.a.]];" \
    "\\x61;\\u0062;\\141;[\\d-];(b|)}{;;;*;+;?;*?;+?;$({2;1,;0,2}$){;?}}"
#define PATTERN \
    "'{;;;;(?i);(?x);(?n);***=;***:;^;\\m;(?<=a);(?!b)}" PIECE PIECE "{;" PIECE ";\\M;\\Z;|" PIECE "}'"
#define SUBJECT "{'aab1 Bab';'abab';'';$b::text}"

static const char *const literal_corners[] = {
    "SELECT '" DAY "'::date",
    "SELECT '" DAY " " CLOCK ZONE "'::{timestamp;timestamptz;timestamptz(0);date}",
    "SELECT '" CLOCK ZONE "'::time",
    "SELECT '" SPAN "'::interval" FIELDS ", interval '" SPAN "'",
    ("SET IntervalStyle = {iso_8601;sql_standard;postgres_verbose}\n"
     "SELECT x::text, (-x)::text FROM (VALUES (interval '" SPAN "'), ('" SPAN "')) v(x)\n"
     "RESET IntervalStyle"),
    ("SET TIME ZONE {-7;5.5;INTERVAL '-08:00' HOUR TO MINUTE;'CET-1CEST,M3.5.0,M10.5.0/3';"
     "'AAA3BBB,J60,300';'Europe/Dublin';LOCAL}\nSHOW TimeZone\n"
     "SELECT x::text, extract({timezone_hour;timezone_minute;week;isodow;millennium} FROM x), "
     "to_char(x, '{TZ OF;TZH:TZM;FMMonth DDD;Y,YYY BC;CC W WW;SSSS US}') FROM "
     "(SELECT '2021-{03-28;10-31;07-01} 01:30'::timestamptz) v(x)\nRESET TimeZone"),
    ("SELECT to_timestamp({'05 Dec 2000', 'DD Mon YYYY';'1,999 march 3rd', 'Y,YYY month DDth';"
     "'11:30 PM -03:30', 'HH12:MI AM TZH:TZM';'20 99 XI', 'CC YY RM';'2451187', 'J';"
     "'2000 5 Tue', 'IYYY IW Dy';'44 BC 3 2', 'YYYY BC MM W';'20000102 3600.5', 'FXYYYYMMDD SSSS.MS';"
     "'5 x 123456', 'Y \"x\" US'})"),
    "SELECT to_number('{12.5-;<12>;+1 2;1,234.5;$ 12;  .5}', '{99.9S;99PR;SG9 9;9G999D9;L99;99MI;99V9;FM99th}')",
    "SELECT '{;;[1:2]=}$({1;\"2\";NULL; 3 }, {4;\"a\\\"b\";5\\6}$)'::{int;text;numeric;varchar(1)}[]",
    ("SELECT {1e50;123456789012345678901234567890123456789012.5;-0.000000000000000000001} "
     "{*;/;%;+} {7;1e30;98765432109876543210987654321.123}, {int4;float8;text;bool}({1;'1'})"),
    ("SELECT unistr('{\\0061;\\+01F600;\\u00e9;\\d83d\\de00;\\\\}'), decode('{YQ==;YWI=;YW Jj}', 'base64'), "
     "format('{%*s;%-*s|;%2$s %1$I;%2$*1$s}', 4, $b), {concat(;concat_ws('-', ;num_nulls(}"
     "VARIADIC ARRAY[$a::text, NULL]) FROM $t"),
    ("SELECT {regexp_match;regexp_matches;regexp_split_to_array;regexp_count;substring}("
     SUBJECT ", " PATTERN ") FROM $t"),
    "SELECT regexp_replace(" SUBJECT ", " PATTERN ", '<\\1>', '{g;gi;}'), " SUBJECT " ~ " PATTERN " FROM $t",
    ("SELECT make_interval({days;hours;years} => 2{;, secs => 1.5}), pg_typeof($b), "
     "$b::text COLLATE \"C\", {current_user;session_user;current_schema;current_catalog} FROM $t"),
};

static const char *const query_corners[] = {
    "SELECT * FROM $t WHERE ($a, $b) {IN;NOT IN;= ANY;<> ALL;< ANY;>= ALL} (SELECT $a, $b FROM $t WHERE $c)",
    ("SELECT ($a, $b) {$o (SELECT $a, $b FROM $t WHERE $c ORDER BY 1, 2 LIMIT 1);IS {;NOT }NULL;"
     "IS {;NOT }DISTINCT FROM ($a, $l);{;NOT }BETWEEN ($a, $l) AND ($a, $l);"
     "{;NOT }IN (($a, $l), ($a, NULL))} FROM $t"),
    "SELECT $a, ARRAY(SELECT $b::text FROM $t WHERE {$c;$a = x.$a} ORDER BY 1) FROM $t x",
    "SELECT $a FROM $t WHERE $b::text {LIKE;~;NOT LIKE} {ANY;ALL} (SELECT $a::text FROM $t WHERE $c)",
    "SELECT {count(x);x IS NULL;x IS NOT NULL} FROM $t LEFT JOIN $t x ON $t.$b = x.$b AND $c",
    "SELECT {*;count(*)} FROM $t NATURAL {;LEFT ;FULL }JOIN (SELECT $b FROM $t WHERE $c) x",
    "SELECT j.$b, public.$t.$a FROM $t {;RIGHT ;FULL }JOIN (SELECT DISTINCT $b FROM $t) x USING ($b) AS j",
    "SELECT $t.*, count(*) FROM $t, (VALUES (1), (2)) x(n) WHERE $c GROUP BY {$a;$a, $b}",
    "SELECT $b, count(*) OVER w, rank() OVER (w ORDER BY $a) FROM $t WINDOW w AS (PARTITION BY $b)",
    ("SELECT n, count(*) OVER (ORDER BY '2000-01-01'::{date;timestamp;timestamptz} + n * '1 day'::interval"
     "{; DESC} RANGE BETWEEN '{1 day;36:00;1 mon}' PRECEDING AND '{0;2} days' FOLLOWING) "
     "FROM generate_series(1, 6) n"),
    "SELECT * FROM $t{;; x, (SELECT 1) y} WHERE {true;$b = $l} FOR {UPDATE;SHARE;NO KEY UPDATE;UPDATE OF $t}",
    "SELECT $b FROM $t ORDER BY $b USING {<;>} LIMIT (SELECT count(*) / 2 FROM $t WHERE $c)",
    "SELECT percentile_{disc;cont}(ARRAY[0, 0.5, {1;NULL}]) WITHIN GROUP (ORDER BY length($b::text)) FROM $t",
    ("EXPLAIN ({ANALYZE, ;}{COSTS false;VERBOSE on;FORMAT text;FORMAT graphviz;DISTSQL}) "
     "{SELECT count(*) FROM $t GROUP BY $b;DELETE FROM $t WHERE false}"),
    "SHOW {ALL;search_path;role;transaction_isolation;DateStyle;memory_limit;server_version}",
    ("SELECT set_config('{app.mode;application_name}', 'x', {true;false})\n"
     "SELECT current_setting('{app.mode;TimeZone}'{;, true})"),
    ("SET {work_mem = '4MB';enable_seqscan TO off;client_encoding = 'utf-8';app.level = 3;"
     "SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SERIALIZABLE;client_min_messages = error}"),
    ("BEGIN{; ISOLATION LEVEL REPEATABLE READ}\nSET TRANSACTION READ {ONLY;WRITE}\n"
     "SELECT count(*) FROM $t\n{COMMIT;ROLLBACK} AND CHAIN\nSELECT min($a::text) FROM $t\nROLLBACK"),
    ("PREPARE $n AS SELECT $a FROM $t WHERE $b $o $1 OFFSET $2\nEXECUTE $n ($l, 0)\n"
     "DEALLOCATE $n"),
};

#define SCRATCH "CREATE TABLE $n (k int PRIMARY KEY, v int, w text)\n" \
                "INSERT INTO $n VALUES (1, 1, 'a'), (2, 1, NULL), (3, NULL, 'c')\n"
#define SEQUENCE_OPTIONS "{START 5;INCREMENT BY -2 MAXVALUE 9;MINVALUE 0 CYCLE;CACHE 3;NO MAXVALUE}"

static const char *const definition_corners[] = {
    (SCRATCH "ALTER TABLE $n ALTER k ADD GENERATED {ALWAYS;BY DEFAULT} AS IDENTITY (" SEQUENCE_OPTIONS ")\n"
     "ALTER TABLE $n ALTER k {SET GENERATED ALWAYS;RESTART WITH 7;SET INCREMENT BY 3}\n"
     "INSERT INTO $n {(v) VALUES (4);OVERRIDING {SYSTEM;USER} VALUE VALUES (8, 4, 'd')}\n"
     "SELECT pg_get_serial_sequence('$n', 'k')\n"
     "CREATE TABLE $n_copy (LIKE $n INCLUDING ALL)\nALTER TABLE $n ALTER k DROP IDENTITY\n"
     "TABLE $n\nDROP TABLE IF EXISTS $n, $n_copy"),

    (SCRATCH "ALTER TABLE $n ADD g int GENERATED ALWAYS AS (v * 2) STORED, ADD CONSTRAINT $n_c CHECK (v < 9)\n"
     "ALTER TABLE $n {ALTER g DROP EXPRESSION;RENAME CONSTRAINT $n_c TO $n_d;DROP v CASCADE;"
     "ALTER w TYPE int USING length(w);DROP CONSTRAINT $n_pkey;ADD UNIQUE (w), ALTER k TYPE int8}\n"
     "CREATE TABLE $n_copy (LIKE $n INCLUDING {ALL;GENERATED;CONSTRAINTS INCLUDING INDEXES})\n"
     "UPDATE $n SET (k, w) = (SELECT k + 10, w)\nTABLE $n\nDROP TABLE IF EXISTS $n, $n_copy"),

    (SCRATCH "CREATE TABLE $n_child (k int, v int DEFAULT 1, w text, UNIQUE (k, v), FOREIGN KEY (v) "
     "REFERENCES $n (k) {;MATCH FULL }ON DELETE {CASCADE;SET DEFAULT;SET NULL;NO ACTION} ON UPDATE CASCADE)\n"
     "INSERT INTO $n_child SELECT k, k, w FROM $n\n"
     "{DELETE FROM $n WHERE k > 1;UPDATE $n SET k = k + 5;TRUNCATE $n{; CASCADE};DROP TABLE $n;"
     "ALTER TABLE $n DROP CONSTRAINT $n_pkey{; CASCADE};ALTER TABLE $n DROP k CASCADE;"
     "ALTER TABLE $n ALTER k TYPE int8;"
     "INSERT INTO $n VALUES (1, 2) ON CONFLICT ON CONSTRAINT $n_pkey DO UPDATE SET k = 9}\n"
     "TABLE $n_child\nDROP TABLE IF EXISTS $n_child, $n"),

    (SCRATCH "CREATE SEQUENCE $n_s " SEQUENCE_OPTIONS " OWNED BY $n.v\n"
     "ALTER TABLE $n ALTER v SET DEFAULT nextval('$n_s'{;::regclass})\nINSERT INTO $n (k) VALUES (4), (5)\n"
     "SELECT {currval('$n_s');lastval();setval('$n_s', 3);last_value, is_called FROM $n_s}\n"
     "{ALTER SEQUENCE $n_s {OWNED BY NONE;AS smallint RESTART 2};DROP SEQUENCE $n_s{; CASCADE};DISCARD SEQUENCES}\n"
     "INSERT INTO $n (k) VALUES (6)\nTABLE $n\nDROP TABLE $n\nDROP SEQUENCE IF EXISTS $n_s"),

    ("SELECT $a AS k, ARRAY[1, 2, 3] AS v INTO $n FROM $t\n"
     "UPDATE $n SET {v[{1;4;6}] = 7;v[2:3] = ARRAY[8, 9];v[:1] = ARRAY[0], v[3] = NULL}\n"
     "CREATE INDEX {;CONCURRENTLY }IF NOT EXISTS $n_i ON $n USING btree (v DESC, k)\n"
     "{REINDEX {TABLE $n;INDEX $n_i};ALTER INDEX $n_i RENAME TO $n_j;DROP INDEX CONCURRENTLY $n_i}\n"
     "SELECT * FROM $n ORDER BY v DESC\nDROP TABLE $n"),

    ("CREATE VIEW $n AS SELECT $b FROM $t WHERE $c\nCREATE VIEW $n_over AS TABLE $n\n"
     "{CREATE OR REPLACE VIEW $n AS SELECT $b, 1 AS extra FROM $t;DROP VIEW $n;"
     "ALTER VIEW $n RENAME COLUMN $b TO other;CREATE OR REPLACE VIEW $n AS SELECT true AS $b}\n"
     "TABLE $n_over\nDROP VIEW $n CASCADE"),

    ("CREATE ROLE $n {;CREATEROLE;NOINHERIT;CREATEDB LOGIN}\nCREATE ROLE $n_b {;ROLE $n;ADMIN $n}\n"
     "GRANT SELECT ON $t TO $n WITH GRANT OPTION\nSET ROLE $n\n"
     "GRANT {SELECT;ALL} ON $t TO $n_b{; WITH GRANT OPTION}\nRESET ROLE\n"
     "{REVOKE {;GRANT OPTION FOR }SELECT ON $t FROM $n{; CASCADE};DROP ROLE $n;GRANT $n TO $n_b WITH ADMIN OPTION}\n"
     "SET ROLE $n_b\nSELECT count(*) FROM $t\nRESET ROLE\nREVOKE ALL ON $t FROM $n, $n_b CASCADE\n"
     "ALTER ROLE $n RENAME TO $n_c\nDROP ROLE IF EXISTS $n_b, $n_c"),

    ("CREATE DATABASE $n{; OWNER orrery}\nGRANT {CONNECT;CREATE;ALL} ON DATABASE $n TO PUBLIC\n"
     "ALTER DATABASE $n {RENAME TO $n_b;OWNER TO CURRENT_USER}\n"
     "DROP DATABASE IF EXISTS $n\nDROP DATABASE IF EXISTS $n_b"),

    ("CREATE SCHEMA $n{; AUTHORIZATION CURRENT_USER}\nCREATE TABLE $n.$t AS TABLE $t{; WITH NO DATA}\n"
     "SET search_path = $n, public\nSELECT count(*), current_schema FROM $t\nRESET search_path\n"
     "{DROP SCHEMA $n;ALTER SCHEMA $n OWNER TO CURRENT_USER}\nALTER SCHEMA $n RENAME TO $n_b\n"
     "DROP SCHEMA $n_b CASCADE"),
};

static const char *const last_corners[] = {
    (SCRATCH "CREATE TABLE $n_child (v int CONSTRAINT $n_f REFERENCES $n DEFERRABLE{; INITIALLY DEFERRED})\n"
     "BEGIN\nSET CONSTRAINTS {ALL;$n_f} DEFERRED\nINSERT INTO $n_child VALUES (1), (7)\n"
     "{INSERT INTO $n VALUES (7);DELETE FROM $n;SET CONSTRAINTS ALL IMMEDIATE}\nCOMMIT"),

    ("BEGIN\nCREATE TEMP TABLE $n (a int) ON COMMIT {DROP;DELETE ROWS}\nINSERT INTO $n VALUES (1)\n"
     "COMMIT\nDISCARD ALL"),
};

/* clang-format on */

static const char *fill(void *context, char letter)
{
    const Corner *corner = context;
    SqlDraft *sql = corner->sql;
    switch (letter) {
    case 't':
        return corner->table->name;
    case 'a':
        return corner->table->columns.items[0].name;
    case 'b':
        return corner->column.name;
    case 'l':
        return sql_draw_literal_for(sql, corner->column);
    case 'c':
        return sql_draw_condition(sql, &corner->scope);
    case 'o':
        return draw_text(sql->draft, "{=;<>;<;>=}");
    default:
        return corner->name;
    }
}

static TextList draw_statements(SqlDraft *sql, SqlTable *table, const char *template)
{
    sql_start_statement(sql, true);
    Corner corner = {sql, table, .scope = sql_scope_of_table(sql, table, table->name, NULL)};
    corner.scope.bars_subqueries = true;
    corner.column = DRAW_ITEM(sql->draft, corner.scope.terms);
    corner.name = sql_new_name(sql, "n");
    const char *text = draw_template(sql->draft, template, fill, &corner);
    TextList statements = {0};
    for (Bytes rest = bytes_of_text(text); rest.size > 0;)
        APPEND(sql->arena, &statements, bytes_to_text(sql->arena, take_line(&rest)));
    return statements;
}

/* STORY-12 */
TextList sql_draw_corner(SqlDraft *sql, SqlTable *table)
{
    int kind = draw(sql->draft, 1, 10);
    if (kind <= 5)
        return draw_statements(sql, table, DRAW_FROM(sql->draft, literal_corners));
    if (kind <= 9)
        return draw_statements(sql, table, DRAW_FROM(sql->draft, query_corners));
    return draw_statements(sql, table, DRAW_FROM(sql->draft, definition_corners));
}

TextList sql_draw_last_corner(SqlDraft *sql, SqlTable *table)
{
    return draw_statements(sql, table, DRAW_FROM(sql->draft, last_corners));
}
