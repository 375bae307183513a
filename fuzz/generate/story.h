/*
 * A story is a scenario of generated SQL in which one statement runs at a time, so that the model
 * can judge each. It is told in episodes, of a statement or a few.
 */
#pragma once

#include "fuzz/generate/disturbance.h"

typedef struct Story {
    Draft *draft;
    SqlDraft *sql;
    int statement_count;
    int disturbance_percent; /* of statements */
    int disturbance_weights[DISTURBANCE_COUNT];
    TextList sessions;
    bool has_roles;
    bool has_log; /* a table that only takes inserts */
} Story;

typedef void Episode(Story *story);

/* A record that the model judges. `session` is NULL for the unnamed one. */
void story_say(Story *story, const char *session, const char *statement);

/* For the next statement or `check`, which uses the table. */
void story_disturb(Story *story, const SqlTable *table);

/* Says a statement that has just been drawn, and now and then disturbs it. */
void story_say_drawn(Story *story, const char *statement);

/* For the unnamed session. */
void story_say_all(Story *story, TextList statements);

SqlTable *story_draw_table(Story *story);

/* One that the statement which was drawn last uses, if it uses any. */
SqlTable *story_draw_used_table(Story *story);

Episode episode_query;
Episode episode_scan;
Episode episode_shuffle;
Episode episode_write;
Episode episode_transaction;
Episode episode_schema_change;
Episode episode_corner;
Episode episode_analyze;
Episode episode_bulk;
Episode episode_idle;
Episode episode_explain;
Episode episode_setting;
Episode episode_timeout;
Episode episode_knob;
Episode episode_placement;

/* These are in story_dialogues.c. The model cannot follow what comes after them. */
Episode episode_dialogue;
Episode episode_catalog_dialogue;

/* These are in story_sessions.c. */
Episode episode_habits;     /* repeats statements, before and after a change that concerns them */
Episode episode_snapshot;   /* reads in one transaction, before and after others have written */
Episode episode_open_write; /* reads rows that another transaction has written and not committed */
Episode episode_clients;    /* the one in which statements run at the same time */
