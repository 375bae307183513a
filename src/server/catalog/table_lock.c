#include "server/catalog/table_lock.h"

#include <sys/queue.h>

#include "base/map.h"
#include "runtime/event.h"
#include "runtime/fiber.h"
#include "runtime/rpc.h"

/* Bounds every wait that could be part of a cycle. */
#define LOCK_PATIENCE (1 * SECONDS)

static const RpcMethod lock_method = {"lock-tables", &lock_request__descriptor,
                                      &lock_response__descriptor};

/* The tables that one session writes, or has locked. */
typedef struct Claim {
    NodeId node;
    uint64_t session;
    Map tables; /* of ObjectId, by id */
    LIST_ENTRY(Claim) siblings;
} Claim;

typedef LIST_HEAD(, Claim) Claims;

struct LockTable {
    Runtime *runtime;
    Kv *kv;
    uint64_t last_session;
    Claims writers; /* of this node's sessions */
    Claims lockers; /* of any node's */
    Condition released;
};

struct LockHolder {
    LockTable *locks;
    Arena *arena; /* until the next release */
    Claim writes; /* among the node's writers unless empty */
    Map locked;
    LIST(RpcStream *) streams;
    Arena *remembered_arena;
    ObjectIdList remembered;
};

static bool has_table(const Map *tables, ObjectId table)
{
    return map_get(tables, object_id_bytes(&table)) != NULL;
}

static void add_table(Map *tables, ObjectId table)
{
    map_put(tables, object_id_bytes(&table), arena_copy(tables->arena, &table, sizeof table));
}

static bool is_claimed_by_another(const Claims *claims, const Claim *own, ObjectId table)
{
    const Claim *claim = NULL;
    LIST_FOREACH(claim, claims, siblings) {
        bool is_own = claim->node == own->node && claim->session == own->session;
        if (!is_own && has_table(&claim->tables, table))
            return true;
    }
    return false;
}

static void release_claim(LockTable *locks, Claim *claim)
{
    LIST_REMOVE(claim, siblings);
    condition_broadcast(locks->runtime, &locks->released);
}

/* False if the deadline passed first, or the fiber was interrupted. */
static bool await_release(LockTable *locks, const Claims *claims, const Claim *own, ObjectId table,
                          Nanoseconds deadline)
{
    while (is_claimed_by_another(claims, own, table))
        if (!condition_wait_interruptibly(locks->runtime, &locks->released, "a table's lock",
                                          deadline))
            return false;
    return true;
}

/* LOCK-2, LOCK-4 */
static Error *serve_lock(void *service, Arena *arena, RpcStream *stream)
{
    LockTable *locks = service;
    void *message = NULL;
    TRY(rpc_stream_receive(stream, arena, &message));
    const LockRequest *request = message;
    if (!request)
        return NULL;
    Claim claim = {request->node, request->session, .tables = {.arena = arena}};
    for (size_t i = 0; i < request->n_tables; i++)
        add_table(&claim.tables, request->tables[i]);
    LIST_INSERT_HEAD(&locks->lockers, &claim, siblings);

    Nanoseconds deadline = runtime_now(locks->runtime) + LOCK_PATIENCE;
    for (size_t i = 0; i < request->n_tables; i++)
        if (!await_release(locks, &locks->writers, &claim, request->tables[i], deadline))
            break;
    rpc_stream_send(stream, NEW_MESSAGE(arena, lock_response));
    Error *error = rpc_stream_receive(stream, arena, &message);
    release_claim(locks, &claim);
    return error;
}

LockTable *lock_table_start(Runtime *runtime, Arena *arena, Kv *kv)
{
    LockTable *locks = NEW(arena, LockTable);
    *locks = (LockTable){runtime, kv, .last_session = (uint64_t)runtime_run_number(runtime) << 40};
    rpc_serve_stream(runtime, &lock_method, serve_lock, locks);
    return locks;
}

bool lock_table_is_empty(const LockTable *locks)
{
    return LIST_EMPTY(&locks->writers) && LIST_EMPTY(&locks->lockers);
}

static void clear_holder(LockHolder *holder)
{
    arena_reset(holder->arena);
    holder->writes.tables = holder->locked = (Map){.arena = holder->arena};
    holder->streams = (__typeof__(holder->streams)){0};
}

LockHolder *lock_holder_create(LockTable *locks, Arena *arena)
{
    LockHolder *holder = NEW(arena, LockHolder);
    holder->locks = locks;
    holder->arena = arena_create_child(arena);
    holder->remembered_arena = arena_create_child(arena);
    holder->writes =
        (Claim){.node = runtime_node(locks->runtime), .session = ++locks->last_session};
    clear_holder(holder);
    return holder;
}

