#include "base/base_fixture.h"

#include "host/os/address.h"

static Address parsed(Arena *arena, const char *text)
{
    Address address;
    assert_ok(address_parse(arena, text, &address));
    return address;
}

static void addresses_are_read_and_written_alike(void **state)
{
    const char *texts[] = {"localhost:0", "db-1.example.org:65535", "10.0.0.1:80", "[::1]:5432"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_string_equal(address_text(*state, parsed(*state, texts[i])), texts[i]);
    assert_string_equal(parsed(*state, "[::1]:5432").host, "::1");
}

static void other_text_is_refused(void **state)
{
    const char *texts[] = {"",         ":",        "5432",  ":5432",     "host",
                           "host:",    "host:-1",  "a b:1", "host:1x",   "host:65536",
                           "::1:5432", "[host]:1", "[]:1",  "a,DNS:b:1", "h:99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_sqlstate(address_parse(*state, texts[i], &(Address){0}), "22023");
}

/* SERVER-12 */
static void only_loopback_counts_as_loopback(void **state)
{
    const char *inside[] = {"127.0.0.1:1", "127.255.0.9:1", "[::1]:1", "[::ffff:127.0.0.1]:1",
                            "LocalHost:1"};
    const char *outside[] = {"128.0.0.1:1",
                             "1.0.0.127:1",
                             "0.0.0.0:1",
                             "10.0.0.1:1",
                             "[::ffff:10.0.0.127]:1",
                             "[::]:1",
                             "[fe80::1]:1",
                             "[7f00::1]:1",
                             "[2001:db8::7f00:1]:1",
                             "127.0.0.1.example.org:1"};
    for (size_t i = 0; i < COUNT_OF(inside); i++)
        assert_true(address_is_loopback(parsed(*state, inside[i])));
    for (size_t i = 0; i < COUNT_OF(outside); i++)
        assert_false(address_is_loopback(parsed(*state, outside[i])));
}

static void a_wildcard_is_known_in_both_families(void **state)
{
    assert_true(address_is_wildcard(parsed(*state, "0.0.0.0:1")));
    assert_true(address_is_wildcard(parsed(*state, "[::]:1")));
    assert_false(address_is_wildcard(parsed(*state, "10.0.0.0:1")));
    assert_false(address_is_wildcard(parsed(*state, "[::1]:1")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(addresses_are_read_and_written_alike),
        ARENA_TEST(other_text_is_refused),
        ARENA_TEST(only_loopback_counts_as_loopback),
        ARENA_TEST(a_wildcard_is_known_in_both_families),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
