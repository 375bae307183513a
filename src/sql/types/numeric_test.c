#include "base/base_fixture.h"

#include "sql/types/types_fixture.h"

/* Expected results, other than 0A000, are PostgreSQL 15's. */

typedef Error *Operation(Arena *arena, Numeric left, Numeric right, Numeric *result);
typedef Error *Rounding(Arena *arena, Numeric number, int32_t scale, Numeric *result);

typedef struct OperationCase {
    Operation *operation;
    const char *left, *right, *outcome;
} OperationCase;

static Numeric number_of(Arena *arena, const char *text)
{
    return test_value(arena, TYPE_NUMERIC, text).numeric;
}

static const char *outcome_of(Arena *arena, const Error *error, Numeric number)
{
    return test_outcome(arena, error, TYPE_NUMERIC, &(Value){.numeric = number});
}

static const char *apply(Arena *arena, Operation *operation, Numeric left, Numeric right)
{
    Numeric result = {0};
    Error *error = operation(arena, left, right, &result);
    return outcome_of(arena, error, result);
}

static void check_operations(Arena *arena, const OperationCase *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Numeric left = number_of(arena, cases[i].left);
        Numeric right = number_of(arena, cases[i].right);
        assert_string_equal(apply(arena, cases[i].operation, left, right), cases[i].outcome);
    }
}

/* TYPE-3, TYPE-8 */
static void input_keeps_the_scale(void **state)
{
    static InputCase cases[] = {
        {" +001.50 ", "1.50"},
        {"-.0", "0.0"},
        {"5.", "5"},
        {"1.50e1", "15.0"},
        {"15e-4", "0.0015"},
        {"1E3", "1000"},
        {"0e999999", "0"},
        {"-1234567890123456789012345678901234567890.12",
         "-1234567890123456789012345678901234567890.12"},
        {"1e131072", "22003"},
        {"1e-16384", "22003"},
        {"0e1073741823", "22003"},
        {"1e99999999999999999999", "22003"},
        {".", "22P02"},
        {"1e", "22P02"},
        {"1.2.3", "22P02"},
        {"", "22P02"},
        {" nan ", "NaN"},
        {"+NaN", "22P02"},
        {"inf", "Infinity"},
        {"-Infinity", "-Infinity"},
    };
    CHECK_INPUTS(*state, type_of(TYPE_NUMERIC), cases);
}

/* TYPE-9 */
static void arithmetic_is_exact(void **state)
{
    static const OperationCase cases[] = {
        {numeric_add, "1.5", "2.25", "3.75"},
        {numeric_subtract, "1.50", "1.5", "0.00"},
        {numeric_add, "170141183460469231731687303715884105727", "1",
         "170141183460469231731687303715884105728"},
        {numeric_subtract, "-170141183460469231731687303715884105727", "1",
         "-170141183460469231731687303715884105728"},
        {numeric_subtract, "1e40", "1e40", "0"},
        {numeric_add, "1e38", "0.1", "100000000000000000000000000000000000000.1"},
        {numeric_add, "9e131071", "1e131071", "22003"},
        {numeric_multiply, "1.10", "-2.0", "-2.200"},
        {numeric_multiply, "-9223372036854775808", "-9223372036854775808",
         "85070591730234615865843651857942052864"},
        {numeric_multiply, "18446744073709551616", "-9223372036854775808",
         "-170141183460469231731687303715884105728"},
        {numeric_multiply, "1e131071", "10", "22003"},
        {numeric_modulo, "-7.5", "2", "-1.5"},
        {numeric_modulo, "7", "-0.30", "0.10"},
        {numeric_modulo, "1e50", "7", "2"},
        {numeric_modulo, "1", "0", "22012"},
    };
    check_operations(*state, cases, COUNT_OF(cases));

    Numeric tiny = number_of(*state, "1e-16383");
    Numeric product = {0};
    assert_ok(numeric_multiply(*state, tiny, number_of(*state, "0.5"), &product));
    assert_int_equal(product.scale, NUMERIC_MAX_SCALE);
    assert_int_equal(numeric_compare(product, tiny), 0);

    Numeric least = numeric_from_int128(*state, -INT128_LARGEST - 1);
    assert_string_equal(outcome_of(*state, NULL, numeric_abs(least)),
                        "170141183460469231731687303715884105728");
}

