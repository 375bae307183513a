/*
 * Serves a simulated cluster to real clients, by writing a test file and running each record as
 * soon as it is written. See spec/demo.md.
 */
#pragma once

#include "harness/script/runner.h"
#include "host/os/address.h"
#include "host/os/client_tls.h"

typedef struct DemoOptions {
    uint32_t node_count;
    uint32_t spare_count;
    RunOptions run; /* a knob that is 0 has its default */
    Address listen; /* of node 1 */
    ClientTls tls;  /* zeroed for a self-signed certificate */
    const char *password;
    bool shows_password;     /* in the URLs */
    const char *record_path; /* or NULL */
} DemoOptions;

typedef struct DemoResult {
    Script script; /* set before any finding; it has only the file's first record */
    Tally tally;
    bool is_recording_cut_short;
} DemoResult;

/* Prints the URLs, and runs until a signal or a stall. An error means that it could not start. */
Error *demo_run(Arena *arena, const DemoOptions *options, DemoResult *result);
