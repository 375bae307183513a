#include "server/session/activity.h"

#include <string.h>

#include "server/session/block.h"
#include "sql/parse/ddl.h"
#include "sql/types/text.h"

enum {
    SERIAL_BITS = 20,
    SERIAL_MASK = (1 << SERIAL_BITS) - 1,
};

struct SessionRegister {
    const Services *services;
    int64_t started;
    uint32_t last_serial;
    TAILQ_HEAD(, Session) open; /* oldest first */
};

const RpcMethod activity_method = {"report-activity", &activity_request__descriptor,
                                   &activity_report__descriptor};
const RpcMethod signal_method = {"signal-session", &signal_request__descriptor,
                                 &signal_response__descriptor};

static const Error terminated = {.sqlstate = SQLSTATE_ADMIN_SHUTDOWN,
                                 .message = "terminating connection due to administrator command"};

static Session *find_process(const SessionRegister *sessions, uint32_t process)
{
    Session *session = NULL;
    TAILQ_FOREACH(session, &sessions->open, activity.siblings) {
        if (session->activity.client.process == process)
            return session;
    }
    return NULL;
}

/* ACTIVITY-7 */
uint32_t process_take(SessionRegister *sessions)
{
    uint32_t node_part = runtime_node(sessions->services->runtime) << SERIAL_BITS;
    for (;;) {
        uint32_t process = node_part | (++sessions->last_serial & SERIAL_MASK);
        if (!find_process(sessions, process))
            return process;
    }
}

NodeId process_node(uint32_t process)
{
    return process >> SERIAL_BITS;
}

void activity_open(Session *session, SessionClient client)
{
    SessionRegister *sessions = session->services->sessions;
    int64_t now = context_read_clock(session->services->runtime);
    session->activity =
        (Activity){client, .is_listed = !client.end, .started = now, .call_ended = now};
    TAILQ_INSERT_TAIL(&sessions->open, session, activity.siblings);
}

void activity_close(Session *session)
{
    TAILQ_REMOVE(&session->services->sessions->open, session, activity.siblings);
}

/* Its start, with no blanks around it and no character cut in two. */
static Bytes shown_part(Bytes text)
{
    while (text.size > 0 && text.data[0] <= ' ')
        text = (Bytes){text.data + 1, text.size - 1};
    while (text.size > 0 && text.data[text.size - 1] <= ' ')
        text.size--;
    return text_clip(text, SHOWN_STATEMENT_BYTES);
}

/* ACTIVITY-6: a password is never copied here, so no reader can be shown it. */
void activity_note_statement(Session *session, const Statement *statement)
{
    if (!statement)
        return;
    bool has_password = statement->ddl && statement->ddl->options.password;
    Bytes text = has_password ? bytes_of_text(statement->ddl->tag) : shown_part(statement->text);
    memcpy(session->activity.statement, text.data, text.size);
    session->activity.statement[text.size] = '\0';
    session->activity.statement_started = context_read_clock(session->services->runtime);
}

Error *activity_start_call(const Session *session, Arena *arena)
{
    return session->activity.is_terminated ? error_copy(arena, &terminated) : NULL;
}

static void give_up_transaction(Session *session)
{
    block_roll_back(session);
    locks_release(session->locks, false);
}

Error *activity_end_call(Session *session, Arena *arena, Error *error)
{
    session->activity.call_ended = context_read_clock(session->services->runtime);
    if (!session->activity.is_terminated)
        return error;
    give_up_transaction(session);
    return error_is(error, SQLSTATE_QUERY_CANCELED) ? error_copy(arena, &terminated) : error;
}

static bool is_in_call(const Session *session)
{
    return session->cancellation.runtime != NULL;
}

/* ACTIVITY-9 */
static void terminate(Session *session)
{
    Activity *activity = &session->activity;
    if (activity->client.end) {
        activity->client.end(activity->client.context, &terminated);
        return;
    }
    activity->is_terminated = true;
    if (is_in_call(session))
        session_cancel(session);
    else
        give_up_transaction(session);
}

static bool is_shown(const Session *session)
{
    return session->activity.is_listed && (!session->activity.is_terminated || is_in_call(session));
}

static Error *serve_signal(void *service, Arena *arena, const void *message, void *reply)
{
    (void)arena;
    const SignalRequest *request = message;
    SignalResponse *response = reply;
    Session *session = find_process(service, request->process);
    response->was_found = session && is_shown(session) &&
                          session->block.settings.identity.login_user == request->user;
    if (response->was_found && request->terminates)
        terminate(session);
    else if (response->was_found)
        session_cancel(session);
    return NULL;
}

