/* Network addresses as people write them: HOST:PORT, with an IPv6 host in brackets. */
#pragma once

#include <netdb.h>

#include "base/error.h"

typedef struct Address {
    const char *host; /* a name or a number, without brackets */
    uint16_t port;
} Address;

enum {
    ADDRESS_TEXT_BYTES = INET6_ADDRSTRLEN + sizeof "[]:65535"
};

Error *address_parse(Arena *arena, const char *text, Address *address);
const char *address_text(Arena *arena, Address address);

/* These two look up no names, and so know only "localhost". */
bool address_is_loopback(Address address);
bool address_is_wildcard(Address address);

/* What to ask of getaddrinfo, and the one of its answers that both ends of a connection pick. */
extern const struct addrinfo address_hints;
struct sockaddr_storage address_choose(const struct addrinfo *answers, uint16_t port);

/* Whether what passes between this machine and the endpoint stays within the machine. */
bool socket_address_is_loopback(const struct sockaddr_storage *endpoint);
uint16_t socket_address_port(const struct sockaddr_storage *endpoint);
void socket_address_format(const struct sockaddr_storage *endpoint, char text[ADDRESS_TEXT_BYTES]);
