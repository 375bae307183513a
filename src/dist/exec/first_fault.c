#include "dist/exec/first_fault.h"

#include <string.h>

#include "dist/exec/violation.h"
#include "kv/txn/insert.h"

Origin origin_after(Bytes value)
{
    Origin origin;
    memcpy(&origin, value.data + value.size, sizeof origin);
    return origin;
}

/* ROW-10 */
void first_fault_note(FirstFault *fault, Origin origin, Bytes duplicate_key)
{
    Origin first = fault->origin;
    if (first.label > 0 && (first.label == origin.label ? first.position < origin.position
                                                        : first.label < origin.label))
        return;
    fault->origin = origin;
    fault->duplicate_key.size = 0;
    buffer_append(&fault->duplicate_key, duplicate_key);
}

Error *write_noting_duplicates(Transaction *transaction, Arena *arena, EntriesToWrite entries,
                               FirstFault *fault)
{
    KeyValueList duplicates = {0};
    if (entries.checked.count > 0)
        TRY(transaction_insert_new(transaction, arena, entries.checked, &duplicates));
    EACH(duplicate, duplicates)
        first_fault_note(fault, origin_after(duplicate->value), duplicate->key);
    if (entries.unchecked.count > 0 && fault->origin.label == 0)
        TRY(transaction_put(transaction, arena, entries.unchecked));
    return NULL;
}

Error *first_fault_duplicate_error(const FirstFault *fault, Arena *arena,
                                   const EvaluationContext *evaluation,
                                   const TableDescriptor *table)
{
    Bytes key = buffer_bytes(&fault->duplicate_key);
    if (key.size == 0)
        return NULL;
    const IndexDescriptor *index =
        &table_written_indexes(arena, table).items[fault->origin.position];
    Violation violation = violation_in(table, index->name);
    violation.values = arena_format(arena, "%s already exists.",
                                    describe_index_key(arena, evaluation, table, index, key));
    return error_with_violation(arena, violation,
                                error_new(arena, SQLSTATE_UNIQUE_VIOLATION,
                                          "duplicate key value violates unique constraint \"%s\"",
                                          index->name));
}
