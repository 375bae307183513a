#include "harness/vectors/grader.h"

#include "harness/trace/display.h"
#include "harness/trace/json_stream.h"
#include "harness/vectors/pattern.h"

enum {
    MOST_HANGS = 3,
    SHOWN_CHARACTERS = 4000,
};

const char *const grade_names[GRADE_COUNT] = {"pass", "fail", "unsupported", "differs"};

static const char *request_line(Arena *arena, const TestVector *vector, int64_t id)
{
    json_t *request = json_pack("{sI si}", "id", (json_int_t)id, "protocol", VECTOR_PROTOCOL);
    json_object_update_missing(request, vector->ask);
    const char *line = json_text(arena, request);
    json_decref(request);
    return line;
}

/* VECTOR-2, VECTOR-4 */
static void judge(const Grader *grader, Arena *arena, const json_t *answer, Graded *graded)
{
    const TestVector *vector = graded->vector;
    const json_t *unsupported = json_object_get(answer, "unsupported");
    if (json_is_string(unsupported)) {
        graded->grade = GRADE_UNSUPPORTED;
        graded->reason = display_line(arena, json_bytes(unsupported), SHOWN_CHARACTERS);
        return;
    }

    /* An error stands for the whole answer, whatever rows came before it. */
    json_t *error = json_object_get(answer, "error");
    json_t *failure = json_is_string(error) ? json_pack("{sO}", "error", error) : NULL;
    if (pattern_matches(arena, vector->expect, failure ? failure : answer)) {
        graded->grade = GRADE_PASS;
    } else if (vector->is_own_choice && !grader->is_strict) {
        graded->grade = GRADE_DIFFERS;
        graded->reason = "the answer is not Orrery's own choice";
    } else {
        graded->reason = "the answer is not one that the clause permits";
    }
    json_decref(failure);
}

static void take_answer(Grader *grader, Arena *arena, Bytes line, Graded *graded)
{
    graded->answer = display_line(arena, line, SHOWN_CHARACTERS);
    json_error_t problem;
    json_t *answer = json_loadb((const char *)line.data, line.size,
                                JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &problem);
    if (!answer)
        graded->reason = arena_format(arena, "the adapter wrote a line that is not JSON: %s",
                                      display_text(arena, bytes_of_text(problem.text)));
    else if (json_integer_value(json_object_get(answer, "id")) != grader->asked_count)
        graded->reason = "the adapter wrote a line that lacks the request's \"id\"";

    /* Whatever else it has written would be taken for the next answers. */
    if (graded->reason)
        adapter_stop(&grader->adapter, 0);
    else
        judge(grader, arena, answer, graded);
    json_decref(answer);
}

Error *grader_ask(Grader *grader, Arena *arena, const TestVector *vector, Graded *graded)
{
    *graded = (Graded){vector, .grade = GRADE_FAIL};
    if (grader->path != vector->path)
        grader->hang_count = 0;
    grader->path = vector->path;
    if (grader->hang_count == MOST_HANGS) {
        graded->reason = "not asked, since the adapter hung on three in a row in this file";
        return NULL;
    }

    TRY(adapter_start(&grader->adapter, arena));
    graded->request = request_line(arena, vector, ++grader->asked_count);
    Bytes line = {0};
    const Error *error = adapter_ask(&grader->adapter, arena, graded->request, &line);
    grader->hang_count = error_is(error, SQLSTATE_QUERY_CANCELED) ? grader->hang_count + 1 : 0;
    if (error)
        graded->reason = error->message;
    else
        take_answer(grader, arena, line, graded);
    return NULL;
}
