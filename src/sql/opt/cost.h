/* What operators cost, without their inputs. The unit is one simple step for one row. */
#pragma once

#include "sql/opt/memo.h"

double member_cost(const Memo *memo, const Group *group, const Operator *member);
double sort_cost(const Group *group);
