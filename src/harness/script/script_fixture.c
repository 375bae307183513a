#include "harness/script/script_fixture.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Script script_of(Arena *arena, const char *text)
{
    Script script;
    assert_ok(script_parse(arena, "a.test", bytes_of_text(text), DEFAULT_NODE_COUNT, &script));
    return script;
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!strstr(text, part))
        _assert_string_equal(text, part, file, line);
}

static void keep_finding(void *findings, const Finding *finding)
{
    buffer_format(findings, "%zu: %.*s\n%.*s", finding->record ? finding->record->line : 0,
                  BYTES_ARGUMENTS(finding->judgement.summary),
                  BYTES_ARGUMENTS(finding->judgement.details));
}

const char *script_findings(Arena *arena, const char *text, DriverOptions options, Tally *tally)
{
    Script script = script_of(arena, text);
    Buffer findings = {.arena = arena};
    script_run(arena, &script, &(RunOptions){options, .sink = keep_finding, &findings}, tally);
    return buffer_text(&findings);
}

typedef struct FirstFailure {
    Arena *arena;
    Judgement judgement;
} FirstFailure;

static void keep_failure(void *context, const Finding *finding)
{
    FirstFailure *first = context;
    if (first->judgement.grade == GRADE_FAILED)
        return;
    first->judgement = finding->judgement;
    first->judgement.summary = bytes_copy(first->arena, finding->judgement.summary);
    first->judgement.details = bytes_copy(first->arena, finding->judgement.details);
}

Finding script_first_failure(Arena *arena, const char *text, DriverOptions options)
{
    Script script = script_of(arena, text);
    FirstFailure first = {.arena = arena};
    script_run(arena, &script, &(RunOptions){options, .sink = keep_failure, &first}, &(Tally){0});
    assert_int_equal(first.judgement.grade, GRADE_FAILED);
    return (Finding){.judgement = first.judgement};
}

Outcome outcome_of_rows(Arena *arena, TypeId type, size_t column_count, const char *rows)
{
    ASSERT(column_count > 0);
    TextList cells = {0};
    for (char *rest = *rows ? arena_copy_text(arena, rows) : NULL; rest;)
        APPEND(arena, &cells, strsep(&rest, ",;"));
    TypeIdList types = {0};
    while (types.count < column_count)
        APPEND(arena, &types, type);

    Batch *batch = batch_create(arena, types, cells.count / column_count);
    for (size_t i = 0; i < cells.count; i++) {
        Value value = NULL_VALUE;
        if (strcmp(cells.items[i], "~") != 0)
            assert_ok(value_parse(arena, type_of(type), bytes_of_text(cells.items[i]), &value));
        vector_set(&batch->columns[i % column_count], i / column_count, value);
    }
    return (Outcome){.result.rows = batch};
}

Outcome outcome_of_error(Arena *arena, const char *sqlstate, const char *message)
{
    return (Outcome){.error = error_new(arena, sqlstate, "%s", message)};
}

Outcome outcome_of_output(const char *output)
{
    return (Outcome){.output = bytes_of_text(output)};
}

static char scratch_directory[] = P_tmpdir "/orrery-XXXXXX";
static bool has_scratch_directory;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static void remove_scratch_directory(void)
{
    (void)nftw(scratch_directory, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_file(Arena *arena, const char *name, const char *contents)
{
    if (!has_scratch_directory) {
        assert_non_null(mkdtemp(scratch_directory));
        assert_int_equal(atexit(remove_scratch_directory), 0);
        has_scratch_directory = true;
    }
    const char *path = arena_format(arena, "%s/%s", scratch_directory, name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(contents, file) >= 0);
    assert_int_equal(fclose(file), 0);
    return path;
}
