/* Writing tables, and the cores that read them back, on a real store. */
#include "dist/exec/table_write.h"

#include <string.h>

#include "dist/exec/exec_fixture.h"
#include "dist/exec/insertion.h"
#include "kv/txn/kv.h"
#include "sql/catalog/catalog_fixture.h"
#include "sql/catalog/keys.h"
#include "sql/catalog/row_format.h"
#include "sql/types/encoding.h"

#define ROWS "3,c,1.0;1,null,2.50;4,a,null;2,null,1.00;"

typedef struct Database {
    Bench *bench;
    Arena *arena;
    Kv *kv;
    TableDescriptor *table;
} Database;

static void begin(const Database *database)
{
    assert_ok(transaction_begin(database->kv, database->arena, &database->bench->flow.transaction));
}

static void commit(const Database *database)
{
    assert_ok(transaction_commit(database->bench->flow.transaction, database->arena));
    begin(database);
}

static Database open_database(Bench *bench, bool has_hidden_key)
{
    Database database = {bench, bench->arena, NULL, sample_table(bench->arena, has_hidden_key)};
    simulator_set_knob(bench->simulator, KNOB_SCAN_PAGE_ROWS, bench->batch_rows + 1);
    database.kv = kv_start(bench->flow.runtime, bench->arena,
                           &(NodeOrigin){.node_count = 1, .is_founding = true});
    begin(&database);
    return database;
}

static ProcessorSpec *writer(const Database *database)
{
    TableWriterSpec *spec = NEW_MESSAGE(database->arena, table_writer_spec);
    spec->table = table_to_spec(database->arena, database->table);
    for (uint32_t i = 0; i < table_visible_column_count(database->table); i++)
        MESSAGE_APPEND(database->arena, spec, new_row, i);
    return spec_of(database->bench, CORE_SPEC__CORE_TABLE_WRITER, spec);
}

static const char *write_rows(const Database *database, const char *rows)
{
    TestInput *input = input_of(database->bench, "itn", rows);
    const char *written = run(database->bench, writer(database), input, NULL);
    commit(database);
    return written;
}

/* Each of `columns` is a digit. */
static FetchSpec *fetch_of(const Database *database, size_t index, const char *columns)
{
    IndexList positions = {0};
    for (; *columns; columns++)
        APPEND(database->arena, &positions, (uint32_t)(*columns - '0'));
    const TableDescriptor *table = database->table;
    return fetch_spec_for(database->arena, table, &table->indexes.items[index], positions);
}

static Span span_of(const Database *database, size_t index)
{
    return index_span(database->arena, database->table, &database->table->indexes.items[index]);
}

static void add_span(const Database *database, ProcessorSpec *reader, Bytes start, Bytes end)
{
    SpanSpec *span = NEW_MESSAGE(database->arena, span_spec);
    span->start = bytes_to_field(start);
    span->end = bytes_to_field(end);
    MESSAGE_APPEND(database->arena, reader->core->table_reader, spans, span);
}

static ProcessorSpec *reader_without_spans(const Database *database, FetchSpec *fetch)
{
    TableReaderSpec *spec = NEW_MESSAGE(database->arena, table_reader_spec);
    spec->fetch = fetch;
    return spec_of(database->bench, CORE_SPEC__CORE_TABLE_READER, spec);
}

static const char *read_index(const Database *database, size_t index, const char *columns)
{
    ProcessorSpec *spec = reader_without_spans(database, fetch_of(database, index, columns));
    Span span = span_of(database, index);
    add_span(database, spec, span.start, span.end);
    return run(database->bench, spec, NULL, NULL);
}

static Bytes primary_key(const Database *database, int64_t k)
{
    Buffer key = {.arena = database->arena};
    buffer_append(&key, span_of(database, PRIMARY_INDEX).start);
    key_encode(&key, TYPE_INTEGER, &(Value){.integer = k}, false, false);
    return buffer_bytes(&key);
}

