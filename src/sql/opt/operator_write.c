/* A change to a table for each row of the input. */
#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/estimate.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

static void derive_write(Memo *memo, const Operator *write, Group *group)
{
    derive_from_input(memo, write, group);
    group->traits.is_volatile = true;
}

static void extract_write(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    node->write = winner->member->write;
    node->input =
        extract_plan(memo, winner->inputs[0], columns_with_write(memo->arena, needed, node->write));
    node->columns = node->input->columns;
}

static void format_write(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    write_format(out, &plan->columns, node->write);
}

const OperatorClass write_class = {
    .name = "write",
    .derive = derive_write,
    .extract = extract_write,
    .format = format_write,
};
