#include "host/os/address.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/bytes.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_" DIGITS

enum {
    MOST_HOST_BYTES = 253,
    IPV4_OFFSET_IN_IPV6 = 12,
};

const struct addrinfo address_hints = {.ai_socktype = SOCK_STREAM};

static bool consists_of(const char *text, const char *characters)
{
    return text[0] != '\0' && text[strspn(text, characters)] == '\0';
}

/* False for a name. */
static bool read_number(const char *host, struct sockaddr_storage *endpoint)
{
    *endpoint = (struct sockaddr_storage){.ss_family = strchr(host, ':') ? AF_INET6 : AF_INET};
    if (endpoint->ss_family == AF_INET6)
        return inet_pton(AF_INET6, host, &((struct sockaddr_in6 *)endpoint)->sin6_addr) == 1;
    return inet_pton(AF_INET, host, &((struct sockaddr_in *)endpoint)->sin_addr) == 1;
}

static bool read_host(Arena *arena, Bytes text, const char **host)
{
    if (text.size >= 2 && text.data[0] == '[' && text.data[text.size - 1] == ']') {
        *host = bytes_to_text(arena, (Bytes){text.data + 1, text.size - 2});
        struct sockaddr_storage endpoint;
        return read_number(*host, &endpoint);
    }
    *host = bytes_to_text(arena, text);
    return text.size <= MOST_HOST_BYTES && consists_of(*host, NAME_CHARACTERS);
}

Error *address_parse(Arena *arena, const char *text, Address *address)
{
    const char *colon = strrchr(text, ':');
    if (!colon || !consists_of(colon + 1, DIGITS) || strtoul(colon + 1, NULL, 10) > UINT16_MAX ||
        !read_host(arena, (Bytes){(const uint8_t *)text, (size_t)(colon - text)}, &address->host))
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "\"%s\" is not HOST:PORT, such as localhost:5432 or [::1]:5432", text);
    address->port = (uint16_t)strtoul(colon + 1, NULL, 10);
    return NULL;
}

const char *address_text(Arena *arena, Address address)
{
    return arena_format(arena, strchr(address.host, ':') ? "[%s]:%u" : "%s:%u", address.host,
                        address.port);
}

bool address_is_loopback(Address address)
{
    struct sockaddr_storage endpoint;
    if (read_number(address.host, &endpoint))
        return socket_address_is_loopback(&endpoint);
    return strcasecmp(address.host, "localhost") == 0;
}

bool address_is_wildcard(Address address)
{
    return consists_of(address.host, "0.:");
}

struct sockaddr_storage address_choose(const struct addrinfo *answers, uint16_t port)
{
    ASSERT(answers);
    const struct addrinfo *chosen = answers;
    while (chosen && chosen->ai_family != AF_INET)
        chosen = chosen->ai_next;
    chosen = chosen ? chosen : answers;

    struct sockaddr_storage endpoint = {0};
    memcpy(&endpoint, chosen->ai_addr, chosen->ai_addrlen);
    if (endpoint.ss_family == AF_INET6)
        ((struct sockaddr_in6 *)&endpoint)->sin6_port = htons(port);
    else
        ((struct sockaddr_in *)&endpoint)->sin_port = htons(port);
    return endpoint;
}

bool socket_address_is_loopback(const struct sockaddr_storage *endpoint)
{
    if (endpoint->ss_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)endpoint)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT ==
               IN_LOOPBACKNET;
    const struct in6_addr *number = &((const struct sockaddr_in6 *)endpoint)->sin6_addr;
    return endpoint->ss_family == AF_INET6 &&
           (IN6_IS_ADDR_LOOPBACK(number) ||
            (IN6_IS_ADDR_V4MAPPED(number) &&
             number->s6_addr[IPV4_OFFSET_IN_IPV6] == IN_LOOPBACKNET));
}

uint16_t socket_address_port(const struct sockaddr_storage *endpoint)
{
    return ntohs(endpoint->ss_family == AF_INET6
                     ? ((const struct sockaddr_in6 *)endpoint)->sin6_port
                     : ((const struct sockaddr_in *)endpoint)->sin_port);
}

void socket_address_format(const struct sockaddr_storage *endpoint, char text[ADDRESS_TEXT_BYTES])
{
    char host[INET6_ADDRSTRLEN] = "?";
    (void)getnameinfo((const struct sockaddr *)endpoint, sizeof *endpoint, host, sizeof host, NULL,
                      0, NI_NUMERICHOST);
    (void)snprintf(text, ADDRESS_TEXT_BYTES, endpoint->ss_family == AF_INET6 ? "[%s]:%u" : "%s:%u",
                   host, socket_address_port(endpoint));
}
