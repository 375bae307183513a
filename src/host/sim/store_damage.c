#include "host/sim/store_damage.h"

#include <string.h>

#include "base/random.h"
#include "host/sim/injection.h"
#include "host/sim/simulated_disk.h"

enum {
    SECTOR_BYTES = 512,
    MOST_FLIPPED_BYTES = 16,
};

bool is_database_name(Bytes name)
{
    Bytes suffix = bytes_of_text(".db");
    return name.size >= suffix.size &&
           bytes_equal((Bytes){name.data + name.size - suffix.size, suffix.size}, suffix);
}

/* One crash, as it meets the writes of one file after another. */
typedef struct Wreck {
    RandomStream random;
    Unsynced unsynced;
    bool is_database;
    size_t counts[FAULT_KIND_COUNT];
} Wreck;

static Extent keep_or_lose(Wreck *wreck, Extent write, bool is_kept)
{
    wreck->counts[FAULT_LOST_WRITE] += !is_kept;
    return is_kept ? write : (Extent){0};
}

/* Keeps what lies on one side of a multiple of `grain`. */
static Extent tear(Wreck *wreck, Extent write, uint64_t grain)
{
    uint64_t first = write.start / grain + 1;
    uint64_t last = (write.end - 1) / grain;
    bool keeps_head = random_below(&wreck->random, 2);
    if (first > last)
        return keep_or_lose(wreck, write, keeps_head);

    uint64_t cut = (first + random_below(&wreck->random, last - first + 1)) * grain;
    bool tears_page = wreck->is_database && cut % FILE_PAGE_BYTES != 0;
    wreck->counts[tears_page ? FAULT_TORN_PAGE : FAULT_TORN_WRITE]++;
    return keeps_head ? (Extent){write.start, cut} : (Extent){cut, write.end};
}

static Unsynced choose_fate(Wreck *wreck)
{
    static const Unsynced fates[] = {UNSYNCED_LOST, UNSYNCED_KEPT, UNSYNCED_TORN};
    return fates[random_below(&wreck->random, COUNT_OF(fates))];
}

static Extent survive(void *context, Extent write)
{
    Wreck *wreck = context;
    Unsynced fate = wreck->unsynced == UNSYNCED_MIXED ? choose_fate(wreck) : wreck->unsynced;
    if (fate == UNSYNCED_LOST || fate == UNSYNCED_KEPT)
        return keep_or_lose(wreck, write, fate == UNSYNCED_KEPT);
    if (!wreck->is_database)
        return tear(wreck, write, 1);
    return tear(wreck, write, fate == UNSYNCED_TORN_PAGES ? SECTOR_BYTES : FILE_PAGE_BYTES);
}

void store_resolve_unsynced(Machine *machine, Unsynced unsynced)
{
    Wreck wreck = {.random.seed = random_mix(machine->seed, machine->host.run_number)};
    EACH(file, machine->files) {
        /* Write by write, the chance that all of many fare alike would be next to none. */
        bool fare_alike = unsynced == UNSYNCED_MIXED && random_below(&wreck.random, 3) == 0;
        wreck.unsynced = fare_alike ? choose_fate(&wreck) : unsynced;
        wreck.is_database = is_database_name(bytes_of_text((*file)->name));
        file_image_crash((*file)->image, survive, &wreck);
    }

    machine->has_damaged_store |= wreck.counts[FAULT_TORN_PAGE] > 0;
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        if (wreck.counts[kind] > 0)
            faults_note_consequence(machine, kind, wreck.counts[kind]);
}

static bool is_candidate(const HostFile *file, const char *name)
{
    return file->name && file_image_size(file->image) > 0 &&
           (name ? strcmp(file->name, name) == 0 : is_database_name(bytes_of_text(file->name)));
}

static FileImage *choose_image(const Machine *machine, const char *name, RandomStream *random)
{
    FileImage *chosen = NULL;
    uint64_t candidate_count = 0;
    EACH(file, machine->files)
        if (is_candidate(*file, name) && random_below(random, ++candidate_count) == 0)
            chosen = (*file)->image;
    return chosen;
}

bool store_corrupt(Machine *machine, const char *name, uint64_t page, uint64_t key)
{
    RandomStream random = {.seed = random_mix(machine->seed, key)};
    FileImage *image = choose_image(machine, name, &random);
    uint64_t size = image ? file_image_size(image) : 0;
    uint64_t page_count = (size + FILE_PAGE_BYTES - 1) / FILE_PAGE_BYTES;
    if (page_count == 0 || page > page_count)
        return false;

    uint64_t start = (page > 0 ? page - 1 : random_below(&random, page_count)) * FILE_PAGE_BYTES;
    uint64_t end = MIN(start + FILE_PAGE_BYTES, size);
    uint64_t offset = start + random_below(&random, end - start);
    uint64_t length = 1 + random_below(&random, MOST_FLIPPED_BYTES);
    for (end = MIN(end, offset + length); offset < end; offset++)
        file_image_flip(image, offset);
    machine->has_damaged_store = true;
    return true;
}
