#include "harness/script/fault_directives.h"

#include "harness/script/driver.h"
#include "harness/script/glossary.h"
#include "harness/script/words.h"

enum {
    SLOWEST_CLOCK_PERCENT = 10,
    FASTEST_CLOCK_PERCENT = 1000,
    MOST_FIRINGS = 1000,
};

typedef struct FaultDirective {
    Fault fault;
    const EventPattern *at;
    const EventPattern *until;
} FaultDirective;

/* Reads what is particular to a kind of fault. */
typedef Error *FaultReader(const Arguments *arguments, Fault *fault);

typedef struct FaultSyntax {
    const char *keys;
    const char *required_key; /* or NULL */
    FaultReader *read_targets;
    FaultReader *read_rest; /* or NULL */
    const char *acts_on;    /* the event that shows what it could have struck, if it can miss */
} FaultSyntax;

static Error *read_node_set(const Arguments *arguments, BytesList words, NodeSet *nodes)
{
    EACH(word, words) {
        for (Bytes rest = *word; rest.size > 0;) {
            NodeId node = 0;
            TRY(word_read_node(arguments, take_until(&rest, ','), &node));
            *nodes |= ONLY_NODE(node);
        }
    }
    return NULL;
}

static Error *argument_node_set(const Arguments *arguments, const char *key, NodeSet *nodes)
{
    TRY(read_node_set(arguments, argument_values(arguments, key), nodes));
    if (!*nodes && argument_is_given(arguments, key))
        return MALFORMED(arguments->arena, "%s= needs a node", key);
    *nodes = *nodes ? *nodes : EVERY_NODE;
    return NULL;
}

/* `NODE...`, or nothing for the node of the event. */
static Error *read_nodes(const Arguments *arguments, Fault *fault)
{
    if (arguments->words.count == 0 && !argument_is_given(arguments, "at"))
        return MALFORMED(arguments->arena, "\"%s\" needs a node, such as n2, or an event in at=",
                         fault_kind_name(fault->kind));
    TRY(read_node_set(arguments, arguments->words, &fault->nodes));
    return argument_node_set(arguments, "peers", &fault->peers);
}

/* `[message=METHOD] [from=NODES] [to=NODES]` */
static Error *read_link(const Arguments *arguments, Fault *fault)
{
    if (arguments->words.count > 0)
        return MALFORMED(arguments->arena, "unexpected \"%.*s\"; name nodes with from= and to=",
                         BYTES_ARGUMENTS(arguments->words.items[0]));
    bool is_at_receiver = fault->kind == FAULT_DELAY || fault->kind == FAULT_HOLD;
    TRY(argument_node_set(arguments, is_at_receiver ? "to" : "from", &fault->nodes));
    TRY(argument_node_set(arguments, is_at_receiver ? "from" : "to", &fault->peers));
    return argument_text(arguments, "message", &fault->name);
}

static Error *read_point(const Arguments *arguments, Fault *fault)
{
    const Term *point = NULL;
    TRY(arguments_expect_words(arguments, 1, "point NAME"));
    TRY(glossary_find(arguments->arena, TOPIC_FAULT_POINTS, arguments->words.items[0], &point));
    fault->name = point->name;
    uint64_t times = 0; /* PIN-5 */
    TRY(argument_number(arguments, "times", 1, MOST_FIRINGS, &times));
    fault->amount = (int64_t)times;
    return argument_node_set(arguments, "on", &fault->nodes);
}

static Error *read_fiber(const Arguments *arguments, Fault *fault)
{
    (void)fault;
    return arguments_expect_words(arguments, 0, "suspend at=EVENT");
}

/* The simulator takes the senders out of the receivers, which would leave none of all nodes. */
static Error *read_one_way(const Arguments *arguments, Fault *fault)
{
    if (!argument_is_given(arguments, "from") && !argument_is_given(arguments, "to"))
        return MALFORMED(arguments->arena, "\"one-way\" needs from=, to= or both");
    if (!argument_is_given(arguments, "from"))
        fault->nodes = ~fault->peers;
    if (!(fault->nodes << (8 * sizeof(NodeSet) - script_final_node_count(arguments->script))))
        return MALFORMED(arguments->arena, "to= leaves no node to send");
    return NULL;
}

static Error *read_delay(const Arguments *arguments, Fault *fault)
{
    return argument_duration(arguments, "by", &fault->amount);
}

static Error *read_crash(const Arguments *arguments, Fault *fault)
{
    static const char *const names[] = {
        [UNSYNCED_MIXED] = "mixed",
        [UNSYNCED_LOST] = "lost",
        [UNSYNCED_KEPT] = "kept",
        [UNSYNCED_TORN] = "torn",
        [UNSYNCED_TORN_PAGES] = "torn-pages",
    };
    size_t unsynced = UNSYNCED_MIXED;
    TRY(argument_choice(arguments, "unsynced", NAMES_OF(names), &unsynced));
    fault->unsynced = (Unsynced)unsynced;
    TRY(argument_duration(arguments, "noticed-after", &fault->amount));
    return argument_duration(arguments, "restart-after", &fault->duration);
}

