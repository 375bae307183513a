/* Every setting that SET and SHOW know, and the values that each takes. */
#pragma once

#include "sql/parse/ast.h"

/* Where a setting's value is kept. */
typedef enum SettingHome {
    HOME_TEXT,      /* among the settings' texts */
    HOME_FIXED,     /* nowhere: only the default is built */
    HOME_READ_ONLY, /* nowhere: it cannot be set */
    HOME_CONVENTIONS,
    HOME_SEARCH_PATH,
    HOME_DISTRIBUTION,
    HOME_DISABLED_RULES,
    HOME_STATEMENT_TIMEOUT,
    HOME_MEMORY_BUDGET,
    HOME_MEMORY_LIMIT,
    HOME_DEFAULT_MODE, /* these two have a TransactionMode for each choice, from `first_mode` on */
    HOME_MODE,
    HOME_ROLE,
    HOME_SESSION_USER,
    HOME_SUPERUSER,
} SettingHome;

typedef enum SettingForm {
    FORM_TEXT,
    FORM_LIST,     /* text, for which SET takes several values */
    FORM_NAMES,    /* likewise, and SET quotes each */
    FORM_LABEL,    /* up to 63 bytes of printable ASCII */
    FORM_ENCODING, /* a name in which case and punctuation do not count */
    FORM_CHOICE,   /* if "on" is among them, under every spelling of a boolean */
    FORM_INTEGER,
    FORM_REAL,
    FORM_MEMORY, /* these two count in `unit`s: so many bytes, or microseconds */
    FORM_DURATION,
} SettingForm;

typedef struct Setting {
    const char *name;
    const char *default_value;
    const char *description;
    SettingHome home;
    SettingForm form;
    const char *choices; /* with commas between */
    double least;
    double most;
    int64_t unit;
    TransactionMode first_mode;
} Setting;

typedef LIST(const Setting) SettingList;

/* In order of their names. */
SettingList setting_list(void);

/* In SHOW ALL and pg_settings, which as in PostgreSQL leave out the three about roles. */
bool setting_is_listed(const Setting *setting);
/* Names ignore case. NULL if there is none, as for a custom setting. */
const Setting *setting_find(const char *name);

/* For a name that finds none: 0A000 if PostgreSQL has it, and else 42704. */
Error *report_unknown_setting(Arena *arena, const char *name);

/* SET's values as one text, or NULL for none. */
Error *setting_join(Arena *arena, const Setting *setting, TextList values, const char **value);

/* The value as SHOW gives it, or 22023. */
Error *setting_normalize(Arena *arena, const Setting *setting, const char *value,
                         const char **normal);

/* A normal value of a numeric setting, in its unit. */
double setting_number(const Setting *setting, const char *normal);

/* The names in a value of FORM_NAMES, or 22023. */
Error *setting_split_names(Arena *arena, const Setting *setting, const char *value,
                           TextList *names);

TextList setting_choices(Arena *arena, const Setting *setting);
