/*
 * What the SQL of a case makes and changes. It is read off the words alone, since a case may hold
 * SQL that does not parse.
 */
#pragma once

#include "harness/script/script.h"

/* The start of every name that a case makes. Another engine is sent a random one of its length. */
#define CASE_PREFIX "test_"

/* In the order of their removal. */
typedef enum CaseObjectKind {
    CASE_DATABASE,
    CASE_SCHEMA,
    CASE_VIEW,
    CASE_TABLE,
    CASE_SEQUENCE,
    CASE_ROLE,
    CASE_INDEX, /* goes with its table */
    CASE_OBJECT_KIND_COUNT,
} CaseObjectKind;

typedef struct CaseObject {
    CaseObjectKind kind;
    const char *name; /* as the SQL spells it */
} CaseObject;

typedef LIST(CaseObject) CaseObjectList;

/*
 * Appends what the record may make. Fails if it could make or change an object without the prefix,
 * unless that would be inside a database which the case has to itself.
 */
Error *case_objects_find(Arena *arena, const Record *record, bool has_database,
                         CaseObjectList *objects);

/* Each once, and none that goes with another. */
CaseObjectList case_objects_in_removal_order(Arena *arena, CaseObjectList objects);

/* SQL that removes it with all that depends on it, and the plainest SQL that may do. */
const char *case_object_removal(Arena *arena, CaseObject object);
const char *case_object_plain_removal(Arena *arena, CaseObject object);

/* Whether it surely leaves its session as it was, and the database too. */
bool record_keeps_session(const Record *record);
bool record_only_reads(const Record *record);
