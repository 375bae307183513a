/* Counts what one flow holds, and tells each holder how much it may. See spec/memory.md. */
#pragma once

#include "runtime/runtime.h"
#include "sql/types/batch.h"

/* What a session asks for, in bytes. Zero leaves it to the node. */
typedef struct MemorySettings {
    uint64_t budget; /* past which rows spill */
    uint64_t limit;  /* on what cannot */
} MemorySettings;

/* Others only read it, but for the temporary file, which counts its traffic here. */
typedef struct Budget {
    Runtime *runtime;
    Arena *arena; /* the flow's, where errors go */
    MemorySettings settings;
    uint64_t knob;
    uint64_t held;
    uint64_t required; /* the part of that which cannot spill */
    uint64_t peak;
    uint64_t bytes_written;
    uint64_t bytes_read;
} Budget;

Budget *budget_create(Runtime *runtime, Arena *arena, MemorySettings settings);
uint64_t budget_size(const Budget *budget);

uint64_t memory_limit(MemorySettings settings);

/* 53200 if `bytes` are past the limit. `what` names them, as in "a window's partition". */
Error *memory_check_limit(Arena *arena, MemorySettings settings, uint64_t bytes, const char *what);

/* The logical size of the rows from `first` on, of some, and of all. */
uint64_t batch_bytes_from(const Batch *batch, size_t first);
uint64_t batch_bytes_of(const Batch *batch, Selection rows);
uint64_t batch_bytes(const Batch *batch);

/* One holder's part of a budget. Each function below takes the holder's new total. */
typedef struct MemoryAccount {
    Budget *budget;
    uint64_t bytes;
    bool is_required;
} MemoryAccount;

/* It lives in `arena`, which is the flow's or below it, and gives back its bytes when that ends. */
MemoryAccount *account_open(Budget *budget, Arena *arena);

/* The most that it may hold now. */
uint64_t account_allowance(const MemoryAccount *account);

/* False, with nothing changed, if that is growth past the allowance: the holder must spill. */
bool account_try(MemoryAccount *account, uint64_t bytes);

/* For an amount that is bounded in some other way. */
void account_set(MemoryAccount *account, uint64_t bytes);

/* For an account whose bytes cannot spill. 53200 if all such bytes pass the limit. */
Error *account_require(MemoryAccount *account, uint64_t bytes, const char *what);
