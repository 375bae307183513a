#include "host/os/listener.h"

#include "host/os/log.h"

/* Out of descriptors, libuv itself turns away those who wait, and so does not spin. */
static void on_arrival(uv_stream_t *stream, int status)
{
    Listener *listener = stream->data;
    if (status < 0) {
        log_sparingly("cannot accept a connection: %s", uv_strerror(status));
        return;
    }
    TcpConnection *connection = tcp_accept(listener->network, stream);
    if (connection)
        listener->on_connection(listener->owner, connection);
}

static int bind_to(Listener *listener, Address address)
{
    uv_getaddrinfo_t look_up;
    int status =
        uv_getaddrinfo(listener->network->loop, &look_up, NULL, address.host, NULL, &address_hints);
    if (status < 0)
        return status;
    struct sockaddr_storage endpoint = address_choose(look_up.addrinfo, address.port);
    uv_freeaddrinfo(look_up.addrinfo);
    return uv_tcp_bind(&listener->tcp, (struct sockaddr *)&endpoint, 0);
}

Error *listener_open(Listener *listener, Arena *arena, Address *address)
{
    (void)uv_tcp_init(listener->network->loop, &listener->tcp);
    listener->tcp.data = listener;

    struct sockaddr_storage bound = {0};
    int size = sizeof bound;
    int status = bind_to(listener, *address);
    if (status == 0)
        status = uv_listen((uv_stream_t *)&listener->tcp, SOMAXCONN, on_arrival);
    if (status == 0)
        status = uv_tcp_getsockname(&listener->tcp, (struct sockaddr *)&bound, &size);
    if (status < 0)
        return error_new(arena, SQLSTATE_IO_ERROR, "cannot listen on %s: %s",
                         address_text(arena, *address), uv_strerror(status));
    address->port = socket_address_port(&bound);
    return NULL;
}

void listener_close(Listener *listener)
{
    if (listener->tcp.loop)
        uv_close((uv_handle_t *)&listener->tcp, NULL);
}
