#include "harness/conform/conform.h"

#include "harness/conform/interrupt.h"
#include "harness/conform/remote_run.h"

static void note(Arena *arena, Conformance *conformance, const Record *record, Judgement judgement)
{
    conformance->passed += judgement.grade == GRADE_PASSED;
    conformance->arranged +=
        judgement.grade == GRADE_PASSED && record && record->type->only_arranges;
    conformance->failed += judgement.grade == GRADE_FAILED;
    conformance->skipped += judgement.grade == GRADE_SKIPPED;
    if (judgement.grade == GRADE_PASSED)
        return;
    Judgement kept = {.grade = judgement.grade,
                      .summary = bytes_copy(arena, judgement.summary),
                      .details = bytes_copy(arena, judgement.details)};
    APPEND(arena, &conformance->findings, {record, .judgement = kept});
}

static void run_records(Arena *arena, Venue *venue, const Script *script, Onlooker onlooker,
                        Conformance *conformance)
{
    RemoteRun *run = remote_run_create(arena, venue, (RunRules){0});
    Arena *record_arena = arena_create_child(arena);
    EACH(record, script->records) {
        Outcome outcome;
        arena_reset(record_arena);
        onlooker.tell(onlooker.context, script, "record",
                      (size_t)(record - script->records.items) + 1, script->records.count);
        if (!remote_run_performs(record))
            conformance->passed_over++;
        else if (remote_run_has_stalled(run))
            conformance->skipped++;
        else
            note(arena, conformance, record, remote_run_judge(run, record_arena, record, &outcome));
    }
    remote_run_destroy(run);
}

Error *conform_script(Arena *arena, Scratch *scratch, const Script *script, Onlooker onlooker,
                      Conformance *conformance)
{
    *conformance = (Conformance){0};
    Error *error = scratch_admit(scratch, arena, script);
    if (error_is(error, SQLSTATE_DUPLICATE_OBJECT)) {
        note(arena, conformance, NULL,
             judge_beyond_remedy(arena, "not run", bytes_of_text(error->message)));
        return NULL;
    }
    TRY(error);

    interrupts_defer();
    error = scratch_create(scratch, arena);
    if (!error)
        run_records(arena, scratch_venue(scratch), script, onlooker, conformance);
    Error *removal_error = scratch_remove(scratch, arena, script);
    interrupts_resume();
    return error ? error : removal_error;
}
