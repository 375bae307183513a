#include "cli/progress.h"

#include <limits.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/terminal.h"

#define ERASE_LINE "\r\033[K"

enum {
    ASSUMED_COLUMNS = 80,
};

/* CLI-9 */
Progress progress_start(void)
{
    return (Progress){.is_enabled = terminal_is_capable(STDERR_FILENO)};
}

void progress_show(Progress *progress, const char *format, ...)
{
    if (!progress->is_enabled)
        return;
    char text[LINE_MAX];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct winsize window = {0};
    (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    int columns = window.ws_col > 0 ? window.ws_col : ASSUMED_COLUMNS;
    (void)fprintf(stderr, ERASE_LINE "%.*s", columns - 1, text);
    progress->is_showing = true;
}

void progress_clear(Progress *progress)
{
    if (progress->is_showing)
        (void)fputs(ERASE_LINE, stderr);
    progress->is_showing = false;
}

typedef struct Meter {
    Progress *progress;
    FILE *file;
    const char *label;
    bool is_shown;
    size_t byte_count;
} Meter;

static ssize_t count_bytes(Meter *meter, size_t size)
{
    size_t mebibytes_before = meter->byte_count >> 20;
    meter->byte_count += size;
    if (meter->is_shown && meter->byte_count >> 20 > mebibytes_before)
        progress_show(meter->progress, "%zu MiB: %s", meter->byte_count >> 20, meter->label);
    return (ssize_t)size;
}

static ssize_t read_metered(void *context, char *bytes, size_t size)
{
    Meter *meter = context;
    size = fread(bytes, 1, size, meter->file);
    return ferror(meter->file) ? -1 : count_bytes(meter, size);
}

static ssize_t write_metered(void *context, const char *bytes, size_t size)
{
    Meter *meter = context;
    return count_bytes(meter, fwrite(bytes, 1, size, meter->file));
}

static int close_metered(void *context)
{
    progress_clear(((Meter *)context)->progress);
    return 0;
}

FILE *progress_stream(Progress *progress, Arena *arena, FILE *file, const char *mode,
                      const char *label)
{
    struct stat status;
    Meter *meter = NEW(arena, Meter);
    *meter = (Meter){progress, file, label,
                     .is_shown = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode)};
    FILE *stream =
        fopencookie(meter, mode,
                    (cookie_io_functions_t){
                        .read = read_metered, .write = write_metered, .close = close_metered});
    ASSERT(stream);
    return stream;
}
