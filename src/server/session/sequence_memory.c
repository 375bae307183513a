#include "server/session/sequence_memory.h"

#include <inttypes.h>

#include "base/map.h"
#include "runtime/message.h"
#include "sql/catalog/keys.h"

typedef enum DeedKind {
    DEED_TAKE,
    DEED_SET,
    DEED_READ,
} DeedKind;

/* One thing that was done to a sequence. */
typedef struct Deed {
    SequenceState state; /* as it left it */
    DeedKind kind;
    ObjectId state_id;
    uint64_t moment; /* at which it was last used */
} Deed;

typedef LIST(Deed) DeedList;

/* A change of the stored state. It is noted before it is sent, and can be sent again. */
typedef struct Exchange {
    ObjectId state_id;
    Bytes expected;
    Bytes wanted;
    DeedList deeds; /* that it stands for */
} Exchange;

typedef struct Trail {
    ObjectId sequence;
    bool has_current; /* these two as of settling */
    int64_t current;
    DeedList deeds;
    size_t used_count;       /* the rest wait for the work that did them to be run again */
    const Exchange *pending; /* whose outcome is not known */
    Buffer stored;           /* as last seen, which is a good guess */
} Trail;

struct SequenceMemory {
    Arena *arena;
    Arena *unsettled;
    Map trails;            /* by sequence */
    LIST(Trail *) touched; /* since settling */
    ObjectId latest;       /* as of settling */
    uint64_t now;
    uint64_t exchange_count;
};

SequenceMemory *sequence_memory_create(Arena *arena)
{
    SequenceMemory *memory = NEW(arena, SequenceMemory);
    *memory = (SequenceMemory){arena, arena_create_child(arena), .trails.arena = arena};
    return memory;
}

uint64_t sequence_memory_now(const SequenceMemory *memory)
{
    return memory->now;
}

void sequence_memory_rewind(SequenceMemory *memory, uint64_t moment)
{
    EACH(item, memory->touched) {
        Trail *trail = *item;
        while (trail->used_count > 0 && trail->deeds.items[trail->used_count - 1].moment > moment)
            trail->used_count--;
    }
    memory->now = moment;
}

/* SEQUENCE-2 */
bool sequence_memory_current(const SequenceMemory *memory, ObjectId sequence, int64_t *value)
{
    const Trail *trail = map_get(&memory->trails, object_id_bytes(&sequence));
    if (!trail)
        return false;
    for (size_t i = trail->used_count; i-- > 0;) {
        const Deed *deed = &trail->deeds.items[i];
        if (deed->kind != DEED_READ && deed->state.is_called) {
            *value = deed->state.last_value;
            return true;
        }
    }
    *value = trail->current;
    return trail->has_current;
}

ObjectId sequence_memory_latest(const SequenceMemory *memory)
{
    ObjectId latest = memory->latest;
    uint64_t moment = 0;
    EACH(item, memory->touched) {
        const Trail *trail = *item;
        size_t end = trail->used_count;
        while (end > 0 && trail->deeds.items[end - 1].kind != DEED_TAKE)
            end--;
        if (end > 0 && trail->deeds.items[end - 1].moment > moment) {
            moment = trail->deeds.items[end - 1].moment;
            latest = trail->sequence;
        }
    }
    return latest;
}

void sequence_memory_settle(SequenceMemory *memory)
{
    if (memory->touched.count == 0)
        return;
    memory->latest = sequence_memory_latest(memory);
    EACH(item, memory->touched) {
        Trail *trail = *item;
        trail->has_current = sequence_memory_current(memory, trail->sequence, &trail->current);
        trail->deeds = (DeedList){0};
        trail->used_count = 0;
        trail->pending = NULL;
    }
    memory->touched.count = 0;
    memory->now = 0;
    arena_reset(memory->unsettled);
}

