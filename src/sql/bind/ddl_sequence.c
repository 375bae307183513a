/* CREATE SEQUENCE and ALTER SEQUENCE, and the sequences of serial and identity columns. */
#include <inttypes.h>

#include "sql/bind/table_edit.h"
#include "sql/expr/function_session.h"

#define REFUSE_OPTION(draft, ...) REFUSE(draft, SQLSTATE_INVALID_PARAMETER_VALUE, __VA_ARGS__)

static int64_t greatest_of(TypeId type)
{
    return type == TYPE_SMALLINT ? INT16_MAX : type == TYPE_INTEGER ? INT32_MAX : INT64_MAX;
}

static int64_t number_or(const SequenceOptions *options, SequenceOption option, int64_t otherwise)
{
    const Value *number = &options->numbers[option];
    return options->has[option] && !number->is_null ? number->integer : otherwise;
}

static Error *check_fits(const Draft *draft, const char *option, int64_t value, TypeId type)
{
    if (integer_fits(type, value))
        return NULL;
    return REFUSE_OPTION(draft, "%s (%" PRId64 ") is out of range for sequence data type %s",
                         option, value, type_name(type));
}

/* A bound that was the old type's follows the type. */
static Error *set_bounds(const Draft *draft, const SequenceOptions *options, TypeId old_type,
                         SequenceDefinition *sequence)
{
    bool is_new = old_type == TYPE_UNKNOWN;
    bool changes_type = !is_new && options->has[SEQUENCE_AS];
    int64_t greatest = greatest_of(sequence->type);
    if (changes_type && sequence->maximum == greatest_of(old_type))
        sequence->maximum = greatest;
    else if (is_new || options->has[SEQUENCE_MAXVALUE])
        sequence->maximum = sequence->increment > 0 ? greatest : -1;
    if (changes_type && sequence->minimum == -greatest_of(old_type) - 1)
        sequence->minimum = -greatest - 1;
    else if (is_new || options->has[SEQUENCE_MINVALUE])
        sequence->minimum = sequence->increment < 0 ? -greatest - 1 : 1;
    sequence->maximum = number_or(options, SEQUENCE_MAXVALUE, sequence->maximum);
    sequence->minimum = number_or(options, SEQUENCE_MINVALUE, sequence->minimum);

    TRY(check_fits(draft, "MAXVALUE", sequence->maximum, sequence->type));
    TRY(check_fits(draft, "MINVALUE", sequence->minimum, sequence->type));
    if (sequence->minimum < sequence->maximum)
        return NULL;
    return REFUSE_OPTION(draft, "MINVALUE (%" PRId64 ") must be less than MAXVALUE (%" PRId64 ")",
                         sequence->minimum, sequence->maximum);
}

static Error *check_within(const Draft *draft, const char *option, int64_t value,
                           const SequenceDefinition *sequence)
{
    bool is_low = value < sequence->minimum;
    if (!is_low && value <= sequence->maximum)
        return NULL;
    return REFUSE_OPTION(draft, "%s value (%" PRId64 ") cannot be %s (%" PRId64 ")", option, value,
                         is_low ? "less than MINVALUE" : "greater than MAXVALUE",
                         is_low ? sequence->minimum : sequence->maximum);
}

/* SEQUENCE-6 */
static Error *set_position(Draft *draft, const SequenceOptions *options, Object *object)
{
    SequenceDefinition *sequence = &object->sequence;
    const SessionCalls *calls = draft->binder->evaluation->session;
    bool has_begun = draft_change(draft, object)->before != NULL;
    if (options->has[SEQUENCE_RESTART] || sequence->state_id == NO_OBJECT)
        sequence->first = number_or(options, SEQUENCE_RESTART, sequence->start);
    SequenceState state = {.last_value = sequence->first};
    if (!has_begun)
        sequence->state_id = object->id;
    else if (options->has[SEQUENCE_RESTART])
        TRY(draft_take_id(draft, &sequence->state_id));
    else if (calls)
        TRY(calls->read_state(calls->session, draft->arena, object->id, &state));
    return check_within(draft, "RESTART", state.last_value, sequence);
}

/* SEQUENCE-1 */
Error *draft_set_sequence_options(Draft *draft, const Object *object,
                                  const SequenceOptions *options)
{
    Object *edited = draft_edit(draft, object);
    SequenceDefinition *sequence = &edited->sequence;
    TypeId old_type = sequence->type;
    if (old_type == TYPE_UNKNOWN) {
        sequence->type = TYPE_BIGINT;
        sequence->increment = sequence->cache = 1;
    }
    sequence->type = options->has[SEQUENCE_AS] ? options->type.id : sequence->type;
    if (sequence->type < TYPE_SMALLINT || sequence->type > TYPE_BIGINT)
        return REFUSE_OPTION(draft, "%s type must be smallint, integer, or bigint",
                             sequence->is_identity ? "identity column" : "sequence");
    sequence->increment = number_or(options, SEQUENCE_INCREMENT, sequence->increment);
    if (sequence->increment == 0)
        return REFUSE_OPTION(draft, "INCREMENT must not be zero");
    sequence->cycles = options->has[SEQUENCE_CYCLE] ? options->cycles : sequence->cycles;
    TRY(set_bounds(draft, options, old_type, sequence));
    if (old_type == TYPE_UNKNOWN)
        sequence->start = sequence->increment > 0 ? sequence->minimum : sequence->maximum;
    sequence->start = number_or(options, SEQUENCE_START, sequence->start);
    TRY(check_within(draft, "START", sequence->start, sequence));
    TRY(set_position(draft, options, edited));
    sequence->cache = number_or(options, SEQUENCE_CACHE, sequence->cache);
    return sequence->cache > 0
               ? NULL
               : REFUSE_OPTION(draft, "CACHE (%" PRId64 ") must be greater than zero",
                               sequence->cache);
}

