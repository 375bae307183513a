#include "server/session/password.h"

#include "harness/script/cluster_fixture.h"

static void execute(Gateway gateway, Arena *arena, const char *sql)
{
    assert_ok(session_execute(gateway.session, arena, sql, &(StatementResult){0}));
}

static ScramVerifier verifier_for(Gateway gateway, Arena *arena, const char *user)
{
    ScramVerifier verifier;
    assert_ok(session_find_verifier(gateway.session, arena, user, &verifier));
    return verifier;
}

static bool admits(Gateway gateway, Arena *arena, const char *user, const char *password)
{
    const Bytes exchange = bytes_of_text("n=,r=nonce");
    ScramVerifier stored = verifier_for(gateway, arena, user);
    ScramKey key;
    ScramVerifier own = scram_verifier_of(arena, password, stored.salt, stored.iterations, &key);
    ScramKey proof = scram_client_proof(&own, &key, exchange);
    return scram_accepts_proof(&stored, exchange, scram_key_bytes(&proof));
}

/* PASSWORD-1, PASSWORD-2 */
static Error *set_and_clear(Gateway gateway, Arena *arena, void *argument)
{
    (void)argument;
    execute(gateway, arena, "CREATE USER ann PASSWORD 'one'; CREATE USER bob PASSWORD 'one'");
    assert_true(admits(gateway, arena, "ann", "one"));
    assert_false(admits(gateway, arena, "ann", "two"));
    ScramVerifier ann = verifier_for(gateway, arena, "ann");
    assert_false(bytes_equal(ann.salt, verifier_for(gateway, arena, "bob").salt));

    execute(gateway, arena, "ALTER ROLE ann CREATEDB; ALTER ROLE ann RENAME TO anne");
    assert_true(admits(gateway, arena, "anne", "one"));
    execute(gateway, arena, "ALTER ROLE anne PASSWORD NULL; ALTER ROLE bob PASSWORD ''");
    assert_false(admits(gateway, arena, "anne", "one"));
    assert_false(admits(gateway, arena, "bob", ""));

    const char *text = scram_verifier_text(arena, &ann);
    execute(gateway, arena, arena_format(arena, "ALTER ROLE bob PASSWORD '%s'", text));
    assert_true(admits(gateway, arena, "bob", "one"));
    assert_false(admits(gateway, arena, "bob", text));

    const char *too_long = arena_format(arena, "ALTER ROLE bob PASSWORD '%01025d'", 0);
    assert_sqlstate(session_execute(gateway.session, arena, too_long, &(StatementResult){0}),
                    SQLSTATE_PROGRAM_LIMIT_EXCEEDED);
    return NULL;
}

/* PASSWORD-4 */
static Error *ask_for_strangers(Gateway gateway, Arena *arena, void *argument)
{
    (void)argument;
    assert_false(admits(gateway, arena, "orrery", ""));
    Bytes without_secret = verifier_for(gateway, arena, "nobody").salt;
    assert_ok(session_set_password(gateway.session, arena, "it's"));
    assert_true(admits(gateway, arena, "orrery", "it's"));
    assert_false(admits(gateway, arena, "nobody", "it's"));

    ScramVerifier decoy = verifier_for(gateway, arena, "nobody");
    ScramVerifier real = verifier_for(gateway, arena, "orrery");
    assert_int_equal(decoy.iterations, real.iterations);
    assert_int_equal(decoy.salt.size, real.salt.size);
    assert_true(bytes_equal(decoy.salt, verifier_for(gateway, arena, "nobody").salt));
    assert_false(bytes_equal(decoy.salt, without_secret));
    return NULL;
}

static void run_alone(Arena *arena, GatewayTask *task)
{
    Cluster *cluster = test_cluster_start(arena, 1, 1);
    assert_ok(cluster_run(cluster, arena, 1, 1, task, NULL));
    test_cluster_stop(cluster, arena);
}

static void a_role_keeps_a_verifier(void **state)
{
    run_alone(*state, set_and_clear);
}

static void strangers_get_a_decoy(void **state)
{
    run_alone(*state, ask_for_strangers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_role_keeps_a_verifier),
        ARENA_TEST(strangers_get_a_decoy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
