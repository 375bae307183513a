/* The operators and functions of regular expressions (FUNC-26 to FUNC-29). */
#include <inttypes.h>

#include "sql/expr/function_table.h"
#include "sql/expr/regex.h"
#include "sql/expr/set_function.h"
#include "sql/expr/strings.h"
#include "sql/types/array.h"
#include "sql/types/scan.h"

/* What one row asks for. */
typedef struct Request {
    const KernelCall *call;
    uint32_t row;
    Bytes pattern;
    RegexOptions options;
    int64_t start; /* these two count from 1 */
    int64_t number;
    int64_t wants_end;
    int64_t capture;
    RegexSearch search;
} Request;

/* A function, with the positions of its arguments. 0 is for one that it lacks. */
typedef struct Variant {
    const char *name; /* NULL if it takes the flag g */
    Error *(*answer)(Request *request);
    size_t flags;
    size_t start;
    size_t number;
    size_t wants_end;
    size_t capture;
    size_t similar_escape;
    bool ignores_case;
} Variant;

/* The latest pattern is kept for the rows that follow. */
typedef struct Compiled {
    Arena *arena;
    Bytes pattern;
    Bytes flags;
    Regex *regex;
} Compiled;

/* Leaves the default in place of a missing argument. */
static Error *read_parameter(const Request *request, size_t position, const char *name,
                             int64_t least, int64_t most, int64_t *value)
{
    if (position > 0)
        *value = optional_integer(request->call, position, request->row, *value);
    if (*value < least || *value > most)
        return error_new(request->call->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "invalid value for parameter \"%s\": %" PRId64, name, *value);
    return NULL;
}

static Error *refuse_global(Arena *arena, const char *name)
{
    return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "%s() does not support the \"global\" option", name);
}

static Error *read_request(const Variant *variant, Bytes flags, Request *request)
{
    const KernelCall *call = request->call;
    uint32_t row = request->row;
    TRY(read_parameter(request, variant->start, "start", 1, INT32_MAX, &request->start));
    TRY(read_parameter(request, variant->number, "n", variant->name ? 1 : 0, INT32_MAX,
                       &request->number));
    TRY(read_parameter(request, variant->wants_end, "endoption", 0, 1, &request->wants_end));
    TRY(read_parameter(request, variant->capture, "subexpr", 0, INT32_MAX, &request->capture));
    TRY(regex_read_flags(call->arena, flags, &request->options));
    if (request->options.is_global && variant->name)
        return refuse_global(call->arena, variant->name);
    if (request->options.is_global && (!variant->number || variant->number >= call->argument_count))
        request->number = 0;
    if (!variant->similar_escape)
        return NULL;
    return regex_from_similar(call->arena, request->pattern,
                              ARGUMENT(variant->similar_escape, strings), &request->pattern);
}

static Error *answer_row(const KernelCall *call, uint32_t row, const Variant *variant,
                         Compiled *compiled)
{
    Request request = {call, row, ARGUMENT(1, strings), .start = 1, .number = 1};
    request.options.ignores_case = variant->ignores_case;
    Bytes flags = variant->flags ? optional_string(call, variant->flags, row, "") : (Bytes){0};
    TRY(read_request(variant, flags, &request));
    if (!compiled->regex || !bytes_equal(compiled->pattern, request.pattern) ||
        !bytes_equal(compiled->flags, flags)) {
        arena_reset(compiled->arena);
        *compiled =
            (Compiled){.arena = compiled->arena, .pattern = request.pattern, .flags = flags};
        TRY(regex_compile(compiled->arena, request.pattern, request.options, &compiled->regex));
    }
    request.search = regex_search(compiled->regex, ARGUMENT(0, strings), (size_t)request.start - 1);
    return variant->answer(&request);
}

static Error *answer_rows(const KernelCall *call, Variant variant)
{
    Compiled compiled = {.arena = arena_create_child(call->arena)};
    Error *error = NULL;
    for (size_t i = 0; i < call->selection.count && !error; i++)
        error = answer_row(call, call->selection.rows[i], &variant, &compiled);
    error = error_copy(call->arena, error);
    arena_destroy(compiled.arena);
    return error;
}

