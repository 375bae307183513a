#include "harness/model/collection.h"

#include "sql/types/array.h"

enum {
    MOST_OPEN_PARTS = 5000 /* which bounds the depth of `can_finish` */
};

static size_t part_width(const Collection *collection)
{
    return type_is_array(collection->type) ? 1 : 2;
}

static Bytes delimiter_of(Row part, bool is_first)
{
    return is_first || cell_is_null(part.cells[1]) ? (Bytes){0} : part.cells[1]->value.bytes;
}

/* With the parts in the order that they now have. */
static Value put_together(Trial *trial, const Collection *collection)
{
    bool is_array = type_is_array(collection->type);
    ArrayBuilder array = is_array
                             ? array_builder_create(trial->arena, type_element(collection->type))
                             : (ArrayBuilder){0};
    Buffer string = {.arena = trial->arena};
    EACH(run, collection->runs) {
        EACH(part, *run) {
            size_t size_before = string.size + array.elements.size;
            if (is_array && array_builder_append(&array, part->cells[0]->value))
                trial_give_up(trial, REASON_WORK);
            if (!is_array) {
                buffer_append(&string, delimiter_of(*part, part == collection->runs.items->items));
                buffer_append(&string, part->cells[0]->value.bytes);
            }
            trial_spend(trial, 1 + (string.size + array.elements.size - size_before) / 4);
        }
    }
    return (Value){.bytes = is_array ? array_builder_finish(&array) : buffer_bytes(&string)};
}

Cell *collection_cell(Trial *trial, Collection collection)
{
    Cell *cell = cell_of(trial, collection.type, put_together(trial, &collection));
    size_t part_count = 0;
    EACH(run, collection.runs) {
        part_count += run->count;
        if (!rows_are_identical(trial, *run, part_width(&collection)))
            cell->kind = CELL_COLLECTED;
    }
    if (cell->kind == CELL_COLLECTED && part_count > MOST_OPEN_PARTS)
        return cell_unknown(trial, REASON_CHOICES);
    cell->collection = arena_copy(trial->arena, &collection, sizeof collection);
    return cell;
}

Value collection_choose(Trial *trial, const Collection *collection)
{
    EACH(run, collection->runs)
        rows_choose(trial, *run, part_width(collection), run->count);
    return put_together(trial, collection);
}

/* How far a value has been accounted for by parts. */
typedef struct Progress {
    size_t run;
    size_t used;     /* of that run's parts, which have been moved to its front */
    size_t position; /* in elements of an array, or bytes of a string */
} Progress;

static bool skip_bytes(Bytes value, Bytes part, size_t *position)
{
    if (part.size > 0 &&
        !(value.size > *position &&
          bytes_start_with((Bytes){value.data + *position, value.size - *position}, part)))
        return false;
    *position += part.size;
    return true;
}

static bool skip_part(Trial *trial, TypeId type, Bytes value, Row part, Progress *progress)
{
    trial_spend(trial, 1);
    bool is_first = progress->run == 0 && progress->used == 0;
    progress->used++;
    if (!type_is_array(type))
        return skip_bytes(value, delimiter_of(part, is_first), &progress->position) &&
               skip_bytes(value, part.cells[0]->value.bytes, &progress->position);
    if (progress->position == array_count(value))
        return false;
    Value element = array_get(type_element(type), value, progress->position++);
    return cell_permits(trial, part.cells[0], &element);
}

static bool was_tried(Trial *trial, Rows tried, Row part, size_t width)
{
    EACH(earlier, tried)
        if (rows_are_identical(trial, (Rows){.items = (Row[]){*earlier, part}, .count = 2}, width))
            return true;
    return false;
}

/* Whether the parts that are left can make up the rest of the value. */
static bool can_finish(Trial *trial, const Collection *collection, Bytes value, Progress progress)
{
    if (progress.used == collection->runs.items[progress.run].count)
        progress = (Progress){.run = progress.run + 1, .position = progress.position};
    if (progress.run == collection->runs.count)
        return progress.position ==
               (type_is_array(collection->type) ? array_count(value) : value.size);

    Rows parts = collection->runs.items[progress.run];
    Rows tried = {0};
    bool is_finished = false;
    for (size_t i = progress.used; i < parts.count && !is_finished; i++) {
        Progress next = progress;
        if (!skip_part(trial, collection->type, value, parts.items[i], &next) ||
            was_tried(trial, tried, parts.items[i], part_width(collection)))
            continue;
        rows_add(trial, &tried, parts.items[i]);
        rows_exchange(&parts.items[progress.used], &parts.items[i]);
        is_finished = can_finish(trial, collection, value, next);
        rows_exchange(&parts.items[progress.used], &parts.items[i]);
    }
    return is_finished;
}

bool collection_permits(Trial *trial, const Collection *collection, Bytes value)
{
    return can_finish(trial, collection, value, (Progress){0});
}
