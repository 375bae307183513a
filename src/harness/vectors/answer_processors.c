/* Processors, by dist/exec, from the specs that a gateway would send. */
#include "dist/exec/processors.h"
#include "harness/script/words.h"
#include "harness/vectors/families.h"
#include "runtime/message.h"
#include "sql/expr/window.h"
#include "sql/parse/join_kind.h"
#include "sql/types/encoding.h"

/* One processor of the request, whose inputs have been built. */
typedef struct Reading {
    Question *question;
    Arena *arena;
    const json_t *object;
    SourceList inputs;
} Reading;

#define READ_COLUMNS(reading, object, name, message, field)                                        \
    do {                                                                                           \
        IndexList read = question_columns((reading)->question, object, name);                      \
        (message)->field = read.items;                                                             \
        (message)->n_##field = read.count;                                                         \
    } while (0)

#define READ_ORDERING(reading, object, message)                                                    \
    do {                                                                                           \
        Ordering read = question_ordering((reading)->question, object, "ordering");                \
        (message)->ordering = ordering_to_spec((reading)->arena, read);                            \
        (message)->n_ordering = read.count;                                                        \
    } while (0)

static ExprSpec *read_expression(const Reading *reading, TypeIdList columns, const json_t *value)
{
    if (!value)
        return NULL;
    return expr_to_spec(reading->arena, question_expression(reading->question, columns, value));
}

static void read_noop(const Reading *reading, CoreSpec *core)
{
    core->noop = NEW_MESSAGE(reading->arena, noop_spec);
}

static void read_union_all(const Reading *reading, CoreSpec *core)
{
    core->union_all = NEW_MESSAGE(reading->arena, union_all_spec);
}

static void read_sorter(const Reading *reading, CoreSpec *core)
{
    core->sorter = NEW_MESSAGE(reading->arena, sorter_spec);
    READ_ORDERING(reading, reading->object, core->sorter);
    core->sorter->presorted = question_count(reading->question, reading->object, "presorted");
}

static void read_distinct(const Reading *reading, CoreSpec *core)
{
    core->distinct = NEW_MESSAGE(reading->arena, distinct_spec);
    READ_COLUMNS(reading, reading->object, "keys", core->distinct, keys);
    READ_COLUMNS(reading, reading->object, "presorted", core->distinct, presorted);
}

/* A limiter's spec always has both counts, and a null one is none. */
static ExprSpec *read_row_count(const Reading *reading, const char *name)
{
    const json_t *given = json_object_get(reading->object, name);
    json_t *none = json_pack("[ssn]", "constant", "bigint");
    ExprSpec *count = read_expression(reading, (TypeIdList){0}, given ? given : none);
    json_decref(none);
    return count;
}

static void read_limiter(const Reading *reading, CoreSpec *core)
{
    core->limiter = NEW_MESSAGE(reading->arena, limiter_spec);
    core->limiter->offset = read_row_count(reading, "skip");
    core->limiter->limit = read_row_count(reading, "count");
    READ_COLUMNS(reading, reading->object, "ties", core->limiter, tie_columns);
}

static void read_set_operation(const Reading *reading, CoreSpec *core)
{
    static const char *const names[] = {"intersect", "except"};
    SetOperationSpec *spec = core->set_operation = NEW_MESSAGE(reading->arena, set_operation_spec);
    spec->is_except = (int)question_choice(
        reading->question, json_object_get(reading->object, "operator"), NAMES_OF(names));
    spec->is_all = question_flag(reading->question, reading->object, "all");
}

static JoinSpec *read_join(const Reading *reading)
{
    const json_t *object = reading->object;
    TextList kinds = {0};
    for (JoinKind kind = 0; kind < JOIN_KIND_COUNT; kind++)
        APPEND(reading->arena, &kinds, join_traits[kind].name);
    TypeIdList columns = {0};
    EACH(input, reading->inputs) {
        EACH(type, (*input)->types)
            APPEND(reading->arena, &columns, *type);
    }
    JoinSpec *join = NEW_MESSAGE(reading->arena, join_spec);
    join->kind = question_choice(reading->question, json_object_get(object, "kind"), kinds);
    READ_COLUMNS(reading, object, "left_keys", join, left_keys);
    READ_COLUMNS(reading, object, "right_keys", join, right_keys);
    join->condition = read_expression(reading, columns, json_object_get(object, "condition"));
    return join;
}