static Value text_of(const RegexSearch *search, Extent extent)
{
    if (!extent.is_set)
        return NULL_VALUE;
    return (Value){.bytes = bytes_between(search->text, extent.start, extent.end)};
}

/* Without captures, the list is the whole match. */
static Error *list_captures_of_match(Arena *arena, RegexSearch *search, Bytes *list)
{
    const Extent *captures = NULL;
    TRY(regex_find_captures(search, &captures));
    size_t count = regex_capture_count(search->regex);
    ArrayBuilder array = array_builder_create(arena, TYPE_TEXT);
    for (size_t i = count > 0; i <= count; i++)
        TRY(array_builder_append(&array, text_of(search, captures[i])));
    *list = array_builder_finish(&array);
    return NULL;
}

/* An empty match splits nothing at the start of a piece, or at the end of the text. */
static Error *take_piece(RegexSearch *search, Bytes *piece)
{
    size_t start = search->next_start;
    do
        TRY(regex_find_next(search));
    while (search->match.is_set && search->match.end == start);
    bool is_last = !search->match.is_set || search->match.start == search->text.size;
    *piece = bytes_between(search->text, start, is_last ? search->text.size : search->match.start);
    search->next_start = is_last ? search->text.size + 1 : search->match.end;
    return NULL;
}

static Error *give(const Request *request, Value value)
{
    const KernelCall *call = request->call;
    set_result(call, request->row, value);
    return type_is_array(call->type.id) && !value.is_null
               ? check_built_size(call->arena, value.bytes.size)
               : NULL;
}

static Error *answer_whether(Request *request)
{
    bool is_found = false;
    TRY(regex_test(&request->search, &is_found));
    return give(request, (Value){.integer = is_found});
}

static Error *answer_count(Request *request)
{
    int64_t count = 0;
    do {
        TRY(regex_find_next(&request->search));
        count += request->search.match.is_set;
    } while (request->search.match.is_set);
    return give(request, (Value){.integer = count});
}

/* The requested capture of the requested match. Capture 1 of a pattern with none is the whole. */
static Error *find_requested(Request *request, Extent *extent)
{
    RegexSearch *search = &request->search;
    int64_t count = 0;
    do
        TRY(regex_find_next(search));
    while (search->match.is_set && ++count < request->number);

    size_t capture_count = regex_capture_count(search->regex);
    *extent = (size_t)request->capture <= MAX(capture_count, 1) ? search->match : (Extent){0};
    if (extent->is_set && request->capture > 0 && capture_count > 0) {
        const Extent *captures = NULL;
        TRY(regex_find_captures(search, &captures));
        *extent = captures[request->capture];
    }
    return NULL;
}

static Error *answer_text(Request *request)
{
    Extent extent = {0};
    TRY(find_requested(request, &extent));
    return give(request, text_of(&request->search, extent));
}

static Error *answer_first_capture(Request *request)
{
    request->capture = 1;
    return answer_text(request);
}

static Error *answer_position(Request *request)
{
    Extent extent = {0};
    TRY(find_requested(request, &extent));
    Bytes before =
        bytes_before(request->search.text, request->wants_end ? extent.end : extent.start);
    return give(request, (Value){.integer = extent.is_set ? (int64_t)text_length(before) + 1 : 0});
}

static Error *answer_captures(Request *request)
{
    RegexSearch *search = &request->search;
    TRY(regex_find_next(search));
    if (!search->match.is_set)
        return give(request, NULL_VALUE);
    Value array = {0};
    TRY(list_captures_of_match(request->call->arena, search, &array.bytes));
    return give(request, array);
}

static Error *answer_pieces(Request *request)
{
    ArrayBuilder array = array_builder_create(request->call->arena, TYPE_TEXT);
    while (request->search.next_start <= request->search.text.size) {
        Value piece = {0};
        TRY(take_piece(&request->search, &piece.bytes));
        TRY(array_builder_append(&array, piece));
    }
    return give(request, (Value){.bytes = array_builder_finish(&array)});
}

