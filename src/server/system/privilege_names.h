/* What privileges are called. */
#pragma once

#include "sql/catalog/object.h"

typedef struct PrivilegeName {
    Privilege privilege;
    char letter; /* in an aclitem */
    const char *keyword;
} PrivilegeName;

/* In the order of an aclitem's letters. */
static const PrivilegeName privilege_names[] = {
    {PRIVILEGE_INSERT, 'a', "INSERT"},     {PRIVILEGE_SELECT, 'r', "SELECT"},
    {PRIVILEGE_UPDATE, 'w', "UPDATE"},     {PRIVILEGE_DELETE, 'd', "DELETE"},
    {PRIVILEGE_TRUNCATE, 'D', "TRUNCATE"}, {PRIVILEGE_REFERENCES, 'x', "REFERENCES"},
    {PRIVILEGE_TRIGGER, 't', "TRIGGER"},   {PRIVILEGE_USAGE, 'U', "USAGE"},
    {PRIVILEGE_CREATE, 'C', "CREATE"},     {PRIVILEGE_TEMPORARY, 'T', "TEMPORARY"},
    {PRIVILEGE_CONNECT, 'c', "CONNECT"},
};
