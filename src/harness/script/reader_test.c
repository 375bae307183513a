#include "harness/script/script_fixture.h"

#include <string.h>

#include "harness/script/csv_reader.h"
#include "server/session/placement.h"

static const char *refusal_of(Arena *arena, const char *text)
{
    Script script;
    const Error *error = script_parse(arena, "a.test", bytes_of_text(text), 3, &script);
    return error ? error->message : "accepted";
}

/* TEST-1 */
static void reads_records(void **state)
{
    Arena *arena = *state;
    Script script = script_of(arena, "# a comment\n"
                                     "hash-threshold 8\n"
                                     "statement count 2 # why\n"
                                     "INSERT INTO t\n"
                                     "# between lines\n"
                                     "  VALUES (1), (2)\n"
                                     "\n\n"
                                     "query IT rowsort spec=TEST-13 label-1\n"
                                     "SELECT a, b FROM t\n"
                                     "----\n"
                                     "1\n"
                                     "# a value\n");
    assert_int_equal(script.records.count, 2);
    const Record *insert = &script.records.items[0];
    assert_int_equal(insert->line, 3);
    assert_string_equal(insert->sql, "INSERT INTO t\n  VALUES (1), (2)");
    assert_int_equal(insert->expectation.count, 2);
    assert_int_equal(script.data_bytes, strlen(insert->sql));

    const Expectation *rows = &script.records.items[1].expectation;
    assert_string_equal(rows->types, "IT");
    assert_int_equal(rows->sort, SORT_ROWS);
    assert_string_equal(rows->label, "label-1");
    assert_int_equal(rows->hash_threshold, 8);
    assert_int_equal(rows->lines.count, 2);
    assert_bytes(rows->lines.items[1], "# a value");
}

