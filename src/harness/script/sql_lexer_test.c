#include "harness/script/sql_lexer.h"

#include "base/base_fixture.h"
#include "base/buffer.h"

/* Each as a letter for its kind and its text in brackets. */
static const char *lexemes_of(Arena *arena, const char *sql)
{
    static const char letters[] = {
        [LEXEME_WORD] = 'w',   [LEXEME_PARAMETER] = 'p', [LEXEME_NUMBER] = 'n',
        [LEXEME_STRING] = 's', [LEXEME_OPERATOR] = 'o',  [LEXEME_PUNCTUATION] = '_'};
    Buffer out = {.arena = arena};
    Bytes rest = bytes_of_text(sql);
    for (Lexeme next; (next = take_lexeme(&rest)).kind != LEXEME_END;)
        buffer_format(&out, "%c[%.*s]", letters[next.kind], BYTES_ARGUMENTS(next.text));
    return buffer_text(&out);
}

static void assert_cases(Arena *arena, const char *const (*cases)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_string_equal(lexemes_of(arena, cases[i][0]), cases[i][1]);
}

static void valid_sql_is_cut_as_postgresql_cuts_it(void **state)
{
    static const char *const cases[][2] = {
        {"a$1.\"b\"\"c\"::é;", "w[a$1]_[.]w[\"b\"\"c\"]_[::]w[é]_[;]"},
        {"1.5e-3 .5 2. $12", "n[1.5e-3]n[.5]n[2.]p[$12]"},
        {"a<=b+--c\n*/* /* ' */ */1", "w[a]o[<=]w[b]o[+]o[*]n[1]"},
        {"'a''\\' E'\\'' x'1f' date'1'", "s['a''\\']s[E'\\'']s[x'1f']w[date]s['1']"},
        {"'a' -- b\n'c' d", "s['a' -- b\n'c']w[d]"},
        {"U&'!0035' UESCAPE '!',u&1", "s[U&'!0035' UESCAPE '!']_[,]w[u]o[&]n[1]"},
        {"$x$'$$;$x$$$$$", "s[$x$'$$;$x$]s[$$$$]"},
    };
    assert_cases(*state, cases, COUNT_OF(cases));
}

static void a_flaw_hides_nothing_before_it(void **state)
{
    static const char *const cases[][2] = {
        {"a 'b", "w[a]s['b]"},   {"a E'b\\", "w[a]s[E'b\\]"},
        {"a \"b", "w[a]w[\"b]"}, {"a $x$b", "w[a]s[$x$b]"},
        {"a /* b", "w[a]"},      {"1e+ $ \1", "n[1]w[e]o[+]_[$]_[\1]"},
    };
    assert_cases(*state, cases, COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(valid_sql_is_cut_as_postgresql_cuts_it),
        ARENA_TEST(a_flaw_hides_nothing_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
