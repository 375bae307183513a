/* Room in memory for the rows of a holder that may fill its allowance. */
#pragma once

#include "dist/flow/budget.h"

/*
 * A builder that doubles leaves its old columns in its arena, where no budget counts them. So once
 * the account, which holds those rows, is well on its way, this makes room for all that it allows.
 */
void make_room_for_allowance(BatchBuilder *builder, const MemoryAccount *account);
