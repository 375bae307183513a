/* The messages of the extended query, but Flush and Sync. Each leaves its answer in the output. */
#pragma once

#include "server/pgwire/connection.h"

typedef Error *MessageHandler(Connection *connection, Arena *arena, Message *message);

MessageHandler handle_parse;
MessageHandler handle_bind;
MessageHandler handle_describe;
MessageHandler handle_execute;
MessageHandler handle_close;
