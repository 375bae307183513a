#include "harness/script/message_pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#include "base/bytes.h"

size_t pattern_prefix_size(const char *pattern)
{
    static const char *const prefixes[] = {"pq: ", "db error: ERROR: "};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (strncmp(pattern, prefixes[i], strlen(prefixes[i])) == 0)
            return strlen(prefixes[i]);
    }
    return 0;
}

static bool expression_matches(const char *message, const char *pattern, uint32_t options)
{
    int cause = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                      options | PCRE2_MATCH_INVALID_UTF | PCRE2_DOTALL, &cause, &offset, NULL);
    if (!code)
        return false;
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
    bool matches = pcre2_match(code, (PCRE2_SPTR)message, strlen(message), 0, 0, match, NULL) >= 0;
    pcre2_match_data_free(match);
    pcre2_code_free(code);
    return matches;
}

bool message_matches(const char *message, const char *pattern)
{
    if (pattern[0] == '^' && pattern_prefix_size(pattern + 1) > 0)
        return expression_matches(message, pattern + 1 + pattern_prefix_size(pattern + 1),
                                  PCRE2_ANCHORED);
    pattern += pattern_prefix_size(pattern);
    return strstr(message, pattern) || expression_matches(message, pattern, 0);
}