/* TYPE-10 */
static void quotients_have_postgresql_scales(void **state)
{
    static const OperationCase cases[] = {
        {numeric_divide, "1", "3", "0.33333333333333333333"},
        {numeric_divide, "-2", "3", "-0.66666666666666666667"},
        {numeric_divide, "10", "3", "3.3333333333333333"},
        {numeric_divide, "3", "3", "1.00000000000000000000"},
        {numeric_divide, "9999", "1", "9999.0000000000000000"},
        {numeric_divide, "10000", "1", "10000.0000000000000000"},
        {numeric_divide, "0", "7", "0.00000000000000000000"},
        {numeric_divide, "0.00001", "7", "0.000001428571428571428571"},
        {numeric_divide, "1", "0.0003", "3333.3333333333333333"},
        {numeric_divide, "380456.00", "14876", "25.5751546114546921"},
        {numeric_divide, "1e40", "7", "1428571428571428571428571428571428571429"},
        {numeric_divide, "2", "3e40",
         "0.000000000000000000000000000000000000000066666666666666666667"},
        {numeric_divide, "1.000000000000000000000001", "-2", "-0.500000000000000000000001"},
        {numeric_divide, "1e131071", "0.1", "22003"},
        {numeric_divide, "1", "0.0", "22012"},
    };
    check_operations(*state, cases, COUNT_OF(cases));

    Numeric quotient = {0};
    assert_ok(
        numeric_divide(*state, number_of(*state, "1e-2000"), numeric_from_integer(3), &quotient));
    assert_int_equal(quotient.scale, 1000);
}

