#include "harness/script/range_directives.h"

#include "harness/script/arguments.h"
#include "harness/script/driver.h"

Error *layout_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    TRY(arguments_read(arena, script, rest, "split nodes gateway", &arguments));
    TRY(arguments_expect_words(&arguments, 1, "layout NAME split=(KEY, ...) nodes=(NODE, ...)"));

    Layout *layout = NEW(arena, Layout);
    record->details = layout;
    record->subject = arguments_relation_name(&arguments);
    *layout = (Layout){record->subject, .splits = argument_values(&arguments, "split")};
    TRY(argument_nodes(&arguments, "nodes", &layout->nodes));
    if (layout->nodes.count != layout->splits.count + 1)
        return MALFORMED(arena, "nodes= must name a node for each piece: %zu, not %zu",
                         layout->splits.count + 1, layout->nodes.count);
    return argument_node(&arguments, "gateway", &record->gateway);
}

Error *layout_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    return scatterer_apply_layout(driver->scatterer, arena, record);
}