static const char *const refusals[][2] = {
    {"", "1: the file holds no record"},
    {"\n\nstatment ok\nSELECT 1", "3: unknown directive \"statment\"; did you mean \"statement\"?"},
    {"paln\nSELECT 1", "1: unknown directive \"paln\"; did you mean \"plan\"?"},
    {"SELECT 1", "1: unknown directive \"SELECT\"; a record starts with"},
    {"statement eror\nSELECT 1",
     "1: \"statement\" must be followed by ok, error, count or model; did"},
    {"statement ok now\nSELECT 1", "1: unexpected \"now\""},
    {"statement count -1\nSELECT 1", "1: \"statement count\" must be followed by a number"},
    {"statement error 42703 at=0\nSELECT 1", "1: at= needs a position"},
    {"statement error pgcode x\nSELECT 1", "1: pgcode needs a SQLSTATE"},
    {"statement error a\nSELECT 1\n----\nb", "1: the message is given both"},
    {"statement ok\n\nSELECT 1", "1: \"statement\" needs SQL"},
    {"dialogue\nSync\n----\nReadyForQuery", "1: a dialogue has no results"},
    {"statement ok\nSELECT 1\n----\n1", "1: a statement has no results"},
    {"statement error\nSELECT 1\nquery I\nSELECT 2", "3: a blank line must come before"},
    {"statement error\nSELECT 1\nquery error\nSELECT 2", "3: a blank line must come before"},
    {"statement error\nSELECT 1\nstatement count 1\nA", "3: a blank line must come before"},
    {"statement ok retry 0 backoff 1s\nA", "1: retry takes a number of attempts from 1 to"},
    {"query I retry 2 backoff soon\nA", "1: a duration is"},
    {"session a\nstart a\nA\n\nawait a\nquery I retry", "6: an awaited record cannot retry"},
    {"query\nSELECT 1", "1: \"query\" must be followed by"},
    {"query IX\nSELECT 1", "1: \"query\" must be followed by"},
    {"query I rowsrot\nSELECT 1", "1: unknown option \"rowsrot\"; did you mean \"rowsort\"?"},
    {"query I rowsort,fast\nSELECT 1", "1: unknown option \"fast\"; a query takes nosort,"},
    {"query I partialsort(2)\nSELECT 1", "1: partialsort takes the query's columns"},
    {"query I partialsort\nSELECT 1", "1: partialsort takes the query's columns"},
    {"query I kvtrace\nSELECT 1", "1: \"kvtrace\" of CockroachDB's logic tests is not read;"},
    {"statement notice a\nSELECT 1", "1: \"notice\" of CockroachDB's logic tests is not read;"},
    {"system ok\nls", "1: \"system\" of sqllogictest-rs is not read;"},
    {"control substitution on", "1: \"control\" takes"},
    {"control sortmode colnames", "1: the sort mode is nosort, rowsort or valuesort, not"},
    {"statement error\nA\n----\na\n\nstatment ok\nB\n", "6: unknown directive \"statment\""},
    {"load t a.csv dates=ymd", "1: dates= takes dmy or mdy"},
    {"skipif\nhalt", "1: \"skipif\" needs the name"},
    {"onlyif mysql\n", "1: no record follows"},
    {"hash-threshold many", "1: \"hash-threshold\" needs a number"},
    {"cluster nodes=129", "1: nodes= takes a whole number from 1 to 128"},
    {"cluster nodes=2 racks=1", "1: unknown argument \"racks\"; this directive takes nodes"},
    {"parse\nSELECT 1\n\ncluster nodes=2", "4: \"cluster\" must come once"},
    {"plan gatway=2\nSELECT 1", "1: unknown argument \"gatway\"; did you mean \"gateway\"?"},
    {"plan gateway=4\nSELECT 1", "1: there is no node \"4\""},
    {"plan gateway=1 gateway=2\nSELECT 1", "1: gateway= is given twice"},
    {"plan spec=twelve\nSELECT 1", "1: spec= takes clauses"},
    {"query I rowsort spec=twelve\nSELECT 1", "1: spec= takes clauses"},
    {"statement ok spec=twelve\nSELECT 1", "1: spec= takes clauses"},
    {"plan SELECT 1", "1: unexpected \"SELECT\""},
    {"plan\nSELECT 1\n----\n----\nx\n\ny\n", "1: output that opens with two lines"},
    {"layout t split=(1, 2) nodes=(1, 2)", "1: nodes= must name a node for each piece: 3, not 2"},
    {"layout t split=(1, 2", "1: a ( is never closed"},
    {"layout t split=('a) nodes=(1, 2)", "1: a ' is never closed"},
    {"layout t split=(1,) nodes=(1, 2)", "1: a value is missing"},
    {"session a\nsession a", "2: there is already a session \"a\""},
    {"session alice\non alcie\nstatement ok\nA", "3: unknown session \"alcie\"; did you mean"},
    {"session a\non a\nplan\nA", "3: \"on\" must be followed by a statement or a query"},
    {"session a\nawait a", "2: \"await\" must be followed by"},
    {"session a\nwaiting a", "2: session \"a\" has no started statement"},
    {"session a\nstart a\nA\n\nparse\nB", "2: no \"await a\" follows"},
    {"session a\nstart a\nA\n----\n1", "2: what a started statement returns goes after"},
    {"session a\nstart a\nA\n\nstart a\nB", "5: session \"a\" must first await what it"},
    {"session a\nstart a\nA\n\nawait a\nstatement ok\nA", "6: an awaited record has no SQL"},
    {"session a\non a within=1.5s", "2: a duration is a whole number"},
    {"session a\non a within=25h", "2: a duration is a whole number"},
    {"crash", "1: \"crash\" needs a node"},
    {"crash n2,n4", "1: there is no node \"n4\""},
    {"crash n2 for=1s", "1: unknown argument \"for\"; this directive takes unsynced,"},
    {"crash n2 unsynced=gone", "1: unsynced= takes mixed, lost, kept, torn or torn-pages"},
    {"crash at=flow-stated", "1: unknown event \"flow-stated\"; did you mean \"flow-started\"?"},
    {"crash at=anything", "1: unknown event \"anything\"; see \"orrery list events\""},
    {"crash at=flow-started@", "1: there is no node \"\""},
    {"crash at=()", "1: at= needs an event"},
    {"crash at=(flow-started, id=1)", "1: flow-started takes flow or nth, not \"id\""},
    {"crash at=flow-started,nth=0", "1: nth= takes a whole number"},
    {"crash at=flow-started,flow", "1: flow= needs a value"},
    {"hold to=n1", "1: \"hold\" needs message="},
    {"delay n1 by=1s", "1: unexpected \"n1\"; name nodes with from= and to="},
    {"delay by=1s to=()", "1: to= needs a node"},
    {"one-way", "1: \"one-way\" needs from=, to= or both"},
    {"one-way to=1,2,3", "1: to= leaves no node to send"},
    {"clock-skew n1 percent=5", "1: percent= takes a whole number from 10 to 1000"},
    {"point range/dealy", "1: unknown fault point \"range/dealy\"; did you mean \"range/delay\"?"},
    {"knob batch-row 1", "1: unknown knob \"batch-row\"; did you mean \"batch-rows\"?"},
    {"knob batch-rows 0", "1: batch-rows takes a whole number from 1 to 1024"},
    {"suspend for=1s", "1: \"suspend\" needs at="},
    {"suspend n2 at=flow-started", "1: expected \"suspend at=EVENT\""},
    {"flow-version n2", "1: expected \"flow-version NODES newest=N"},
    {"flow-version n2 newest=3 oldest=4", "1: oldest= takes a whole number from 1 to 3"},
    {"cancel", "1: expected \"cancel SESSION"},
    {"cancel a", "1: unknown session \"a\""},
    {"watch", "1: expected \"watch EVENT"},
    {"watch flow-queued show=rom",
     "1: no watched event has the field \"rom\"; did you mean \"room\"?"},
    {"watch flow-queued where=room", "1: where= takes FIELD=VALUE"},
    {"events", "1: \"events\" needs a \"watch\" before it"},
    {"watch flow-queued\nevents by=count gaps=1s", "2: gaps= needs by=node or by=time"},
    {"restart", "1: \"restart\" needs a node"},
    {"sleep 0s", "1: a duration is"},
    {"split t", "1: expected \"split NAME key=KEY\""},
    {"move t key=1", "1: expected \"move NAME [key=KEY] to=NODE\""},
    {"ranges t show=size", "1: show= takes leaseholder, replicas or nodes"},
    {"load t", "1: expected \"load TABLE FILE\""},
    {"load t absent.csv", "1: absent.csv: cannot read: No such file"},
};

