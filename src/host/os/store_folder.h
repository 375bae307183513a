/*
 * The folder that --store names. The engine's files are in its `data`; the rest says who the node
 * is, and holds its secrets. See spec/server.md.
 */
#pragma once

#include "base/bytes.h"
#include "runtime/runtime.h"

typedef struct StoreFolder StoreFolder;

/* What a node remembers of itself. Text that it does not have is NULL. */
typedef struct NodeIdentity {
    const char *cluster; /* made at random by the founder */
    NodeId node;         /* 0 until it has founded a cluster or been admitted to one */
    uint32_t run;
    bool is_set_up; /* its first start is complete */
    const char *listen;
    const char *advertise;
    const char *join;  /* where it asks to be admitted */
    const char *token; /* by which it asks */
} NodeIdentity;

/* Makes the folder if need be, and locks it for as long as the arena lasts. */
Error *store_folder_open(Arena *arena, const char *path, StoreFolder **folder);

/* The folder owns it. Changes are durable once they are saved. */
NodeIdentity *store_folder_identity(StoreFolder *folder);
Error *store_folder_save_identity(StoreFolder *folder, Arena *arena);

/* A descriptor of the engine's folder, which the store's folder owns. */
int store_folder_data(const StoreFolder *folder);

const char *store_folder_path(const StoreFolder *folder, Arena *arena, const char *name);
bool store_folder_has(const StoreFolder *folder, const char *name);
Error *store_folder_read(const StoreFolder *folder, Arena *arena, const char *name,
                         Bytes *contents);

/* These are durable and atomic. Only the owner can read the file. */
Error *store_folder_write(StoreFolder *folder, Arena *arena, const char *name, Bytes contents);
Error *store_folder_remove(StoreFolder *folder, Arena *arena, const char *name);