/* EXEC-9, EXEC-23, ROW-6 */
static void written_rows_are_in_every_index(Bench *bench)
{
    Database database = open_database(bench, false);
    assert_string_equal(write_rows(&database, ""), "");
    assert_string_equal(write_rows(&database, ROWS), ROWS);
    assert_string_equal(read_index(&database, PRIMARY_INDEX, "012"),
                        "1,null,2.50;2,null,1.00;3,c,1.0;4,a,null;");
    assert_string_equal(read_index(&database, UNIQUE_INDEX, "10"), "a,4;c,3;null,1;null,2;");
    assert_string_equal(read_index(&database, PLAIN_INDEX, "22"),
                        "null,null;2.50,2.50;1.00,1.00;1.0,1.0;");
    assert_string_equal(read_index(&database, PLAIN_INDEX, ""), ";;;;");
    assert_string_equal(run(bench, writer(&database), input_of(bench, "it", ""), NULL), REFUSED);
    assert_string_equal(run(bench, writer(&database), input_of(bench, "btn", ""), NULL), REFUSED);
}

/* EXEC-1, EXEC-9 */
static void readers_keep_to_their_spans(Bench *bench)
{
    Database database = open_database(bench, false);
    write_rows(&database, ROWS);
    ProcessorSpec *spec = reader_without_spans(&database, fetch_of(&database, PRIMARY_INDEX, "0"));
    assert_string_equal(run(bench, spec, NULL, NULL), "");
    add_span(&database, spec, primary_key(&database, 1), primary_key(&database, 2));
    add_span(&database, spec, primary_key(&database, 3), primary_key(&database, 9));
    assert_string_equal(run(bench, spec, NULL, NULL), "1;3;4;");

    spec->core->table_reader->fetch->fetched[0] = 3;
    assert_string_equal(run(bench, spec, NULL, NULL), REFUSED);
    spec->core->table_reader->fetch->fetched[0] = 0;
    add_span(&database, spec, primary_key(&database, 8), primary_key(&database, 10));
    assert_string_equal(run(bench, spec, NULL, NULL), REFUSED);
    assert_string_equal(run(bench, reader_without_spans(&database, NULL), NULL, NULL), REFUSED);
}

/* EXEC-9: the row after the limit is malformed, which shows whether it is read. */
static void a_limit_shortens_the_last_page(Bench *bench)
{
    Database database = open_database(bench, false);
    write_rows(&database, ROWS);
    KeyValueList damage = {0};
    APPEND(bench->arena, &damage, {primary_key(&database, 5), bytes_of_text("\x7f")});
    assert_ok(transaction_put(bench->flow.transaction, bench->arena, damage));
    commit(&database);
    assert_non_null(strstr(read_index(&database, PRIMARY_INDEX, "0"), SQLSTATE_DATA_CORRUPTED));

    ProcessorSpec *spec = reader_without_spans(&database, fetch_of(&database, PRIMARY_INDEX, "0"));
    add_span(&database, spec, primary_key(&database, 0), primary_key(&database, 9));
    set_limit(spec->post, 1, 3);
    assert_string_equal(run(bench, spec, NULL, NULL), "2;3;4;");
}

/* EXEC-10 */
static void index_joins_keep_their_order(Bench *bench)
{
    Database database = open_database(bench, false);
    write_rows(&database, ROWS);
    IndexJoinerSpec *joiner = NEW_MESSAGE(bench->arena, index_joiner_spec);
    joiner->fetch = fetch_of(&database, PRIMARY_INDEX, "21");
    joiner->key_prefix = bytes_to_field(span_of(&database, PRIMARY_INDEX).start);
    MESSAGE_APPEND(bench->arena, joiner, key, NEW_MESSAGE(bench->arena, sort_key_spec));
    joiner->key[0]->column = 1;
    ProcessorSpec *spec = spec_of(bench, CORE_SPEC__CORE_INDEX_JOINER, joiner);

    assert_string_equal(run(bench, spec, input_of(bench, "ti", "w,4;x,3;y,1;z,4;"), NULL),
                        "null,a;1.0,c;2.50,null;null,a;");
    assert_string_equal(run(bench, spec, input_of(bench, "ti", "w,5;"), NULL), "XX001");
    assert_string_equal(run(bench, spec, input_of(bench, "i", ""), NULL), REFUSED);
    joiner->key_prefix.len = 0;
    assert_string_equal(run(bench, spec, input_of(bench, "ti", ""), NULL), REFUSED);
}