void sequence_memory_discard(SequenceMemory *memory)
{
    EACH(entry, memory->trails.entries) {
        Trail *trail = entry->value;
        trail->has_current = false;
        trail->deeds.count = trail->used_count = 0;
    }
    memory->latest = NO_OBJECT;
}

static Trail *trail_of(SequenceMemory *memory, ObjectId sequence)
{
    MapEntry *entry = map_entry(&memory->trails, object_id_bytes(&sequence));
    if (!entry->value)
        entry->value = arena_copy(memory->arena, &(Trail){sequence, .stored.arena = memory->arena},
                                  sizeof(Trail));
    EACH(trail, memory->touched) {
        if (*trail == entry->value)
            return *trail;
    }
    APPEND(memory->arena, &memory->touched, entry->value);
    return entry->value;
}

static Error *decode_state(SequenceAccess access, Bytes stored, SequenceState *state)
{
    *state = (SequenceState){.last_value = access.sequence->sequence.first};
    if (stored.size == 0)
        return NULL;
    const SequenceStateSpec *spec =
        message_unpack(access.arena, &sequence_state_spec__descriptor, stored);
    if (!spec)
        return error_new(access.arena, SQLSTATE_DATA_CORRUPTED,
                         "the state of sequence \"%s\" is malformed", access.sequence->name);
    *state = (SequenceState){spec->last_value, spec->is_called};
    return NULL;
}

/* No two exchanges store the same bytes, so one that is repeated can tell that it took effect. */
static Bytes encode_state(SequenceAccess access, SequenceState state)
{
    TransactionId id = transaction_id(access.transaction);
    SequenceStateSpec spec = SEQUENCE_STATE_SPEC__INIT;
    spec.last_value = state.last_value;
    spec.is_called = state.is_called;
    spec.transaction = bytes_to_field((Bytes){id.bytes, sizeof id.bytes});
    spec.exchange = ++access.memory->exchange_count;
    return message_pack(access.memory->unsettled, &spec.base);
}

/* SEQUENCE-2. False if the sequence has run out. */
static bool advance(const SequenceDefinition *sequence, SequenceState *state)
{
    int64_t next = state->last_value;
    if (state->is_called &&
        (__builtin_add_overflow(next, sequence->increment, &next) ||
         (sequence->increment > 0 ? next > sequence->maximum : next < sequence->minimum))) {
        if (!sequence->cycles)
            return false;
        next = sequence->increment > 0 ? sequence->minimum : sequence->maximum;
    }
    *state = (SequenceState){next, true};
    return true;
}

static Error *report_run_out(SequenceAccess access)
{
    const SequenceDefinition *sequence = &access.sequence->sequence;
    bool ascends = sequence->increment > 0;
    return error_new(access.arena, SQLSTATE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED,
                     "nextval: reached %s value of sequence \"%s\" (%" PRId64 ")",
                     ascends ? "maximum" : "minimum", access.sequence->name,
                     ascends ? sequence->maximum : sequence->minimum);
}

static Error *send_exchange(SequenceAccess access, Trail *trail, const Exchange *exchange,
                            Bytes *held)
{
    TRY(transaction_exchange(access.transaction, access.arena,
                             key_for_id(access.arena, KEY_SPACE_COUNTERS, exchange->state_id),
                             exchange->expected, exchange->wanted, held));
    trail->stored.size = 0;
    if (exchange->state_id == access.sequence->sequence.state_id)
        buffer_append(&trail->stored, *held);
    return NULL;
}

static Error *read_afresh(SequenceAccess access, Trail *trail, SequenceState *state)
{
    Bytes held;
    TRY(send_exchange(access, trail, &(Exchange){.state_id = access.sequence->sequence.state_id},
                      &held));
    return decode_state(access, held, state);
}

