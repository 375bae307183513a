#include "fuzz/generate/dialogue_templates.h"

#include "harness/script/words.h"

/* clang-format off */

#define SOME "{1;1;2;3;10}"
#define PIECES(query) \
    "DECLARE c {;NO SCROLL }CURSOR FOR " query "\nFETCH {NEXT;" SOME ";FORWARD 2} FROM c\n" \
    "{;FETCH " SOME " c\n}FETCH ALL FROM c\n{;FETCH c\n;CLOSE {c;ALL}\n}"
#define END "{;COMMIT;ROLLBACK;Terminate}"

static const char *const portals[] = {
    "errors=any\nBEGIN\nSame\n$q\nSame\n" PIECES("$q") END,
    ("errors=any\nBEGIN\nSame\n$q\nSame\n$q\nSame\nPREPARE p AS $q\nEXECUTE p\n" END),

    /* PORTAL-11 */
    ("errors=any\nBEGIN\n{;$w\n}Same\nSELECT * FROM $t\nSame\nDECLARE c CURSOR FOR SELECT * FROM $t\n"
     "{;FETCH " SOME " FROM c\n}{DELETE FROM $t WHERE $c;DELETE FROM $t;SAVEPOINT s\nDELETE FROM $t\nROLLBACK TO s}\n"
     "FETCH ALL FROM c\n{;ROLLBACK}"),
    ("errors=any\nBEGIN\nSame\nSELECT * FROM $t\nSame\nParse name=s \"SELECT * FROM $t\"\n"
     "Bind portal=a statement=s\nBind portal=b statement=s\nExecute portal=a rows=" SOME "\n"
     "{;Close S name=s\n}{;Flush\nWait\n}Execute portal=a\nSync\n"
     "Same\nDescribe P name=b\nExecute portal=b rows=" SOME "\nSync\nFETCH ALL FROM b\nClose P name=a\nSync\n" END),
    ("errors=any\nBEGIN\nSame\nSELECT * FROM $t\nSame\nParse \"DELETE FROM $t RETURNING *\"\nBind\n"
     "Execute rows=" SOME "\nExecute rows=" SOME "\nExecute\nSync"),
    ("\nBEGIN\nDECLARE c CURSOR FOR SELECT generate_series(1, 9)\nMOVE {4;FORWARD 4} IN c\n"
     "Same\nFETCH ALL FROM c\nSame\nSELECT generate_series(5, 9)\n" END),

    /* PORTAL-8: a pipeline is one transaction. */
    ("errors=23505\nCREATE TABLE $n (k int PRIMARY KEY)\nParse name=s \"INSERT INTO $n VALUES ($1)\"\n"
     "Bind statement=s values=(1)\nExecute\n{;Flush\nWait\n}Bind statement=s values=(2)\nExecute\n"
     "Bind statement=s values=({1;2})\nExecute\nBind statement=s values=(3)\nExecute\nSync\n"
     "Same\nSELECT * FROM $n\nSame\nAside\nDROP TABLE $n"),
    ("errors=any\n{;BEGIN\n}Parse name=s {\"SELECT * FROM $t LIMIT $1\";\"SELECT $1::int\";\"\";\"SHOW ALL\";\"SELEC\";"
     "\"EXPLAIN SELECT $1::int FROM $t\";\"CREATE TEMP TABLE $n AS SELECT $1::int\";\"SELECT $1::int, nextval('x')\"}\n"
     "{;Describe S name=s\n;Sync\n}{;;ALTER TABLE $t ADD $n int\nROLLBACK\n;DEALLOCATE {s;ALL}\n}"
     "Bind portal=p statement={s;s;s;x} values=({1;1;1;;x;NULL;1 2}) results=({;;binary;text binary text})\n"
     "{;Describe P name={p;x}\n}{;;;Bind portal=p statement=s values=(2)\n;FunctionCall 0x00\n}"
     "Execute portal={p;p;p;x} rows={0;1}\n{;Execute portal=p\n}{;Sync\n}{SELECT 1;Query \"\";Close P name=p;COMMIT}"),
};