static Error *find_owning_column(const Draft *draft, const SequenceOptions *options, Object *object)
{
    FoundRelation found = {0};
    TRY(require_relation(draft->lookup, options->owner, &found));
    if (found.kind != OBJECT_TABLE && found.kind != OBJECT_VIEW)
        return REFUSE(draft, SQLSTATE_WRONG_OBJECT_TYPE,
                      "sequence cannot be owned by relation \"%s\"", options->owner.name);
    if (found.object->owner != object->owner || found.object->parent != object->parent)
        return REFUSE(draft, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                      "sequence must %s as table it is linked to",
                      found.object->owner != object->owner ? "have same owner"
                                                           : "be in same schema");
    const ColumnDescriptor *column = object_find_column(found.object, options->owner_column);
    if (!column)
        return REFUSE(draft, SQLSTATE_UNDEFINED_COLUMN,
                      "column \"%s\" of relation \"%s\" does not exist", options->owner_column,
                      found.object->name);
    object->sequence.table = found.object->id;
    object->sequence.column = column->id;
    return NULL;
}

static Error *define_sequence(Draft *draft, const Object *object, const SequenceOptions *options)
{
    TRY(draft_set_sequence_options(draft, object, options));
    if (!options->has[SEQUENCE_OWNED_BY])
        return NULL;
    Object *edited = draft_edit(draft, object);
    edited->sequence.table = NO_OBJECT;
    if (options->owner_column)
        TRY(find_owning_column(draft, options, edited));
    return object->sequence.is_identity ? REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED,
                                                 "cannot change ownership of identity sequence")
                                        : NULL;
}

Error *bind_create_sequence(Draft *draft, const Ddl *ddl)
{
    Object *object = NULL;
    Error *taken = NULL;
    TRY(draft_create_relation(draft, ddl, &object, &taken));
    if (object)
        TRY(define_sequence(draft, object, &ddl->sequence));
    return taken;
}

Error *bind_alter_sequence(Draft *draft, const Ddl *ddl)
{
    FoundRelation found = {0};
    TRY(find_altered_relation(draft, ddl, &found));
    return found.object ? define_sequence(draft, found.object, &ddl->sequence) : NULL;
}

static Error *name_sequence(const TableEdit *edit, const char *column,
                            const SequenceOptions *options, const char **name)
{
    if (!options->has[SEQUENCE_NAME])
        return choose_name(edit, (TextList){.items = &column, .count = 1}, "seq", name);
    const Object *schema = NULL;
    bool is_taken = false;
    *name = options->name.name;
    if (options->name.schema)
        TRY(find_creation_schema(edit->draft->lookup, options->name, &schema));
    if (schema && schema->id != edit->object->parent)
        return error_unsupported(edit->draft->arena, "an identity sequence in another schema");
    TRY(name_is_taken(edit, *name, &is_taken));
    return is_taken ? REFUSE(edit->draft, SQLSTATE_DUPLICATE_TABLE,
                             "relation \"%s\" already exists", *name)
                    : NULL;
}

/* SEQUENCE-7 */
Error *table_edit_add_sequence(TableEdit *edit, ColumnDescriptor *column,
                               const SequenceOptions *options)
{
    Draft *draft = edit->draft;
    SequenceOptions typed = options ? *options : (SequenceOptions){0};
    typed.has[SEQUENCE_AS] = true;
    typed.type = column->type;
    const char *name = NULL;
    Object *object = NULL;
    TRY(name_sequence(edit, column->name, &typed, &name));
    TRY(draft_create(draft, OBJECT_SEQUENCE, edit->object->parent, name, edit->object->owner,
                     &object));
    object->persistence = edit->object->persistence;
    object->sequence = (SequenceDefinition){
        .table = edit->table->id, .column = column->id, .is_identity = options != NULL};
    column->default_value = expr_sequence_call(draft->arena, options ? "next_identity" : "nextval",
                                               object->id, (ExprList){0});
    return draft_set_sequence_options(draft, object, &typed);
}

Error *find_identity_sequence(const Draft *draft, const ColumnDescriptor *column,
                              const Object **sequence)
{
    IndexList called = {0};
    expr_add_sequences(draft->arena, column->default_value, &called);
    ASSERT(called.count == 1);
    return lookup_reference(draft->lookup, called.items[0], sequence);
}

Error *copy_identity_options(const Draft *draft, const ColumnDescriptor *column,
                             SequenceOptions *options)
{
    const Object *object = NULL;
    TRY(find_identity_sequence(draft, column, &object));
    const SequenceDefinition *model = &object->sequence;
    *options = (SequenceOptions){.numbers = {[SEQUENCE_INCREMENT].integer = model->increment,
                                             [SEQUENCE_MINVALUE].integer = model->minimum,
                                             [SEQUENCE_MAXVALUE].integer = model->maximum,
                                             [SEQUENCE_START].integer = model->start,
                                             [SEQUENCE_CACHE].integer = model->cache},
                                 .cycles = model->cycles};
    for (SequenceOption option = 0; option <= SEQUENCE_CYCLE; option++)
        options->has[option] = option != SEQUENCE_RESTART;
    return NULL;
}
