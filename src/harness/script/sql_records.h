/* The records that a session carries out: statements, queries, loads, stages and flows. */
#pragma once

#include "harness/script/client.h"
#include "harness/script/script.h"

HeaderReader sql_directive_read;
HeaderReader load_read;
RecordFinisher load_measure;

Performer statement_perform;
Performer stage_perform; /* the type's variant is a Stage */
Performer flow_perform;
Performer load_perform;
Performer copy_perform;

/* As client_start with the record's SQL, and puts the record and its outcome in the trace. */
void record_start(Client *client, Arena *arena, const Record *record, uint64_t label);
