/* What a message between nodes says, in a few words. */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "base/buffer.h"

/* One line of valid UTF-8, as `r5 append 13 (put) term=2`. It may be empty. */
void message_format(Buffer *out, const ProtobufCMessage *message);
