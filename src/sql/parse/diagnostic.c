#include "sql/parse/diagnostic.h"

#include <string.h>

#include "sql/types/text.h"

/* PARSE-3 */
Error *error_in_characters(Bytes source, Error *error)
{
    if (error && error->position > 0) {
        source.size = MIN(source.size, error->position - 1);
        error->position = (uint32_t)text_length(source) + 1;
    }
    return error;
}

bool is_among_words(const char *word, const char *words)
{
    while (*words) {
        size_t size = strcspn(words, " ");
        if (strncmp(words, word, size) == 0 && word[size] == '\0')
            return true;
        words += words[size] ? size + 1 : size;
    }
    return false;
}