static Error *read_skew(const Arguments *arguments, Fault *fault)
{
    uint64_t percent = 0;
    TRY(argument_number(arguments, "percent", SLOWEST_CLOCK_PERCENT, FASTEST_CLOCK_PERCENT,
                        &percent));
    fault->amount = (int64_t)percent - 100;
    return NULL;
}

static Error *read_jump(const Arguments *arguments, Fault *fault)
{
    const char *text = "";
    TRY(argument_text(arguments, "by", &text));
    bool is_backward = text[0] == '-';
    TRY(word_read_duration(arguments, bytes_of_text(text + is_backward), &fault->amount));
    fault->amount = is_backward ? -fault->amount : fault->amount;
    return NULL;
}

static Error *read_corruption(const Arguments *arguments, Fault *fault)
{
    uint64_t page = 0;
    TRY(argument_number(arguments, "page", 1, UINT32_MAX, &page));
    fault->amount = (int64_t)page;
    return argument_text(arguments, "file", &fault->name);
}

#define LASTING " at for until"

static const FaultSyntax syntaxes[] = {
    [FAULT_DELAY] = {"by message from to" LASTING, "by", read_link, read_delay, "message-sent"},
    [FAULT_HOLD] = {"message from to" LASTING, "message", read_link, NULL, "message-sent"},
    [FAULT_RESET] = {"peers at", .read_targets = read_nodes},
    [FAULT_LOST_REPLY] = {"message from to at", NULL, read_link, NULL, "message-sent"},
    [FAULT_PARTITION] = {"peers" LASTING, .read_targets = read_nodes},
    [FAULT_ONE_WAY] = {"from to" LASTING, .read_targets = read_link, read_one_way},
    [FAULT_CRASH] = {"unsynced noticed-after at restart-after until", .read_targets = read_nodes,
                     read_crash},
    [FAULT_PAUSE] = {LASTING, .read_targets = read_nodes},
    [FAULT_CLOCK_SKEW] = {"percent" LASTING, "percent", .read_targets = read_nodes, read_skew},
    [FAULT_CLOCK_JUMP] = {"by" LASTING, "by", .read_targets = read_nodes, read_jump},
    [FAULT_DISK_ERROR] = {LASTING, NULL, read_nodes, NULL, "disk-write"},
    [FAULT_DISK_FULL] = {LASTING, NULL, read_nodes, NULL, "disk-write"},
    [FAULT_CORRUPTION] = {"file page at", NULL, read_nodes, read_corruption, "disk-write"},
    [FAULT_WIPE] = {"at restart-after until", .read_targets = read_nodes, read_crash},
    [FAULT_DRAIN] = {LASTING, .read_targets = read_nodes},
    [FAULT_SUSPEND] = {LASTING, "at", .read_targets = read_fiber},
    [FAULT_POINT] = {"on times" LASTING, NULL, read_point, NULL, "fault-fired"},
};

/* TEST-50 */
Error *fault_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    const FaultSyntax *syntax = &syntaxes[record->type->variant];
    FaultDirective *directive = NEW(arena, FaultDirective);
    Fault *fault = &directive->fault;
    fault->kind = (FaultKind)record->type->variant;
    record->details = directive;

    Arguments arguments;
    TRY(arguments_read(arena, script, rest, syntax->keys, &arguments));
    if (syntax->required_key && !argument_is_given(&arguments, syntax->required_key))
        return MALFORMED(arena, "\"%s\" needs %s=", record->type->name, syntax->required_key);
    TRY(syntax->read_targets(&arguments, fault));
    if (syntax->read_rest)
        TRY(syntax->read_rest(&arguments, fault));
    TRY(argument_duration(&arguments, "for", &fault->duration));
    TRY(argument_event(&arguments, "at", &directive->at));
    return argument_event(&arguments, "until", &directive->until);
}

static EventPattern effect_of(Arena *arena, const Fault *fault)
{
    const char *kind = syntaxes[fault->kind].acts_on;
    EventPattern effect = {.kind = kind ? kind : "fault-struck"};
    if (syntaxes[fault->kind].read_targets == read_link) {
        FieldPattern fields[] = {{"method", fault->name ? fault->name : ""}, {"to", ""}};
        effect.fields = arena_copy(arena, fields, sizeof fields);
        effect.field_count = COUNT_OF(fields);
    }
    return effect;
}

