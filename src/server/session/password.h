/* Roles' passwords, on their way into the catalog and when a client logs in. */
#pragma once

#include "server/session/services.h"
#include "sql/catalog/scram.h"

/*
 * What a client that claims to be `user` must satisfy. It is a decoy if there is no such role or it
 * has no password, so that the client cannot tell. Call before session_log_in.
 */
Error *session_find_verifier(Session *session, Arena *arena, const char *user,
                             ScramVerifier *verifier);

/* Of the session's own role, as ALTER ROLE would. */
Error *session_set_password(Session *session, Arena *arena, const char *password);

/* The statement itself, or a copy that has a verifier in place of a password in the clear. */
const Statement *password_conceal(const Services *services, Arena *arena,
                                  const Statement *statement);