/* Whichever fiber hears of it first takes its deeds. */
static Error *finish_pending(SequenceAccess access, Trail *trail)
{
    const Exchange *exchange = trail->pending;
    Bytes held;
    TRY(send_exchange(access, trail, exchange, &held));
    if (trail->pending != exchange)
        return NULL;
    trail->pending = NULL;
    if (bytes_equal(held, exchange->wanted)) {
        EACH(deed, exchange->deeds)
            APPEND(access.memory->unsettled, &trail->deeds, *deed);
    }
    return NULL;
}

static void propose(SequenceAccess access, Trail *trail, DeedList deeds)
{
    Arena *arena = access.memory->unsettled;
    Exchange exchange = {LAST(deeds).state_id, bytes_copy(arena, buffer_bytes(&trail->stored)),
                         encode_state(access, LAST(deeds).state), LIST_COPY(arena, deeds)};
    trail->pending = arena_copy(arena, &exchange, sizeof exchange);
}

/* SEQUENCE-5. That it has run out is believed only of a state that has just been read. */
static Error *propose_taking(SequenceAccess access, Trail *trail, Deed deed, size_t count)
{
    const SequenceDefinition *sequence = &access.sequence->sequence;
    DeedList deeds = {0};
    TRY(decode_state(access, buffer_bytes(&trail->stored), &deed.state));
    while (deeds.count < count && advance(sequence, &deed.state))
        APPEND(access.arena, &deeds, deed);
    if (deeds.count > 0) {
        propose(access, trail, deeds);
        return NULL;
    }
    TRY(read_afresh(access, trail, &deed.state));
    return advance(sequence, &deed.state) ? NULL : report_run_out(access);
}

/* Takes one step towards having the deed, and perhaps `count` of its kind. */
static Error *attempt(SequenceAccess access, Trail *trail, Deed deed, size_t count)
{
    if (trail->pending)
        return finish_pending(access, trail);
    if (deed.kind == DEED_TAKE)
        return propose_taking(access, trail, deed, count);
    if (deed.kind == DEED_SET) {
        propose(access, trail, (DeedList){.items = &deed, .count = 1});
        return NULL;
    }
    TRY(read_afresh(access, trail, &deed.state));
    APPEND(access.memory->unsettled, &trail->deeds, deed);
    return NULL;
}

static bool stands_for(const Deed *done, const Deed *wanted)
{
    return done->kind == wanted->kind && done->state_id == wanted->state_id &&
           (done->kind != DEED_SET || (done->state.last_value == wanted->state.last_value &&
                                       done->state.is_called == wanted->state.is_called));
}

/* SEQUENCE-10: work that takes another course the second time forfeits the rest. */
static Error *perform(SequenceAccess access, Trail *trail, Deed wanted, size_t count,
                      SequenceState *state)
{
    wanted.state_id = access.sequence->sequence.state_id;
    while (trail->used_count == trail->deeds.count ||
           !stands_for(&trail->deeds.items[trail->used_count], &wanted)) {
        trail->deeds.count = trail->used_count;
        TRY(attempt(access, trail, wanted, count));
    }
    Deed *deed = &trail->deeds.items[trail->used_count++];
    deed->moment = ++access.memory->now;
    *state = deed->state;
    return NULL;
}

Error *sequence_take(SequenceAccess access, size_t count, int64_t *values)
{
    Trail *trail = trail_of(access.memory, access.sequence->id);
    for (size_t i = 0; i < count; i++) {
        SequenceState state = {0};
        TRY(perform(access, trail, (Deed){.kind = DEED_TAKE}, count - i, &state));
        values[i] = state.last_value;
    }
    return NULL;
}

Error *sequence_set(SequenceAccess access, SequenceState state)
{
    return perform(access, trail_of(access.memory, access.sequence->id),
                   (Deed){state, .kind = DEED_SET}, 1, &state);
}

Error *sequence_read(SequenceAccess access, SequenceState *state)
{
    return perform(access, trail_of(access.memory, access.sequence->id), (Deed){.kind = DEED_READ},
                   1, state);
}
