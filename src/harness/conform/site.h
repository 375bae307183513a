/*
 * The room that a run has to itself on a target that may be half finished: a scratch database, else
 * a schema, else only names with a random prefix. It needs no superuser. Defer interrupts while
 * one is open.
 */
#pragma once

#include "harness/conform/venue.h"
#include "harness/script/case_objects.h"

typedef enum SiteKind {
    SITE_DATABASE,
    SITE_SCHEMA,
    SITE_PREFIX,
} SiteKind;

typedef struct Site Site;

/* `*site` lives in `arena`, and on success must be closed. */
Error *site_open(Arena *arena, const Target *target, Site **site);

/* Removes all that was made. The error names what is left on the target. */
Error *site_close(Site *site, Arena *arena);

/* Sessions come from here. In their SQL, CASE_PREFIX stands for the site's own prefix. */
Venue *site_venue(Site *site);

SiteKind site_kind(const Site *site);

/* As in "a scratch database". */
const char *site_description(const Site *site);

/* What the server said of itself at log-in: `server_version`, `is_superuser`. Empty if nothing. */
const char *site_version(const Site *site);
bool site_is_superuser(const Site *site);

/* SQL that every later session runs first, and that must succeed. The list is borrowed. */
void site_set_session_sql(Site *site, TextList statements);

/* Must be told of each object before SQL that may make it is sent. */
void site_expect(Site *site, CaseObject object);

/*
 * Drops those objects, which no session may hold. If one stays, later names get a new prefix. It
 * fails only if the target hangs or drops the connection, and the message is then the statement.
 */
Error *site_clear(Site *site, Arena *arena);

/* The same with no word to the target: they stay until the site is closed. */
void site_abandon(Site *site);

/* After a hang or a lost connection: waits up to the timeout for the target to take sessions. */
Error *site_recover(Site *site, Arena *arena);

/* Ends its own connection until that is next needed, so that a forked process can use the site. */
void site_hang_up(Site *site);
