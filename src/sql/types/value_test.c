#include "base/base_fixture.h"

#include "sql/types/array.h"
#include "sql/types/types_fixture.h"

/* Expected results, other than 0A000, are PostgreSQL 15's. */

/* TYPE-1 */
static void types_have_names_and_families(void **state)
{
    Buffer text = {.arena = *state};
    type_format(&text, (Type){TYPE_NUMERIC, 15, 2});
    type_format(&text, (Type){TYPE_VARCHAR, 7, 0});
    type_format(&text, type_of(TYPE_DOUBLE));
    assert_string_equal(buffer_text(&text), "numeric(15,2)character varying(7)double precision");

    assert_true(types_are_comparable(TYPE_SMALLINT, TYPE_INTEGER));
    assert_true(types_are_comparable(TYPE_DOUBLE, TYPE_REAL));
    assert_true(types_are_comparable(TYPE_VARCHAR, TYPE_TEXT));
    assert_false(types_are_comparable(TYPE_CHAR, TYPE_TEXT));
    assert_false(types_are_comparable(TYPE_DATE, TYPE_TIMESTAMP));
    assert_false(types_are_comparable(TYPE_BOOLEAN, TYPE_INTEGER));
    assert_false(type_equal((Type){TYPE_NUMERIC, 15, 2}, (Type){TYPE_NUMERIC, 15, 3}));
}

/* TYPE-3 */
static void booleans_and_integers_are_read(void **state)
{
    static InputCase booleans[] = {
        {" TRUE ", "t"}, {"ye", "t"},        {"on", "t"},   {"1", "t"},
        {"f", "f"},      {"of", "f"},        {"No", "f"},   {"o", "22P02"},
        {"01", "22P02"}, {"truee", "22P02"}, {"", "22P02"},
    };
    static InputCase smallints[] = {
        {"-32768", "-32768"}, {"32768", "22003"}, {"\t+007 ", "7"}, {"1.0", "22P02"},
        {"1 2", "22P02"},     {"-", "22P02"},     {"+-1", "22P02"}, {"", "22P02"},
    };
    static InputCase bigints[] = {
        {"-9223372036854775808", "-9223372036854775808"},
        {"9223372036854775808", "22003"},
        {"99999999999999999999999", "22003"},
        {"-0", "0"},
    };
    CHECK_INPUTS(*state, type_of(TYPE_BOOLEAN), booleans);
    CHECK_INPUTS(*state, type_of(TYPE_SMALLINT), smallints);
    CHECK_INPUTS(*state, type_of(TYPE_BIGINT), bigints);
}

