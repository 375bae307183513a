#include "server/pgwire/client_fixture.h"
#include "sql/catalog/scram.h"
#include "sql/types/scan.h"

typedef struct Attempt {
    const char *user;
    const char *password;
    bool uses_tls;
    const char *mechanism;
    const char *header;
    const char *binding;    /* what it claims of the certificate */
    const char *nonce_tail; /* what it adds to the nonce */
} Attempt;

#define PLAIN .mechanism = "SCRAM-SHA-256", .header = "n,,"
#define BOUND                                                                                      \
    .uses_tls = true, .mechanism = "SCRAM-SHA-256-PLUS", .header = "p=tls-server-end-point,,"
#define CERTIFICATE "the hash of a simulated certificate"

static Scene *start_with_roles(Arena *arena)
{
    Scene *scene = scene_start(arena, 1, FAULTS_NONE);
    const char *replies = scene_ask(scene, scene_log_in(scene, 1),
                                    "Query \"CREATE USER ann PASSWORD 'secret'; CREATE USER bare; "
                                    "CREATE ROLE locked PASSWORD 'secret'\"");
    assert_null(strstr(replies, "Error"));
    return scene;
}

/* The data of the next reply if it is that step, and else NULL, with the reply left to be taken. */
static const char *await_step(Scene *scene, WireClient *client, AuthenticationStep step)
{
    assert_ok(wire_client_await(client, scene->arena, NO_DEADLINE));
    size_t taken_size = client->taken_size == client->input.size ? 0 : client->taken_size;
    Message reply;
    assert_true(wire_client_take(client, &reply));
    if (reply.kind == BACKEND_AUTHENTICATION && message_take_32(&reply) == (int32_t)step)
        return bytes_to_text(scene->arena, reply.rest);
    client->taken_size = taken_size;
    return NULL;
}

static ScramVerifier answer_to(Arena *arena, const char *challenge, const char *password,
                               ScramKey *key)
{
    const char *salt_text = strstr(challenge, ",s=") + strlen(",s=");
    const char *count_text = strstr(challenge, ",i=") + strlen(",i=");
    Bytes salt;
    assert_true(scram_parse_base64(
        arena, (Bytes){(const uint8_t *)salt_text, strcspn(salt_text, ",")}, &salt));
    return scram_verifier_of(arena, password, salt,
                             (uint32_t)digits_value(bytes_of_text(count_text)), key);
}

static void prove(Scene *scene, WireClient *client, Attempt attempt, const char *challenge)
{
    Arena *arena = scene->arena;
    Buffer last = {.arena = arena};
    buffer_append_text(&last, "c=");
    const char *binding = attempt.binding ? attempt.binding : "";
    scram_append_base64(&last, bytes_of_text(arena_format(arena, "%s%s", attempt.header, binding)));
    buffer_format(&last, ",%.*s%s", (int)strcspn(challenge, ","), challenge,
                  attempt.nonce_tail ? attempt.nonce_tail : "");
    Bytes exchange =
        bytes_of_text(arena_format(arena, "n=,r=mine,%s,%s", challenge, buffer_text(&last)));

    ScramKey key;
    ScramVerifier verifier = answer_to(arena, challenge, attempt.password, &key);
    ScramKey proof = scram_client_proof(&verifier, &key, exchange);
    buffer_append_text(&last, ",p=");
    scram_append_base64(&last, scram_key_bytes(&proof));
    scene_say(scene, client, arena_format(arena, "SASLResponse \"%s\"", buffer_text(&last)));

    const char *outcome = await_step(scene, client, AUTHENTICATION_SASL_FINAL);
    ScramKey signature = scram_server_signature(&verifier, exchange);
    Buffer expected = {.arena = arena};
    scram_append_base64(&expected, scram_key_bytes(&signature));
    if (outcome)
        assert_string_equal(outcome + strlen("v="), buffer_text(&expected));
}

/* What the node says from where the exchange ends or breaks off. */
static const char *attempt_log_in(Scene *scene, Attempt attempt)
{
    Arena *arena = scene->arena;
    WireClient *client = scene_connect(scene, (SocketOptions){2, .offers_tls = true});
    if (attempt.uses_tls)
        assert_string_equal(scene_ask(scene, client, "SSLRequest"), "Encryption S\n");
    assert_string_equal(
        scene_ask(scene, client,
                  arena_format(arena, "Startup (user %s database orrery)", attempt.user)),
        attempt.uses_tls ? "Authentication SASL SCRAM-SHA-256-PLUS SCRAM-SHA-256\n"
                         : "Authentication SASL SCRAM-SHA-256\n");
    scene_say(scene, client,
              arena_format(arena, "SASLInitialResponse %s \"%sn=,r=mine\"", attempt.mechanism,
                           attempt.header));
    const char *challenge = await_step(scene, client, AUTHENTICATION_SASL_CONTINUE);
    if (challenge)
        prove(scene, client, attempt, challenge);
    return scene_ask(scene, client, "");
}

