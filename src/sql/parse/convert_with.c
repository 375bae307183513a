/* WITH. */
#include "sql/parse/convert.h"

static Error *convert_body(Converter *converter, const ParseNode *body, WithItem *item)
{
    if (body->node_case == NODE_KIND(SELECT_STMT))
        return convert_select(converter, body, &item->select);
    Statement *write = NEW(converter->arena, Statement);
    item->write = write;
    TRY(converter_descend(converter));
    TRY(convert_statement(converter, body, write));
    converter->depth--;
    return NULL;
}

static Error *convert_item(Converter *converter, const PgQuery__CommonTableExpr *source,
                           WithItem *item)
{
    TRY(refuse_if(converter, source->search_clause, "SEARCH"));
    TRY(refuse_if(converter, source->cycle_clause, "CYCLE"));
    PgQuery__CTEMaterialize wish = source->ctematerialized;
    *item = (WithItem){
        .name = {arena_copy_text(converter->arena, source->ctename), position_of(source->location)},
        .column_names = convert_names(converter, source->aliascolnames, source->n_aliascolnames),
        .is_materialized = wish == PG_QUERY__CTEMATERIALIZE__CTEMaterializeAlways,
        .is_not_materialized = wish == PG_QUERY__CTEMATERIALIZE__CTEMaterializeNever,
    };

    size_t deepest_before = converter->deepest;
    converter->deepest = converter->depth;
    TRY(convert_body(converter, source->ctequery, item));
    item->depth = converter->deepest - converter->depth;
    converter->deepest = MAX(converter->deepest, deepest_before);
    return NULL;
}

Error *convert_with(Converter *converter, const PgQuery__WithClause *clause, With *with)
{
    if (!clause)
        return NULL;
    with->is_recursive = clause->recursive;
    for (size_t i = 0; i < clause->n_ctes; i++) {
        WithItem item = {0};
        TRY(convert_item(converter, clause->ctes[i]->common_table_expr, &item));
        APPEND(converter->arena, &with->items, item);
    }
    return NULL;
}
