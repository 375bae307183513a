#include "harness/demo/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "harness/script/files.h"

static size_t count_lines(Bytes text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '\n';
    return count;
}

static bool cut_back(const Recorder *recorder)
{
    return ftruncate(recorder->descriptor, (off_t)recorder->size) == 0 &&
           lseek(recorder->descriptor, 0, SEEK_END) >= 0;
}

/* DEMO-18: what has been confirmed stays a sound file. */
static void give_up(Recorder *recorder, const char *reason)
{
    (void)fprintf(stderr, "orrery: %s: the recording ends here: %s\n", recorder->path, reason);
    (void)cut_back(recorder);
    (void)close(recorder->descriptor);
    recorder->is_writing = false;
    recorder->is_cut_short = true;
}

static void append(Recorder *recorder, Bytes text, size_t size_afterwards)
{
    if (recorder->is_writing && size_afterwards > (size_t)LARGEST_FILE_MEBIBYTES << 20)
        give_up(recorder, "a test file can be no larger");
    if (recorder->is_writing && !descriptor_write(recorder->descriptor, text))
        give_up(recorder, strerror(errno));
}

/* DEMO-15. The file holds the clients' data, so only its owner may read it. */
Error *recorder_open(Recorder *recorder, Arena *arena, const char *path, Bytes first_text)
{
    const uint8_t *trace =
        memmem(first_text.data, first_text.size, UNKNOWN_TRACE, strlen(UNKNOWN_TRACE));
    ASSERT(trace);
    *recorder = (Recorder){path, .trace_offset = (size_t)(trace - first_text.data),
                           .size = first_text.size, .line_count = count_lines(first_text)};
    if (!path)
        return NULL;
    recorder->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (recorder->descriptor < 0)
        return file_error(arena, path, "create");
    recorder->is_writing = descriptor_write(recorder->descriptor, first_text);
    return recorder->is_writing ? NULL : file_error(arena, path, "write");
}

void recorder_propose(Recorder *recorder, Bytes record)
{
    if (recorder->is_writing && recorder->proposal.size > 0 && !cut_back(recorder))
        give_up(recorder, strerror(errno));
    recorder->proposal = record;
    append(recorder, record, recorder->size + record.size);
}

void recorder_confirm(Recorder *recorder, Arena *arena, Bytes output)
{
    Bytes block = bytes_join(arena, bytes_of_text("----\n"), output);
    size_t size = recorder->size + recorder->proposal.size + block.size;
    append(recorder, block, size);
    recorder->size = size;
    recorder->line_count += count_lines(recorder->proposal) + count_lines(block);
    recorder->proposal = (Bytes){0};
}

void recorder_close(Recorder *recorder, Arena *arena, uint64_t trace_hash)
{
    if (!recorder->is_writing)
        return;
    const char *trace = arena_format(arena, "trace=%016" PRIx64, trace_hash);
    if (pwrite(recorder->descriptor, trace, strlen(trace), (off_t)recorder->trace_offset) < 0 ||
        fsync(recorder->descriptor) != 0)
        give_up(recorder, strerror(errno));
    else
        (void)close(recorder->descriptor);
    recorder->is_writing = false;
}
