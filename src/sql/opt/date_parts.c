#include "sql/opt/date_parts.h"

#include "sql/types/encoding.h"
#include "sql/types/interval.h"

#define DAYS_IN_MEAN_YEAR 365.25

static const struct {
    const char *name;
    double count;
} cycles[] = {{"quarter", 4}, {"month", 12}, {"week", 53}, {"day", 31},   {"dow", 7},
              {"isodow", 7},  {"doy", 366},  {"hour", 24}, {"minute", 60}};

static double day_of_key(const Memo *memo, Bytes key, TypeId type)
{
    Value value = {0};
    key_decode(memo->arena, &key, type, false, &value);
    return (double)value.integer / (type == TYPE_DATE ? 1 : (double)MICROSECONDS_PER_DAY);
}

static double years_spanned(const Memo *memo, const Expr *date)
{
    const ColumnStatistics *statistics =
        date->kind == EXPR_COLUMN ? memo->facts.items[date->index].statistics : NULL;
    if (!statistics || statistics->histogram.count == 0)
        return 0;
    double days = day_of_key(memo, LAST(statistics->histogram), date->type.id) -
                  day_of_key(memo, statistics->histogram.items[0], date->type.id);
    return days / DAYS_IN_MEAN_YEAR + 1;
}

static bool takes_date_part(const Expr *expr)
{
    if (expr->kind != EXPR_CALL || (strcmp(expr->function->name, "extract") != 0 &&
                                    strcmp(expr->function->name, "date_part") != 0))
        return false;
    const Expr *field = expr->arguments.items[0];
    TypeId type = expr->arguments.items[1]->type.id;
    return field->kind == EXPR_CONSTANT && !field->value.is_null &&
           (type == TYPE_DATE || type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ);
}

/* OPT-93 */
double date_part_most_values(const Memo *memo, const Expr *expr)
{
    if (!takes_date_part(expr))
        return 0;
    Bytes field = expr->arguments.items[0]->value.bytes;
    for (size_t i = 0; i < COUNT_OF(cycles); i++) {
        if (bytes_equal(field, bytes_of_text(cycles[i].name)))
            return cycles[i].count;
    }
    return bytes_equal(field, bytes_of_text("year")) ? years_spanned(memo, expr->arguments.items[1])
                                                     : 0;
}
