/* The `dialogue` directive: a connection whose replies oracles judge. See spec/protocol-tests.md.
 */
#pragma once

#include "harness/script/script.h"

HeaderReader dialogue_read;
RecordFinisher dialogue_read_lines;
Performer dialogue_perform;
