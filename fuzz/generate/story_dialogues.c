/* Fills in the templates of dialogues, and chooses the messages that carry their SQL. */
#include <ctype.h>

#include "fuzz/generate/dialogue_templates.h"
#include "fuzz/generate/sql_query.h"
#include "fuzz/generate/sql_value.h"
#include "fuzz/generate/sql_write.h"
#include "fuzz/generate/story.h"
#include "harness/script/words.h"
#include "harness/wire/notation.h"
#include "sql/types/value_binary.h"

#define STILL_RELATIONS                                                                            \
    "{pg_{class;attribute;attrdef;index;constraint;sequence;tables;views;indexes;depend;"          \
    "namespace;database;roles;user;auth_members;type;collation;am;tablespace;description;proc;"    \
    "trigger};information_schema.{schemata;tables;sequences;views;columns;key_column_usage;"       \
    "table_constraints;referential_constraints;check_constraints;constraint_column_usage;"         \
    "table_privileges}}"
#define COPY_OPTIONS                                                                               \
    "{(FORMAT text{;, DELIMITER '|';, NULL 'nil';, HEADER});(FORMAT binary);"                      \
    "(FORMAT csv{;, HEADER;, QUOTE '''';, ESCAPE '\\';, DELIMITER ' ', NULL 'a'})}"
#define INTERRUPTION "{;Sleep {1;3;10;40}ms\n}{Cancel;Cancel;Cancel;Reset;HangUp}"

typedef struct Filling {
    SqlDraft *sql;
    SqlTable *table;
    TypeId type;
    const char *value;
    const char *holes['z' - 'a' + 1];
} Filling;

/* Of the catalog's types, those whose values need no look-up. */
static const struct {
    TypeId type;
    const char *values;
} catalog_values[] = {
    {TYPE_OID, "{0;26;4294967295}"},
    {TYPE_NAME, "{;a;Some Name}"},
    {TYPE_XID, "{0;7}"},
    {TYPE_REGTYPE, "{int4;text[];character varying}"},
    {TYPE_OID_ARRAY, "$({;1,NULL}$)"},
    {TYPE_NAME_ARRAY, "$({a;a,b c}$)"},
};

static void draw_value(Filling *filling)
{
    Draft *draft = filling->sql->draft;
    if (draw_chance(draft, 10)) {
        int drawn = draw(draft, 0, (int)COUNT_OF(catalog_values) - 1);
        filling->type = catalog_values[drawn].type;
        filling->value = draw_text(draft, catalog_values[drawn].values);
        return;
    }
    filling->type = (TypeId)draw(draft, TYPE_BOOLEAN, TYPE_UUID);
    if (draw_chance(draft, 25))
        filling->type = type_traits[filling->type].array;
    filling->value = sql_draw_awkward_value(filling->sql, filling->type);
}

static const char *word_of(Arena *arena, Bytes bytes)
{
    Buffer word = {.arena = arena};
    notation_write_word(&word, bytes.size > 0 ? bytes : bytes_of_text(""));
    return buffer_text(&word);
}

static const char *binary_word(const Filling *filling)
{
    Arena *arena = filling->sql->arena;
    Value value;
    const Error *error =
        value_parse(arena, type_of(filling->type), bytes_of_text(filling->value), &value);
    ASSERT(!error);
    Buffer sent = {.arena = arena};
    value_send(&sent, filling->type, &value);
    return word_of(arena, buffer_bytes(&sent));
}

