#include "harness/script/joining.h"

#include <string.h>

#include "kv/txn/survey.h"
#include "runtime/rpc.h"

#define PAUSE_BETWEEN_ATTEMPTS (250 * MILLISECONDS)

enum {
    RESTARTS_PER_NEW_ADDRESS = 3, /* on average */
};

typedef struct Applicant {
    NodeId sponsor;
    Nanoseconds earliest;
    uint32_t port;   /* of its address */
    Bytes roster;    /* empty until it is admitted */
    bool has_roster; /* in its store */
} Applicant;

struct Joining {
    Arena *arena;
    Simulator *simulator;
    uint32_t founder_count;
    uint32_t node_count;
    Applicant *nodes; /* by node, the founders too */
};

static const RpcMethod join_method = {"join", &roster_entry__descriptor, &roster_image__descriptor};

Joining *joining_create(Arena *arena, Simulator *simulator, const SimulatorOptions *options)
{
    Joining *joining = NEW(arena, Joining);
    *joining =
        (Joining){arena, simulator, options->node_count, options->node_count,
                  NEW_ARRAY(arena, Applicant, options->node_count + options->spare_count + 1)};
    return joining;
}

void joining_add_node(Joining *joining, Application application)
{
    joining->nodes[++joining->node_count] =
        (Applicant){application.sponsor ? application.sponsor : 1,
                    .earliest = simulator_now(joining->simulator) + application.delay};
    simulator_add_node(joining->simulator);
}

bool joining_is_waiting(const Joining *joining, NodeId node)
{
    return node > joining->founder_count && joining->nodes[node].roster.size == 0;
}

static char *address_of(const Joining *joining, Arena *arena, NodeId node)
{
    return arena_format(arena, "n%u:%u", node, joining->nodes[node].port);
}

static Error *serve_join(void *node, Arena *arena, const void *message, void *reply)
{
    const RosterEntry *request = message;
    Admission admission;
    TRY(node_admit(node, arena, bytes_of_field(request->token), request->address, &admission));
    *(RosterImage *)reply =
        *(RosterImage *)message_unpack(arena, &roster_image__descriptor, admission.roster);
    return NULL;
}

/* TEST-90: a machine's id is fixed, so it asks only once the one before it has its own. */
static void await_admission(Joining *joining, Runtime *runtime, Arena *arena)
{
    NodeId self = runtime_node(runtime);
    Applicant *applicant = &joining->nodes[self];
    fiber_sleep(runtime, MAX(applicant->earliest - simulator_now(joining->simulator), 0));
    while (joining_is_waiting(joining, self - 1))
        fiber_sleep(runtime, PAUSE_BETWEEN_ATTEMPTS);

    RosterEntry request = ROSTER_ENTRY__INIT;
    request.address = address_of(joining, arena, self);
    request.token = bytes_to_field(bytes_of_text(arena_format(arena, "token of n%u", self)));
    RosterImage *response = NULL;
    while (
        rpc_call(runtime, arena, applicant->sponsor, &join_method, &request, (void **)&response)) {
        applicant->sponsor = applicant->sponsor % (self - 1) + 1;
        fiber_sleep(runtime, PAUSE_BETWEEN_ATTEMPTS);
    }
    ASSERT(response->n_nodes == self);
    applicant->roster = message_pack(joining->arena, &response->base);
}

/* TEST-91 */
Node *joining_start_node(Joining *joining, Runtime *runtime, Boot boot)
{
    NodeId self = runtime_node(runtime);
    Applicant *applicant = &joining->nodes[self];
    Arena *arena = arena_create(runtime_heap(runtime));
    applicant->has_roster &= boot == BOOT_AGAIN;
    if (runtime_run_number(runtime) > 1)
        applicant->port += runtime_choose(runtime, "new-address", RESTARTS_PER_NEW_ADDRESS) == 0;
    if (joining_is_waiting(joining, self))
        await_admission(joining, runtime, arena);

    NodeOrigin origin = {.address = address_of(joining, arena, self)};
    if (!applicant->has_roster)
        origin = (NodeOrigin){origin.address, joining->founder_count, boot == BOOT_FOUNDING,
                              .balances = true, applicant->roster};
    Node *node = node_start(runtime, &origin);
    rpc_serve(runtime, &join_method, serve_join, node);
    arena_destroy(arena);

    /* A node that has crashed runs on until it yields, but its store has kept nothing. */
    applicant->has_roster |= simulator_node_state(joining->simulator, self) != NODE_DOWN;
    return node;
}

bool joining_knows_all(const Joining *joining, Arena *arena, NodeId id, const Node *node)
{
    NodeSurveyList peers = kv_survey_nodes(node_kv(node), arena);
    EACH(peer, peers) {
        const char *address = address_of(joining, arena, peer->id);
        const char *told = simulator_address_known_to(joining->simulator, id, peer->id);
        if (strcmp(peer->address, address) != 0 || (peer->id != id && strcmp(told, address) != 0))
            return false;
    }
    return peers.count == joining->node_count;
}
