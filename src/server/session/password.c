#include "server/session/password.h"

#include "server/session/execution.h"
#include "server/session/overseer.h"
#include "sql/parse/ddl.h"

typedef struct VerifierSearch {
    const char *user;
    const char *found; /* in the caller's arena */
    ScramKey secret;
    Arena *arena;
} VerifierSearch;

/* PASSWORD-4: the first superuser's key is a secret that every node shares. */
static Error *search_roles(Execution *execution, void *context)
{
    VerifierSearch *search = context;
    Lookup *lookup = execution_lookup(execution);
    const Object *role = NULL;
    const Object *first = NULL;
    TRY(lookup_name(lookup, ALL_ROLES, search->user, &role));
    TRY(lookup_reference(lookup, FIRST_SUPERUSER, &first));
    search->found = role && role->verifier ? arena_copy_text(search->arena, role->verifier) : "";
    ScramVerifier verifier;
    if (first->verifier && scram_verifier_parse(execution->arena, first->verifier, &verifier))
        search->secret = verifier.server_key;
    return NULL;
}

Error *session_find_verifier(Session *session, Arena *arena, const char *user,
                             ScramVerifier *verifier)
{
    VerifierSearch search = {.user = user, .arena = arena};
    TRY(session_transact(session, arena, search_roles, &search));
    if (!scram_verifier_parse(arena, search.found, verifier))
        *verifier = scram_decoy(arena, user, &search.secret);
    return NULL;
}

static const char *salted_verifier(Runtime *runtime, Arena *arena, const char *password)
{
    Buffer salt = {.arena = arena};
    while (salt.size < SCRAM_SALT_BYTES)
        buffer_append_big_endian(&salt, runtime_choose(runtime, "salt", UINT64_C(1) << 32), 4);
    ScramVerifier verifier =
        scram_verifier_of(arena, password, buffer_bytes(&salt), SCRAM_ITERATIONS, NULL);
    return scram_verifier_text(arena, &verifier);
}

Error *session_set_password(Session *session, Arena *arena, const char *password)
{
    const char *sql = arena_format(arena, "ALTER ROLE SESSION_USER PASSWORD '%s'",
                                   salted_verifier(session->services->runtime, arena, password));
    return session_execute(session, arena, sql, &(StatementResult){0});
}

/* PASSWORD-1, PASSWORD-2 */
const Statement *password_conceal(const Services *services, Arena *arena,
                                  const Statement *statement)
{
    const char *password = statement->ddl->options.password;
    if (!password || !password[0] || scram_verifier_parse(arena, password, &(ScramVerifier){0}))
        return statement;
    Ddl *ddl = NEW(arena, Ddl);
    *ddl = *statement->ddl;
    ddl->options.password = salted_verifier(services->runtime, arena, password);
    if (services->overseer)
        services->overseer->note_password(services->overseer->context, password,
                                          ddl->options.password);
    Statement *concealed = NEW(arena, Statement);
    *concealed = *statement;
    concealed->ddl = ddl;
    return concealed;
}