/* TEST-2, TEST-14, TEST-15, TEST-36, TEST-38, TEST-51, TEST-55, TEST-92, TEST-95 */
static void names_the_line_and_the_cause(void **state)
{
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        const char *expected = arena_format(*state, "a.test:%s", refusals[i][1]);
        const char *actual = refusal_of(*state, refusals[i][0]);
        assert_string_equal(arena_format(*state, "%.*s", (int)strlen(expected), actual), expected);
    }

    Script script;
    Bytes utf16 = {(const uint8_t *)"\xff\xfeh\0a\0", 6};
    const Error *error = script_parse(*state, "a.test", utf16, 3, &script);
    assert_string_equal(error->message, "a.test:1: the file is in UTF-16; save it in UTF-8");
    error = script_parse(*state, "a.test", (Bytes){(const uint8_t *)"#\n\0", 3}, 3, &script);
    assert_string_equal(error->message, "a.test:2: a zero byte; save the file as text in UTF-8");
}

/* TEST-3 */
static void reads_files_as_people_save_them(void **state)
{
    Arena *arena = *state;
    static const char *const texts[] = {
        "statement ok\nSELECT 1\n\nquery T\nSELECT\n'é'\n----\né\n",
        "statement ok\nSELECT 1\n\nquery T\nSELECT\n'é'\n----\né",
        "\xef\xbb\xbfstatement ok\r\nSELECT 1\r\n\r\nquery T\r\nSELECT\r\n'é'\r\n----\r\né\r\n",
        "statement ok\nSELECT 1\n\n\xef\xbb\xbfquery T\nSELECT\n'é'\n----\né\n",
        "statement ok\rSELECT 1\r\rquery T\rSELECT\r'é'\r----\ré\r",
        "statement ok \nSELECT 1\t\n  \nquery T \nSELECT \n'é' \n---- \né \n \n",
    };
    uint64_t clean_label = script_of(arena, texts[0]).records.items[1].label;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Script script = script_of(arena, texts[i]);
        assert_int_equal(script.records.count, 2);
        const Record *query = &script.records.items[1];
        assert_int_equal(query->line, 4);
        assert_int_equal(query->label, clean_label);
        assert_string_equal(query->sql, "SELECT\n'é'");
        assert_int_equal(query->expectation.lines.count, 1);
        assert_bytes(query->expectation.lines.items[0], "é");
    }
}

