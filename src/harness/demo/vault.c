#include "harness/demo/vault.h"

#include "base/map.h"
#include "host/os/secrets.h"

struct Vault {
    Arena *arena;
    Map by_stand_in;   /* of ScramVerifier */
    Map by_stored_key; /* the same, by the key of the stand-in's own verifier */
    ScramKey secret;   /* for decoys */
};

Bytes secret_bytes(Arena *arena, size_t count)
{
    Buffer bytes = {.arena = arena};
    while (bytes.size < count)
        buffer_append_big_endian(&bytes, secret_bits(), sizeof(uint64_t));
    return (Bytes){bytes.data, count};
}

Vault *vault_create(Arena *arena)
{
    Vault *vault = NEW(arena, Vault);
    *vault = (Vault){arena, {.arena = arena}, .by_stored_key = {.arena = arena}};
    memcpy(vault->secret.bytes, secret_bytes(arena, SCRAM_KEY_BYTES).data, SCRAM_KEY_BYTES);
    return vault;
}

const char *vault_deposit(Vault *vault, const char *password)
{
    Arena *arena = vault->arena;
    ScramVerifier *verifier = NEW(arena, ScramVerifier);
    if (!scram_verifier_parse(arena, password, verifier))
        *verifier = scram_verifier_of(arena, password, secret_bytes(arena, SCRAM_SALT_BYTES),
                                      SCRAM_ITERATIONS, NULL);
    const char *stand_in = arena_format(arena, "hidden-%zu", vault->by_stand_in.entries.count + 1);
    map_put(&vault->by_stand_in, bytes_of_text(stand_in), verifier);
    return stand_in;
}

void vault_note_verifier(Vault *vault, const char *password, const char *verifier)
{
    ScramVerifier simulated;
    ScramVerifier *real = map_get(&vault->by_stand_in, bytes_of_text(password));
    if (real && scram_verifier_parse(vault->arena, verifier, &simulated))
        map_put(&vault->by_stored_key, scram_key_bytes(&simulated.stored_key), real);
}

/* DEMO-3 */
ScramVerifier vault_find(const Vault *vault, Arena *arena, const char *user,
                         const ScramVerifier *simulated)
{
    const ScramVerifier *real =
        map_get(&vault->by_stored_key, scram_key_bytes(&simulated->stored_key));
    return real ? *real : scram_decoy(arena, user, &vault->secret);
}
