#include "kv/store/mvcc_write.h"

#include "base/buffer.h"
#include "host/sim/simulator_fixture.h"
#include "runtime/host.h"
#include "runtime/reach.h"

#define EVERYTHING ((Span){bytes_of_text("a"), bytes_of_text("z")})

static Writer writer_in(Runtime *runtime)
{
    Arena *arena = arena_create(runtime_heap(runtime));
    return (Writer){{store_open(runtime, arena), 1}, NEW_MESSAGE(arena, usage), arena};
}

static View *view_at(Writer writer, Timestamp snapshot, char name)
{
    Buffer id = {.arena = writer.arena};
    buffer_append_big_endian(&id, snapshot, sizeof snapshot);
    buffer_append_byte(&id, name);
    View *view = NEW_MESSAGE(writer.arena, view);
    view->timestamp = snapshot;
    view->transaction = bytes_to_field(buffer_bytes(&id));
    return view;
}

static void check_usage(Writer writer)
{
    Usage measured = mvcc_measure(writer.area, writer.arena, EVERYTHING);
    assert_int_equal(writer.usage->bytes, measured.bytes);
    assert_int_equal(writer.usage->intents, measured.intents);
    assert_int_equal(writer.usage->garbage, measured.garbage);
}

/* A NULL value deletes. */
static Findings *put(Writer writer, const View *view, uint64_t sequence, const char *key,
                     const char *value)
{
    Findings *findings = NEW_MESSAGE(writer.arena, findings);
    Version version = {bytes_of_text(key), 0, bytes_of_text(value ? value : ""), !value};
    mvcc_write(writer, view, sequence, &(KvRow *){kv_row_new(writer.arena, version)}, 1,
               (Vacancy){0}, findings);
    check_usage(writer);
    return findings;
}

static bool resolve(Writer writer, const View *view, const char *key, Timestamp timestamp)
{
    KvRow *row = kv_row_new(writer.arena, (Version){.key = bytes_of_text(key)});
    bool was_there = mvcc_resolve(writer, (KvRow *[]){row, row}, 2,
                                  bytes_of_field(view->transaction), timestamp);
    check_usage(writer);
    return was_there;
}

static void commit(Writer writer, const char *key, const char *value, Timestamp timestamp)
{
    const View *view = view_at(writer, timestamp - 1, 'c');
    put(writer, view, 1, key, value);
    assert_true(resolve(writer, view, key, timestamp));
}

/* As "a=1 b=2 ?c >d": rows, conflicts and the resume key. Gets must agree with the scan. */
static const char *scan(Writer writer, const View *view, size_t rows)
{
    Findings found = FINDINGS__INIT;
    mvcc_scan(writer.area, writer.arena, view, EVERYTHING, &(PageRoom){rows, SIZE_MAX}, &found);
    Buffer text = {.arena = writer.arena};
    for (size_t i = 0; i < found.n_rows; i++) {
        Version row = kv_row_version(found.rows[i]);
        buffer_format(&text, "%.*s=%.*s ", BYTES_ARGUMENTS(row.key), BYTES_ARGUMENTS(row.value));
        Findings got = FINDINGS__INIT;
        mvcc_get(writer.area, writer.arena, view, row.key, &got);
        assert_true(!got.rows[0]->is_absent && bytes_equal(kv_row_value(got.rows[0]), row.value));
    }
    for (size_t i = 0; i < found.n_conflicts; i++)
        buffer_format(&text, "?%.*s ", BYTES_ARGUMENTS(bytes_of_field(found.conflicts[i]->key)));
    if (found.resume_key.len > 0)
        buffer_format(&text, ">%.*s ", BYTES_ARGUMENTS(bytes_of_field(found.resume_key)));
    text.size -= text.size > 0;
    return buffer_text(&text);
}

static const char *seen_at(Writer writer, Timestamp timestamp)
{
    return scan(writer, view_at(writer, timestamp, 'r'), SIZE_MAX);
}

static Writer with_history(Runtime *runtime)
{
    Writer writer = writer_in(runtime);
    commit(writer, "a", "1", 10);
    commit(writer, "b", "", 10);
    commit(writer, "a", "2", 20);
    commit(writer, "b", NULL, 20);
    commit(writer, "c", "3", 30);
    return writer;
}

/* MVCC-1 */
static void reads_as_of_a_timestamp(Runtime *runtime)
{
    Writer writer = with_history(runtime);
    assert_string_equal(seen_at(writer, 9), "");
    assert_string_equal(seen_at(writer, 19), "a=1 b=");
    assert_string_equal(seen_at(writer, 20), "a=2");
    assert_string_equal(scan(writer, view_at(writer, 30, 'r'), 1), "a=2 >c");
}

