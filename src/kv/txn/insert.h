/* An insert for a caller who needs to know of every duplicate, not only the first. */
#pragma once

#include "kv/txn/transaction.h"

/* Puts the rows that transaction_insert would accept, and lists the others, uncopied. */
Error *transaction_insert_new(Transaction *transaction, Arena *arena, KeyValueList rows,
                              KeyValueList *left_out);
