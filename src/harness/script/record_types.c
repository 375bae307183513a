#include "harness/script/record_types.h"

#include "harness/script/range_directives.h"
#include "harness/script/session_directives.h"
#include "harness/script/sql_records.h"
#include "harness/script/words.h"

#define STAGE_TYPE(name, stage)                                                                    \
    name, sql_directive_read, stage_perform, .has_sql = true, .variant = stage

static const RecordType types[] = {
    {"statement", header_read_statement, statement_perform, RECORD_STATEMENT, .has_sql = true},
    {"query", header_read_query, statement_perform, RECORD_QUERY, .has_sql = true},
    {"load", load_read, load_perform, .finish = load_measure},

    {STAGE_TYPE("parse", STAGE_PARSE)},
    {STAGE_TYPE("bind", STAGE_BIND)},
    {STAGE_TYPE("opt", STAGE_OPTIMIZE)},
    {STAGE_TYPE("recommend", STAGE_RECOMMEND)},
    {STAGE_TYPE("plan", STAGE_PLAN), .tolerance = BEARS_FAULT_POINTS},
    {"flow", sql_directive_read, flow_perform, .has_sql = true, .tolerance = BEARS_FAULT_POINTS},

    {"session", session_read, .perform = session_perform},
    {"start", start_read, start_perform, .has_sql = true, .finish = start_note},
    {"waiting", waiting_read, .perform = waiting_perform},

    {"layout", layout_read, .perform = layout_perform},
};

const RecordType *record_type_find(Bytes name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (bytes_are_text(name, types[i].name))
            return &types[i];
    }
    return NULL;
}

void record_types_append_names(Arena *arena, TextList *names)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        APPEND(arena, names, types[i].name);
}