static Error *append_replacement(Request *request, Bytes replacement, Buffer *result)
{
    RegexSearch *search = &request->search;
    const Extent *captures = NULL;
    while (replacement.size > 0) {
        Bytes part = take_character(&replacement);
        uint8_t escaped = *part.data == '\\' && replacement.size > 0 ? *replacement.data : 0;
        if (escaped == '&' || escaped == '\\' || (is_digit(escaped) && escaped != '0'))
            replacement = bytes_from(replacement, 1);
        if (escaped == '&') {
            part = text_of(search, search->match).bytes;
        } else if (is_digit(escaped) && escaped != '0') {
            size_t number = escaped - '0';
            if (number > regex_capture_count(search->regex))
                continue;
            if (!captures)
                TRY(regex_find_captures(search, &captures));
            part = bytes_between(search->text, captures[number].start, captures[number].end);
        }
        TRY(result_append(result, part));
    }
    return NULL;
}

/* Match number 0 is all of them. */
static Error *answer_replaced(Request *request)
{
    RegexSearch *search = &request->search;
    Bytes replacement = OPERAND_AT(&request->call->arguments[2], strings, request->row);
    Buffer result = {.arena = request->call->arena};
    size_t copied = 0;
    for (int64_t count = 1; request->number == 0 || count <= request->number; count++) {
        TRY(regex_find_next(search));
        if (!search->match.is_set)
            break;
        if (count < request->number)
            continue;
        TRY(result_append(&result, bytes_between(search->text, copied, search->match.start)));
        TRY(append_replacement(request, replacement, &result));
        copied = search->match.end;
    }
    TRY(result_append(&result, bytes_from(search->text, copied)));
    return give(request, (Value){.bytes = buffer_bytes(&result)});
}

/* A generator owns no memory, so it keeps only its place, and compiles again for each value. */
static Error *take_step(Arena *arena, Arena *scratch, Generator *generator, Value *value)
{
    const Function *signature = &generator->function->signature;
    const Value *arguments = generator->arguments;
    bool splits = signature->result == TYPE_TEXT;
    RegexOptions options = {0};
    if (signature->parameter_count > 2)
        TRY(regex_read_flags(arena, arguments[2].bytes, &options));
    if (splits && options.is_global)
        return refuse_global(arena, signature->name);
    Regex *regex = NULL;
    TRY(regex_compile(scratch, arguments[1].bytes, options, &regex));

    RegexSearch search = regex_search(regex, arguments[0].bytes, 0);
    search.next_start = generator->count > 0 ? (size_t)generator->previous : 0;
    generator->has_ended = search.next_start > search.text.size;
    if (generator->has_ended)
        return NULL;
    TRY(splits ? take_piece(&search, &value->bytes) : regex_find_next(&search));
    generator->previous = splits || options.is_global ? (int64_t)search.next_start : INT64_MAX;
    generator->has_ended = !splits && !search.match.is_set;
    return splits || generator->has_ended ? NULL
                                          : list_captures_of_match(arena, &search, &value->bytes);
}

Error *step_regex(const Evaluator *evaluator, Generator *generator, Value *value)
{
    Arena *scratch = arena_create_child(evaluator->arena);
    Error *error =
        error_copy(evaluator->arena, take_step(evaluator->arena, scratch, generator, value));
    arena_destroy(scratch);
    return error;
}

#define VARIANT(kernel, ...)                                                                       \
    static Error *kernel(const KernelCall *call)                                                   \
    {                                                                                              \
        return answer_rows(call, (Variant){__VA_ARGS__});                                          \
    }

VARIANT(match, "regexp_like", answer_whether, .flags = 2)
VARIANT(match_in_any_case, "~*", answer_whether, .ignores_case = true)
VARIANT(count_matches, "regexp_count", answer_count, .start = 2, .flags = 3)
VARIANT(locate_match, "regexp_instr", answer_position, .start = 2, .number = 3, .wants_end = 4,
        .flags = 5, .capture = 6)
