/* Takes the passwords out of SQL, which need not be valid. */
#pragma once

#include "harness/demo/vault.h"

typedef struct Concealed {
    Bytes sql;                 /* with stand-ins, whose passwords are now in the vault */
    bool has_secret_parameter; /* as in PASSWORD $1, which no server accepts */
} Concealed;

/* The result may borrow from `sql`. */
Concealed conceal_passwords(Vault *vault, Arena *arena, Bytes sql);
