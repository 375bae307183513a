#include "fuzz/generate/template.h"

#include <string.h>

/* The `;` or `}` that ends the alternative which starts here, or else the end of the text. */
static const char *end_of_alternative(const char *text)
{
    for (int depth = 0; *text && (depth > 0 || !strchr(";}", *text)); text++)
        depth += (*text == '{') - (*text == '}');
    return text;
}

static void append_chosen(Draft *draft, Buffer *out, const char *text)
{
    for (const char *end = end_of_alternative(text); text < end; text++) {
        if (text[0] == '$' && (text[1] == '(' || text[1] == ')')) {
            buffer_append_byte(out, *++text == '(' ? '{' : '}');
            continue;
        }
        if (*text != '{') {
            buffer_append_byte(out, (uint8_t)*text);
            continue;
        }
        TextList alternatives = {0};
        for (; *text != '}'; text = end_of_alternative(text + 1)) {
            ASSERT(*text);
            APPEND(out->arena, &alternatives, text + 1);
        }
        append_chosen(draft, out, DRAW_ITEM(draft, alternatives));
    }
}

const char *draw_text(Draft *draft, const char *template)
{
    Buffer out = {.arena = draft->text.arena};
    append_chosen(draft, &out, template);
    return buffer_text(&out);
}

const char *draw_template(Draft *draft, const char *template, HoleFiller *fill, void *context)
{
    Buffer out = {.arena = draft->text.arena};
    for (const char *text = draw_text(draft, template); *text; text++) {
        if (text[0] == '$' && text[1] >= 'a' && text[1] <= 'z')
            buffer_append_text(&out, fill(context, *++text));
        else
            buffer_append_byte(&out, (uint8_t)*text);
    }
    return buffer_text(&out);
}

static const char *fill_alike(void *filling, char letter)
{
    (void)letter;
    return *(const char **)filling;
}

const char *draw_around(Draft *draft, const char *template, const char *filling)
{
    return draw_template(draft, template, fill_alike, &filling);
}

const char *draw_format(Draft *draft, const char *template, ...)
{
    const char *format = draw_text(draft, template);
    va_list arguments;
    va_start(arguments, template);
    const char *text = arena_format_list(draft->text.arena, format, arguments);
    va_end(arguments);
    return text;
}
