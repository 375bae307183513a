/*
 * Text with choices in it. `{a;b;c}` is one of a, b and c, which may be empty or hold choices of
 * their own. `$` and a letter is a hole, and `$(` and `$)` are braces. Everything is drawn from
 * left to right, so a template can hold many draws where the arguments of a call could not.
 */
#pragma once

#include "fuzz/generate/draft.h"

typedef const char *HoleFiller(void *context, char letter);

/* What fills a hole is not searched for choices or holes. */
const char *draw_template(Draft *draft, const char *template, HoleFiller *fill, void *context);

/* For a template with no holes. */
const char *draw_text(Draft *draft, const char *template);

/* For one whose every hole is `filling`. */
const char *draw_around(Draft *draft, const char *template, const char *filling);

/* Makes the choices and then formats, so no conversion may stand within a choice. */
const char *draw_format(Draft *draft, const char *template, ...) PRINTF_LIKE(2);