/* MVCC-2, MVCC-6 */
static void a_statement_sees_only_earlier_writes(Runtime *runtime)
{
    Writer writer = with_history(runtime);
    View *view = view_at(writer, 30, 'w');
    put(writer, view, 1, "a", "first");
    assert_string_equal(scan(writer, view, 9), "a=2 c=3");
    view->read_sequence = 1;
    put(writer, view, 2, "a", NULL);
    put(writer, view, 3, "a", "third");
    put(writer, view, 2, "a", NULL);
    put(writer, view, 4, "c", NULL);
    assert_string_equal(scan(writer, view, 9), "a=first c=3");
    view->read_sequence = 4;
    assert_string_equal(scan(writer, view, 9), "a=third");
}

/* MVCC-3, MVCC-5, MVCC-7 */
static void an_intent_is_in_the_way_of_others(Runtime *runtime)
{
    Writer writer = with_history(runtime);
    View *holder = view_at(writer, 30, 'w');
    View *other = view_at(writer, 31, 'o');
    put(writer, holder, 1, "a", "new");
    assert_string_equal(seen_at(writer, 30), "a=2 c=3");
    assert_string_equal(scan(writer, other, 9), "c=3 ?a");
    other->ignored = &holder->transaction;
    other->n_ignored = 1;
    assert_string_equal(scan(writer, other, 9), "a=2 c=3");
    assert_int_equal(put(writer, other, 1, "a", "x")->n_conflicts, 1);
    assert_true(put(writer, view_at(writer, 29, 'l'), 1, "c", "x")->is_outdated);

    assert_false(resolve(writer, other, "a", 40));
    assert_true(resolve(writer, holder, "a", 0));
    assert_false(resolve(writer, holder, "a", 40));
    assert_string_equal(seen_at(writer, 99), "a=2 c=3");
}

static Findings validate(Writer writer, Timestamp snapshot, Timestamp timestamp)
{
    Findings findings = FINDINGS__INIT;
    mvcc_validate(writer.area, writer.arena, view_at(writer, snapshot, 'v'), EVERYTHING, timestamp,
                  &findings);
    return findings;
}

/* MVCC-4 */
static void validation_looks_between_two_timestamps(Runtime *runtime)
{
    Writer writer = with_history(runtime);
    assert_true(validate(writer, 19, 21).is_outdated);
    assert_false(validate(writer, 20, 29).is_outdated);
    put(writer, view_at(writer, 30, 'v'), 1, "d", "own");
    assert_int_equal(validate(writer, 30, 40).n_conflicts, 0);
    assert_int_equal(validate(writer, 31, 40).n_conflicts, 1);
}

/* MVCC-8 */
static void a_collection_keeps_what_can_be_seen(Runtime *runtime)
{
    Writer writer = with_history(runtime);
    assert_int_equal(writer.usage->garbage, 3);
    mvcc_collect(writer, EVERYTHING, 19);
    assert_string_equal(seen_at(writer, 19), "a=1 b=");
    mvcc_collect(writer, EVERYTHING, 20);
    assert_string_equal(seen_at(writer, 20), "a=2");
    assert_string_equal(seen_at(writer, 30), "a=2 c=3");
    assert_int_equal(writer.usage->garbage, 0);
    check_usage(writer);
}

static size_t saved_count(Writer writer, const char *key)
{
    Bytes stored = store_get(writer.area, writer.arena, bytes_of_text(key), INTENT_TIMESTAMP);
    return intent_decode(writer.arena, stored)->n_saved;
}

static const char *seen_after_revert(Writer writer, View *view, uint64_t savepoint,
                                     uint64_t sequence)
{
    mvcc_revert(writer, bytes_of_text("a"), bytes_of_field(view->transaction), savepoint, sequence);
    check_usage(writer);
    view->read_sequence = UINT64_MAX;
    return scan(writer, view, SIZE_MAX);
}

/* MVCC-9 */
static void an_intent_keeps_what_savepoints_need(Runtime *runtime)
{
    Writer writer = with_history(runtime);
    View *view = view_at(writer, 30, 'w');
    uint64_t savepoints[] = {0, 1, 1};
    view->savepoints = savepoints;
    view->n_savepoints = COUNT_OF(savepoints);
    put(writer, view, 1, "a", "outer");
    for (uint64_t sequence = 2; sequence <= 20; sequence++) {
        savepoints[2] = sequence - 1;
        put(writer, view, sequence, "a", sequence == 19 ? NULL : "inner");
        assert_true(saved_count(writer, "a") <= 2);
    }
    assert_string_equal(seen_after_revert(writer, view, 19, 21), "c=3");
    put(writer, view, 22, "a", "later");
    assert_string_equal(seen_after_revert(writer, view, 19, 21), "a=later c=3");
    assert_string_equal(seen_after_revert(writer, view, 1, 23), "a=outer c=3");
    assert_string_equal(seen_after_revert(writer, view, 0, 24), "a=2 c=3");
    assert_int_equal(writer.usage->intents, 0);
}