static const char *const values[] = {
    ("\nSame\nSELECT $v::$y\nSame\nParse \"SELECT $1::$y\"\nBind values=($x)\nExecute\n"
     "Same\nBind values=($z) formats=(binary)\nExecute\nSync"),

    ("\nSame\nParse \"SELECT $1::$y, NULL::$y\"\nDescribe S\nBind values=($x) results=(binary)\nExecute\n"
     "Same\nBind values=($z) formats=(binary) results=(binary)\nDescribe P\nExecute\nSync"),

    ("\nBEGIN\nSame\nVALUES ($v::$y), ($v), (NULL)\nSame\nCREATE TABLE $n (v $y)\n"
     "Parse name=s \"INSERT INTO $n VALUES ($1), ($2), ($3)\"\n"
     "Bind statement=s values=($x $z NULL) formats=(text binary binary)\nExecute\nSync\nTABLE $n\n"
     "Same\nCREATE TABLE $n_copy (LIKE $n)\nCOPY $n TO STDOUT $o\nCOPY $n_copy FROM STDIN $o\nEcho\nCopyDone\n"
     "Sync\nTABLE $n_copy"),

    ("errors=(08P01, 22, 42804, 54, 0A000)\nParse \"SELECT $1::$y\"\nBind formats=(binary) values=(0x{00;ff;0000;00000001;7fffffff}"
     "{;00;00000000;ffffffff;0000000000000017}{;;0000000100000001;ffffffffffffffff})\nExecute\nSync"),
};

#define LOAD "CREATE TABLE $n (k int PRIMARY KEY, v text{; DEFAULT 'd'; CHECK (v <> 'bad')})\n"
#define LOADED "VALUES (1, E'a\\tb'), (2, NULL), (3, 'c,\"d'), (4, '')"

static const char *const copies[] = {
    ("errors=any\nBEGIN\nSame\nSELECT * FROM $t\nSame\nCREATE TABLE $n (LIKE $t)\n"
     "COPY (SELECT * FROM $t) TO STDOUT $o\nCOPY $n FROM STDIN $o\nEcho\nCopyDone\nSync\nTABLE $n"),
    "errors=any\n{;BEGIN\n}COPY {$t;($q);($w)} TO STDOUT {$o;CSV HEADER;(FORMAT csv, FORCE_QUOTE *);BINARY}",

    ("\n{;BEGIN\n}Same\n" LOADED "\nSame\n" LOAD "{;CREATE INDEX ON $n (v)\n}"
     "{COPY $n FROM STDIN\nCopyData \"1\\ta\\\\{t;011;x09}b\\n2\\t\\\\\"\nCopyData \"N\\n3\\tc,\\\"d\\n4\\t{;\\n;\\n\\\\.\\n}\";"
     "COPY $n (k, v) FROM STDIN (FORMAT csv, HEADER {true;match}{;, FORCE_NULL (k)}) WHERE k < 5\n"
     "CopyData \"k,v\\r\\n1,a\\tb\\r\"\n{;Flush\n}CopyData \"\\n2,\\r\\n3,\\\"c,\\\"\\\"d\\\"\\r\\n4,\\\"\\\"\\r\\n5,e\"}\n"
     "CopyDone\nSync\nTABLE $n\nAside\nDROP TABLE $n"),

    /* COPY-14 */
    ("errors=(22, 23)\n" LOAD "{;BEGIN\nSAVEPOINT s\n}Query \"COPY $n FROM STDIN\"\nCopyData \"1\\ta\\n2\\tb\\n\"\n{;Wait\n}"
     "{CopyFail no;CopyData \"{x\\ty;1\\tagain;3;3\\ta\\tb;3\\t\\xff;3\\ta\\r;\\\\N\\ta;3\\t\\\\.x}\\n\"\nCopyDone}\n"
     "ROLLBACK TO s\nSame\nTABLE $n\nSame\nAside\nDROP TABLE $n"),
    ("errors=57014\n" LOAD "Query \"COPY $n FROM STDIN CSV\"\nCopyData \"1,a\\n2,b\\n\"\n{;$e\n}CopyData \"3,c\\n\"\nCopyDone\n{;$e\n}"
     "Same\nSELECT count(*) IN (0, 3) FROM $n\nSame\nSELECT true"),
    ("errors=any\nBEGIN\n" LOAD "COPY $n FROM STDIN {(FREEZE);(DELIMITER 'ab');(QUOTE 'x');(FORMAT csv, NULL ',');BINARY;"
     "(FORMAT x);(HEADER match);(ENCODING 'UTF8');CSV FORCE NOT NULL v;(FORMAT binary, HEADER);(x)}\n"
     "CopyData {\"1,\\\"a\";\"1\\ta\\n\";0x5047434f50590aff0d0a00{;0000000000000000{ffff;0001;000200000009}}}\n{CopyDone;SELECT 1;}"),
};

#define OWN \
    "\nBEGIN\nCREATE TABLE $n (k {serial;int GENERATED ALWAYS AS IDENTITY} PRIMARY KEY, v $y DEFAULT $v, " \
    "w numeric(6,2) NOT NULL CHECK (w > 0), p int REFERENCES $n{; ON DELETE CASCADE; DEFERRABLE}, UNIQUE (w, p))\n"
