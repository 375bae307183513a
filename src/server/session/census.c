#include "server/session/census.h"

#include "server/session/state.h"

#define ANSWER_PATIENCE (2 * SECONDS)
#define PAUSE_BETWEEN_LOOKS (20 * MILLISECONDS)

typedef struct Question {
    RpcStream *stream; /* NULL once it has ended */
    NodeActivity answer;
    bool is_answered;
} Question;

ActivityRequest *census_request(Arena *arena, const Session *viewer, const Authority *authority)
{
    ActivityRequest *request = NEW_MESSAGE(arena, activity_request);
    request->viewer_process = viewer->activity.client.process;
    request->viewer_role = authority->role->id;
    request->is_superuser = authority_is_superuser(authority);
    return request;
}

static void close_question(Question *question)
{
    if (question->stream)
        rpc_stream_close(question->stream);
    question->stream = NULL;
}

static void take_reports(Question *question, Arena *arena)
{
    while (question->stream && rpc_stream_is_ready(question->stream)) {
        ActivityReport *report = NULL;
        const Error *error = rpc_stream_receive(question->stream, arena, (void **)&report);
        if (error || !report) {
            question->is_answered = !error && question->answer.own;
            close_question(question);
        } else if (report->session) {
            APPEND(arena, &question->answer.sessions, report->session);
        } else {
            question->answer.own = report;
        }
    }
}

/* ACTIVITY-1 */
Error *census_take(const Services *services, Arena *arena, const ActivityRequest *request,
                   Census *census)
{
    Runtime *runtime = services->runtime;
    Condition *has_news = NEW(arena, Condition);
    LIST(Question) questions = {0};
    for (NodeId node = 1; node <= kv_node_count(services->kv); node++) {
        if (!kv_is_live(services->kv, node) ||
            (request->process != 0 && process_node(request->process) != node))
            continue;
        RpcStream *stream = rpc_stream_open(runtime, node, &activity_method, request);
        rpc_stream_watch(stream, has_news);
        APPEND(arena, &questions, {stream, .answer.node = node});
    }

    Nanoseconds deadline = runtime_now(runtime) + ANSWER_PATIENCE;
    *census = (Census){0};
    EACH(question, questions) {
        do
            take_reports(question, arena);
        while (question->stream &&
               condition_wait_interruptibly(runtime, has_news, "the reports of nodes", deadline));
        close_question(question);
        if (question->is_answered)
            APPEND(arena, census, question->answer);
    }
    return fiber_check_interruption(runtime, arena);
}

/* NULL if there is none, or its node does not answer. */
static Error *find_session(const Services *services, Arena *arena, const ActivityRequest *request,
                           const ReportedSession **found)
{
    Census census;
    TRY(census_take(services, arena, request, &census));
    bool is_there = census.count > 0 && census.items[0].sessions.count > 0;
    *found = is_there ? census.items[0].sessions.items[0] : NULL;
    return NULL;
}

/* ACTIVITY-10 */
static Error *check_may_signal(Lookup *lookup, const Authority *authority, ObjectId user,
                               bool terminates)
{
    const char *deed = terminates ? "terminate" : "cancel";
    const Object *role = NULL;
    TRY(lookup_id(lookup, user, &role));
    if (role && (role->attributes & ROLE_SUPERUSER) && !authority_is_superuser(authority))
        return error_new(lookup->arena, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                         "must be a superuser to %s superuser %s", deed,
                         terminates ? "process" : "query");
    if (authority_includes(authority, user))
        return NULL;
    return error_new(lookup->arena, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                     "must be a member of the role whose %s",
                     terminates ? "process is being terminated" : "query is being canceled");
}

static Error *await_end(const Services *services, Arena *arena, const ActivityRequest *request,
                        int64_t timeout_ms, bool *has_ended)
{
    Runtime *runtime = services->runtime;
    Nanoseconds start = runtime_now(runtime);
    for (Arena *scratch = arena_create_child(arena);; arena_reset(scratch)) {
        const ReportedSession *target = NULL;
        TRY(find_session(services, scratch, request, &target));
        *has_ended = !target;
        if (*has_ended || (runtime_now(runtime) - start) / MILLISECONDS >= timeout_ms)
            return NULL;
        fiber_sleep_interruptibly(runtime, PAUSE_BETWEEN_LOOKS);
    }
}

/* ACTIVITY-8, ACTIVITY-9 */
Error *census_signal(const Session *sender, Lookup *lookup, SessionSignal signal, bool *has_worked)
{
    const Services *services = sender->services;
    Arena *arena = lookup->arena;
    const Authority *authority = NULL;
    const ReportedSession *target = NULL;
    *has_worked = false;
    TRY(lookup_authority(lookup, lookup->identity->role, &authority));
    ActivityRequest *search = census_request(arena, sender, authority);
    search->process = (uint32_t)signal.process;
    if (signal.process > 0)
        TRY(find_session(services, arena, search, &target));
    if (!target)
        return NULL;
    TRY(check_may_signal(lookup, authority, target->user, signal.terminates));

    SignalRequest request = SIGNAL_REQUEST__INIT;
    request.process = search->process;
    request.user = target->user;
    request.terminates = signal.terminates;
    SignalResponse *response = NULL;
    TRY(rpc_call_interruptibly(services->runtime, arena, process_node(request.process),
                               &signal_method, &request, (void **)&response));
    *has_worked = response->was_found;
    if (*has_worked && signal.timeout_ms > 0)
        TRY(await_end(services, arena, search, signal.timeout_ms, has_worked));
    return fiber_check_interruption(services->runtime, arena);
}