/* TEST-6 */
static void reads_a_message_of_several_paragraphs(void **state)
{
    Script script = script_of(*state, "query error\nA\n----\none\n\nCaused by:\n  two\n\n\n"
                                      "query error\nB\n----\nthree\n\nstatement ok\nC\n");
    assert_int_equal(script.records.count, 3);
    assert_string_equal(script.records.items[0].expectation.pattern, "one\n\nCaused by:\n  two");
    assert_string_equal(script.records.items[1].expectation.pattern, "three");

    script = script_of(*state, "skipif postgres\nquery error\nA\n----\none\n\nCaused by:\n  two\n");
    assert_int_equal(script.records.count, 1);
    assert_true(script.records.items[0].is_skipped);
}

/* TEST-4 */
static void obeys_conditions(void **state)
{
    Script script = script_of(*state, "skipif postgresql # no\nquery XYZ\nSELECT 1\n----\n1\n\n"
                                      "skipif mysql\nonlyif orrery\nstatement ok\nSELECT 2\n\n"
                                      "onlyif mysql\nskipif mssql\nload t absent.csv\n\n"
                                      "onlyif sqlite\nhalt\n\n"
                                      "statement ok\nSELECT 3\n\n"
                                      "halt\nanything at all\n");
    static const bool skipped[] = {true, false, true, false};
    assert_int_equal(script.records.count, COUNT_OF(skipped));
    for (size_t i = 0; i < COUNT_OF(skipped); i++)
        assert_int_equal(script.records.items[i].is_skipped, skipped[i]);
}

/* TEST-14, TEST-15, TEST-17 */
static void reads_directives(void **state)
{
    Arena *arena = *state;
    Script script = script_of(
        arena, "cluster nodes=5\n"
               "layout \"I\" split=(-1, 2020-01-01 10:00, 'it''s, )') nodes=(5,n2, 1, 1)\n"
               "plan spec=TEST-15,TEST-17 gateway=4\nSELECT 1\n"
               "----\n----\na\n\nb\n----\n----\n\n"
               "bind\nSELECT 1\n");
    assert_int_equal(script.node_count, 5);
    assert_int_equal(script.tolerance, BEARS_FAULT_POINTS);

    const Layout *layout = script.records.items[0].details;
    assert_string_equal(layout->name, "I");
    assert_bytes(layout->splits.items[1], "2020-01-01 10:00");
    assert_bytes(layout->splits.items[2], "it's, )");
    assert_memory_equal(layout->nodes.items, ((uint32_t[]){5, 2, 1, 1}), 4 * sizeof(uint32_t));

    assert_int_equal(script.records.items[1].gateway, 4);
    assert_int_equal(script.records.items[1].expectation.lines.count, 3);
    assert_int_equal(script.records.items[2].gateway, 0);
    assert_int_equal(script.records.items[2].type->variant, STAGE_BIND);
}

/* TEST-29 */
static void labels_hang_on_text_and_occurrence(void **state)
{
    Script full = script_of(*state, "statement ok\nA\n\nstatement ok\nB\n\nstatement ok\nB\n");
    Script cut = script_of(*state, "# A is gone\nstatement error\nB\n\nstatement count 1\nB\n");
    assert_int_equal(full.records.items[1].label, cut.records.items[0].label);
    assert_int_equal(full.records.items[2].label, cut.records.items[1].label);
    assert_int_not_equal(cut.records.items[0].label, cut.records.items[1].label);
}

/* TEST-28 */
static void finds_the_first_keyword(void **state)
{
    (void)state;
    assert_true(record_starts_with(&(Record){.sql = "-- a\n /* b */ set distsql = on"}, "SET"));
    assert_true(sql_starts_with_any("  /* why */ execute p", "PREPARE EXECUTE"));
    assert_false(record_starts_with(&(Record){.sql = "settle"}, "SET"));
    assert_false(record_starts_with(&(Record){.sql = "/* set"}, "SET"));
}

