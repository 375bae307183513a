#include "harness/script/symptom.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "harness/script/outcome.h"
#include "harness/script/words.h"

enum {
    MOST_WORDS = 6,
};

/* A text that holds the phrase has the symptom. In each table, the first that fits counts. */
typedef struct Sign {
    const char *phrase;
    const char *symptom;
} Sign;

static const Sign error_signs[] = {
    {"its budget of steps", "hang"},
    {"still holds a flow", "leak-flow"},
    {"still holds a transaction", "leak-transaction"},
    {"still holds intents", "leak-transaction"},
    {"still holds a lock", "leak-lock"},
    {"still holds the memory", "leak-memory"},
    {"still has a temporary file", "leak-file"},
    {"has replicas that disagree", "replicas-differ"},
    {"has a replica that lags", "replica-lags"},
    {"has members that are not", "replicas-misplaced"},
    {" nodes, not ", "replicas-misplaced"},
    {"no range holds the keys", "ranges-do-not-tile"},
    {"overlaps the range before it", "ranges-do-not-tile"},
    {"stopped, and no fault accounts for it", "node-stopped"},
    {"has stopped after healing", "node-stopped"},
};

/* What fibers wait for. Those of the upper layers wait whenever a lower one does. */
static const Sign stall_signs[] = {
    {"make no progress", "hang"}, /* fibers that spin are caught at any of their waits */
    {"waits for room in a router's output", "stall-router"},
    {"waits for a transaction to end", "stall-transaction"},
    {"waits for a table's lock", "stall-lock"},
    {"waits for its turn", "hang"},
    {"waits for range-batch", "stall-range"},
    {"waits for a range", "stall-range"},
    {"waits for a quorum", "stall-range"},
    {"waits for timestamps", "stall-range"},
    {"stream", "stall-flow"},
    {"flow", "stall-flow"},
    {"", "stall"},
};

static const Sign anomaly_signs[] = {
    {"duplicated", APPLIED_TWICE},
    {"lost element", COMMIT_MISREPORTED},
    {"lost transfer", COMMIT_MISREPORTED},
    {"aborted read", COMMIT_MISREPORTED},
    {"refused transfer", COMMIT_MISREPORTED},
    {"stale read", STALE_READ},
    {"real-time", STALE_READ},
    {"(G", NOT_SERIALIZABLE},
    {"incompatible order", NOT_SERIALIZABLE},
    {"wrong total", NOT_SERIALIZABLE},
    {"wrong balance", NOT_SERIALIZABLE},
    {"overdraft", NOT_SERIALIZABLE},
    {"never-", WRONG_RESULT},
    {"own write misread", WRONG_RESULT},
    {"wrong row", WRONG_RESULT},
    {"unreadable value", WRONG_RESULT},
    {"unset variable", WRONG_RESULT},
};

static const Sign crash_signs[] = {
    {"the machine has enough", "hang"},       {"LeakSanitizer", "leak-heap"},
    {"AddressSanitizer: SEGV", "crash-segv"}, {"AddressSanitizer: stack-overflow", "crash-segv"},
    {"AddressSanitizer", "crash-address"},    {"runtime error:", "crash-undefined"},
};

static const char *find_sign(const Sign *signs, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++) {
        if (strstr(text, signs[i].phrase))
            return signs[i].symptom;
    }
    return NULL;
}

/* Adds a dash and the word, with a dash for whatever is no letter or digit. */
static void extend(Symptom *symptom, Bytes word)
{
    size_t size = strlen(symptom->name);
    bool needs_dash = size > 0;
    for (size_t i = 0; i < word.size && size + 2 < SYMPTOM_BYTES; i++) {
        if (!isalnum(word.data[i])) {
            needs_dash = size > 0;
            continue;
        }
        if (needs_dash)
            symptom->name[size++] = '-';
        symptom->name[size++] = (char)tolower(word.data[i]);
        needs_dash = false;
    }
}

static Symptom symptom_with(const char *prefix, Bytes word)
{
    Symptom symptom = {{0}};
    extend(&symptom, bytes_of_text(prefix));
    extend(&symptom, word);
    return symptom;
}

