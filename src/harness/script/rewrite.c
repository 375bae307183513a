#include "harness/script/rewrite.h"

#include "harness/script/files.h"
#include "harness/script/words.h"

typedef struct Rewriter {
    Bytes original;
    const uint8_t *copied; /* the original is in `text` up to here */
    Buffer text;
} Rewriter;

static Error *refusal(Arena *arena, const Script *script, const Record *record, const char *cause)
{
    const char *line = record ? arena_format(arena, ":%zu", record->line) : "";
    return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "%s%s: not rewritten: %s",
                     script->path, line, cause);
}

/* TEST-34 */
static Error *remediable_failures(Arena *arena, const Script *script, FindingList findings,
                                  FindingList *failures)
{
    EACH(finding, findings) {
        if (finding->judgement.grade != GRADE_FAILED)
            continue;
        if (finding->judgement.remedy == REMEDY_NONE)
            return refusal(arena, script, finding->record,
                           arena_format(arena, "a rewrite does not mend this failure (%.*s)",
                                        BYTES_ARGUMENTS(finding->judgement.summary)));
        APPEND(arena, failures, *finding);
    }
    return NULL;
}

/* The first record that the two runs disagree on, or NULL. */
static const Record *first_disagreement(FindingList left, FindingList right)
{
    size_t common = MIN(left.count, right.count);
    for (size_t i = 0; i < common; i++) {
        const Finding *ours = &left.items[i];
        const Finding *theirs = &right.items[i];
        if (ours->record != theirs->record ||
            !bytes_equal(ours->judgement.replacement, theirs->judgement.replacement))
            return MIN(ours->record, theirs->record);
    }
    if (left.count == right.count)
        return NULL;
    return (left.count > common ? left : right).items[common].record;
}

static void copy_up_to(Rewriter *rewriter, const uint8_t *position)
{
    buffer_append(&rewriter->text,
                  (Bytes){rewriter->copied, (size_t)(position - rewriter->copied)});
    rewriter->copied = position;
}

static void drop(Rewriter *rewriter, Bytes part)
{
    copy_up_to(rewriter, part.data);
    rewriter->copied += part.size;
}

/* The break that ends the line at `position`, or failing that the file's first line. */
static Bytes line_break_near(Bytes text, const uint8_t *position)
{
    size_t starts[] = {(size_t)(position - text.data), 0};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        Bytes rest = bytes_after(text, starts[i]);
        Bytes line = take_line(&rest);
        const uint8_t *end = line.data + line.size;
        if (rest.data > end)
            return (Bytes){end, (size_t)(rest.data - end)};
    }
    return bytes_of_text("\n");
}

static void replace_block(Rewriter *rewriter, const RecordSource *source, Bytes replacement)
{
    Bytes line_break = line_break_near(rewriter->original, source->header.data);
    drop(rewriter, source->block);
    if (source->divider.size == 0) {
        buffer_append(&rewriter->text, line_break);
        buffer_append_text(&rewriter->text, "----");
    }
    while (replacement.size > 0) {
        buffer_append(&rewriter->text, line_break);
        buffer_append(&rewriter->text, take_line(&replacement));
    }
}

static void replace_header(Rewriter *rewriter, const RecordSource *source, Bytes replacement)
{
    drop(rewriter, source->header);
    buffer_append(&rewriter->text, replacement);
    drop(rewriter, source->divider);
    drop(rewriter, source->block);
}

/* TEST-33 */
static Bytes apply_remedies(Arena *arena, Bytes original, FindingList failures)
{
    Rewriter rewriter = {.original = original, .copied = original.data, .text = {.arena = arena}};
    EACH(failure, failures) {
        if (failure->judgement.remedy == REMEDY_HEADER)
            replace_header(&rewriter, &failure->record->source, failure->judgement.replacement);
        else
            replace_block(&rewriter, &failure->record->source, failure->judgement.replacement);
    }
    copy_up_to(&rewriter, original.data + original.size);
    return buffer_bytes(&rewriter.text);
}

Error *rewrite_text(Arena *arena, const Script *script, const FindingList *runs, size_t run_count,
                    Bytes *text)
{
    FindingList *failures = NEW_ARRAY(arena, FindingList, run_count);
    for (size_t i = 0; i < run_count; i++)
        TRY(remediable_failures(arena, script, runs[i], &failures[i]));

    for (size_t i = 1; i < run_count; i++) {
        const Record *record = first_disagreement(failures[0], failures[i]); /* TEST-35 */
        if (record)
            return refusal(arena, script, record,
                           record->type->kind == RECORD_QUERY &&
                                   record->expectation.sort == SORT_NONE
                               ? "the result varies with the seed; add ORDER BY or rowsort"
                               : "the output varies with the seed");
    }
    *text = apply_remedies(arena, script->text, failures[0]);
    return NULL;
}

Error *rewrite_file(Arena *arena, const Script *script, Bytes text)
{
    Bytes present = {0};
    TRY(file_read(arena, script->path, &present));
    if (bytes_equal(present, text))
        return NULL;
    if (!bytes_equal(present, script->text))
        return refusal(arena, script, NULL, "the file changed while it ran");
    return file_replace(arena, script->path, text);
}