/* TYPE-4 */
static void equal_values_may_differ(void **state)
{
    static const struct {
        TypeId type;
        int order;
        const char *left, *right;
    } cases[] = {
        {TYPE_NUMERIC, 0, "1.0", "1.00"},
        {TYPE_NUMERIC, -1, "-1e50", "-9.99"},
        {TYPE_DOUBLE, 0, "0", "-0"},
        {TYPE_DOUBLE, 1, "NaN", "Infinity"},
        {TYPE_CHAR, 0, "a", "a  "},
        {TYPE_CHAR, -1, "a ", "a\t"},
        {TYPE_TEXT, -1, "a", "a "},
        {TYPE_TEXT, -1, "Z", "a"},
        {TYPE_INTERVAL, 0, "1 mon", "30 days"},
        {TYPE_INTERVAL, 0, "1 day", "24 hours"},
        {TYPE_INTERVAL, -1, "1 year", "361 days"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Value left = test_value(*state, cases[i].type, cases[i].left);
        Value right = test_value(*state, cases[i].type, cases[i].right);
        assert_int_equal(value_compare(cases[i].type, &left, &right), cases[i].order);
        assert_int_equal(value_compare(cases[i].type, &right, &left), -cases[i].order);
        assert_false(value_is_identical(cases[i].type, &left, &right));
        assert_false(value_is_identical(cases[i].type, &left, &NULL_VALUE));
        assert_true(value_is_identical(cases[i].type, &left, &left));
    }
}

/* TYPE-5 */
static void literals_are_quoted_unless_numbers(void **state)
{
    static const struct {
        TypeId type;
        const char *text, *literal;
    } cases[] = {
        {TYPE_INTEGER, NULL, "NULL"},
        {TYPE_BOOLEAN, "t", "true"},
        {TYPE_INTEGER, "-12", "-12"},
        {TYPE_NUMERIC, "1.50", "1.50"},
        {TYPE_REAL, "1.5", "1.5"},
        {TYPE_REAL, "nan", "'NaN'"},
        {TYPE_TEXT, "it's", "'it''s'"},
        {TYPE_TEXT, "", "''"},
        {TYPE_DATE, "epoch", "'1970-01-01'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Value value = test_value(*state, cases[i].type, cases[i].text);
        Buffer literal = {.arena = *state};
        value_format_literal(&literal, cases[i].type, &value);
        assert_string_equal(buffer_text(&literal), cases[i].literal);
    }
}

/* TYPE-6 */
static void text_is_utf8(void **state)
{
    static const char *const invalid[] = {
        "\x80",
        "\xc0\xaf",
        "\xc3",
        "\xe0\x9f\xbf",
        "\xe2\x82x",
        "\xed\xa0\x80",
        "\xf0\x8f\xbf\xbf",
        "\xf4\x90\x80\x80",
        "\xff",
    };
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        assert_sqlstate(text_validate(*state, bytes_of_text(invalid[i])), "22021");
    assert_sqlstate(text_validate(*state, (Bytes){(const uint8_t *)"a", 2}), "22021");

    Bytes text = bytes_of_text("aé€𝄞z");
    assert_ok(text_validate(*state, text));
    assert_int_equal(text_length(text), 5);
    static const size_t offsets[] = {0, 1, 3, 6, 10, 11, 11};
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        assert_int_equal(text_offset(text, i), offsets[i]);
}

/* TYPE-7 */
static void text_fits_its_declared_length(void **state)
{
    static InputCase chars[] = {{"", "   "}, {"é", "é  "}, {"ééé  ", "ééé"}, {"abc d", "22001"}};
    static InputCase varchars[] = {{" é", " é"}, {"a    ", "a  "}, {"éééé", "22001"}};
    CHECK_INPUTS(*state, ((Type){TYPE_CHAR, 3, 0}), chars);
    CHECK_INPUTS(*state, ((Type){TYPE_VARCHAR, 3, 0}), varchars);

    Bytes cut = text_fit_explicitly(*state, (Type){TYPE_VARCHAR, 2, 0}, bytes_of_text("é€z"));
    assert_string_equal(bytes_to_text(*state, cut), "é€");
}

/* TYPE-3, TYPE-14, TYPE-15 */
static void floats_are_written_shortest(void **state)
{
    static InputCase doubles[] = {
        {" 0.1 ", "0.1"},
        {"-0", "-0"},
        {"1e14", "100000000000000"},
        {"1e15", "1e+15"},
        {"0.0001", "0.0001"},
        {"0.00001", "1e-05"},
        {"1e23", "9.999999999999999e+22"},
        {"5.684341886080802e-14", "5.684341886080802e-14"},
        {"9007199254740993", "9.007199254740992e+15"},
        {"562949953421312.25", "562949953421312.2"},
        {"4.9e-324", "5e-324"},
        {"1.7976931348623157e308", "1.7976931348623157e+308"},
        {"-inf", "-Infinity"},
        {"nan", "NaN"},
        {"1e309", "22003"},
        {"1e-400", "22003"},
        {"1.5x", "22P02"},
        {"", "22P02"},
    };
    static InputCase reals[] = {
        {"0.1", "0.1"},       {"100000", "100000"},
        {"1000000", "1e+06"}, {"16777217", "1.6777216e+07"},
        {"1.4e-45", "1e-45"}, {"3.4028235e38", "3.4028235e+38"},
        {"3.5e38", "22003"},  {"1e-46", "22003"},
    };
    CHECK_INPUTS(*state, type_of(TYPE_DOUBLE), doubles);
    CHECK_INPUTS(*state, type_of(TYPE_REAL), reals);
}

/* TYPE-15 */
static void float_casts_check_their_range(void **state)
{
    int64_t integer = 0;
    assert_ok(floating_to_integer(*state, TYPE_INTEGER, 2.5, &integer));
    assert_int_equal(integer, 2);
    assert_ok(floating_to_integer(*state, TYPE_BIGINT, -0x1p63, &integer));
    assert_int_equal(integer, INT64_MIN);
    assert_sqlstate(floating_to_integer(*state, TYPE_BIGINT, 0x1p63, &integer), "22003");
    assert_sqlstate(floating_to_integer(*state, TYPE_SMALLINT, 32767.5, &integer), "22003");
    assert_sqlstate(floating_to_integer(*state, TYPE_INTEGER, NAN, &integer), "22003");

    double real = 0;
    assert_ok(floating_to_real(*state, 0.1, &real));
    assert_true(real == (double)0.1F);
    assert_ok(floating_to_real(*state, INFINITY, &real));
    assert_sqlstate(floating_to_real(*state, 1e39, &real), "22003");
    assert_sqlstate(floating_to_real(*state, 1e-46, &real), "22003");
}

/* TYPE-8, TYPE-14, TYPE-16, TYPE-20 */
static void text_forms_read_back(void **state)
{
    RandomStream random = {.seed = 1};
    for (TypeId type = 0; type < TYPE_ID_COUNT; type++) {
        for (int i = 0; i < 1000 && type_representation(type) != AS_BYTES; i++) {
            Value value = test_random_value(*state, &random, type);
            if (value.is_null)
                continue;
            const char *text = test_outcome(*state, NULL, type, &value);
            Value read = test_value(*state, type, text);
            if (!value_is_identical(type, &value, &read))
                fail_msg("%s '%s' read back differently", type_name(type), text);
        }
    }
}

/* FUNC-2: so few bytes would otherwise be gigabytes of text. */
static void an_array_has_a_limit_on_its_decimals(void **state)
{
    Value tiny = test_value(*state, TYPE_NUMERIC, "1e-16383");
    ArrayBuilder builder = array_builder_create(*state, TYPE_NUMERIC);
    assert_ok(array_builder_repeat(&builder, tiny, 16385));
    Bytes fullest = array_builder_finish(&builder);
    assert_sqlstate(array_builder_append(&builder, tiny), "54000");

    builder = array_builder_create(*state, TYPE_NUMERIC);
    assert_ok(array_builder_append_slice(&builder, fullest, 0, array_count(fullest)));
    assert_sqlstate(array_builder_append_slice(&builder, fullest, 7, 1), "54000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(types_have_names_and_families),
        ARENA_TEST(booleans_and_integers_are_read),
        ARENA_TEST(equal_values_may_differ),
        ARENA_TEST(literals_are_quoted_unless_numbers),
        ARENA_TEST(text_is_utf8),
        ARENA_TEST(text_fits_its_declared_length),
        ARENA_TEST(floats_are_written_shortest),
        ARENA_TEST(float_casts_check_their_range),
        ARENA_TEST(text_forms_read_back),
        ARENA_TEST(an_array_has_a_limit_on_its_decimals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
