/* Puts a table's ranges on chosen nodes. Other nodes' caches learn of it only as they read. */
#pragma once

#include "server/session/index_keys.h"
#include "server/session/session.h"
#include "sql/expr/function_session.h"

typedef struct Layout {
    const char *name; /* as in Placeable */
    BytesList splits; /* values of the first key column, as text, in the index's order */
    IndexList nodes;  /* one more than there are splits */
} Layout;

Error *placement_apply(Session *session, Arena *arena, const Layout *layout);

/* `name` is as in a Layout. */
Error *placement_find(Session *session, Arena *arena, const char *name, IndexKeys *keys);

/*
 * A readable index. A primary one goes by its table's name. Outside a new cluster's schema the name
 * is "schema.name", and outside its database "database.schema.name".
 */
typedef struct Placeable {
    const char *name;
    uint32_t table_id;
    uint32_t index_id;
    Span span;
} Placeable;

typedef LIST(Placeable) PlaceableList;

/* Gives NULL if no index has the name. */
Error *placement_look_up(Session *session, Arena *arena, const char *name, const Placeable **index);

/* Start one with `Listing listing = {.arena = arena}`, giving it an arena of its own. */
typedef struct Listing {
    Arena *arena;
    bool is_filled;
    uint64_t catalog_version;
    size_t object_count; /* of every kind, which were read to find the indexes */
    PlaceableList indexes;
} Listing;

/* Brings the listing up to date. If the catalog has not changed, that costs only a timestamp. */
Error *placement_list(Session *session, Arena *arena, Listing *listing);

/* Gives the indexes of these tables alone, in `arena`. Passes over those that are gone. */
Error *placement_list_tables(Session *session, Arena *arena, IndexList tables,
                             PlaceableList *indexes);

/*
 * Cuts the index into a piece for each of `nodes`, or as many as its rows allow, and puts them
 * there. The pieces are even, or else cut where the host chooses. Passes over one that is gone.
 */
Error *placement_scatter(Session *session, Arena *arena, const Placeable *index, IndexList nodes,
                         bool is_even);

/* Scatters each index of a table evenly over the live nodes, as the session's transaction sees it.
 */
Error *placement_spread(Session *session, Arena *arena, uint32_t table_id, int64_t piece_count,
                        int64_t *index_count);

/* Splits, merges or moves a range of the index. */
Error *placement_obey(Session *session, Arena *arena, const TableDescriptor *table,
                      const IndexDescriptor *index, RangeOrder order);
