#include "sql/expr/regex_program.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "runtime/sharing.h"
#include "sql/expr/strings.h"

#define CHECKPOINT "(?C255)"

enum {
    CALLOUT_AT_END = 1,
    CALLOUT_AT_CHECKPOINT = 255, /* the others count turns of loops */
    CALLOUT_GO_ON = 0,
    CALLOUT_TRY_ANOTHER_WAY = 1,
    FIRST_WORKSPACE_SIZE = 1024,
    LAST_WORKSPACE_SIZE = 32 * 1024,
    BACKTRACKING_MEMORY_KIB = 16 * 1024,
};

struct RegexProgram {
    pcre2_code *code;
};

struct RegexMachine {
    pcre2_compile_context *compiling;
    pcre2_match_context *matching;
    pcre2_match_data *data;
    int *workspace;
    size_t workspace_size;
};

/* What the callouts of one run work with. */
typedef struct Run {
    RegexSearch *search;
    size_t limit;
    size_t first_end;
    Preference preference;
    Extent best;
    Error *stop; /* from a checkpoint */
} Run;

static void *allocate(PCRE2_SIZE size, void *arena)
{
    return arena_allocate_uninitialized(arena, size);
}

static void leave_to_arena(void *memory, void *arena)
{
    (void)memory;
    (void)arena;
}

static Error *too_complex(Arena *arena)
{
    return error_new(arena, SQLSTATE_STATEMENT_TOO_COMPLEX,
                     "the regular expression is too complex for this text");
}

static Error *compile(Regex *regex, const char *before, const RegexNode *node, const char *after,
                      RegexProgram **program)
{
    Buffer text = {.arena = regex->arena};
    buffer_append_text(&text, before);
    regex_node_format(&text, node);
    buffer_append_text(&text, after);

    int problem = 0;
    PCRE2_SIZE offset = 0;
    uint32_t options = PCRE2_UTF | PCRE2_NO_UTF_CHECK | PCRE2_DOTALL | PCRE2_NO_AUTO_POSSESS |
                       (regex->tree.has_reference ? 0 : PCRE2_NO_AUTO_CAPTURE);
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)buffer_text(&text), PCRE2_ZERO_TERMINATED, options,
                                     &problem, &offset, regex->machine->compiling);
    if (problem == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH)
        return error_unsupported(regex->arena, "a lookbehind of varying length");
    if (!code)
        return regex_invalid(regex->arena, "regular expression is too complex");
    *program = NEW(regex->arena, RegexProgram);
    (*program)->code = code;
    return NULL;
}

Error *regex_prepare(Regex *regex)
{
    pcre2_general_context *memory =
        pcre2_general_context_create(allocate, leave_to_arena, regex->arena);
    RegexMachine *machine = NEW(regex->arena, RegexMachine);
    machine->compiling = pcre2_compile_context_create(memory);
    machine->matching = pcre2_match_context_create(memory);
    machine->data = pcre2_match_data_create(1, memory);
    machine->workspace_size = FIRST_WORKSPACE_SIZE;
    machine->workspace = NEW_ARRAY(regex->arena, int, machine->workspace_size);
    pcre2_set_heap_limit(machine->matching, BACKTRACKING_MEMORY_KIB);
    if (!regex->tree.has_reference)
        pcre2_set_match_limit(machine->matching, UINT32_MAX);
    regex->machine = machine;
    if (regex->tree.has_reference)
        return compile(regex, "", regex->tree.root, "(?C1)", &regex->finder);
    return compile(regex, CHECKPOINT, regex->tree.root, "", &regex->finder);
}

static bool spend_step(const Run *run)
{
    if (run->search->steps_left == 0)
        return false;
    run->search->steps_left--;
    return true;
}

/* All that PCRE2 holds is in the regex's arena, so the fiber may yield inside it. */
static bool passes_checkpoint(Run *run)
{
    run->stop = fiber_checkpoint(run->search->regex->arena);
    return !run->stop;
}

static int note_end(pcre2_callout_block *block, void *context)
{
    Run *run = context;
    Regex *regex = run->search->regex;
    if (!passes_checkpoint(run))
        return PCRE2_ERROR_CALLOUT;
    if (block->callout_number == CALLOUT_AT_CHECKPOINT)
        return CALLOUT_GO_ON;
    if (!spend_step(run))
        return PCRE2_ERROR_CALLOUT;
    if (block->callout_number != CALLOUT_AT_END)
        return CALLOUT_GO_ON;
    size_t end = block->current_position;
    if (end <= run->limit && (regex->ends.count == run->first_end || LAST(regex->ends) != end))
        APPEND(regex->arena, &regex->ends, (uint32_t)end);
    return CALLOUT_TRY_ANOTHER_WAY;
}

/* PCRE2 wants a pointer even for no text. */
static PCRE2_SPTR subject_of(const RegexSearch *search)
{
    return search->text.size > 0 ? search->text.data : (PCRE2_SPTR) "";
}

