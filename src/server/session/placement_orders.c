/* What SQL orders of one range: to split, merge or move. */
#include "server/session/placement.h"

#include <inttypes.h>

#include "kv/txn/survey.h"
#include "server/session/execution.h"
#include "sql/catalog/keys.h"
#include "sql/catalog/row_format.h"

static Error *check_destination(Kv *kv, Arena *arena, int64_t wanted)
{
    NodeSurveyList nodes = kv_survey_nodes(kv, arena);
    EACH(node, nodes) {
        if (node->id == wanted && node->is_live && !node->is_draining)
            return NULL;
    }
    return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "there is no node %" PRId64 " that is live and takes ranges", wanted);
}

/* Only a cut at this very key is undone, so that a repeated order changes nothing. */
static Error *merge_at(Kv *kv, Arena *arena, Bytes key)
{
    RangeSurveyList ranges = {0};
    TRY(kv_survey_ranges(kv, arena, &ranges));
    EACH(range, ranges) {
        if (bytes_equal(range->span.start, key))
            return kv_merge(kv, arena, key);
    }
    return NULL;
}

/* PLACE-6, PLACE-7 */
Error *placement_obey(Session *session, Arena *arena, const TableDescriptor *table,
                      const IndexDescriptor *index, RangeOrder order)
{
    IndexKeys keys = index_keys_of(arena, table, index);
    Bytes key = {0};
    TRY(index_keys_encode(arena, &keys, (BytesList){.items = &order.value, .count = 1}, &key));
    if (key.size > MAX_KEY_BYTES)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "the key is longer than the limit of %d bytes", MAX_KEY_BYTES);
    Kv *kv = session->services->kv;
    if (order.action == ORDER_TO_SPLIT)
        return kv_split(kv, arena, key);
    if (order.action == ORDER_TO_MERGE)
        return merge_at(kv, arena, key);
    TRY(check_destination(kv, arena, order.node));
    Span span = index_span(arena, table, index);
    TRY(kv_split(kv, arena, span.start));
    TRY(kv_split(kv, arena, span.end));
    return kv_move(kv, arena, key, (NodeId)order.node);
}
