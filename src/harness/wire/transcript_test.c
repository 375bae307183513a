#include "harness/wire/transcript.h"

#include "base/base_fixture.h"

/* A letter for each reply: its kind, or a digit from 7 for a row with that value, or as below. */
static Message reply_of(char letter)
{
    static const struct {
        char letter;
        uint8_t kind;
        const char *body;
        size_t size;
    } bodies[] = {
        {'Z', 'Z', "I", 1},
        {'B', 'Z', "T", 1},
        {'X', 'Z', "E", 1},
        {'T', 'T', "\0\1", 2},
        {'W', 'T', "\0\2", 2},
        {'C', 'C', "SELECT 1", 9},
        {'E', 'E', "SERROR\0C22012\0", 15},
        {'F', 'E', "SFATAL\0C57P01\0", 15},
        {'7', 'D', "\0\1\0\0\0\1a", 7},
        {'8', 'D', "\0\1\0\0\0\1b", 7},
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        if (bodies[i].letter == letter)
            return (Message){bodies[i].kind,
                             .rest = {(const uint8_t *)bodies[i].body, bodies[i].size}};
    }
    return (Message){.kind = (uint8_t)letter};
}

/* Likewise for requests, where `=` starts a part. `.` ends the connection. Gives the symptom. */
static const char *verdict(Arena *arena, const char *requests, const char *replies)
{
    static const uint8_t one_row[] = {0, 0, 0, 0, 1};
    Transcript transcript = {.has_ended = strchr(replies, '.') != NULL};
    APPEND(arena, &transcript.requests, {.part = 0});
    for (; *requests; requests++) {
        Message message = {(uint8_t)*requests, .rest = {one_row, sizeof one_row}};
        if (*requests == '=')
            transcript.part_count++;
        else
            APPEND(arena, &transcript.requests, {message, transcript.part_count});
    }
    for (replies = arena_format(arena, "RKZ%s", replies); *replies && *replies != '.'; replies++)
        APPEND(arena, &transcript.replies, reply_of(*replies));
    const Anomaly *anomaly = transcript_judge(arena, &transcript, &(uint64_t){0});
    return anomaly ? anomaly->symptom : "none";
}

/* DIALOGUE-2 */
static void sound_replies_pass(void **state)
{
    static const char *const cases[][2] = {
        {"Q", "NT7CT8CSZ"}, {"Q", "T7EX"},        {"PBDEES", "12T7s8CZ"},
        {"PBEQS", "1EZ"},   {"Qdc", "GCZ"},       {"QdfQ", "GEZIZ"},
        {"Qd", "G"},        {"Q", "HdcCZ"},       {"QQ", "T7."},
        {"Q", "IZF."},      {"PBESdcS", "12GCZ"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(verdict(*state, cases[i][0], cases[i][1]), "none");
}

/* DIALOGUE-2 */
static void each_breach_is_found(void **state)
{
    static const char *const cases[][2] = {
        {"Q", "T7C"},   {"Q", "T7CZZ"}, {"Q", "T77CZ"}, {"Q", "7CZ"},     {"Q", "W7CZ"},
        {"Q", "ET7CZ"}, {"Q", "EB"},    {"Q", "IX"},    {"Q", "Z"},       {"Q", "FZ."},
        {"Q", "F"},     {"PBS", "E2Z"}, {"PBS", "EEZ"}, {"PBS", "21Z"},   {"ES", "78sZ"},
        {"ES", "sZ"},   {"Qdf", "GCZ"}, {"Qdc", "G"},   {"Q", "HdddcCZ"}, {"Q", "HdCZ"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(verdict(*state, cases[i][0], cases[i][1]), "protocol-violation");
}

/* DIALOGUE-4 */
static void parts_are_compared_as_bags(void **state)
{
    assert_string_equal(verdict(*state, "=QQ=Q", "T7CZT8CZT8CT7CZ"), "none");
    assert_string_equal(verdict(*state, "=Q=Q", "T7CZT8CZ"), "wrong-result");
    assert_string_equal(verdict(*state, "=Q=Q", "T7CZT7CT7CZ"), "wrong-result");
    assert_string_equal(verdict(*state, "=Q=", "T7CZ"), "wrong-result");
    assert_string_equal(verdict(*state, "=Q=Q", "T7CZT8EZ"), "none");
    assert_string_equal(verdict(*state, "=Q=Q", "T7CZT8."), "none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(sound_replies_pass),
        ARENA_TEST(each_breach_is_found),
        ARENA_TEST(parts_are_compared_as_bags),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
