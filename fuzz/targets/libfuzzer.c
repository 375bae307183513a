/*
 * What libFuzzer calls. It leaves alone the arguments that start with two dashes:
 *
 *   --list          prints each target's name, its largest input and its brief number of runs
 *   --target=NAME   chooses one
 *   --sow=DIR       writes its seeds there, and stops
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/targets/mutation.h"
#include "fuzz/targets/target.h"
#include "harness/script/files.h"

int initialize(const int *count, char **const *arguments) __asm__("LLVMFuzzerInitialize");
int test_input(const uint8_t *data, size_t size) __asm__("LLVMFuzzerTestOneInput");
size_t mutate(uint8_t *data, size_t size, size_t capacity,
              unsigned seed) __asm__("LLVMFuzzerCustomMutator");
size_t cross(const uint8_t *data, size_t size, const uint8_t *donor, size_t donor_size,
             uint8_t *out, size_t capacity, unsigned seed) __asm__("LLVMFuzzerCustomCrossOver");
size_t library_mutate(uint8_t *data, size_t size, size_t capacity) __asm__("LLVMFuzzerMutate");

static const FuzzTarget *target;
static Arena *scratch;

static const char *argument_after(char *const *arguments, const char *prefix)
{
    for (; *arguments; arguments++) {
        if (strncmp(*arguments, prefix, strlen(prefix)) == 0)
            return *arguments + strlen(prefix);
    }
    return NULL;
}

static void write_seeds(const char *directory)
{
    Seeds seeds = seeds_create(scratch, target->most_bytes);
    target->sow(&seeds);
    for (size_t i = 0; i < seeds.inputs.entries.count; i++) {
        Bytes input = seeds.inputs.entries.items[i].key;
        const char *path = arena_format(scratch, "%s/%05zu", directory, i);
        FILE *file = fopen(path, "wb");
        if (!file || fwrite(input.data, 1, input.size, file) != input.size || fclose(file) != 0)
            require_success(file_error(scratch, path, "write"));
    }
}

int initialize(const int *count, char **const *arguments)
{
    (void)count;
    scratch = arena_create(heap_create());
    const char *name = argument_after(*arguments, "--target=");
    bool lists = argument_after(*arguments, "--list") != NULL;
    for (const FuzzTarget *const *each = fuzz_targets; *each; each++) {
        if (lists)
            printf("%s %zu %zu\n", (*each)->name, (*each)->most_bytes, (*each)->brief_runs);
        if (name && strcmp((*each)->name, name) == 0)
            target = *each;
    }
    if (lists)
        exit(0);
    if (!target) {
        (void)fputs("Choose a target with --target=NAME. --list names them.\n", stderr);
        exit(2);
    }
    const char *directory = argument_after(*arguments, "--sow=");
    if (directory) {
        write_seeds(directory);
        exit(0);
    }
    return 0;
}

int test_input(const uint8_t *data, size_t size)
{
    target->run(scratch, (Bytes){data, size});
    arena_reset(scratch);
    return 0;
}

/* A size of 0 has libFuzzer try something else. */
static size_t deliver(Bytes result, uint8_t *out, size_t capacity)
{
    size_t size = result.size <= capacity ? result.size : 0;
    if (size > 0)
        memmove(out, result.data, size);
    arena_reset(scratch);
    return size;
}

size_t mutate(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    if (target->form != FORM_PROTOBUF)
        return library_mutate(data, size, capacity);
    Mutator mutator = {scratch, {.seed = seed}, library_mutate};
    return deliver(mutate_message(&mutator, (Bytes){data, size}), data, capacity);
}

size_t cross(const uint8_t *data, size_t size, const uint8_t *donor, size_t donor_size,
             uint8_t *out, size_t capacity, unsigned seed)
{
    if (target->form == FORM_BYTES)
        return 0;
    Mutator mutator = {scratch, {.seed = seed}, library_mutate};
    Bytes crossed = (target->form == FORM_TEXT ? cross_texts : cross_messages)(
        &mutator, (Bytes){data, size}, (Bytes){donor, donor_size});
    return deliver(crossed, out, capacity);
}
