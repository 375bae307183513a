#include "sql/expr/template_datetime.h"

#include "sql/expr/strings.h"

/* A keyword comes before those that start it. */
static const Pattern patterns[] = {
    {"A.D.", OF_ERA, 4, EITHER_RECKONING},
    {"A.M.", OF_MERIDIEM, 4, EITHER_RECKONING},
    {"AD", OF_ERA, 2, EITHER_RECKONING},
    {"AM", OF_MERIDIEM, 2, EITHER_RECKONING},
    {"B.C.", OF_ERA, 4, EITHER_RECKONING},
    {"BC", OF_ERA, 2, EITHER_RECKONING},
    {"CC", OF_CENTURY, 2, EITHER_RECKONING},
    {"DAY", OF_DAY_NAME, 9, EITHER_RECKONING},
    {"DDD", OF_DAY_OF_YEAR, 3, GREGORIAN},
    {"DD", OF_DAY, 2, GREGORIAN},
    {"DY", OF_DAY_NAME, 3, EITHER_RECKONING},
    {"D", OF_DAY_OF_WEEK, 1, GREGORIAN},
    {"FF1", OF_ROUNDED_FRACTION, 1, EITHER_RECKONING},
    {"FF2", OF_ROUNDED_FRACTION, 2, EITHER_RECKONING},
    {"FF3", OF_ROUNDED_FRACTION, 3, EITHER_RECKONING},
    {"FF4", OF_ROUNDED_FRACTION, 4, EITHER_RECKONING},
    {"FF5", OF_ROUNDED_FRACTION, 5, EITHER_RECKONING},
    {"FF6", OF_ROUNDED_FRACTION, 6, EITHER_RECKONING},
    {"FX", OF_NOTHING, 0, EITHER_RECKONING},
    {"HH24", OF_HOUR, 2, EITHER_RECKONING},
    {"HH12", OF_HOUR_OF_TWELVE, 2, EITHER_RECKONING},
    {"HH", OF_HOUR_OF_TWELVE, 2, EITHER_RECKONING},
    {"IDDD", OF_DAY_OF_YEAR, 3, ISO_WEEKS},
    {"ID", OF_DAY_OF_WEEK, 1, ISO_WEEKS},
    {"IW", OF_WEEK, 2, ISO_WEEKS},
    {"IYYY", OF_YEAR, 4, ISO_WEEKS},
    {"IYY", OF_YEAR, 3, ISO_WEEKS},
    {"IY", OF_YEAR, 2, ISO_WEEKS},
    {"I", OF_YEAR, 1, ISO_WEEKS},
    {"J", OF_JULIAN_DAY, 1, EITHER_RECKONING},
    {"MI", OF_MINUTE, 2, EITHER_RECKONING},
    {"MM", OF_MONTH, 2, GREGORIAN},
    {"MONTH", OF_MONTH_NAME, 9, GREGORIAN},
    {"MON", OF_MONTH_NAME, 3, GREGORIAN},
    {"MS", OF_MILLISECONDS, 3, EITHER_RECKONING},
    {"OF", OF_ZONE_OFFSET, 2, EITHER_RECKONING},
    {"P.M.", OF_MERIDIEM, 4, EITHER_RECKONING},
    {"PM", OF_MERIDIEM, 2, EITHER_RECKONING},
    {"Q", OF_QUARTER, 1, EITHER_RECKONING},
    {"RM", OF_ROMAN_MONTH, 4, GREGORIAN},
    {"SSSSS", OF_SECOND_OF_DAY, 5, EITHER_RECKONING},
    {"SSSS", OF_SECOND_OF_DAY, 4, EITHER_RECKONING},
    {"SS", OF_SECOND, 2, EITHER_RECKONING},
    {"TZH", OF_ZONE_HOURS, 2, EITHER_RECKONING},
    {"TZM", OF_ZONE_MINUTES, 2, EITHER_RECKONING},
    {"TZ", OF_ZONE_NAME, 0, EITHER_RECKONING},
    {"US", OF_FRACTION, 6, EITHER_RECKONING},
    {"WW", OF_WEEK, 2, GREGORIAN},
    {"W", OF_WEEK_OF_MONTH, 1, GREGORIAN},
    {"Y,YYY", OF_YEAR_WITH_COMMA, 4, GREGORIAN},
    {"YYYY", OF_YEAR, 4, GREGORIAN},
    {"YYY", OF_YEAR, 3, GREGORIAN},
    {"YY", OF_YEAR, 2, GREGORIAN},
    {"Y", OF_YEAR, 1, GREGORIAN},
};

static const Pattern *take_pattern(Bytes *template, LetterCase *letter_case)
{
    for (const Pattern *pattern = patterns; pattern < patterns + COUNT_OF(patterns); pattern++) {
        bool is_name = pattern->quantity == OF_DAY_NAME || pattern->quantity == OF_MONTH_NAME;
        if (template_take_keyword(template, pattern->keyword, is_name, letter_case))
            return pattern;
    }
    return NULL;
}

bool template_take_token(Arena *arena, Bytes *template, Token *token)
{
    *token = (Token){0};
    token->is_filled = !template_take_keyword(template, "FM", false, &token->letter_case);
    token->is_trimmed =
        !token->is_filled || template_take_keyword(template, "TM", false, &token->letter_case);
    if (template->size == 0)
        return false;
    token->pattern = take_pattern(template, &token->letter_case);
    if (!token->pattern) {
        token->is_quoted = starts_with_byte(*template, '"');
        token->literal = template_take_literal(arena, template);
        return true;
    }
    token->is_ordinal = template_take_keyword(template, "TH", false, &token->ordinal_case);
    if (!token->is_ordinal)
        take_prefix(template, "SP"); /* which PostgreSQL accepts, and gives no meaning */
    return true;
}

const char *const *pattern_words(const Pattern *pattern)
{
    static const struct {
        Quantity quantity;
        int width;
        const char *words[MONTHS_PER_YEAR + 1];
    } lists[] = {
        {OF_ERA, 2, {"AD", "BC"}},
        {OF_ERA, 4, {"A.D.", "B.C."}},
        {OF_MERIDIEM, 2, {"AM", "PM"}},
        {OF_MERIDIEM, 4, {"A.M.", "P.M."}},
        {OF_DAY_NAME, 3, {"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"}},
        {OF_DAY_NAME,
         9,
         {"SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY"}},
        {OF_MONTH_NAME,
         3,
         {"JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"}},
        {OF_MONTH_NAME,
         9,
         {"JANUARY", "FEBRUARY", "MARCH", "APRIL", "MAY", "JUNE", "JULY", "AUGUST", "SEPTEMBER",
          "OCTOBER", "NOVEMBER", "DECEMBER"}},
        {OF_ROMAN_MONTH,
         4,
         {"I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"}},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (lists[i].quantity == pattern->quantity && lists[i].width == pattern->width)
            return lists[i].words;
    }
    return NULL;
}