#define PUBLIC "relnamespace = 'public'::regnamespace"

static const char *const catalogs[] = {
    ("\nBEGIN\nSame\nTABLE $s\nSame\n" PIECES("TABLE $s")),
    "\nParse \"TABLE $s\"\nBind results=(binary)\nDescribe P\nExecute\nSync",

    ("\nBEGIN\nSame\nSELECT relname, attname, attnum, attnotnull FROM pg_class c JOIN pg_attribute ON attrelid = c.oid "
     "WHERE " PUBLIC " AND relkind IN ('r', 'v')\n"
     "Same\nSELECT table_name, column_name, ordinal_position, is_nullable = 'NO' FROM information_schema.columns "
     "WHERE table_schema = 'public'"),
    ("\nBEGIN\nSame\nSELECT indexname, tablename, indexdef FROM pg_indexes WHERE schemaname = 'public'\n"
     "Same\nSELECT relname, indrelid::regclass, pg_get_indexdef(oid) FROM pg_index JOIN pg_class ON oid = indexrelid "
     "WHERE " PUBLIC " AND pg_table_is_visible(oid)"),
    ("\nBEGIN\nSame\nSELECT viewname, definition FROM pg_views WHERE schemaname = 'public'\n"
     "Same\nSELECT relname, pg_get_viewdef(oid) FROM pg_class WHERE relkind = 'v' AND " PUBLIC),
    ("errors=any\nBEGIN\nCREATE TABLE $n (LIKE $t INCLUDING ALL)\nALTER TABLE $t ADD CHECK ($c) NOT VALID\n"
     "ALTER TABLE $t ADD CHECK ($c) NOT VALID\n"
     "SELECT pg_get_constraintdef(oid, {true;false}), pg_get_expr(conbin, conrelid{;, true}) FROM pg_constraint\n"
     "SELECT pg_get_expr(adbin, adrelid), pg_get_indexdef(indexrelid, 1, true) FROM pg_attrdef, pg_index\n"
     "Same\nSELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = '$t'::regclass\n"
     "Same\nSELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = '$n'::regclass"),

    (OWN "Same\nVALUES ('k', 'int'::regtype), ('v', '$y'), ('w', 'numeric'), ('p', 'int4')\n"
     "Same\nSELECT attname, atttypid::regtype FROM pg_attribute WHERE attrelid = 'public.$n'::regclass\n"
     "Aside\nSELECT * FROM information_schema.{columns;sequences;key_column_usage;check_constraints;"
     "referential_constraints;constraint_column_usage;table_constraints}\nTABLE {pg_depend;pg_sequence;pg_attrdef}"),
    (OWN "Same\nVALUES ('PRIMARY KEY (k)'), ('UNIQUE (w, p)'), ('CHECK ((w > (0)::numeric))')\n"
     "Same\nSELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = '$n'::regclass AND contype <> 'f'"),
    (OWN "Same\nVALUES ('said')\nSame\nCREATE ROLE $n\nCREATE SCHEMA $n\nCREATE VIEW $n_v AS TABLE $n\n"
     "COMMENT ON {TABLE $n;COLUMN $n.v;INDEX $n_pkey;CONSTRAINT $n_pkey ON $n;SEQUENCE $n_k_seq;VIEW $n_v;"
     "SCHEMA $n;ROLE $n;DATABASE orrery} IS 'said'\n{;ALTER TABLE $n RENAME v TO u\n}"
     "SELECT description FROM pg_description UNION ALL SELECT description FROM pg_shdescription\n"
     "Aside\nSELECT obj_description('$n'::regclass{;, 'pg_class'}), col_description('$n'::regclass, 2), "
     "shobj_description('$n'::regrole, 'pg_authid')\nCOMMENT ON TABLE $n IS NULL"),
    (OWN "CREATE ROLE $n\nGRANT {SELECT;SELECT, UPDATE} ON $n TO $n{; WITH GRANT OPTION}\n"
     "Same\nVALUES (true, false)\n"
     "Same\nSELECT has_table_privilege('$n', '$n'{;::regclass}, 'SELECT'), has_table_privilege('$n', '$n', 'DELETE')\n"
     "Same\nSET ROLE $n\nSELECT has_column_privilege('$n', {'v';2::int2}, 'SELECT'), "
     "{has_any_column_privilege('$n', 'INSERT');has_sequence_privilege('$n_k_seq', 'USAGE');pg_has_role('orrery', 'MEMBER');"
     "has_database_privilege('orrery', 'CREATE');has_schema_privilege('pg_catalog', 'CREATE')}\n"
     "Aside\nTABLE information_schema.{tables;table_privileges;schemata;views}\nSELECT relacl, relacl::text FROM pg_class"),
    ("\nSELECT current_schemas({true;false}), pg_my_temp_schema(), pg_get_userbyid(relowner), relowner::regrole, "
     "pg_is_other_temp_schema(relnamespace), pg_relation_is_publishable(oid), pg_type_is_visible(reltype), "
     "relkind::text, oid::int8, relname::varchar, pg_encoding_to_char(6), version() FROM pg_class WHERE " PUBLIC "\n"
     "SELECT indkey[0], indkey::int2[], (information_schema._pg_expandarray(indkey)).n, indclass::text FROM pg_index"),
};