static const char *draw_hole(const Filling *filling, char letter)
{
    SqlDraft *sql = filling->sql;
    Buffer literal = {.arena = sql->arena};
    sql_start_statement(sql, true);
    SqlScope scope = sql_scope_of_table(sql, filling->table, filling->table->name, NULL);
    scope.bars_subqueries = true;
    switch (letter) {
    case 't':
        return filling->table->name;
    case 'c':
        return sql_draw_condition(sql, &scope);
    case 'q':
        return sql_draw_query(sql, (SqlRequest){0}).text;
    case 'w':
        return sql_draw_write(sql, filling->table);
    case 'o':
        return draw_text(sql->draft, COPY_OPTIONS);
    case 's':
        return draw_text(sql->draft, STILL_RELATIONS);
    case 'e':
        return draw_text(sql->draft, INTERRUPTION);
    case 'y':
        return sql_type_name(sql, filling->type);
    case 'v':
        buffer_append_quoted(&literal, bytes_of_text(filling->value), '\'');
        return buffer_text(&literal);
    case 'x':
        return word_of(sql->arena, bytes_of_text(filling->value));
    case 'z':
        return binary_word(filling);
    default:
        return sql_new_name(sql, "n");
    }
}

static const char *fill(void *context, char letter)
{
    Filling *filling = context;
    const char **hole = &filling->holes[letter - 'a'];
    if (!*hole || letter == 'c' || letter == 'e')
        *hole = draw_hole(filling, letter);
    return *hole;
}

/* A COPY FROM has no Sync of its own, which would leave open what becomes of it after an error. */
static void send_statement(Draft *draft, const char *sql, int extended_percent)
{
    const char *word = word_of(draft->text.arena, bytes_of_text(sql));
    if (!draw_chance(draft, extended_percent)) {
        draft_line(draft, "Query %s", word);
        return;
    }
    bool is_query = bytes_start_with(bytes_of_text(sql), bytes_of_text("SELECT"));
    draft_line(draft, "Parse %s", word);
    draft_line(draft, "%s", draw_text(draft, "{;;Describe S\n}Bind{;\nDescribe P}"));
    for (int left = is_query ? draw(draft, 0, 2) : 0; left > 0; left--)
        draft_line(draft, "%s", draw_text(draft, "Execute rows={1;2;5}{;;\nFlush\nWait}"));
    draft_line(draft, strstr(sql, "FROM STDIN") ? "Execute" : "Execute\nSync");
}

static void write_dialogue(Story *story, Theme theme)
{
    static const int extended_percents[] = {0, 30, 100};
    Draft *draft = story->draft;
    Filling filling = {story->sql, .table = story_draw_table(story)};
    draw_value(&filling);
    TextList templates = dialogue_templates(theme);
    const char *template = DRAW_ITEM(draft, templates);
    Bytes rest = bytes_of_text(draw_template(draft, template, fill, &filling));
    if (draw_chance(draft, story->disturbance_percent))
        story_disturb(story, filling.table);

    Bytes arguments = take_line(&rest);
    draft_line(draft, "\ndialogue%s%.*s", arguments.size > 0 ? " " : "",
               BYTES_ARGUMENTS(arguments));
    if (strstr(template, "$t") || strstr(template, "$q"))
        draft_line(draft, "%s", draw_text(draft, "Query \"SET distsql = {always;on}\""));
    int extended_percent = DRAW_FROM(draft, extended_percents);
    while (rest.size > 0) {
        const char *line = bytes_to_text(story->sql->arena, take_line(&rest));
        if (isupper((unsigned char)line[0]) && islower((unsigned char)line[1]))
            draft_line(draft, "%s", line);
        else
            send_statement(draft, line, extended_percent);
    }
}

/* STORY-14 */
void episode_dialogue(Story *story)
{
    static const int weights[THEME_COUNT] = {
        [THEME_PORTALS] = 5,  [THEME_VALUES] = 5,   [THEME_COPY] = 4,
        [THEME_CATALOGS] = 4, [THEME_SESSIONS] = 3, [THEME_INTERRUPTIONS] = 3};
    write_dialogue(story, (Theme)draw_weighted(story->draft, weights, THEME_COUNT));
}

void episode_catalog_dialogue(Story *story)
{
    write_dialogue(story, THEME_CATALOGS);
}
