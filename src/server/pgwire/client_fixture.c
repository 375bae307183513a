#include "server/pgwire/client_fixture.h"

static void observe(void *context, const Event *event)
{
    Scene *scene = context;
    if (!event_field(event, "connection") || !event_field(event, "peer"))
        return;
    buffer_append_text(&scene->log, event->kind);
    for (size_t i = 0; i < event->field_count; i++) {
        if (event->fields[i].kind == EVENT_FIELD_TEXT)
            buffer_format(&scene->log, " %.*s", BYTES_ARGUMENTS(event->fields[i].bytes));
    }
    buffer_append_byte(&scene->log, '\n');
}

Scene *scene_start(Arena *arena, uint64_t seed, FaultLevel faults)
{
    Scene *scene = NEW(arena, Scene);
    *scene = (Scene){arena, .log = {.arena = arena}};
    SimulatorOptions options = {seed, 3, faults, .observer = observe, .observer_context = scene};
    assert_ok(cluster_start(arena, &options, SEEDED_EVERYTHING, &scene->cluster));
    scene->simulator = cluster_simulator(scene->cluster);
    return scene;
}

void scene_stop(Scene *scene)
{
    EACH(client, scene->clients)
        simulated_socket_close((*client)->socket);
    assert_ok(cluster_heal(scene->cluster, scene->arena));
    assert_ok(cluster_settle(scene->cluster, scene->arena));
    for (NodeId node = 1; node <= cluster_node_count(scene->cluster); node++) {
        Heap *heap = runtime_heap(simulator_runtime(scene->simulator, node));
        assert_int_equal(*heap_passing_arenas(heap), 0);
    }
    cluster_stop(scene->cluster);
}

WireClient *scene_connect(Scene *scene, SocketOptions options)
{
    options.label = scene->clients.count;
    WireClient *client = wire_client_open(scene->arena, scene->simulator,
                                          cluster_node(scene->cluster, options.node), options);
    APPEND(scene->arena, &scene->clients, client);
    return client;
}

WireClient *scene_log_in(Scene *scene, NodeId node)
{
    WireClient *client = scene_connect(scene, (SocketOptions){node, .is_trusted = true});
    assert_holds(scene_ask(scene, client, "Startup (user orrery)"), "ReadyForQuery I");
    return client;
}

void scene_say(Scene *scene, WireClient *client, const char *lines)
{
    assert_ok(wire_client_say(client, scene->arena, lines));
}

const char *scene_ask(Scene *scene, WireClient *client, const char *lines)
{
    scene_say(scene, client, lines);
    assert_ok(wire_client_await(client, scene->arena, NO_DEADLINE));
    Buffer replies = {.arena = scene->arena};
    wire_client_transcribe(client, &replies);
    return buffer_text(&replies);
}

void scene_wait(Scene *scene, Nanoseconds duration)
{
    assert_ok(simulator_run_for(scene->simulator, scene->arena, duration));
}

ClientLimits *scene_limits(const Scene *scene, NodeId node)
{
    return client_service_limits(node_clients(cluster_node(scene->cluster, node)));
}

void check_holds(const char *text, const char *part, const char *file, int line)
{
    if (strstr(text, part))
        return;
    print_error("no \"%s\" in:\n%.2000s\n", part, text);
    _fail(file, line);
}