Symptom symptom_named(const char *name)
{
    return symptom_with(name, (Bytes){0});
}

bool symptom_is(const Symptom *symptom, const char *name)
{
    return strcmp(symptom->name, name) == 0;
}

Symptom symptom_of_words(const char *prefix, Bytes text)
{
    Symptom symptom = symptom_named(prefix);
    Bytes line = take_line(&text);
    bool is_in_quotes = false;
    for (size_t count = 0; count < MOST_WORDS && line.size > 0;) {
        Bytes word = take_word(&line);
        bool varies = is_in_quotes;
        for (size_t i = 0; i < word.size; i++) {
            is_in_quotes ^= word.data[i] == '"';
            varies |= is_in_quotes || isdigit(word.data[i]);
        }
        if (!varies)
            extend(&symptom, word);
        count += !varies;
    }
    return symptom;
}

/* The word of `text` that ends where `phrase` starts, or nothing. */
static Bytes word_before(const char *text, const char *phrase)
{
    const char *end = strstr(text, phrase);
    const char *start = end;
    while (start && start > text && !isspace((unsigned char)start[-1]))
        start--;
    return end ? (Bytes){(const uint8_t *)start, (size_t)(end - start)} : (Bytes){0};
}

/* The harness's own work says "while ..., SQLSTATE: cause", and the cause is what counts. */
static Symptom symptom_of_cause(const char *message)
{
    const char *colon = strncmp(message, "while ", 6) == 0 ? strstr(message, ": ") : NULL;
    if (!colon)
        return symptom_of_words("internal-error", bytes_of_text(message));
    Bytes sqlstate = word_before(message, ": ");
    Error cause = {SQLSTATE_INTERNAL_ERROR, .message = colon + 2};
    if (sqlstate.size == 5 && sqlstate.data[-2] == ',')
        memcpy(cause.sqlstate, sqlstate.data, sqlstate.size);
    return symptom_of_error(&cause);
}

/* SIGNATURE-2 */
Symptom symptom_of_error(const Error *error)
{
    const char *message = error->message;
    if (!error_is_internal(error))
        return symptom_with("unexpected-error", bytes_of_text(error->sqlstate));
    if (error_is(error, SQLSTATE_INDEX_CORRUPTED))
        return symptom_named("index-mismatch");
    Bytes clause = word_before(message, " is broken");
    if (clause.size > 0 && isdigit(clause.data[clause.size - 1]))
        return symptom_with("", clause);
    const char *name = find_sign(error_signs, COUNT_OF(error_signs), message);
    if (!name && strstr(message, "the cluster stalled"))
        name = find_sign(stall_signs, COUNT_OF(stall_signs), message);
    return name ? symptom_named(name) : symptom_of_cause(message);
}

/* SIGNATURE-1 */
Symptom symptom_of_outcome(const Error *error, bool should_have_failed)
{
    return error ? symptom_of_error(error)
                 : symptom_named(should_have_failed ? MISSING_ERROR : WRONG_RESULT);
}

/* SIGNATURE-3 */
Symptom symptom_of_anomaly(const Anomaly *anomaly)
{
    if (anomaly->error)
        return symptom_of_error(anomaly->error);
    const char *name = anomaly->symptom
                           ? anomaly->symptom
                           : find_sign(anomaly_signs, COUNT_OF(anomaly_signs), anomaly->name);
    return symptom_named(name ? name : anomaly->name);
}

/* SIGNATURE-4 */
Symptom symptom_of_crash(int wait_status, const char *diagnostics)
{
    int signal_number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    const char *name = find_sign(crash_signs, COUNT_OF(crash_signs), diagnostics);
    if (signal_number == SIGPROF || name)
        return symptom_named(name ? name : "hang");
    Bytes function = word_before(diagnostics, ": assertion failed");
    if (function.size > 0)
        return symptom_with("assertion", function);
    const char *abbreviation = signal_number ? sigabbrev_np(signal_number) : "exit";
    return symptom_with("crash", bytes_of_text(abbreviation ? abbreviation : "signal"));
}