/* WIRE-5, WIRE-26 */
static void only_the_password_admits(void **state)
{
    Scene *scene = start_with_roles(*state);
    assert_holds(attempt_log_in(scene, (Attempt){"ann", "secret", PLAIN}), "ReadyForQuery I");
    static const char *const users[] = {"ann", "bare", "nobody", "locked", "orrery"};
    for (size_t i = 0; i < COUNT_OF(users); i++)
        assert_string_equal(attempt_log_in(scene, (Attempt){users[i], "guess", PLAIN}),
                            arena_format(*state,
                                         "ErrorResponse FATAL 28P01 message=\"password "
                                         "authentication failed for user \\\"%s\\\"\"\nClosed\n",
                                         users[i]));
    assert_holds(attempt_log_in(scene, (Attempt){"locked", "secret", PLAIN}), "FATAL 28000");
    assert_holds(attempt_log_in(scene, (Attempt){"ann", "secret", PLAIN, .nonce_tail = "x"}),
                 "FATAL 08P01");

    const char *log = buffer_text(&scene->log);
    assert_holds(log,
                 "connection-opened simulated\nconnection-authenticated simulated ann orrery\n");
    assert_holds(log, "connection-refused simulated nobody 28P01 password authentication failed");
    assert_null(strstr(log, "secret"));
    scene_stop(scene);
}

/* WIRE-6 */
static void a_proof_is_bound_to_the_channel(void **state)
{
    Scene *scene = start_with_roles(*state);
    assert_holds(attempt_log_in(scene, (Attempt){"ann", "secret", BOUND, .binding = CERTIFICATE}),
                 "ReadyForQuery I");
    assert_holds(attempt_log_in(scene, (Attempt){"ann", "secret", BOUND, .binding = "another's"}),
                 "FATAL 28000");
    assert_holds(attempt_log_in(scene, (Attempt){"ann", "secret", true, PLAIN}), "ReadyForQuery I");

    Attempt saw_no_offer = {"ann", "secret", .mechanism = "SCRAM-SHA-256", .header = "y,,"};
    assert_holds(attempt_log_in(scene, saw_no_offer), "ReadyForQuery I");
    saw_no_offer.uses_tls = true;
    assert_holds(attempt_log_in(scene, saw_no_offer), "FATAL 28000");

    Attempt unbound = {"ann", "secret", true, "SCRAM-SHA-256-PLUS", .header = "n,,"};
    assert_holds(attempt_log_in(scene, unbound), "FATAL 08P01");
    Attempt clear = {"ann", "secret", BOUND};
    clear.uses_tls = false;
    assert_holds(attempt_log_in(scene, clear), "FATAL 08P01");
    scene_stop(scene);
}

/* WIRE-5, WIRE-22 */
static void nothing_else_stands_in_for_a_proof(void **state)
{
    static const char *const tries[] = {
        "Query \"SELECT 1\"",
        "Bytes p 0x00100000",
        "SASLResponse \"secret\\x00\"",
        "SASLInitialResponse SCRAM-SHA-256 \"\"",
        "SASLInitialResponse SCRAM-SHA-256 \"n,,m=x,n=,r=a\"",
        "SASLInitialResponse SCRAM-SHA-256 \"n,,n=,r=a\\x00\"",
        "SASLInitialResponse SCRAM-SHA-256 NULL\nSASLResponse \"n,,n=,r=a\"\nSASLResponse \"\"",
        "SASLInitialResponse SCRAM-SHA-256 \"n,,n=,r=a\"\nSASLResponse \"c=!\"",
    };
    Scene *scene = start_with_roles(*state);
    for (size_t i = 0; i < COUNT_OF(tries); i++) {
        WireClient *client = scene_connect(scene, (SocketOptions){.node = 1});
        scene_say(scene, client, "Startup (user ann)");
        const char *replies = scene_ask(scene, client, tries[i]);
        assert_holds(replies, "FATAL 08P01");
        assert_null(strstr(replies, "Authentication Ok"));
    }
    scene_stop(scene);
}

/* WIRE-1. A fragment may end with the request, and what follows it then goes to TLS. */
static void nothing_in_the_clear_passes_for_encrypted(void **state)
{
    Scene *scene = scene_start(*state, 1, FAULTS_NONE);
    SocketOptions options = {1, .is_trusted = true, .requires_tls = true, .offers_tls = true};
    assert_holds(scene_ask(scene, scene_connect(scene, options), "Startup (user orrery)"),
                 "FATAL 28000");
    WireClient *client = scene_connect(scene, options);
    assert_string_equal(scene_ask(scene, client, "SSLRequest"), "Encryption S\n");
    assert_holds(scene_ask(scene, client, "Startup (user orrery)"), "ReadyForQuery I");

    size_t refused_count = 0;
    for (size_t i = 0; i < 20; i++) {
        const char *replies =
            scene_ask(scene, scene_connect(scene, options), "SSLRequest\nStartup (user orrery)");
        refused_count += strstr(replies, "ErrorResponse FATAL 08P01") == replies;
    }
    assert_in_range(refused_count, 10, 20);
    scene_stop(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(only_the_password_admits),
        ARENA_TEST(a_proof_is_bound_to_the_channel),
        ARENA_TEST(nothing_else_stands_in_for_a_proof),
        ARENA_TEST(nothing_in_the_clear_passes_for_encrypted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