/* "LINE:field|field " for each row, with ~ for a null; or else the error. */
static const char *csv_rows(Arena *arena, const char *contents)
{
    CsvReader *reader = NULL;
    Error *error = csv_reader_open(arena, scratch_file(arena, "rows.csv", contents),
                                   CSV_HABITS_UNSTATED, &reader);
    if (error)
        return error->message;

    Buffer rows = {.arena = arena};
    BytesList fields = csv_reader_columns(reader);
    size_t line = 0;
    do {
        buffer_format(&rows, "%zu:", line);
        EACH(field, fields) {
            buffer_append(&rows, field->data ? *field : bytes_of_text("~"));
            buffer_append_byte(&rows, field == &LAST(fields) ? ' ' : '|');
        }
    } while (!(error = csv_reader_next(reader, arena, &fields, &line)) && fields.count > 0);
    csv_reader_close(reader);
    return error ? error->message : buffer_text(&rows);
}

/* TEST-21, TEST-22, TEST-92, TEST-99 */
static void reads_csv(void **state)
{
    static const char *const cases[][2] = {
        {"a,b\n1, x \n,\"\"\n", "0:a|b 2:1| x  3:~| "},
        {"\xef\xbb\xbf\"a\",b\r\n\r\n1,2\r\n\r\n3,", "0:a|b 3:1|2 5:3|~ "},
        {"a ,b \n \t\n1,2\n", "0:a|b 3:1|2 "},
        {"a,b\r1,2\r3,4\r", "0:a|b 2:1|2 3:3|4 "},
        {"a,b\n\"x,\n\n\"\"y\",2\n3,4", "0:a|b 2:x,\n\n\"y|2 5:3|4 "},
        {"a,b\n1,2\n3\n", "line 3: the row has 1 field, but the header has 2"},
        {"a,b\n1,2,3\n", "line 2: the row has 3 fields, but the header has 2"},
        {"a,b\n1,\"2\n3,4\n", "line 2: a quoted field is never closed"},
        {"a,b\n1,\"2\n3,\"4\"\n", "line 2: a quoted field runs on to a stray quote on line 3"},
        {"a,b\n1,5\" pipe\n",
         "line 2: a stray quote; put the whole field in quotes and double those inside it"},
        {"\"a,\";\"b\"\n1,5;2\n", "0:a,|b 2:1,5|2 "},
        {"a\tb\n1\t\n", "0:a|b 2:1|~ "},
        {"a|b,c\n1|2,3\n", "0:a|b|c 2:1|2|3 "},
        {"\xef\xbb\xbfsep=;\r\na,x;b\r\n1;2\r\n", "0:a,x|b 3:1|2 "},
        {"a\tb\n1\t2\n\t\n", "line 3: the row has no value; give the load empty-rows=skip, or "
                             "empty-rows=keep for a row of nulls"},
        {"a,b\n1,caf\xe9\n", "line 2: the text is not UTF-8, but perhaps Windows-1252; save the "
                             "file as \"CSV UTF-8\""},
        {"\xfe\xff", "line 1: the file is in UTF-16; save it in UTF-8"},
        {"PK\3\4", "line 1: the file is a workbook or a zip archive; save it as text in UTF-8"},
        {"a,,c\n",
         "line 1: column 2 of the header has no name; the first line must name every column"},
        {"a, b\n1, 2\n",
         "line 1: column 2 of the header starts with a blank; remove the blanks between fields"},
        {"\n", "line 1: the file is empty, but needs a header that names the columns"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(csv_rows(*state, cases[i][0]), cases[i][1]);
}

/* The new spelling, ~ for a null, or ? if the field is refused. */
static const char *respelled(Arena *arena, CsvHabits habits, char delimiter, TypeId type,
                             const char *text)
{
    Bytes field = bytes_of_text(text);
    if (csv_value_respell(arena, habits, (uint8_t)delimiter, type, &field))
        return "?";
    return field.data ? bytes_to_text(arena, field) : "~";
}

/* TEST-97 */
static void respells_numbers(void **state)
{
    /* Then under decimal=point and decimal=comma, and unstated with commas and with semicolons. */
    static const char *const cases[][5] = {
        {"12", "12", "12", "12", "12"},
        {"2.5", "2.5", "?", "2.5", "2.5"},
        {"0.125", "0.125", "?", "0.125", "0.125"},
        {"1.234", "1.234", "1234", "1.234", "?"},
        {"1,234", "1234", "1.234", "?", "?"},
        {"-2,5", "-2,5", "-2.5", "?", "?"},
        {"1,234.5", "1234.5", "?", "?", "?"},
        {"1.234.567,5", "1.234.567,5", "1234567.5", "?", "?"},
        {"1\xc2\xa0"
         "234,5",
         "1\xc2\xa0"
         "234,5",
         "1234.5", "?", "?"},
        {"1,5E+03", "1,5E+03", "1.5E+03", "?", "?"},
        {"NaN", "NaN", "NaN", "NaN", "NaN"},
        {"", "~", "~", "~", "~"},
    };
    const CsvHabits habits[] = {{.decimal = DECIMAL_POINT},
                                {.decimal = DECIMAL_COMMA},
                                {.decimal = DECIMAL_UNSTATED},
                                {.decimal = DECIMAL_UNSTATED}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t j = 0; j < COUNT_OF(habits); j++) {
            assert_string_equal(respelled(*state, habits[j], ";;,;"[j], TYPE_NUMERIC, cases[i][0]),
                                cases[i][j + 1]);
            assert_string_equal(respelled(*state, habits[j], ';', TYPE_TEXT, cases[i][0]),
                                cases[i][0]);
        }
    }
}

/* TEST-98 */
static void respells_dates(void **state)
{
    static const char *const cases[][4] = {
        {"1/2/2024", "2024-02-01", "2024-01-02", "?"},
        {"01.02.69 10:30", "2069-02-01 10:30", "2069-01-02 10:30", "?"},
        {"12-11-70", "1970-11-12", "1970-12-11", "?"},
        {"2024-01-02", "2024-01-02", "2024-01-02", "2024-01-02"},
        {"2-Jan-2024", "2-Jan-2024", "2-Jan-2024", "2-Jan-2024"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (DayOrder order = DAY_FIRST; order <= DAY_ORDER_UNSTATED; order++)
            assert_string_equal(
                respelled(*state, (CsvHabits){.days = order}, ',', TYPE_TIMESTAMP, cases[i][0]),
                cases[i][order + 1]);
    }
}

/* TEST-21, TEST-23 */
static void checks_load_files_first(void **state)
{
    Arena *arena = *state;
    const char *good = scratch_file(arena, "good rows.csv", "a,b\r\n\"10\",2\r\n");
    const char *bad = scratch_file(arena, "bad.csv", "a,b\n1\n");
    Script script;

    const char *path = scratch_file(arena, "a.test", "load t good rows.csv gateway=2\n");
    assert_ok(script_read(arena, path, 3, &script));
    assert_string_equal(script.records.items[0].load_path, good);
    assert_int_equal(script.data_bytes, strlen("10,2\n"));

    const Error *error =
        script_read(arena, scratch_file(arena, "a.test", "load t bad.csv"), 3, &script);
    assert_string_equal(error->message,
                        arena_format(arena,
                                     "%s:1: %s: line 2: the row has 1 field, but the header has 2",
                                     path, bad));
    scratch_file(arena, "a.test", "load t bad.csv\n----\nerror 22P04: line 2\n");
    assert_ok(script_read(arena, path, 3, &script));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(reads_records),
        ARENA_TEST(names_the_line_and_the_cause),
        ARENA_TEST(reads_files_as_people_save_them),
        ARENA_TEST(reads_a_message_of_several_paragraphs),
        ARENA_TEST(obeys_conditions),
        ARENA_TEST(reads_directives),
        ARENA_TEST(labels_hang_on_text_and_occurrence),
        ARENA_TEST(finds_the_first_keyword),
        ARENA_TEST(reads_csv),
        ARENA_TEST(respells_numbers),
        ARENA_TEST(respells_dates),
        ARENA_TEST(checks_load_files_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
