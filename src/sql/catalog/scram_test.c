/* PASSWORD-1, PASSWORD-2 */
#include "sql/catalog/scram.h"

#include "base/base_fixture.h"

/* The exchange in section 3 of RFC 7677. */
#define NONCE "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0"
#define SALT "W22ZaJ0SNY7soEsUEjb6gQ=="
#define EXCHANGE "n=user,r=rOprNGfwEbeRWgbNEkqO,r=" NONCE ",s=" SALT ",i=4096,c=biws,r=" NONCE
#define PROOF "dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ="
#define SIGNATURE "6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4="

static Bytes decoded(Arena *arena, const char *text)
{
    Bytes bytes;
    assert_true(scram_parse_base64(arena, bytes_of_text(text), &bytes));
    return bytes;
}

static const char *text_for(Arena *arena, const char *password)
{
    ScramVerifier verifier = scram_verifier_of(arena, password, decoded(arena, SALT), 2, NULL);
    return scram_verifier_text(arena, &verifier);
}

static void the_example_of_the_standard_holds(void **state)
{
    Arena *arena = *state;
    Bytes exchange = bytes_of_text(EXCHANGE);
    ScramKey client_key;
    ScramVerifier verifier =
        scram_verifier_of(arena, "pencil", decoded(arena, SALT), 4096, &client_key);
    ScramKey proof = scram_client_proof(&verifier, &client_key, exchange);
    ScramKey signature = scram_server_signature(&verifier, exchange);
    assert_true(bytes_equal(scram_key_bytes(&proof), decoded(arena, PROOF)));
    assert_true(bytes_equal(scram_key_bytes(&signature), decoded(arena, SIGNATURE)));

    assert_true(scram_accepts_proof(&verifier, exchange, decoded(arena, PROOF)));
    assert_false(scram_accepts_proof(&verifier, exchange, decoded(arena, SIGNATURE)));
    assert_false(scram_accepts_proof(&verifier, exchange, (Bytes){proof.bytes, 31}));
    assert_false(scram_accepts_proof(&verifier, bytes_of_text("other"), decoded(arena, PROOF)));
}

static void passwords_are_normalized(void **state)
{
    Arena *arena = *state;
    assert_string_equal(text_for(arena, "I\u00adX"), text_for(arena, "IX"));
    assert_string_equal(text_for(arena, "\u2168"), text_for(arena, "IX"));
    assert_string_equal(text_for(arena, "e\u0301"), text_for(arena, "\u00e9"));
    assert_string_not_equal(text_for(arena, "ix"), text_for(arena, "IX"));
    /* A control character is forbidden, so these stand as they are. */
    assert_string_not_equal(text_for(arena, "\a\u2168"), text_for(arena, "\aIX"));
    assert_string_not_equal(text_for(arena, "\xff"), text_for(arena, "\xfe"));
}

static void only_a_whole_verifier_parses(void **state)
{
    Arena *arena = *state;
    const char *text = text_for(arena, "pencil");
    ScramVerifier verifier;
    assert_true(scram_verifier_parse(arena, text, &verifier));
    assert_string_equal(scram_verifier_text(arena, &verifier), text);
    for (size_t size = 0; size < strlen(text); size++)
        assert_false(
            scram_verifier_parse(arena, arena_format(arena, "%.*s", (int)size, text), &verifier));
}

static void a_decoy_depends_on_the_user_and_the_secret(void **state)
{
    Arena *arena = *state;
    const ScramKey secret = {{1}};
    Bytes salt = scram_decoy(arena, "ann", &secret).salt;
    assert_int_equal(salt.size, SCRAM_SALT_BYTES);
    assert_true(bytes_equal(salt, scram_decoy(arena, "ann", &secret).salt));
    assert_false(bytes_equal(salt, scram_decoy(arena, "bob", &secret).salt));
    assert_false(bytes_equal(salt, scram_decoy(arena, "ann", &(ScramKey){{2}}).salt));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_example_of_the_standard_holds),
        ARENA_TEST(passwords_are_normalized),
        ARENA_TEST(only_a_whole_verifier_parses),
        ARENA_TEST(a_decoy_depends_on_the_user_and_the_secret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
