#include "server/session/index_check.h"

#include "server/catalog/index_check.h"
#include "server/session/execution.h"

Error *check_indexes(Session *session, Arena *arena)
{
    Transaction *transaction = NULL;
    TRY(transaction_begin(session->services->kv, arena, &transaction));
    transaction_will_only_read(transaction);
    ObjectList objects = {0};
    TableList tables = {0};
    Error *error = catalog_list(session->services->catalog, transaction, arena, &objects);
    EACH(object, objects)
        if ((*object)->table)
            APPEND(arena, &tables, (*object)->table);
    if (!error)
        error = check_stored_indexes(transaction, arena, tables);
    transaction_roll_back(transaction);
    return error;
}