VARIANT(cut_match, "regexp_substr", answer_text, .start = 2, .number = 3, .flags = 4, .capture = 5)
VARIANT(list_captures, "regexp_match", answer_captures, .flags = 2)
VARIANT(split, "regexp_split_to_array", answer_pieces, .flags = 2)
VARIANT(replace, .answer = answer_replaced, .flags = 3)
VARIANT(replace_from, .answer = answer_replaced, .start = 3, .number = 4, .flags = 5)
VARIANT(cut_capture, .name = "substring", .answer = answer_first_capture)
VARIANT(cut_similar, "substring", answer_first_capture, .similar_escape = 2)

static Error *mismatch(const KernelCall *call)
{
    return run_negated(match, call);
}

static Error *mismatch_in_any_case(const KernelCall *call)
{
    return run_negated(match_in_any_case, call);
}

LOCAL_KERNEL(convert_similar)
{
    return regex_from_similar(call->arena, ARGUMENT(0, strings),
                              optional_string(call, 1, row, "\\"), &RESULT(strings));
}

/* clang-format off */

/* After the text and the pattern. */
#define WITH(name, result, kernel, ...) \
    SIGNATURE(name, result, kernel, TYPE_TEXT, TYPE_TEXT, __VA_ARGS__)

#define WITH_FLAGS(name, result, kernel) \
    BINARY(name, TEXT, TEXT, result, kernel), \
    WITH(name, result, kernel, TYPE_TEXT)

#define WITH_START(name, result, kernel) \
    BINARY(name, TEXT, TEXT, result, kernel), \
    WITH(name, result, kernel, TYPE_INTEGER)

#define START_AND_NUMBER TYPE_INTEGER, TYPE_INTEGER

static const Function functions[] = {
    MATCH_OPERATOR("!~", mismatch),
    MATCH_OPERATOR("!~*", mismatch_in_any_case),
    WITH_START("regexp_count", INTEGER, count_matches),
    WITH("regexp_count", INTEGER, count_matches, TYPE_INTEGER, TYPE_TEXT),
    WITH_START("regexp_instr", INTEGER, locate_match),
    WITH("regexp_instr", INTEGER, locate_match, START_AND_NUMBER),
    WITH("regexp_instr", INTEGER, locate_match, START_AND_NUMBER, TYPE_INTEGER),
    WITH("regexp_instr", INTEGER, locate_match, START_AND_NUMBER, TYPE_INTEGER, TYPE_TEXT),
    WITH("regexp_instr", INTEGER, locate_match, START_AND_NUMBER, TYPE_INTEGER, TYPE_TEXT,
         TYPE_INTEGER),
    WITH_FLAGS("regexp_like", BOOLEAN, match),
    WITH_FLAGS("regexp_match", TEXT_ARRAY, list_captures),
    WITH("regexp_replace", TEXT, replace, TYPE_TEXT),
    WITH("regexp_replace", TEXT, replace, TYPE_TEXT, TYPE_TEXT),
    WITH("regexp_replace", TEXT, replace_from, TYPE_TEXT, TYPE_INTEGER),
    WITH("regexp_replace", TEXT, replace_from, TYPE_TEXT, START_AND_NUMBER),
    WITH("regexp_replace", TEXT, replace_from, TYPE_TEXT, START_AND_NUMBER, TYPE_TEXT),
    WITH_FLAGS("regexp_split_to_array", TEXT_ARRAY, split),
    WITH_START("regexp_substr", TEXT, cut_match),
    WITH("regexp_substr", TEXT, cut_match, START_AND_NUMBER),
    WITH("regexp_substr", TEXT, cut_match, START_AND_NUMBER, TYPE_TEXT),
    WITH("regexp_substr", TEXT, cut_match, START_AND_NUMBER, TYPE_TEXT, TYPE_INTEGER),
    UNARY("similar_to_escape", TEXT, TEXT, convert_similar),
    BINARY("similar_to_escape", TEXT, TEXT, TEXT, convert_similar),
    BINARY("substring", TEXT, TEXT, TEXT, cut_capture),
    WITH("substring", TEXT, cut_similar, TYPE_TEXT),
    MATCH_OPERATOR("~", match),
    MATCH_OPERATOR("~*", match_in_any_case),
};

/* clang-format on */

const FunctionFamily regex_family = {functions, COUNT_OF(functions)};
