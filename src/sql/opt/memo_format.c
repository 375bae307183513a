#include "sql/opt/memo_format.h"

#include <inttypes.h>

#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/estimate.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

typedef struct Printer {
    Buffer *out;
    const QueryPlan *plan;
    uint32_t *numbers; /* by a group's id; 0 if the search did not reach it */
} Printer;

static void print_set(const Printer *printer, const char *label, Bitset columns)
{
    buffer_append_text(printer->out, label);
    format_columns(printer->out, printer->plan, columns_listed(printer->out->arena, columns));
}

/* Only what can be said in the columns that the group gives. */
static void print_dependencies(const Printer *printer, Group *group)
{
    Arena *arena = printer->out->arena;
    const Dependencies *dependencies = group_dependencies(printer->plan->memo, group);
    if (dependencies->has_key && bitset_is_subset(dependencies->key, group->columns))
        print_set(printer, "\n  key", dependencies->key);
    EACH(dependency, dependencies->list) {
        Bitset to = bitset_difference(
            arena, bitset_intersection(arena, dependency->to, group->columns), dependency->from);
        if (bitset_is_empty(to) || !bitset_is_subset(dependency->from, group->columns))
            continue;
        print_set(printer, "\n  dependency", dependency->from);
        print_set(printer, dependency->is_lax ? " if not null ->" : " ->", to);
    }
}

static void print_properties(const Printer *printer, Group *group)
{
    Buffer *out = printer->out;
    buffer_format(out, "G%" PRIu32, printer->numbers[group->id]);
    print_set(printer, "", group->columns);
    buffer_format(out, "  rows=%lld", (long long)group->rows);
    if (group->min_rows > 0)
        buffer_format(out, " at-least=%" PRIu64, group->min_rows);
    if (group->max_rows != UNBOUNDED_ROWS)
        buffer_format(out, " at-most=%" PRIu64, group->max_rows);
    EACH_BIT(value, group->traits.outer_values)
        buffer_format(out, " outer=%" PRIu32, value + 1);
    Bitset not_null = bitset_intersection(out->arena, group->not_null, group->columns);
    if (!bitset_is_empty(not_null))
        print_set(printer, "\n  not-null", not_null);
    print_dependencies(printer, group);
    buffer_append_byte(out, '\n');
}

static void print_ordering(const Printer *printer, const char *label, Ordering ordering)
{
    buffer_append_text(printer->out, ordering.count > 0 ? label : "");
    ordering_format(printer->out, &printer->plan->columns, ordering);
}

static void print_member(const Printer *printer, const Operator *member)
{
    Buffer *out = printer->out;
    buffer_append_text(out, operator_class(member->kind)->name);
    if (member->right || member->kind == PLAN_LOOKUP_JOIN)
        buffer_format(out, " %s", join_traits[member->join].name);
    EACH_INPUT(input, member) {
        if (printer->numbers[input->id] > 0)
            buffer_format(out, " G%" PRIu32, printer->numbers[input->id]);
        else
            buffer_append_text(out, " (unsearched)");
    }
    if (member->index)
        buffer_format(out, " %s@%s", member->table->name, member->index->name);
    if (member->spans.count > 0)
        buffer_format(out, " spans=%zu", member->spans.count);
    if (member->keys.count > 0) {
        buffer_append_text(out, " by");
        format_columns(out, printer->plan, member->keys);
    }
    print_ordering(printer, " in order of ", member->ordering);
    if (member->conjuncts.count > 0) {
        buffer_append_text(out, " on ");
        format_expr(out, printer->plan, conjuncts_condition(out->arena, member->conjuncts));
    }
    buffer_append_byte(out, '\n');
}

static void print_winner(const Printer *printer, const Winner *winner)
{
    Buffer *out = printer->out;
    const Group *group = winner->group;
    buffer_append_text(out, "  best");
    print_ordering(printer, " in order of ", winner->required.ordering);
    if (winner->required.row_goal > 0)
        buffer_format(out, " for %lld rows", (long long)winner->required.row_goal);
    if (!winner->is_found) {
        buffer_format(out, ": none under cost=%lld\n", (long long)estimate_whole(winner->cost));
        return;
    }
    size_t way = 0;
    while (way < group->members.count && group->members.items[way] != winner->member)
        way++;
    if (winner->member)
        buffer_format(out, ": %zu", way + 1);
    else
        buffer_append_text(out, ": sort");
    buffer_format(out, "  cost=%lld\n", (long long)estimate_whole(winner->cost));
}

/* EXPLAIN-5 */
void memo_format(Buffer *out, const QueryPlan *plan)
{
    GroupList groups = plan->memo->groups;
    Printer printer = {out, plan, NEW_ARRAY(out->arena, uint32_t, groups.count + 1)};
    uint32_t count = 0;
    EACH(group, groups)
        printer.numbers[(*group)->id] = (*group)->winners.count > 0 ? ++count : 0;
    EACH(each, groups) {
        Group *group = *each;
        if (group->winners.count == 0)
            continue;
        print_properties(&printer, group);
        for (size_t i = 0; i < group->members.count; i++) {
            buffer_format(out, "  %zu. ", i + 1);
            print_member(&printer, group->members.items[i]);
        }
        EACH(winner, group->winners)
            print_winner(&printer, *winner);
    }
}
