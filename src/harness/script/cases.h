/* The cases of the conformance suite: `group`, `case` and `need`. See spec/conformance-cases.md. */
#pragma once

#include "harness/script/case_objects.h"

typedef enum Level {
    LEVEL_TYPES,
    LEVEL_QUERIES,
    LEVEL_WRITES,
    LEVEL_ERRORS,
    LEVEL_CATALOG,
    LEVEL_STALENESS,
    LEVEL_WIRE,
    LEVEL_ISOLATION,
    LEVEL_COUNT,
} Level;

/* The variants of the three record types. */
typedef enum SectionKind {
    SECTION_GROUP,
    SECTION_CASE,
    SECTION_NEED,
} SectionKind;

typedef LIST(Record) RecordList;

/* A heading's details: the records from there to the next heading, and what it says of them. */
typedef struct Section {
    SectionKind kind;
    const char *name;            /* of a case or a need */
    const struct Section *group; /* of a case */
    Level level;
    TextList clauses; /* a case's own, or else its group's */
    TextList needs;   /* its group's too */

    /* These are known once the whole file is read. */
    const Record *heading;
    RecordList records;      /* a view of the script's */
    CaseObjectList objects;  /* that its records may make */
    bool only_reads;         /* so it leaves the database and the session as they were */
    bool keeps_session;      /* it leaves the session as it was */
    bool asks_oracles;       /* it states no results, and has the model or a checker judge */
    RecordList housekeeping; /* what the simulator runs first, so that the section stands alone */
} Section;

typedef LIST(const Section *) SectionList;

/* By Level. */
TextList level_names(void);

HeaderReader section_read;
Performer section_perform;

/* After the last record. An error moves `*line` to the record at fault. */
Error *sections_finish(Arena *arena, Script *script, size_t *line);

/* NULL unless the record is a heading. */
const Section *record_section(const Record *record);

/* In the file's order. Empty for a file without cases. */
SectionList script_sections(Arena *arena, const Script *script);

/* Whether it is one of a section's housekeeping records that may fail, having nothing to remove. */
bool record_is_removal(const Record *record);