/* The row at fault, the SQLSTATE and the message, if the rows come `count` at a time. */
static const char *refusal_in_batches(const Database *database, const Batch *rows, size_t count)
{
    Arena *arena = database->arena;
    const FlowContext *flow = &database->bench->flow;
    Insertion *insertion =
        insertion_start((WriteContext){flow->transaction, .evaluation = &default_context},
                        flow->runtime, arena, (MemorySettings){0}, database->table);
    const Error *error = NULL;
    for (size_t first = 0; first < rows->row_count && !error; first += count)
        error = insertion_add_rows(
            insertion, arena, batch_slice(arena, rows, first, MIN(count, rows->row_count - first)),
            NULL);
    error = error ? error : insertion_finish(insertion, arena);
    transaction_roll_back(flow->transaction);
    begin(database);
    return error ? arena_format(arena, "%d %s %s", (int)insertion_bad_label(insertion) - 1,
                                error->sqlstate, error->message)
                 : "accepted";
}

/* EXEC-93: it is the same however many entries are held back. */
static const char *refusal_of(const Database *database, const char *text)
{
    const Batch *rows = batch_from_text(database->arena, "itn", text);
    const char *refusal = refusal_in_batches(database, rows, rows->row_count);
    for (size_t count = 1; count < rows->row_count; count++)
        assert_string_equal(refusal_in_batches(database, rows, count), refusal);
    return refusal;
}

/* Of an insert of keys that fall, and come again after `period`, with room for 15,000 rows. */
static const char *refusal_of_too_many(const Database *database, int period)
{
    Buffer text = {.arena = database->arena};
    for (int i = 0; i < 20000; i++)
        buffer_format(&text, "%d,null,1;", i == 0 ? 0 : -1 - i % period);
    size_t entries = 15000 * database->table->indexes.count;
    KeyValue unread = {bytes_of_text("\x20"), {text.data, (512 << 20) - entries * 160}};
    assert_sqlstate(transaction_put(database->bench->flow.transaction, database->arena,
                                    (KeyValueList){&unread, .count = 1}),
                    SQLSTATE_PROGRAM_LIMIT_EXCEEDED); /* as one value, but it has counted */
    return refusal_in_batches(database, batch_from_text(database->arena, "itn", buffer_text(&text)),
                              1024);
}

static void a_duplicate_is_not_hidden_by_the_limit_on_writes(Bench *bench)
{
    Database database = open_database(bench, false);
    assert_non_null(
        strstr(refusal_of_too_many(&database, 20000), "-1 54000 a transaction may write"));
    assert_non_null(strstr(refusal_of_too_many(&database, 1000), "23505"));
}

static void a_duplicate_that_was_held_back_still_comes_first(Bench *bench)
{
    Database database = open_database(bench, false);
    write_rows(&database, ROWS);
    static const char *const endings[] = {"", "1,p,1;", "6,a,1;", "99,w,1;", "null,p,1;"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *rows = arena_format(bench->arena, "9,z,1;8,y,1;7,w,1;7,c,1;%s", endings[i]);
        assert_string_equal(refusal_of(&database, rows),
                            "3 23505 duplicate key value violates unique constraint \"t_pkey\"");
    }
    assert_string_equal(refusal_of(&database, "9,z,1;8,y,1;7,x,1;6,w,1;"), "accepted");
    assert_non_null(strstr(refusal_of(&database, "9,z,1;8,y,1;7,x,1;6,x,1;3,w,1;"), "3 23505"));
}

