#include "fuzz/generate/disturbance.h"

#include <string.h>

#include "fuzz/generate/sql_value.h"
#include "harness/script/glossary.h"

/*
 *   $e  an event, the same each time    $i  an index      $n  a node
 *   $d  a short time                    $k  a key of it   $m  a method
 *                                       $b  one such key, the same each time
 */
typedef struct Target {
    SqlDraft *sql;
    const char *event;
    const char *index;
    const char *bound;
    const SqlColumn *key; /* NULL for a hidden one */
} Target;

#define NTH "{;;, nth=2;, nth=3;, nth={4;6;9}}"
#define SCAN_EVENT "read-served, operation=scan" NTH
#define ROUTING_EVENTS                                                                             \
    "{{span-assigned;spans-partitioned;range-looked-up;flow-started;processor-started}" NTH ";"    \
    "message-sent, method=range-batch, frame=call, nth={2;3;4;5;7};" SCAN_EVENT ";" SCAN_EVENT "}"
#define FLOW_EVENTS                                                                                \
    "{flow-{requested;admitted;set-up;started;finished};batch-{sent;sent;received};"               \
    "stream-{opened;arrived;attached;sent;received};processor-{started;finished};"                 \
    "rows-hashed;router-blocked;plan-{started;finished};phase-started;input-finished}"
#define COMMIT_EVENTS "transaction-{began;validated;committed}"
#define ANY_EVENT "{" FLOW_EVENTS NTH ";" FLOW_EVENTS NTH ";" ROUTING_EVENTS ";" COMMIT_EVENTS "}"
#define RANGE_CHANGE "{{split;merge} $i key=$k;{split;merge} $i key=$k;move $i key=$k to=$n}"

/* A change of ranges takes longer than most statements, so something has to wait for it. */
#define WAIT "{suspend at=$e;suspend at=$e;suspend at=$e;hold message=setup-flow} for=200ms"

static const char *const templates[DISTURBANCE_COUNT] = {
    [DISTURBANCE_RANGES] = "{" RANGE_CHANGE " at=$e optional\n{;" RANGE_CHANGE " at=$e optional\n};"
                           "split $i key=$b optional\nmerge $i key=$b at=$e optional\n"
                           "{;;split $i key=$k at=range-freezing optional\n}}" WAIT " optional",
    [DISTURBANCE_CONGESTION] =
        "hold message=flow-stream {;;to=$n ;from=$n }for=200ms optional\n"
        "{cancel;cancel;reset $n;crash $n restart-after=20ms} at=fault-ended optional",
    [DISTURBANCE_DELAY] = "{hold message=$m {to;from}=$n {;at=$e }for=$d;suspend at=$e for=$d;"
                          "delay {;message=$m }{to;from}=$n by={1ms;20ms};pause {$n ;}at=$e for=$d;"
                          "hold message=setup-flow to=$n for={$d;15s}} optional",
    [DISTURBANCE_LOSS] =
        "{crash {$n ;}at=$e restart-after=$d;reset {$n ;}at=$e;reset at=$e;"
        "lost-reply message=range-batch at=$e;partition {$n ;}at=$e for=$d} optional",
    [DISTURBANCE_REFUSAL] =
        "{drain $n{; at=$e};point flow/refuse on=$n;"
        "flow-version $n {newest=4 oldest=3;newest=4;newest=3}{; at=$e}} optional",
    [DISTURBANCE_CANCEL] = "cancel at=$e optional{;\nhold message=$m to=$n for=$d optional}",
};

static const char *key_text(SqlDraft *sql, const SqlColumn *key, int rank)
{
    const char *value = sql_value_of_rank(sql, key ? key->type : TYPE_BIGINT, rank);
    return strchr(value, ' ') ? SQL_FORMAT(sql, "'%s'", value) : value;
}

static const char *fill(void *context, char letter)
{
    const Target *target = context;
    SqlDraft *sql = target->sql;
    switch (letter) {
    case 'e':
        return target->event;
    case 'i':
        return target->index;
    case 'k':
        return key_text(sql, target->key,
                        draw(sql->draft, 0, target->key ? target->key->ranks : 1));
    case 'b':
        return target->bound;
    case 'n':
        return SQL_FORMAT(sql, "n%d", draw(sql->draft, 1, (int)sql->draft->node_count));
    case 'm':
        return draw_text(sql->draft, "{setup-flow;flow-stream;flow-stream;range-batch}");
    default:
        return draw_text(sql->draft, "{2ms;20ms;200ms;{50ms;2s}}");
    }
}

static Target draw_target(SqlDraft *sql, const SqlTable *table)
{
    Target target = {.sql = sql, .index = table->name};
    if (table->indexes.count > 0) {
        const SqlIndex *index = draw_chance(sql->draft, 60)
                                    ? table->indexes.items
                                    : &DRAW_ITEM(sql->draft, table->indexes);
        target.index = index->name;
        target.key = sql_find_column(table, index->columns.items[0]);
    }
    return target;
}

void disturbance_write_points(Draft *draft, const char *area)
{
    TermList points = glossary_list(draft->text.arena, TOPIC_FAULT_POINTS);
    area = area ? area : DRAW_ITEM(draft, points)->name;
    size_t length = strcspn(area, "/");
    draft_line(draft, "%s", "");
    EACH(point, points) {
        if (strncmp((*point)->name, area, length) == 0 && draw_chance(draft, 50))
            draft_line(draft, "point %s optional", (*point)->name);
    }
}

/* STORY-9 */
void disturbance_write(SqlDraft *sql, Disturbance disturbance, const SqlTable *table)
{
    if (disturbance == DISTURBANCE_POINTS) {
        disturbance_write_points(sql->draft, NULL);
        return;
    }
    Target target = draw_target(sql, table);
    target.event =
        draw_text(sql->draft, disturbance == DISTURBANCE_RANGES ? ROUTING_EVENTS : ANY_EVENT);
    target.bound = fill(&target, 'k');
    if (strchr(target.event, ','))
        target.event = SQL_FORMAT(sql, "(%s)", target.event);
    draft_line(sql->draft, "\n%s",
               draw_template(sql->draft, templates[disturbance], fill, &target));
}

void disturbance_write_placement(SqlDraft *sql, const SqlTable *table)
{
    Draft *draft = sql->draft;
    Target target = draw_target(sql, table);
    if (!target.key || target.key->ranks < 2 || draw_chance(draft, 65)) {
        draft_line(draft, "\n%s optional", draw_template(draft, RANGE_CHANGE, fill, &target));
        return;
    }
    TextList splits = {0};
    TextList nodes = {0};
    APPEND(sql->arena, &nodes, fill(&target, 'n'));
    int stride = 1 + target.key->ranks / 3;
    for (int rank = draw(draft, 1, stride); rank <= target.key->ranks;) {
        APPEND(sql->arena, &splits, key_text(sql, target.key, rank));
        APPEND(sql->arena, &nodes, fill(&target, 'n'));
        rank += draw(draft, 1 + stride / 2, stride + 1);
    }
    draft_line(draft, "\nlayout %s split=(%s) nodes=(%s) optional", target.index,
               sql_list(sql, splits), sql_list(sql, nodes));
}

void disturbance_write_knob(Draft *draft)
{
    draft_line(draft, "\nknob %s",
               draw_text(draft, "{batch-rows {1;1;2;3;1024};batch-rows {1;2};channel-depth {1;1;2};"
                                "scan-page-rows {1;2;5;4096};memory-budget {16;256;2048;67108864};"
                                "best-plan-percent {32;100};flow-{slots;queue} {1;2;100}}"));
}
