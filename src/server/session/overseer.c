#include "server/session/overseer.h"

#include "server/session/state.h"
#include "sql/catalog/privileges.h"

static const Overseer *overseer_of_connection(const Session *session)
{
    return session->activity.client.end ? session->services->overseer : NULL;
}

void overseer_start_call(Session *session)
{
    const Overseer *overseer = overseer_of_connection(session);
    if (overseer)
        session->default_distribution = overseer->choose_distribution(overseer->context);
}

static bool has_inserted(const StatementResult *result)
{
    return result->written_table_id != 0 && result->command &&
           (strcmp(result->command, "INSERT") == 0 || strcmp(result->command, "COPY") == 0);
}

void overseer_note_statement(const Session *session, const StatementResult *result)
{
    if (session->services->overseer && has_inserted(result))
        change_counts_add(session->services->overseer->insertions, result->written_table_id,
                          result->rows_written);
    const Overseer *overseer = overseer_of_connection(session);
    if (overseer)
        overseer->note_statement(overseer->context, result);
}

void overseer_note_changes(const Services *services, CatalogChangeList changes)
{
    const Overseer *overseer = services->overseer;
    EACH(change, changes) {
        const Object *object = change->after ? change->after : change->before;
        if (overseer && object->table)
            overseer->note_table_change(overseer->context, object->id);
    }
}

void overseer_note_statistics(const Services *services, ObjectId table)
{
    if (services->overseer)
        change_counts_reset(services->overseer->insertions, table);
}

uint64_t overseer_insertions(const Services *services, ObjectId table)
{
    return services->overseer ? change_counts_of(services->overseer->insertions, table) : 0;
}

/* DEMO-12 */
Error *overseer_give_order(Session *session, Lookup *lookup, ClusterOrder order, int64_t *answer)
{
    const Overseer *overseer = session->services->overseer;
    if (!overseer)
        return error_new(lookup->arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "%s works only on a simulated cluster", order.function);
    const Authority *authority = NULL;
    TRY(lookup_authority(lookup, lookup->identity->role, &authority));
    if (!authority_is_superuser(authority))
        return error_new(lookup->arena, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                         "permission denied for function %s", order.function);
    session->has_given_order = true;
    return overseer->carry_out(overseer->context, lookup->arena, order, answer);
}