/* BULK-5: every subset of the keys is taken, in turn. */
static void a_write_of_many_rows_finds_every_key_that_is_taken(Runtime *runtime)
{
    static const char *const keys[] = {"b", "c", "cc", "d", "e"};
    Writer writer = writer_in(runtime);
    for (unsigned taken = 0; taken < 1U << COUNT_OF(keys); taken++) {
        writer.area.id++;
        writer.usage = NEW_MESSAGE(writer.arena, usage);
        for (Timestamp timestamp = 2; timestamp < 2 + taken % 7 * 8; timestamp++)
            commit(writer, "ca", "between", timestamp);
        KvRow *rows[COUNT_OF(keys)];
        for (size_t i = 0; i < COUNT_OF(keys); i++) {
            rows[i] = kv_row_new(writer.arena, (Version){.key = bytes_of_text(keys[i])});
            if (taken >> i & 1 && i % 2 == 0)
                commit(writer, keys[i], "old", 10);
            else if (taken >> i & 1)
                put(writer, view_at(writer, 15, 'o'), 1, keys[i], "other");
        }
        Findings *findings = NEW_MESSAGE(writer.arena, findings);
        mvcc_write(writer, view_at(writer, 20, 'w'), 1, rows, COUNT_OF(rows),
                   (Vacancy){.needs_no_value = true}, findings);
        check_usage(writer);
        assert_int_equal(findings->n_rows, __builtin_popcount(taken & 0x15));
        assert_int_equal(findings->n_conflicts, __builtin_popcount(taken & 0x0a));
        assert_int_equal(writer.usage->intents, COUNT_OF(keys) - findings->n_rows);
    }
}

static void check_reverse_scan(Writer writer, const View *view)
{
    Findings forwards = FINDINGS__INIT;
    Findings backwards = FINDINGS__INIT;
    mvcc_scan(writer.area, writer.arena, view, EVERYTHING, &(PageRoom){9, SIZE_MAX}, &forwards);
    mvcc_scan_in_reverse(writer.area, writer.arena, view, EVERYTHING, &(PageRoom){9, SIZE_MAX},
                         &backwards);
    assert_int_equal(backwards.n_conflicts, forwards.n_conflicts);
    assert_int_equal(backwards.n_rows, forwards.n_rows);
    for (size_t i = 0; i < forwards.n_rows; i++)
        assert_true(bytes_equal(kv_row_value(forwards.rows[i]),
                                kv_row_value(backwards.rows[forwards.n_rows - 1 - i])));
}

static bool has_changed_between(Writer writer, Timestamp snapshot, Timestamp timestamp)
{
    Findings findings = FINDINGS__INIT;
    mvcc_validate(writer.area, writer.arena, view_at(writer, snapshot, 'v'), EVERYTHING, timestamp,
                  &findings);
    return findings.is_outdated;
}

/* MVCC-10 */
static void reads_search_past_a_long_history(Runtime *runtime)
{
    Writer writer = writer_in(runtime);
    const char *keys[] = {"a", "b", "ba"};
    for (size_t round = 1; round <= 60; round++)
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            commit(writer, keys[i], arena_format(writer.arena, "%zu", round), 10 * round + 2 * i);
    put(writer, view_at(writer, 605, 'w'), 1, "b", "open");

    ReachCounts *reach = runtime_host(runtime)->reach = NEW(writer.arena, ReachCounts);
    assert_string_equal(seen_at(writer, 9), "");
    assert_string_equal(seen_at(writer, 606), "a=60 ba=60 ?b");
    check_reverse_scan(writer, view_at(writer, 9, 'r'));
    check_reverse_scan(writer, view_at(writer, 606, 'r'));
    for (size_t round = 2; round <= 60; round++) {
        Timestamp now = 10 * round + 2;
        assert_string_equal(seen_at(writer, now), arena_format(writer.arena, "a=%zu b=%zu ba=%zu",
                                                               round, round, round - 1));
        check_reverse_scan(writer, view_at(writer, now, 'r'));
        assert_false(has_changed_between(writer, now, now + 1));
        assert_true(has_changed_between(writer, now, now + 2));
    }
    assert_true(reach_count(reach, MARK_PROBE, "store/versions-skipped") > 0);
    runtime_host(runtime)->reach = NULL;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIBER_TEST(reads_as_of_a_timestamp),
        FIBER_TEST(a_statement_sees_only_earlier_writes),
        FIBER_TEST(an_intent_keeps_what_savepoints_need),
        FIBER_TEST(an_intent_is_in_the_way_of_others),
        FIBER_TEST(a_write_of_many_rows_finds_every_key_that_is_taken),
        FIBER_TEST(validation_looks_between_two_timestamps),
        FIBER_TEST(reads_search_past_a_long_history),
        FIBER_TEST(a_collection_keeps_what_can_be_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
