#include "fuzz/campaign/remote.h"

#include <poll.h>
#include <string.h>
#include <sys/mman.h>

#include "fuzz/generate/sql_call.h"
#include "harness/conform/interrupt.h"
#include "harness/conform/probe.h"
#include "harness/conform/remote_answer.h"
#include "harness/script/clock.h"
#include "harness/script/words.h"
#include "harness/trace/display.h"
#include "sql/expr/function_table.h"

enum {
    MOST_OBJECTS = 64,
    NAME_BYTES = 64,
    EVICTION_MILLISECONDS = 3000,
    EVICTION_STEP_MILLISECONDS = 5,
    MOST_FUNCTIONS_NAMED = 8,
};

/* What a worker may have made, in memory that outlives it. */
typedef struct Tenancy {
    struct {
        CaseObjectKind kind;
        char name[NAME_BYTES];
    } objects[MOST_OBJECTS];
    size_t object_count;
    bool has_lost_target;
} Tenancy;

struct Berth {
    Remote *remote;
    Site *site;
    Tenancy *tenancy;
};

static Error *add_berth(Arena *arena, Remote *remote)
{
    Site *site = NULL;
    TRY(site_open(arena, &remote->target, &site));
    site_hang_up(site);
    Tenancy *tenancy =
        mmap(NULL, sizeof *tenancy, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ASSERT(tenancy != MAP_FAILED);
    APPEND(arena, &remote->berths,
           arena_copy(arena, &(Berth){remote, site, tenancy}, sizeof(Berth)));
    return NULL;
}

static Error *probe_needs(Arena *arena, Remote *remote, Site *site)
{
    Needs needs;
    TRY(needs_read(arena, &needs));
    TextList names = repertoire_needs(arena);
    Examiner *examiner = examiner_create(arena, site, remote->isolation);
    (void)needs_probe(&needs, site, examiner, names);
    examiner_close(examiner);
    if (examiner_loss(examiner))
        return error_new(arena, SQLSTATE_CONNECTION_FAILURE,
                         "the target did not outlive a probe: %s",
                         examiner_loss(examiner)->message);
    (void)site_clear(site, arena);

    TextList lacking = {0};
    EACH(name, names) {
        if (!needs_are_met(&needs, *name))
            APPEND(arena, &lacking, *name);
    }
    remote->repertoire = repertoire_without(arena, lacking);
    return NULL;
}

/* ENGINE-3: only the name and the types are at stake, so any other error is left for a run to meet.
 */
static Error *probe_function(Arena *arena, SqlLimits *limits, Site *site, RemoteSession *session,
                             const Function *function)
{
    const char *sql =
        arena_format(arena, "SELECT 1 WHERE %s IS NULL", sql_call_on_nulls(arena, function));
    RemoteAnswer answer = remote_answer_ask(arena, site_venue(site), session, sql);
    if (answer.incident || error_is(answer.error, SQLSTATE_UNDEFINED_FUNCTION) ||
        error_is(answer.error, SQLSTATE_FEATURE_NOT_SUPPORTED))
        APPEND(arena, &limits->lacking_functions, function);
    return answer.incident ? site_recover(site, arena) : NULL;
}

static Error *probe_functions(Arena *arena, SqlLimits *limits, Site *site)
{
    RemoteSession *session = remote_session_create(arena, site_venue(site), NULL, NULL);
    Error *error = NULL;
    for (const FunctionFamily *const *family = function_families; *family; family++) {
        for (size_t i = 0; i < (*family)->count && !error && !interrupt_is_pending(); i++) {
            if (sql_may_call(limits, &(*family)->functions[i]))
                error = probe_function(arena, limits, site, session, &(*family)->functions[i]);
        }
    }
    remote_session_close(session);
    return error;
}

/* ENGINE-2 */
Error *remote_open(Arena *arena, Remote *remote, size_t job_count)
{
    do
        TRY(add_berth(arena, remote));
    while (remote->berths.count < job_count && !interrupt_is_pending());
    Site *site = remote->berths.items[0]->site;
    TRY(probe_needs(arena, remote, site));
    TRY(probe_functions(arena, &remote->repertoire.limits, site));
    site_hang_up(site);
    return NULL;
}

Error *remote_close(Arena *arena, Remote *remote)
{
    Buffer left = {.arena = arena};
    EACH(berth, remote->berths) {
        const Error *error = site_close((*berth)->site, arena);
        if (error)
            buffer_format(&left, "%s%s", left.size > 0 ? "\n" : "", error->message);
        (void)munmap((*berth)->tenancy, sizeof(Tenancy));
    }
    remote->berths.count = 0;
    return left.size > 0 ? error_new(arena, SQLSTATE_OBJECT_IN_USE, "%s", buffer_text(&left))
                         : NULL;
}

const char *remote_description(Arena *arena, const Remote *remote)
{
    const Site *site = remote->berths.items[0]->site;
    Buffer out = {.arena = arena};
    buffer_format(&out, "target: %s (version %s), in %s\n", remote->target.printable,
                  *site_version(site) ? site_version(site) : "unknown", site_description(site));
    TextList lacking = LIST_COPY(arena, remote->repertoire.lacking);
    FunctionList functions = remote->repertoire.limits.lacking_functions;
    for (size_t i = 0; i < MIN(functions.count, MOST_FUNCTIONS_NAMED); i++)
        APPEND(arena, &lacking, sql_call_on_nulls(arena, functions.items[i]));
    if (functions.count > MOST_FUNCTIONS_NAMED)
        APPEND(
            arena, &lacking,
            arena_format(arena, "and %zu more functions", functions.count - MOST_FUNCTIONS_NAMED));
    EACH(name, lacking)
        buffer_format(&out, "%s%s%s", name == lacking.items ? "it lacks: " : ", ", *name,
                      name == &LAST(lacking) ? "\n" : "");
    return text_for_report(arena, buffer_text(&out));
}

/* It must fit on a line of comment. */
const char *remote_printable_url(Arena *arena, const Remote *remote)
{
    char *url = arena_copy_text(arena, remote->target.printable);
    for (char *next = url; (next = strpbrk(next, "\r\n"));)
        *next = ' ';
    Buffer word = {.arena = arena};
    append_shell_word(&word, url);
    return buffer_text(&word);
}

const char *remote_conform_options(Arena *arena, const Remote *remote)
{
    bool is_usual = remote->isolation == ISOLATION_SERIALIZABLE;
    return arena_format(arena, "%s%s --timeout %u", is_usual ? "" : " --isolation ",
                        is_usual ? "" : isolation_names().items[remote->isolation],
                        remote->target.timeout_seconds);
}

/* A worker ignores the signals that end a campaign. This one takes SIGTERM as notice to leave. */
Comparer *berth_enter(Arena *arena, Berth *berth, const Section *section)
{
    (void)signal(SIGTERM, SIG_DFL);
    interrupts_defer();
    Tenancy *tenancy = berth->tenancy;
    ASSERT(section->objects.count <= MOST_OBJECTS);
    EACH(object, section->objects) {
        tenancy->objects[tenancy->object_count].kind = object->kind;
        (void)snprintf(tenancy->objects[tenancy->object_count].name, NAME_BYTES, "%s",
                       object->name);
        tenancy->object_count++;
    }
    return comparer_create(arena, berth->site, berth->remote->isolation);
}

void berth_leave(Berth *berth, Comparer *comparer)
{
    if (comparer_close(comparer))
        berth->tenancy->object_count = 0;
    berth->tenancy->has_lost_target = comparer_has_lost_target(comparer);
    site_hang_up(berth->site);
}

void berth_evict(Worker *worker)
{
    if (!worker_has_ended(worker))
        (void)kill(worker->process, SIGTERM);
    uint64_t deadline_ms = clock_real_milliseconds() + EVICTION_MILLISECONDS;
    while (!worker_has_ended(worker) && clock_real_milliseconds() < deadline_ms)
        poll(NULL, 0, EVICTION_STEP_MILLISECONDS);
    worker_stop(worker);
}

void berth_take_back(Berth *berth)
{
    Tenancy *tenancy = berth->tenancy;
    for (size_t i = 0; i < tenancy->object_count; i++)
        site_expect(berth->site, (CaseObject){tenancy->objects[i].kind, tenancy->objects[i].name});
    site_abandon(berth->site);
    berth->remote->is_lost |= tenancy->has_lost_target;
    tenancy->object_count = 0;
    tenancy->has_lost_target = false;
}