/* ROW-7, ROW-9, ROW-10 */
static void the_first_row_at_fault_is_reported(Bench *bench)
{
    Database database = open_database(bench, false);
    write_rows(&database, ROWS);
    assert_string_equal(refusal_of(&database, "5,null,1;6,null,1;"), "accepted");
    assert_string_equal(refusal_of(&database, "5,x,1;3,c,1;null,y,1;"),
                        "1 23505 duplicate key value violates unique constraint \"t_pkey\"");
    assert_string_equal(refusal_of(&database, "5,x,1;6,y,1;7,x,1;3,z,1;"),
                        "2 23505 duplicate key value violates unique constraint \"t_u_key\"");
    assert_string_equal(
        refusal_of(&database, "5,x,1;null,c,1;3,y,1;"),
        "1 23502 null value in column \"k\" of relation \"t\" violates not-null constraint");
    assert_string_equal(
        refusal_of(&database, arena_format(bench->arena, "5,%*s,1;", MAX_KEY_BYTES, "")),
        "0 54000 index row size 8204 exceeds maximum 8192 for index \"t_u_key\"");
}

/* Both lists of columns are digits. */
static const char *change_rows(const Database *database, TableWriterSpec__Kind kind,
                               const char *old_row, const char *new_row, const char *rows)
{
    ProcessorSpec *processor = writer(database);
    TableWriterSpec *spec = processor->core->table_writer;
    spec->kind = kind;
    spec->may_repeat_rows = true;
    spec->n_new_row = 0;
    for (; *old_row; old_row++)
        MESSAGE_APPEND(database->arena, spec, old_row, (uint32_t)(*old_row - '0'));
    for (; *new_row; new_row++)
        MESSAGE_APPEND(database->arena, spec, new_row, (uint32_t)(*new_row - '0'));
    const char *written =
        run(database->bench, processor, input_of(database->bench, "itnn", rows), NULL);
    commit(database);
    return written;
}

/* EXEC-1, EXEC-23, ROW-13, WRITE-6: an index that was left empty shows what is written to it. */
static void an_update_leaves_unchanged_entries_alone(Bench *bench)
{
    const TableWriterSpec__Kind update = TABLE_WRITER_SPEC__KIND__UPDATE;
    Database database = open_database(bench, false);
    database.table->indexes.count = 1;
    write_rows(&database, ROWS);
    database.table->indexes.count = 3;
    assert_string_equal(
        change_rows(&database, update, "012", "013", "3,c,1.0,7;4,a,null,null;3,c,1.0,8;"),
        "3,c,1.0,7;4,a,null,null;");
    assert_string_equal(read_index(&database, PRIMARY_INDEX, "2"), "2.50;1.00;7;null;");
    assert_string_equal(read_index(&database, UNIQUE_INDEX, "10"), "");
    assert_string_equal(read_index(&database, PLAIN_INDEX, "20"), "7,3;");

    assert_string_equal(change_rows(&database, update, "01", "013", ""), REFUSED);
    assert_string_equal(change_rows(&database, update, "012", "019", ""), REFUSED);
    assert_string_equal(change_rows(&database, TABLE_WRITER_SPEC__KIND__DELETE, "0", "", ""),
                        REFUSED);
    assert_string_equal(change_rows(&database, 3, "", "", ""), REFUSED);
}

/* ROW-11 */
static void hidden_keys_tell_equal_rows_apart(Bench *bench)
{
    Database database = open_database(bench, true);
    write_rows(&database, "5,null,1;5,null,1;");
    assert_string_equal(refusal_of(&database, "9,null,9;"), "accepted");
    write_rows(&database, "5,null,1;");
    assert_string_equal(read_index(&database, PRIMARY_INDEX, "03"), "5,1;5,2;5,4;");
    assert_string_equal(read_index(&database, PLAIN_INDEX, "3"), "1;2;4;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(written_rows_are_in_every_index),
        BENCH_TEST(readers_keep_to_their_spans),
        BENCH_TEST(a_limit_shortens_the_last_page),
        BENCH_TEST(index_joins_keep_their_order),
        BENCH_TEST(the_first_row_at_fault_is_reported),
        BENCH_TEST(a_duplicate_is_not_hidden_by_the_limit_on_writes),
        BENCH_TEST(a_duplicate_that_was_held_back_still_comes_first),
        BENCH_TEST(an_update_leaves_unchanged_entries_alone),
        BENCH_TEST(hidden_keys_tell_equal_rows_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