Error *fault_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    const FaultDirective *directive = record->details;
    const Fault *fault = &directive->fault;
    TRY(driver_set_stage(driver, arena, record));

    Cue cue = {record, directive->at, .effect = effect_of(driver->arena, fault), directive->until};
    TRY(event_name_ranges(driver, arena, record, &cue.at));
    TRY(event_name_ranges(driver, arena, record, &cue.until));
    cue.injection = cue.at ? simulator_inject_when(driver->simulator, fault, cue.at)
                           : simulator_inject(driver->simulator, fault);
    cue.ends_in_time = fault->duration > 0;
    if (cue.until)
        cue.end = injection_end_when(cue.injection, cue.until);
    cues_add(driver->cues, cue);
    return fault->kind == FAULT_DRAIN && !cue.at ? driver_let_news_spread(driver, arena) : NULL;
}

Error *heal_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    FaultDirective *directive = NEW(arena, FaultDirective);
    record->details = directive;
    TRY(arguments_read(arena, script, rest, "at", &arguments));
    TRY(read_node_set(&arguments, arguments.words, &directive->fault.nodes));
    return argument_event(&arguments, "at", &directive->at);
}

static bool is_among(NodeSet nodes, NodeId node)
{
    return nodes & ONLY_NODE(node);
}

Error *restart_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    TRY(heal_read(arena, script, rest, record));
    if (!((const FaultDirective *)record->details)->fault.nodes)
        return MALFORMED(arena, "\"restart\" needs a node, such as n2");
    return NULL;
}

void driver_restart(Driver *driver, NodeSet nodes)
{
    for (NodeId node = 1; node <= cluster_node_count(driver->cluster); node++) {
        if (!is_among(nodes, node))
            continue;
        simulator_inject(driver->simulator, &(Fault){FAULT_CRASH, .nodes = ONLY_NODE(node)});
        simulator_repair(driver->simulator, node);
    }
}

static void restart_nodes(Driver *driver, const void *details)
{
    driver_restart(driver, ((const FaultDirective *)details)->fault.nodes);
}

static Error *recover(Driver *driver, Arena *arena, const Record *record, CuedAction *action)
{
    const FaultDirective *directive = record->details;
    TRY(driver_set_stage(driver, arena, record));
    TRY(driver_act_at(driver, arena, record, directive->at, action, directive));
    return cluster_await_boots(driver->cluster, arena);
}

Error *restart_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    return recover(driver, arena, record, restart_nodes);
}

void driver_heal(Driver *driver, NodeSet nodes)
{
    for (NodeId node = 1; node <= cluster_node_count(driver->cluster); node++) {
        if (is_among(nodes, node))
            simulator_repair(driver->simulator, node);
    }
    for (FaultKind kind = 0; kind <= FAULT_POINT; kind++)
        simulator_end_faults(driver->simulator, kind, nodes);
}

static void heal_nodes(Driver *driver, const void *details)
{
    NodeSet nodes = ((const FaultDirective *)details)->fault.nodes;
    driver_heal(driver, nodes ? nodes : EVERY_NODE);
}

Error *heal_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    TRY(recover(driver, arena, record, heal_nodes));
    return ((const FaultDirective *)record->details)->at ? NULL
                                                         : driver_let_news_spread(driver, arena);
}

typedef struct VersionDirective {
    NodeSet nodes;
    FlowVersions versions;
    const EventPattern *at;
} VersionDirective;

Error *flow_version_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    VersionDirective *directive = NEW(arena, VersionDirective);
    record->details = directive;
    TRY(arguments_read(arena, script, rest, "newest oldest at", &arguments));
    TRY(read_node_set(&arguments, arguments.words, &directive->nodes));
    if (!directive->nodes || !argument_is_given(&arguments, "newest"))
        return MALFORMED(arena, "expected \"flow-version NODES newest=N [oldest=N]\"");

    uint64_t newest = 0;
    TRY(argument_number(&arguments, "newest", 1, UINT32_MAX, &newest));
    uint64_t oldest = newest;
    TRY(argument_number(&arguments, "oldest", 1, newest, &oldest));
    directive->versions = (FlowVersions){(uint32_t)oldest, (uint32_t)newest};
    return argument_event(&arguments, "at", &directive->at);
}

static void set_flow_versions(Driver *driver, const void *details)
{
    const VersionDirective *directive = details;
    for (NodeId node = 1; node <= cluster_node_count(driver->cluster); node++) {
        if (is_among(directive->nodes, node))
            cluster_set_flow_versions(driver->cluster, node, directive->versions);
    }
}

/* TEST-58 */
Error *flow_version_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    const VersionDirective *directive = record->details;
    TRY(driver_set_stage(driver, arena, record));
    TRY(driver_act_at(driver, arena, record, directive->at, set_flow_versions, directive));
    return directive->at ? NULL : driver_let_news_spread(driver, arena);
}
