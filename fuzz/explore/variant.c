#include "fuzz/explore/variant.h"

#include "harness/script/words.h"

size_t variant_depth(const Variant *variant)
{
    return variant ? 1 + variant_depth(variant->parent) : 0;
}

bool variant_has_fault(const Variant *variant)
{
    return variant &&
           (deviation_is_fault(variant->deviation.kind) || variant_has_fault(variant->parent));
}

size_t variant_position(const Variant *variant, size_t record)
{
    return variant ? variant_position(variant->parent, record) + (variant->record <= record)
                   : record;
}

static bool belongs_to_next_record(Bytes line)
{
    Bytes word = take_word(&line);
    return (word.size > 0 && word.data[0] == '#') || bytes_are_text(word, "on") ||
           bytes_are_text(word, "await") || bytes_are_text(word, "onlyif") ||
           bytes_are_text(word, "skipif");
}

/* From 0: that of its header, or of the `on`, `await` or conditions before that. */
static size_t first_line_of(BytesList lines, const Record *record)
{
    size_t first = record->line - 1;
    for (size_t line = first; line > 0; line--) {
        Bytes before = without_leading_blanks(lines.items[line - 1]);
        if (before.size > 0 && !belongs_to_next_record(before))
            break;
        if (before.size > 0 && before.data[0] != '#')
            first = line - 1;
    }
    return first;
}

static void write_directives(Buffer *out, const Variant *variant, size_t record)
{
    if (!variant)
        return;
    write_directives(out, variant->parent, record);
    if (variant->record == record)
        buffer_format(out, "%s\n", variant->deviation.directive);
}

Bytes variant_text(Arena *arena, const Script *original, const Variant *variant)
{
    Buffer text = {.arena = arena};
    BytesList lines = split_lines(arena, without_byte_order_mark(original->text));
    size_t record = 0;
    for (size_t line = 0; line < lines.count; line++) {
        if (record < original->records.count &&
            line == first_line_of(lines, &original->records.items[record]))
            write_directives(&text, variant, record++);
        buffer_format(&text, "%.*s\n", BYTES_ARGUMENTS(lines.items[line]));
    }
    return buffer_bytes(&text);
}
