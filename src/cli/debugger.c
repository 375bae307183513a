#include "cli/debugger.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/options.h"
#include "harness/script/words.h"

bool debugger_is_attached(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return false;
    static const char label[] = "TracerPid:";
    bool is_traced = false;
    for (char line[LINE_MAX]; fgets(line, sizeof line, status);)
        is_traced |= !strncmp(line, label, strlen(label)) && strtol(line + strlen(label), NULL, 10);
    (void)fclose(status);
    return is_traced;
}

Error *debugger_start(Arena *arena, const Invocation *invocation)
{
    static const char *const commands[] = {
        "set print inferior-events off",
        "set debuginfod enabled off",
        "run",
        "select-frame function event_emit",
        "backtrace",
        "up",
    };
    TextList words = {0};
    APPEND(arena, &words, "gdb");
    APPEND(arena, &words, isatty(STDIN_FILENO) ? "-quiet" : "-batch");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        APPEND(arena, &words, "-ex");
        APPEND(arena, &words, commands[i]);
    }
    APPEND(arena, &words, "--args");
    size_t call_start = words.count;
    char self[PATH_MAX];
    APPEND(arena, &words, realpath("/proc/self/exe", self) ? self : invocation->program);
    for (int i = 0; i < invocation->argument_count; i++)
        APPEND(arena, &words, invocation->arguments[i]);
    APPEND(arena, &words, NULL);

    (void)fflush(stdout);
    (void)execvp(words.items[0], (char *const *)words.items);
    const char *reason = strerror(errno);
    Buffer call = {.arena = arena};
    for (size_t i = call_start; words.items[i]; i++) {
        buffer_append_byte(&call, ' ');
        append_shell_word(&call, words.items[i]);
    }
    return WRONG_CALL(arena, "cannot start gdb: %s\nWith gdb installed, run: gdb -ex run --args%s",
                      reason, buffer_text(&call));
}
