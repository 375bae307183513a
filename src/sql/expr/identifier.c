#include "sql/expr/identifier.h"

#include <string.h>

/* PostgreSQL's table of keywords, which libpg_query exports and its headers leave out. */
struct KeywordList {
    const char *words;
    const uint16_t *offsets;
    int (*hash)(const void *word, size_t size);
    int count;
};
extern const struct KeywordList library_keywords __asm__("ScanKeywords");
extern const uint8_t library_keyword_categories[] __asm__("ScanKeywordCategories");
int library_find_keyword(const char *word,
                         const struct KeywordList *list) __asm__("ScanKeywordLookup");

const char *keyword_at(size_t position, KeywordCategory *category)
{
    if (position >= (size_t)library_keywords.count)
        return NULL;
    *category = library_keyword_categories[position];
    return library_keywords.words + library_keywords.offsets[position];
}

static bool is_plain_identifier(const char *name)
{
    if (!*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz_0123456789")] ||
        strspn(name, "0123456789"))
        return false;
    int keyword = library_find_keyword(name, &library_keywords);
    return keyword < 0 || library_keyword_categories[keyword] == KEYWORD_UNRESERVED;
}

void identifier_format(Buffer *out, const char *name)
{
    if (is_plain_identifier(name))
        buffer_append_text(out, name);
    else
        buffer_append_quoted(out, bytes_of_text(name), '"');
}