static const char *state_of(const Session *session)
{
    static const char *const idle_states[] = {
        [TRANSACTION_IDLE] = "idle",
        [TRANSACTION_OPEN] = "idle in transaction",
        [TRANSACTION_FAILED] = "idle in transaction (aborted)",
    };
    return is_in_call(session) ? "active" : idle_states[session->block.status];
}

static void add_plans(Arena *arena, const Session *session, SessionDetails *details)
{
    CacheEntryList entries = query_cache_list(session->cache, arena);
    EACH(entry, entries) {
        ReportedPlan *plan = NEW_MESSAGE(arena, reported_plan);
        plan->statement = (char *)bytes_to_text(arena, shown_part(cache_entry_text(*entry)));
        plan->hits = (*entry)->hit_count;
        plan->bytes = arena_size((*entry)->arena);
        MESSAGE_APPEND(arena, details, plans, plan);
    }
}

static SessionDetails *details_of(Arena *arena, const Session *session, bool wants_plans)
{
    const Activity *activity = &session->activity;
    bool is_active = is_in_call(session);
    SessionDetails *details = NEW_MESSAGE(arena, session_details);
    details->client = (char *)(activity->client.address ? activity->client.address : "");
    details->state = (char *)state_of(session);
    details->statement = (char *)activity->statement;
    details->started = activity->started;
    if (is_active || session->block.status != TRANSACTION_IDLE)
        details->transaction_started = session->block.start;
    details->statement_started = activity->statement_started;
    details->state_changed = is_active ? session->text_start : activity->call_ended;
    if (wants_plans)
        add_plans(arena, session, details);
    return details;
}

static ProtobufCBinaryData transaction_field(Arena *arena, TransactionId id)
{
    return bytes_to_field(bytes_copy(arena, (Bytes){id.bytes, sizeof id.bytes}));
}

/* It borrows from the session. ACTIVITY-6: what the viewer may not see never leaves the node. */
static ReportedSession *report_session(Arena *arena, const Session *session,
                                       const ActivityRequest *request)
{
    const Settings *settings = &session->block.settings;
    const char *application = settings_text(settings, "application_name");
    ReportedSession *report = NEW_MESSAGE(arena, reported_session);
    report->process = session->activity.client.process;
    report->user = settings->identity.login_user;
    report->database = settings->identity.database;
    report->application = (char *)(application ? application : "");
    if (session->transaction)
        report->transaction = transaction_field(arena, transaction_id(session->transaction));
    if (request->is_superuser || request->viewer_role == report->user ||
        request->viewer_process == report->process)
        report->details = details_of(arena, session, request->wants_plans);
    return report;
}

static void add_flows(Arena *arena, const FlowService *service, ActivityReport *report)
{
    FlowSummaryList flows = flow_service_list(service, arena);
    EACH(flow, flows) {
        ReportedFlow *reported = NEW_MESSAGE(arena, reported_flow);
        reported->id = flow->id;
        reported->transaction = transaction_field(arena, flow->transaction);
        reported->gateway = flow->gateway;
        reported->inbound_streams = (uint32_t)flow->inbox_count;
        reported->outbound_streams = (uint32_t)flow->outbox_count;
        reported->memory_bytes = flow->memory_bytes;
        reported->spilled_bytes = flow->spilled_bytes;
        reported->is_cancelled = flow->is_cancelled;
        MESSAGE_APPEND(arena, report, flows, reported);
    }
}

/* Nothing yields after the request has come, so the reports are all of one moment. */
static Error *serve_activity(void *service, Arena *arena, RpcStream *stream)
{
    const SessionRegister *sessions = service;
    ActivityRequest *request = NULL;
    TRY(rpc_stream_receive(stream, arena, (void **)&request));
    if (!request)
        return NULL;
    ActivityReport *own = NEW_MESSAGE(arena, activity_report);
    own->started = sessions->started;
    if (request->wants_flows)
        add_flows(arena, sessions->services->flows, own);
    rpc_stream_send(stream, own);

    Arena *scratch = arena_create_child(arena);
    const Session *session = NULL;
    TAILQ_FOREACH(session, &sessions->open, activity.siblings) {
        if (!is_shown(session) ||
            (request->process != 0 && request->process != session->activity.client.process))
            continue;
        ActivityReport report = ACTIVITY_REPORT__INIT;
        report.session = report_session(scratch, session, request);
        rpc_stream_send(stream, &report);
        arena_reset(scratch);
    }
    return NULL;
}

SessionRegister *session_register_start(const Services *services, Arena *arena)
{
    SessionRegister *sessions = NEW(arena, SessionRegister);
    *sessions = (SessionRegister){services, .started = context_read_clock(services->runtime)};
    TAILQ_INIT(&sessions->open);
    rpc_serve_stream(services->runtime, &activity_method, serve_activity, sessions);
    rpc_serve(services->runtime, &signal_method, serve_signal, sessions);
    return sessions;
}