static void read_hash_joiner(const Reading *reading, CoreSpec *core)
{
    core->hash_joiner = read_join(reading);
}

static void read_merge_joiner(const Reading *reading, CoreSpec *core)
{
    core->merge_joiner = NEW_MESSAGE(reading->arena, merge_joiner_spec);
    core->merge_joiner->join = read_join(reading);
    READ_ORDERING(reading, reading->object, core->merge_joiner);
}

static AggregateSpec *read_call(const Reading *reading, const json_t *object, bool is_aggregate)
{
    Question *question = reading->question;
    TextList names = {0};
    for (AggregateKind kind = 0; kind < AGGREGATE_KIND_COUNT; kind++)
        APPEND(reading->arena, &names, aggregate_name(kind));
    AggregateSpec *call = NEW_MESSAGE(reading->arena, aggregate_spec);
    if (is_aggregate)
        call->kind = question_choice(question, json_object_get(object, "function"), names);
    READ_COLUMNS(reading, object, "arguments", call, arguments);
    READ_ORDERING(reading, object, call);
    call->distinct = question_flag(question, object, "distinct");
    call->has_filter = json_object_get(object, "filter") != NULL;
    call->filter = question_count(question, object, "filter");
    return call;
}

static void read_aggregator(const Reading *reading, CoreSpec *core)
{
    const json_t *object = reading->object;
    AggregatorSpec *spec = core->aggregator = NEW_MESSAGE(reading->arena, aggregator_spec);
    READ_COLUMNS(reading, object, "keys", spec, keys);
    READ_COLUMNS(reading, object, "presorted", spec, presorted);
    spec->is_streaming = question_flag(reading->question, object, "streaming");
    EACH_ITEM(call, question_items(reading->question, object, "aggregates"))
        MESSAGE_APPEND(reading->arena, spec, aggregates, read_call(reading, call, true));
}

static FrameSpec *read_frame(const Reading *reading, const json_t *object)
{
    static const char *const units[FRAME_UNIT_COUNT] = {"range", "rows", "groups"};
    static const char *const edges[EDGE_KIND_COUNT] = {"unbounded", "current-row", "preceding",
                                                       "following"};
    static const char *const exclusions[EXCLUSION_COUNT] = {"nothing", "current-row", "group",
                                                            "ties"};
    Question *question = reading->question;
    FrameSpec *frame = NEW_MESSAGE(reading->arena, frame_spec);
    frame->end = EDGE_CURRENT_ROW;
    if (!object)
        return frame;
    const json_t *exclusion = json_object_get(object, "exclude");
    frame->unit = question_choice(question, json_object_get(object, "unit"), NAMES_OF(units));
    frame->start = question_choice(question, json_object_get(object, "start"), NAMES_OF(edges));
    frame->end = question_choice(question, json_object_get(object, "end"), NAMES_OF(edges));
    frame->start_offset = question_count(question, object, "start_offset");
    frame->end_offset = question_count(question, object, "end_offset");
    frame->exclusion = exclusion ? question_choice(question, exclusion, NAMES_OF(exclusions)) : 0;
    return frame;
}

