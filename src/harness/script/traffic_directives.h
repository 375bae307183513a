/*
 * The directives `send` and `receive`: what any number of connections do at a given virtual time,
 * and the replies that follow. `orrery demo` serves its clients by them. See spec/demo.md.
 */
#pragma once

#include "harness/script/script.h"

typedef enum TrafficAction {
    TRAFFIC_IDENTIFY,
    TRAFFIC_CONNECT,
    TRAFFIC_CANCEL,
    TRAFFIC_HANG_UP,
    TRAFFIC_RESET,
    TRAFFIC_STOP_READING,
    TRAFFIC_START_READING,
    TRAFFIC_READ_BYTE,
    TRAFFIC_HEAL,
    TRAFFIC_SEND,
} TrafficAction;

typedef struct TrafficStep {
    TrafficAction action;
    uint64_t connection; /* its number; 0 for a heal */
    NodeId gateway;      /* to identify or to connect */
    Bytes bytes;         /* a message to send, or the user to identify */
    bool is_start_up;    /* the message is such a packet; only for writing */
} TrafficStep;

/* A record's details. */
typedef struct TrafficPlan {
    Nanoseconds time;
    LIST(TrafficStep) steps;
} TrafficPlan;

HeaderReader traffic_read;
RecordFinisher traffic_read_steps;

/* Appends the step's line, with its break. */
void traffic_write_step(Buffer *out, TrafficStep step);

/* Appends the record that takes those lines, or none, at the time or in the microsecond after. */
void traffic_write_record(Buffer *out, Nanoseconds time, Bytes lines);