/* Runs all ways at once, over the first `size` bytes of the text. */
static Error *run_automaton(Run *run, const RegexProgram *program, size_t start, size_t size,
                            uint32_t options, bool *is_found)
{
    Regex *regex = run->search->regex;
    RegexMachine *machine = regex->machine;
    pcre2_set_callout(machine->matching, note_end, run);
    run->first_end = regex->ends.count;
    for (;;) {
        int outcome = pcre2_dfa_match(
            program->code, subject_of(run->search), size, start, options | PCRE2_NO_UTF_CHECK,
            machine->data, machine->matching, machine->workspace, machine->workspace_size);
        TRY(run->stop);
        *is_found = outcome >= 0;
        if (*is_found || outcome == PCRE2_ERROR_NOMATCH)
            return NULL;
        if (outcome != PCRE2_ERROR_DFA_WSSIZE || machine->workspace_size >= LAST_WORKSPACE_SIZE)
            return too_complex(regex->arena);
        machine->workspace_size *= 2;
        machine->workspace = NEW_ARRAY(regex->arena, int, machine->workspace_size);
        regex->ends.count = run->first_end;
    }
}

Error *regex_run_finder(RegexSearch *search, Preference preference, Extent *match)
{
    Run run = {.search = search};
    TRY(run_automaton(&run, search->regex->finder, search->next_start, search->text.size,
                      preference == PREFERS_LONGEST ? 0 : PCRE2_DFA_SHORTEST, &match->is_set));
    if (match->is_set) {
        const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(search->regex->machine->data);
        *match = (Extent){offsets[0], offsets[1], true};
    }
    return NULL;
}

Error *regex_run_sweep(RegexSearch *search, bool *is_found)
{
    Regex *regex = search->regex;
    if (!regex->sweep)
        TRY(compile(regex, "(?:." CHECKPOINT ")*", regex->tree.root, "", &regex->sweep));
    Run run = {.search = search};
    return run_automaton(&run, regex->sweep, search->next_start, search->text.size,
                         PCRE2_ANCHORED | PCRE2_DFA_SHORTEST, is_found);
}

Error *regex_push_ends(RegexSearch *search, RegexNode *node, size_t start, size_t limit)
{
    Regex *regex = search->regex;
    if (!node->program)
        TRY(compile(regex, "", node, "(?C1)", &node->program));

    /* Only a lookahead can see further than the next character. */
    Bytes unseen = bytes_from(search->text, limit);
    take_character(&unseen);
    size_t size = search->text.size - (regex->tree.has_lookaround ? 0 : unseen.size);
    Run run = {.search = search, .limit = limit};
    bool is_found = false;
    if (!spend_step(&run))
        return too_complex(regex->arena);
    return run_automaton(&run, node->program, start, size, PCRE2_ANCHORED, &is_found);
}

/* Whether any capture has changed. */
static bool record_captures(Regex *regex, const pcre2_callout_block *block)
{
    bool has_changed = false;
    for (size_t i = 1; i <= regex->tree.capture_count; i++) {
        const PCRE2_SIZE *offsets = block->offset_vector + 2 * i;
        Extent capture = {0};
        if (i < block->capture_top && offsets[0] != PCRE2_UNSET)
            capture = (Extent){offsets[0], offsets[1], true};
        Extent *known = &regex->captures[i];
        has_changed |= known->is_set != capture.is_set || known->start != capture.start ||
                       known->end != capture.end;
        *known = capture;
    }
    return has_changed;
}

static int note_way(pcre2_callout_block *block, void *context)
{
    Run *run = context;
    Regex *regex = run->search->regex;
    if (run->best.is_set && block->start_match != run->best.start)
        return PCRE2_ERROR_NOMATCH;
    if (!passes_checkpoint(run) || !spend_step(run))
        return PCRE2_ERROR_CALLOUT;
    if (block->callout_number != CALLOUT_AT_END)
        return CALLOUT_GO_ON;

    size_t end = block->current_position;
    if (run->best.is_set && end == run->best.end) {
        regex->has_doubtful_captures |= record_captures(regex, block);
    } else if (!run->best.is_set || (end > run->best.end) == (run->preference == PREFERS_LONGEST)) {
        run->best = (Extent){block->start_match, end, true};
        record_captures(regex, block);
        regex->has_doubtful_captures = false;
    }
    return run->preference == PREFERS_NOTHING ? PCRE2_ERROR_NOMATCH : CALLOUT_TRY_ANOTHER_WAY;
}

Error *regex_run_backtracking(RegexSearch *search, Preference preference, Extent *match)
{
    Regex *regex = search->regex;
    Run run = {.search = search, .preference = preference};
    pcre2_set_callout(regex->machine->matching, note_way, &run);
    int outcome =
        pcre2_match(regex->finder->code, subject_of(search), search->text.size, search->next_start,
                    PCRE2_NO_UTF_CHECK, regex->machine->data, regex->machine->matching);
    TRY(run.stop);
    *match = run.best;
    return outcome == PCRE2_ERROR_NOMATCH ? NULL : too_complex(regex->arena);
}