static void read_windower(const Reading *reading, CoreSpec *core)
{
    WindowerSpec *spec = core->windower = NEW_MESSAGE(reading->arena, windower_spec);
    READ_COLUMNS(reading, reading->object, "partition", spec, partition);
    READ_ORDERING(reading, reading->object, spec);
    EACH_ITEM(object, question_items(reading->question, reading->object, "calls")) {
        WindowKind kind = WINDOW_AGGREGATE;
        const char *name = question_text(reading->question, json_object_get(object, "function"));
        bool is_aggregate = !window_named(name, &kind);
        WindowCallSpec *call = NEW_MESSAGE(reading->arena, window_call_spec);
        call->kind = is_aggregate ? WINDOW_AGGREGATE : kind;
        call->call = read_call(reading, object, is_aggregate);
        call->frame = read_frame(reading, json_object_get(object, "frame"));
        MESSAGE_APPEND(reading->arena, spec, calls, call);
    }
}

static const struct {
    const char *name;
    CoreSpec__CoreCase core;
    void (*read)(const Reading *reading, CoreSpec *core);
} cores[] = {
    {"no-op", CORE_SPEC__CORE_NOOP, read_noop},
    {"union-all", CORE_SPEC__CORE_UNION_ALL, read_union_all},
    {"sorter", CORE_SPEC__CORE_SORTER, read_sorter},
    {"distinct", CORE_SPEC__CORE_DISTINCT, read_distinct},
    {"limiter", CORE_SPEC__CORE_LIMITER, read_limiter},
    {"set-operation", CORE_SPEC__CORE_SET_OPERATION, read_set_operation},
    {"hash-joiner", CORE_SPEC__CORE_HASH_JOINER, read_hash_joiner},
    {"merge-joiner", CORE_SPEC__CORE_MERGE_JOINER, read_merge_joiner},
    {"aggregator", CORE_SPEC__CORE_AGGREGATOR, read_aggregator},
    {"windower", CORE_SPEC__CORE_WINDOWER, read_windower},
};

static CoreSpec *read_core(const Reading *reading)
{
    TextList names = {0};
    for (size_t i = 0; i < COUNT_OF(cores); i++)
        APPEND(reading->arena, &names, cores[i].name);
    size_t chosen =
        question_choice(reading->question, json_object_get(reading->object, "core"), names);
    CoreSpec *core = NEW_MESSAGE(reading->arena, core_spec);
    core->core_case = cores[chosen].core;
    cores[chosen].read(reading, core);
    return core;
}

static void read_post_process(const Reading *reading, TypeIdList columns, PostProcessSpec *post)
{
    const json_t *object = reading->object;
    post->filter = read_expression(reading, columns, json_object_get(object, "filter"));
    post->offset = question_count(reading->question, object, "offset");
    post->has_limit = json_object_get(object, "limit") != NULL;
    post->limit = question_count(reading->question, object, "limit");
    post->has_renders = json_object_get(object, "renders") != NULL;
    EACH_ITEM(render, question_items(reading->question, object, "renders"))
        MESSAGE_APPEND(reading->arena, post, renders, read_expression(reading, columns, render));
}

static Error *build(Question *question, const FlowContext *flow, const json_t *object,
                    Source **source)
{
    if (!json_object_get(object, "core")) {
        *source = pipe_source(pipe_of_table(question, flow, object));
        return question->problem;
    }
    Reading reading = {question, flow->arena, .object = object};
    EACH_ITEM(input, question_items(question, object, "inputs")) {
        TRY(build(question, flow, input, source));
        APPEND(flow->arena, &reading.inputs, *source);
    }
    ProcessorSpec *spec = NEW_MESSAGE(flow->arena, processor_spec);
    spec->core = read_core(&reading);
    spec->post = NEW_MESSAGE(flow->arena, post_process_spec);
    TRY(question->problem);

    /* A first processor, which never runs, tells the types that the expressions read. */
    TRY(processor_build(flow, spec, reading.inputs, source));
    read_post_process(&reading, (*source)->types, spec->post);
    TRY(question->problem);
    return processor_build(flow, spec, reading.inputs, source);
}

Error *answer_processors(Question *question, const FlowContext *flow, json_t *answer)
{
    Source *source = NULL;
    TRY(build(question, flow, json_object_get(question->request, "processor"), &source));
    json_t *rows = json_array();
    json_object_set_new(answer, "rows", rows);
    return source_drain(flow->arena, source, rows);
}
