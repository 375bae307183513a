#include "harness/vectors/own_adapter.h"

#include "base/random.h"
#include "harness/script/words.h"
#include "harness/vectors/families.h"
#include "harness/vectors/vector_file.h"
#include "host/sim/simulator.h"

typedef struct FlowQuestion {
    const json_t *request;
    Error *(*work)(Question *question, const FlowContext *flow, json_t *answer);
    json_t *answer;
} FlowQuestion;

static Error *answer_in_fiber(Runtime *runtime, void *argument)
{
    const FlowQuestion *asked = argument;
    FlowContext flow = {.runtime = runtime,
                        .arena = arena_create(runtime_heap(runtime)),
                        .evaluation = &default_context,
                        .flow_id = 1};
    flow_open_memory(&flow, (MemorySettings){0});
    return asked->work(&(Question){flow.arena, .request = asked->request}, &flow, asked->answer);
}

static Error *answer_on_node(Arena *arena, FlowQuestion asked, uint64_t seed)
{
    Simulator *simulator = simulator_create(&(SimulatorOptions){.seed = seed, .node_count = 1});
    Error *error = simulator_run(simulator, arena, 1, 1, answer_in_fiber, &asked);
    simulator_destroy(simulator);
    return error;
}

static Error *answer_family(Arena *arena, const json_t *request, uint64_t seed, json_t *answer)
{
    Question question = {arena, .request = request};
    if (json_integer_value(json_object_get(request, "protocol")) != VECTOR_PROTOCOL)
        return error_unsupported(arena, "a protocol other than %d", VECTOR_PROTOCOL);
    Family family =
        question_choice(&question, json_object_get(request, "family"), NAMES_OF(family_names));
    TRY(question.problem);
    if (family == FAMILY_RECOMMENDATION)
        return answer_recommendation(&question, answer);
    if (family == FAMILY_PARTITIONS)
        return answer_partitions(&question, answer);
    FlowQuestion asked = {request, family == FAMILY_ROUTERS ? answer_routers : answer_processors,
                          answer};
    return answer_on_node(arena, asked, seed);
}

json_t *own_adapter_answer(Arena *arena, const json_t *request, uint64_t seed)
{
    json_t *id = json_object_get(request, "id");
    json_t *answer = json_pack("{sO*}", "id", id);
    const Error *error =
        answer_family(arena, request, random_mix(seed, json_integer_value(id)), answer);
    if (!error)
        return answer;
    json_decref(answer);
    if (error_is(error, SQLSTATE_FEATURE_NOT_SUPPORTED))
        return json_pack("{sO* ss}", "id", id, "unsupported", error->message);
    return json_pack("{sO* ss so*}", "id", id, "error", error->sqlstate, "message",
                     json_string(error->message));
}
