#include "server/session/index_check.h"

#include "server/catalog/index_check.h"
#include "server/session/execution.h"

Error *check_indexes(Session *session, Arena *arena)
{
    Transaction *transaction = NULL;
    TRY(transaction_begin(session->services->kv, arena, &transaction));
    transaction_will_only_read(transaction);
    TableList tables = {0};
    Error *error = catalog_list(transaction, arena, &tables);
    if (!error)
        error = check_stored_indexes(transaction, arena, tables);
    transaction_roll_back(transaction);
    return error;
}