/* TYPE-11 */
static void halves_round_away_from_zero(void **state)
{
    static const struct {
        Rounding *rounding;
        const char *number;
        int32_t scale;
        const char *outcome;
    } cases[] = {
        {numeric_round, "2.5", 0, "3"},
        {numeric_round, "-2.5", 0, "-3"},
        {numeric_round, "-0.04", 1, "0.0"},
        {numeric_round, "1.5", 3, "1.500"},
        {numeric_round, "1250", -2, "1300"},
        {numeric_round, "99999999999999999999999999999999999999999.5", 0,
         "100000000000000000000000000000000000000000"},
        {numeric_round, "5e-50", 49, "0.0000000000000000000000000000000000000000000000001"},
        {numeric_round, "1.5", -2147483647, "0"},
        {numeric_round, "5e131071", -131072, "22003"},
        {numeric_truncate, "-2.99", 1, "-2.9"},
        {numeric_truncate, "1999", -3, "1000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Numeric number = number_of(*state, cases[i].number);
        Error *error = cases[i].rounding(*state, number, cases[i].scale, &number);
        assert_string_equal(outcome_of(*state, error, number), cases[i].outcome);
    }
}

/* TYPE-11 */
static void floor_and_ceiling_go_their_own_ways(void **state)
{
    static const char *const cases[][3] = {
        {"1.1", "1", "2"},     {"-1.1", "-2", "-1"}, {"3.00", "3", "3"},
        {"-1e-60", "-1", "0"}, {"1e-60", "0", "1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Numeric whole = {0};
        assert_ok(numeric_floor(*state, number_of(*state, cases[i][0]), &whole));
        assert_string_equal(outcome_of(*state, NULL, whole), cases[i][1]);
        assert_ok(numeric_ceiling(*state, number_of(*state, cases[i][0]), &whole));
        assert_string_equal(outcome_of(*state, NULL, whole), cases[i][2]);
    }
}

/* TYPE-11 */
static void a_precision_bounds_the_rounded_value(void **state)
{
    static InputCase money[] = {
        {"1", "1.00"},
        {"-99.994", "-99.99"},
        {"-99.995", "22003"},
        {"1e50", "22003"},
    };
    static InputCase hundreds[] = {
        {"9949.9", "9900"},
        {"9950", "22003"},
    };
    static InputCase tiny[] = {
        {"0", "0.000"},
        {"0.0094", "0.009"},
        {"0.0095", "22003"},
    };
    CHECK_INPUTS(*state, ((Type){TYPE_NUMERIC, 4, 2}), money);
    CHECK_INPUTS(*state, ((Type){TYPE_NUMERIC, 2, -2}), hundreds);
    CHECK_INPUTS(*state, ((Type){TYPE_NUMERIC, 1, 3}), tiny);
}

static const char *cast_from_numeric(Arena *arena, const char *text, TypeId type)
{
    Value value = {0};
    Numeric number = number_of(arena, text);
    Error *error = type_representation(type) == AS_FLOAT
                       ? numeric_to_floating(arena, type, number, &value.floating)
                       : numeric_to_integer(arena, type, number, &value.integer);
    return test_outcome(arena, error, type, &value);
}

static const char *cast_to_numeric(Arena *arena, TypeId type, double floating)
{
    Numeric number = {0};
    Error *error = numeric_from_floating(arena, type, floating, &number);
    return outcome_of(arena, error, number);
}

/* TYPE-12 */
static void casts_round(void **state)
{
    assert_string_equal(cast_from_numeric(*state, "-2.5", TYPE_INTEGER), "-3");
    assert_string_equal(cast_from_numeric(*state, "32767.5", TYPE_SMALLINT), "22003");
    assert_string_equal(cast_from_numeric(*state, "1e40", TYPE_BIGINT), "22003");
    assert_string_equal(cast_from_numeric(*state, "0.3", TYPE_DOUBLE), "0.3");
    assert_string_equal(cast_from_numeric(*state, "1e-30", TYPE_DOUBLE), "1e-30");
    assert_string_equal(cast_from_numeric(*state, "1e309", TYPE_DOUBLE), "22003");
    assert_string_equal(cast_from_numeric(*state, "16777217", TYPE_REAL), "1.6777216e+07");

    assert_string_equal(cast_to_numeric(*state, TYPE_DOUBLE, 0.1 + 0.2), "0.3");
    assert_string_equal(cast_to_numeric(*state, TYPE_DOUBLE, -0.0), "0");
    assert_string_equal(cast_to_numeric(*state, TYPE_REAL, 1234567), "1234570");
    assert_string_equal(cast_to_numeric(*state, TYPE_DOUBLE, INFINITY), "Infinity");
}

/* The same number with 40 more zeros after the point, which only GMP can hold. */
static Numeric widened(Arena *arena, Numeric number)
{
    assert_ok(numeric_round(arena, number, number.scale + 40, &number));
    assert_true(number.large || number.coefficient == 0);
    return number;
}

static void check_both_paths(Arena *arena, Operation *operation, Numeric left, Numeric right)
{
    Numeric narrow = {0};
    Numeric wide = {0};
    assert_ok(operation(arena, left, right, &narrow));
    assert_ok(operation(arena, widened(arena, left), widened(arena, right), &wide));
    assert_int_equal(numeric_compare(narrow, wide), 0);
    assert_int_equal(numeric_hash(narrow), numeric_hash(wide));
}

/* Widening would change a quotient's scale. Multiplying both operands by 10^40 does not. */
static void check_both_divisions(Arena *arena, Numeric dividend, Numeric divisor)
{
    const char *narrow = apply(arena, numeric_divide, dividend, divisor);
    Numeric factor = number_of(arena, "1e40");
    assert_ok(numeric_multiply(arena, dividend, factor, &dividend));
    assert_ok(numeric_multiply(arena, divisor, factor, &divisor));
    assert_string_equal(apply(arena, numeric_divide, dividend, divisor), narrow);
}

/* TYPE-13 */
static void both_paths_agree(void **state)
{
    static Operation *const operations[] = {numeric_add, numeric_subtract, numeric_multiply,
                                            numeric_modulo};
    RandomStream random = {.seed = 1};
    for (int round = 0; round < 2000; round++) {
        Value left = test_random_value(*state, &random, TYPE_NUMERIC);
        Value right = test_random_value(*state, &random, TYPE_NUMERIC);
        if (left.is_null || right.is_null || numeric_sign(right.numeric) == 0)
            continue;
        assert_int_equal(numeric_compare(left.numeric, right.numeric),
                         numeric_compare(widened(*state, left.numeric), right.numeric));
        for (size_t i = 0; i < COUNT_OF(operations); i++)
            check_both_paths(*state, operations[i], left.numeric, right.numeric);
        if (numeric_sign(left.numeric) != 0)
            check_both_divisions(*state, left.numeric, right.numeric);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(input_keeps_the_scale),
        ARENA_TEST(arithmetic_is_exact),
        ARENA_TEST(quotients_have_postgresql_scales),
        ARENA_TEST(halves_round_away_from_zero),
        ARENA_TEST(floor_and_ceiling_go_their_own_ways),
        ARENA_TEST(a_precision_bounds_the_rounded_value),
        ARENA_TEST(casts_round),
        ARENA_TEST(both_paths_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
