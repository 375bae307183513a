#include "harness/model/trial.h"

void trial_give_up(Trial *trial, Reason reason)
{
    trial->surrender = reason;
    longjmp(*trial->escape, 1);
}

size_t trial_choose(Trial *trial, size_t alternatives)
{
    if (alternatives <= 1)
        return 0;
    size_t position = trial->picks.count;
    size_t taken = position < trial->script.count ? trial->script.items[position].taken : 0;
    APPEND(trial->arena, &trial->picks, {taken % alternatives, alternatives});
    return LAST(trial->picks).taken;
}

bool trial_has_raised(const Trial *trial, const char *sqlstate)
{
    EACH(error, trial->errors)
        if (error_is(*error, sqlstate))
            return true;
    return false;
}

void trial_may_raise(Trial *trial, const Error *error)
{
    if (!trial_has_raised(trial, error->sqlstate))
        APPEND(trial->arena, &trial->errors, error);
}

void trial_must_raise(Trial *trial, const Error *error)
{
    if (!error) /* that of a ghost */
        return;
    trial_may_raise(trial, error);
    trial->failure = trial->failure ? trial->failure : error;
}
