/*
 * The demo's passwords, which never enter the simulation. There a role's password is a stand-in
 * such as 'hidden-2', and the vault knows what a client must really prove.
 */
#pragma once

#include "sql/catalog/scram.h"

typedef struct Vault Vault;

/* It lives in the arena, as does all that it returns. */
Vault *vault_create(Arena *arena);

/* Takes a password or a verifier, and gives a new stand-in. */
const char *vault_deposit(Vault *vault, const char *password);

/* The cluster has made this verifier of a password, which may be a stand-in. */
void vault_note_verifier(Vault *vault, const char *password, const char *verifier);

/* What the user must prove, given the cluster's verifier. A decoy, if that is of no stand-in. */
ScramVerifier vault_find(const Vault *vault, Arena *arena, const char *user,
                         const ScramVerifier *simulated);

/* So many bytes that nobody can guess. */
Bytes secret_bytes(Arena *arena, size_t count);
