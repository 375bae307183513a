/* A cluster, and clients that speak the protocol to it. */
#pragma once

#include "base/base_fixture.h"
#include "harness/script/cluster.h"
#include "harness/wire/wire_client.h"

typedef struct Scene {
    Arena *arena;
    Cluster *cluster;
    Simulator *simulator;
    LIST(WireClient *) clients;
    Buffer log; /* a line for each event about a connection */
} Scene;

/* Three nodes. */
Scene *scene_start(Arena *arena, uint64_t seed, FaultLevel faults);

/* Closes the sockets, and fails the test unless the cluster then comes to rest with no leak. */
void scene_stop(Scene *scene);

/* The options' label is chosen here. */
WireClient *scene_connect(Scene *scene, SocketOptions options);

/* As the superuser, on a trusted socket. The greeting is dropped. */
WireClient *scene_log_in(Scene *scene, NodeId node);

/* Sends the lines and does not wait. */
void scene_say(Scene *scene, WireClient *client, const char *lines);

/* Sends them, waits for the node, and gives all that it has replied. */
const char *scene_ask(Scene *scene, WireClient *client, const char *lines);

void scene_wait(Scene *scene, Nanoseconds duration);
ClientLimits *scene_limits(const Scene *scene, NodeId node);

#define assert_holds(text, part) check_holds(text, part, __FILE__, __LINE__)
void check_holds(const char *text, const char *part, const char *file, int line);
