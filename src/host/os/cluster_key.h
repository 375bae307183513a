/* The secret that the nodes of a cluster share, and the TLS by which they prove it. */
#pragma once

#include <openssl/ssl.h>

#include "base/bytes.h"
#include "base/error.h"

typedef struct ClusterKey ClusterKey;

/* The contents of a new key's file. */
Bytes cluster_key_generate(Arena *arena);

/*
 * From the contents of a file, which `path` names for errors. White space around the text does not
 * count, nor does a byte-order mark. The key lasts as long as the arena.
 */
Error *cluster_key_read(Arena *arena, const char *path, Bytes contents, ClusterKey **key);

bool cluster_keys_equal(const ClusterKey *left, const ClusterKey *right);

/* For tcp_start_tls. */
SSL *cluster_key_connect(const ClusterKey *key);
SSL *cluster_key_accept(const ClusterKey *key);