/* LOCK-3 */
Error *locks_admit_writer(LockHolder *holder, Arena *arena, ObjectId table, bool has_written,
                          bool *has_waited)
{
    LockTable *locks = holder->locks;
    Claim *writes = &holder->writes;
    *has_waited = false;
    if (has_table(&writes->tables, table))
        return NULL;
    if (is_claimed_by_another(&locks->lockers, writes, table)) {
        EVENT(locks->runtime, "writer-held-back", NUMBER_FIELD("table", table));
        bool may_be_awaited = has_written || holder->streams.count > 0;
        Nanoseconds deadline =
            may_be_awaited ? runtime_now(locks->runtime) + LOCK_PATIENCE : NO_DEADLINE;
        *has_waited = true;
        bool is_released = await_release(locks, &locks->lockers, writes, table, deadline);
        TRY(fiber_check_interruption(locks->runtime, arena));
        if (!is_released)
            return error_new(arena, SQLSTATE_SERIALIZATION_FAILURE,
                             "could not serialize access: a schema change has locked the table");
    }
    if (writes->tables.entries.count == 0)
        LIST_INSERT_HEAD(&locks->writers, writes, siblings);
    add_table(&writes->tables, table);
    return NULL;
}

bool locks_acquire(LockHolder *holder, ObjectIdList tables)
{
    LockTable *locks = holder->locks;
    LockRequest *request = NEW_MESSAGE(holder->arena, lock_request);
    request->node = holder->writes.node;
    request->session = holder->writes.session;
    EACH(table, tables) {
        if (!has_table(&holder->locked, *table))
            MESSAGE_APPEND(holder->arena, request, tables, *table);
        add_table(&holder->locked, *table);
    }
    if (request->n_tables == 0)
        return false;

    size_t first = holder->streams.count;
    for (NodeId node = 1; node <= kv_node_count(locks->kv); node++) {
        if (!kv_is_live(locks->kv, node))
            continue;
        APPEND(holder->arena, &holder->streams,
               rpc_stream_open(locks->runtime, node, &lock_method, request));
    }
    size_t granted = 0;
    for (size_t i = first; i < holder->streams.count; i++)
        granted += !rpc_stream_await(holder->streams.items[i], holder->arena) &&
                   !rpc_stream_receive(holder->streams.items[i], holder->arena, &(void *){0});
    EVENT(locks->runtime, "tables-locked", NUMBER_FIELD("tables", request->n_tables),
          NUMBER_FIELD("nodes", granted));
    return true;
}

/* LOCK-5 */
void locks_release(LockHolder *holder, bool came_too_late)
{
    LockTable *locks = holder->locks;
    EACH(entry, holder->locked.entries)
        if (came_too_late)
            APPEND(holder->remembered_arena, &holder->remembered, *(const ObjectId *)entry->value);
    EACH(stream, holder->streams)
        rpc_stream_close(*stream);
    if (holder->writes.tables.entries.count > 0)
        release_claim(locks, &holder->writes);
    clear_holder(holder);
}

LockMark locks_mark(const LockHolder *holder)
{
    return (LockMark){holder->writes.tables.entries.count, holder->locked.entries.count,
                      holder->streams.count};
}

static void keep_first_tables(Map *tables, size_t count)
{
    if (count >= tables->entries.count)
        return;
    Map kept = {.arena = tables->arena};
    for (size_t i = 0; i < count; i++)
        map_put(&kept, tables->entries.items[i].key, tables->entries.items[i].value);
    *tables = kept;
}

/* SAVEPOINT-6 */
void locks_release_since(LockHolder *holder, LockMark mark)
{
    LockTable *locks = holder->locks;
    while (holder->streams.count > mark.stream_count)
        rpc_stream_close(holder->streams.items[--holder->streams.count]);
    keep_first_tables(&holder->locked, mark.locked_count);
    if (holder->writes.tables.entries.count <= mark.written_count)
        return;
    release_claim(locks, &holder->writes);
    keep_first_tables(&holder->writes.tables, mark.written_count);
    if (mark.written_count > 0)
        LIST_INSERT_HEAD(&locks->writers, &holder->writes, siblings);
}

void locks_acquire_remembered(LockHolder *holder)
{
    if (holder->remembered.count == 0)
        return;
    locks_acquire(holder, holder->remembered);
    arena_reset(holder->remembered_arena);
    holder->remembered = (ObjectIdList){0};
}