static const char *const sessions[] = {
    ("\n{;BEGIN\nDECLARE c CURSOR FOR TABLE pg_am\nFETCH c\n}PREPARE p AS SELECT 1\nEXECUTE p\n"
     "SELECT * FROM {orrery_nodes;orrery_ranges;orrery_sessions;orrery_flows;orrery_query_cache;pg_stat_activity;"
     "pg_prepared_statements;pg_settings}"),
    ("\nStartup version=3.{0;0;2} (user orrery {;database orrery }{application_name $n;options \"-c application_name=$n\";"
     "options \"--application_name=$n\"}{;; _pq_.x 1; DateStyle German})\n"
     "Same\nVALUES ('$n')\nSame\nSET application_name = other\nRESET {ALL;application_name}\nSHOW application_name\n"
     "Same\nSELECT setting FROM pg_settings WHERE name = 'application_name'"),
    ("errors=any\nStartup version={3.0;3.0;3.0;2.0} ({user nobody;database orrery;user orrery database none;"
     "user orrery replication true;user orrery {TimeZone;client_encoding;x;options} x})"),
    ("errors=any\n{;BEGIN\n;BEGIN\n}LOCK {;TABLE }$t{; IN {ACCESS SHARE;ROW EXCLUSIVE;SHARE;EXCLUSIVE} MODE}{; NOWAIT}\n$w\n" END),
    "errors=any\nQuery \"{SELECT 1;BEGIN;DROP TABLE IF EXISTS $n}\\x3b TABLE $t\\x3b {COMMIT;SELECT 1 / 0;VACUUM;}\"\n{VACUUM{; ANALYZE} $t;DISCARD ALL}",
    ("errors=any\nCREATE TEMP TABLE $n AS TABLE $t\nSame\nTABLE $n\nSame\nSELECT * FROM pg_temp.$n\n"
     "Aside\n{;DISCARD TEMP;$e}"),
    "errors=57\n{;BEGIN\n}SELECT pg_{cancel;terminate}_backend({pg_backend_pid();pg_backend_pid();1;2097153})\nSELECT 1",
    "errors=(57P05, 25P03)\nSET idle_{;in_transaction_}session_timeout = 50\n{;BEGIN\n}Wait\nSleep {10;200}ms\nSELECT 1",
};

static const char *const interruptions[] = {
    ("errors=any\n{;BEGIN\n}{$q;$w;$w}\n$e\n{$q;$w}\n" END),
    ("errors=any\nBEGIN\nSame\n$q\nSame\nDECLARE c CURSOR FOR $q\nFETCH c\n{;Wait\n}$e\nFETCH ALL FROM c\n{;$e\n}" END),
    ("errors=any\nBEGIN\nWait\nStopReading\n"
     "{SELECT repeat('x', 30000), generate_series(1, 5);COPY (SELECT repeat('x', 30000), generate_series(1, 5)) TO STDOUT}\n"
     "Sleep {50ms;2s;2s;70s}\n{;$e\n}StartReading\n" END),
    ("errors=(any, 57014)\nSET statement_timeout = " SOME "\n{;BEGIN\n}{$q;$w;SELECT pg_sleep(1)}\n$q\n" END),
};

/* clang-format on */

TextList dialogue_templates(Theme theme)
{
    const TextList lists[THEME_COUNT] = {
        [THEME_PORTALS] = NAMES_OF(portals),   [THEME_VALUES] = NAMES_OF(values),
        [THEME_COPY] = NAMES_OF(copies),       [THEME_CATALOGS] = NAMES_OF(catalogs),
        [THEME_SESSIONS] = NAMES_OF(sessions), [THEME_INTERRUPTIONS] = NAMES_OF(interruptions),
    };
    return lists[theme];
}
