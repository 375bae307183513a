/* The connection to each peer, with the order and the losses that runtime/host.h promises. */
#pragma once

#include "host/os/peer_protocol.h"

PeerLinks *peer_links_create(OsHost *host);

/* These three may be called from a fiber. A frame waits for peer_links_flush. */
void peer_links_send(PeerLinks *links, NodeId to, Bytes frame);
void peer_links_reset(PeerLinks *links, NodeId peer);
void peer_links_learn_address(PeerLinks *links, NodeId peer, const char *address);

void peer_links_flush(PeerLinks *links);

/* Takes the connection of a member of this cluster that has asked for a link. */
void peer_links_adopt(PeerLinks *links, TcpConnection *connection, const PeerGreeting *greeting);
