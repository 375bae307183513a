/* The protocol's messages as lines of text, which spec/protocol-tests.md defines. */
#pragma once

#include "server/pgwire/message.h"

/* Appends the bytes of the client's message that the line spells. An error is 42601. */
Error *notation_read_request(Arena *arena, Bytes line, Buffer *out);

/* A line, with no break, that reads as exactly these bytes. They need not be a sound message. */
void notation_write_request(Buffer *out, Bytes bytes, bool is_start_up);

/* Likewise for a server's message, which is never read back. */
void notation_write_reply(Buffer *out, Message reply);

/* One word, as in a message. The data of NULL is NULL. */
Error *notation_take_word(Arena *arena, Bytes *text, Bytes *word);
void notation_write_word(Buffer *out, Bytes word);

/* Takes a server's first message off the front, if all of it is there. It borrows the bytes. */
bool take_reply(Bytes *bytes, Message *reply);
