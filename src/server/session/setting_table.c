#include "server/session/setting_table.h"

#include <float.h>
#include <strings.h>

/* A description and a home. */
#define FIXED "Only its default is built.", HOME_FIXED
#define INERT "Kept and shown, and changes nothing.", HOME_TEXT
#define READ_ONLY "A fact about the server.", HOME_READ_ONLY

#define MODE "A mode of the current transaction."
#define DEFAULT_MODE "A mode that transactions start with."

#define ANY_TEXT .form = FORM_TEXT
#define LIST_OF_VALUES .form = FORM_LIST
#define ONE_OF(names) FORM_CHOICE, .choices = (names)
#define ON_OR_OFF ONE_OF("on,off")
#define ISOLATION_LEVEL ONE_OF("read committed,read uncommitted,repeatable read,serializable")
#define INTEGER(low, high) FORM_INTEGER, .least = (low), .most = (high)
#define REAL(low, high) FORM_REAL, .least = (low), .most = (high)
#define MEMORY(bytes, low, high) FORM_MEMORY, .unit = (bytes), .least = (low), .most = (high)
#define MILLISECONDS_FROM_ZERO FORM_DURATION, .unit = 1000, .most = INT32_MAX

static const Setting settings[] = {
    {"application_name", "", "What the client calls itself.", HOME_TEXT, .form = FORM_LABEL},
    {"array_nulls", "on", FIXED, ON_OR_OFF},
    {"bytea_output", "hex", "How bytea is written.", HOME_CONVENTIONS, ONE_OF("escape,hex")},
    {"check_function_bodies", "on", INERT, ON_OR_OFF},
    {"client_encoding", "UTF8", "The encoding of the client's texts.", HOME_TEXT,
     .form = FORM_ENCODING},
    {"client_min_messages", "notice", "The least level of message that is sent.", HOME_TEXT,
     ONE_OF("debug5,debug4,debug3,debug2,debug1,log,info,notice,warning,error")},
    {"constraint_exclusion", "partition", INERT, ONE_OF("partition,on,off")},
    {"cpu_index_tuple_cost", "0.005", INERT, REAL(0, DBL_MAX)},
    {"cpu_operator_cost", "0.0025", INERT, REAL(0, DBL_MAX)},
    {"cpu_tuple_cost", "0.01", INERT, REAL(0, DBL_MAX)},
    {"DateStyle", "ISO, MDY", "How dates are written and read.", HOME_CONVENTIONS, LIST_OF_VALUES},
    {"default_statistics_target", "100", INERT, INTEGER(1, 10000)},
    {"default_table_access_method", "heap", FIXED, ANY_TEXT},
    {"default_tablespace", "", FIXED, ANY_TEXT},
    {"default_transaction_deferrable", "off", DEFAULT_MODE, HOME_DEFAULT_MODE, ON_OR_OFF,
     .first_mode = MODE_DEFERRABLE},
    {"default_transaction_isolation", "read committed", DEFAULT_MODE, HOME_DEFAULT_MODE,
     ISOLATION_LEVEL, .first_mode = MODE_READ_COMMITTED},
    {"default_transaction_read_only", "off", DEFAULT_MODE, HOME_DEFAULT_MODE, ON_OR_OFF,
     .first_mode = MODE_READ_ONLY},
    {"default_with_oids", "off", FIXED, ON_OR_OFF},
    {"disabled_rules", "", "The optimizer's rules that are turned off.", HOME_DISABLED_RULES,
     .form = FORM_LIST},
    {"distsql", "auto", "When a query is distributed.", HOME_DISTRIBUTION,
     ONE_OF("off,auto,on,always")},
    {"distsql_exchange", "auto", "How the rows that belong together meet.", HOME_TEXT,
     ONE_OF("auto,in_place,gather,hash,broadcast,skew")},
    {"distsql_index_join", "auto", "Where index joins and lookup joins run.", HOME_TEXT,
     ONE_OF("auto,index,gateway,owner")},
    {"distsql_planner", "costed", "Which physical planner places processors.", HOME_TEXT,
     ONE_OF("costed,classic")},
    {"effective_cache_size", "4GB", INERT, MEMORY(8192, 1, INT32_MAX)},
    {"enable_async_append", "on", INERT, ON_OR_OFF},
    {"enable_bitmapscan", "on", INERT, ON_OR_OFF},
    {"enable_gathermerge", "on", INERT, ON_OR_OFF},
    {"enable_hashagg", "on", INERT, ON_OR_OFF},
    {"enable_hashjoin", "on", INERT, ON_OR_OFF},
    {"enable_incremental_sort", "on", INERT, ON_OR_OFF},
    {"enable_indexonlyscan", "on", INERT, ON_OR_OFF},
    {"enable_indexscan", "on", INERT, ON_OR_OFF},
    {"enable_material", "on", INERT, ON_OR_OFF},
    {"enable_memoize", "on", INERT, ON_OR_OFF},
    {"enable_mergejoin", "on", INERT, ON_OR_OFF},
    {"enable_nestloop", "on", INERT, ON_OR_OFF},
    {"enable_parallel_append", "on", INERT, ON_OR_OFF},
    {"enable_parallel_hash", "on", INERT, ON_OR_OFF},
    {"enable_partition_pruning", "on", INERT, ON_OR_OFF},
    {"enable_partitionwise_aggregate", "off", INERT, ON_OR_OFF},
    {"enable_partitionwise_join", "off", INERT, ON_OR_OFF},
    {"enable_seqscan", "on", INERT, ON_OR_OFF},
    {"enable_sort", "on", INERT, ON_OR_OFF},
    {"enable_tidscan", "on", INERT, ON_OR_OFF},
    {"escape_string_warning", "on", INERT, ON_OR_OFF},
    {"exit_on_error", "off", FIXED, ON_OR_OFF},
    {"extra_float_digits", "1", "How many digits floats are written with.", HOME_CONVENTIONS,
     INTEGER(-15, 3)},
    {"force_parallel_mode", "off", INERT, ONE_OF("off,on,regress")},
    {"from_collapse_limit", "8", INERT, INTEGER(1, INT32_MAX)},
    {"geqo", "on", INERT, ON_OR_OFF},
    {"geqo_threshold", "12", INERT, INTEGER(2, INT32_MAX)},
    {"hash_mem_multiplier", "2", INERT, REAL(1, 1000)},
    {"idle_in_transaction_session_timeout", "0", "How long a client may leave a transaction idle.",
     HOME_TEXT, MILLISECONDS_FROM_ZERO},
    {"idle_session_timeout", "0", "How long a client may be idle outside a transaction.", HOME_TEXT,
     MILLISECONDS_FROM_ZERO},
    {"in_hot_standby", "off", READ_ONLY, ON_OR_OFF},
    {"integer_datetimes", "on", READ_ONLY, ON_OR_OFF},
    {"IntervalStyle", "postgres", "How intervals are written.", HOME_CONVENTIONS,
     ONE_OF("postgres,postgres_verbose,sql_standard,iso_8601")},
    {"is_superuser", NULL, "Whether the current role is a superuser.", HOME_SUPERUSER, ANY_TEXT},
    {"jit", "on", INERT, ON_OR_OFF},
    {"jit_above_cost", "100000", INERT, REAL(-1, DBL_MAX)},
    {"join_collapse_limit", "8", INERT, INTEGER(1, INT32_MAX)},
    {"lc_collate", "C", READ_ONLY, ANY_TEXT},
    {"lc_ctype", "C", READ_ONLY, ANY_TEXT},
    {"lc_messages", "C", FIXED, ANY_TEXT},
    {"lc_monetary", "C", FIXED, ANY_TEXT},
    {"lc_numeric", "C", FIXED, ANY_TEXT},
    {"lc_time", "C", FIXED, ANY_TEXT},
    {"lock_timeout", "0", FIXED, MILLISECONDS_FROM_ZERO},
    {"maintenance_work_mem", "64MB", INERT, MEMORY(1024, 1024, INT32_MAX)},
    {"max_identifier_length", "63", READ_ONLY, INTEGER(63, 63)},
    {"max_index_keys", "32", READ_ONLY, INTEGER(32, 32)},
    {"max_parallel_maintenance_workers", "2", INERT, INTEGER(0, 1024)},
    {"max_parallel_workers", "8", INERT, INTEGER(0, 1024)},
    {"max_parallel_workers_per_gather", "2", INERT, INTEGER(0, 1024)},
    {"memory_budget", "0", "How much a query holds on each node before it spills.",
     HOME_MEMORY_BUDGET, MEMORY(1024, 0, INT32_MAX)},
    {"memory_limit", "256MB", "How much a query may hold on each node that cannot spill.",
     HOME_MEMORY_LIMIT, MEMORY(1024, 64, 4194304)},
    {"min_parallel_index_scan_size", "512kB", INERT, MEMORY(8192, 0, 715827882)},
    {"min_parallel_table_scan_size", "8MB", INERT, MEMORY(8192, 0, 715827882)},
    {"parallel_leader_participation", "on", INERT, ON_OR_OFF},
    {"parallel_setup_cost", "1000", INERT, REAL(0, DBL_MAX)},
    {"parallel_tuple_cost", "0.1", INERT, REAL(0, DBL_MAX)},
    {"password_encryption", "scram-sha-256", FIXED, ONE_OF("md5,scram-sha-256")},
    {"plan_cache_mode", "auto", INERT, ONE_OF("auto,force_generic_plan,force_custom_plan")},
    {"quote_all_identifiers", "off", FIXED, ON_OR_OFF},
    {"random_page_cost", "4", INERT, REAL(0, DBL_MAX)},
    {"role", "none", "The role that SET ROLE has chosen.", HOME_ROLE, ANY_TEXT},
    {"row_security", "on", INERT, ON_OR_OFF},
    {"search_path", "\"$user\", public", "The schemas in which names are looked for.",
     HOME_SEARCH_PATH, .form = FORM_NAMES},
    {"seq_page_cost", "1", INERT, REAL(0, DBL_MAX)},
    {"server_encoding", "UTF8", READ_ONLY, ANY_TEXT},
    {"server_version", "15.0 (Orrery)", READ_ONLY, ANY_TEXT},
    {"server_version_num", "150000", READ_ONLY, INTEGER(150000, 150000)},
    {"session_authorization", NULL, "The session's user.", HOME_SESSION_USER, ANY_TEXT},
    {"session_replication_role", "origin", FIXED, ONE_OF("origin,replica,local")},
    {"standard_conforming_strings", "on", FIXED, ON_OR_OFF},
    {"statement_timeout", "0", "How long a statement may take.", HOME_STATEMENT_TIMEOUT,
     MILLISECONDS_FROM_ZERO},
    {"synchronize_seqscans", "on", INERT, ON_OR_OFF},
    {"synchronous_commit", "on", INERT, ONE_OF("on,off,local,remote_write,remote_apply")},
    {"TimeZone", "UTC", "The zone of local times.", HOME_CONVENTIONS, ANY_TEXT},
    {"transaction_deferrable", "off", MODE, HOME_MODE, ON_OR_OFF, .first_mode = MODE_DEFERRABLE},
    {"transaction_isolation", "read committed", MODE, HOME_MODE, ISOLATION_LEVEL,
     .first_mode = MODE_READ_COMMITTED},
    {"transaction_read_only", "off", MODE, HOME_MODE, ON_OR_OFF, .first_mode = MODE_READ_ONLY},
    {"transform_null_equals", "off", FIXED, ON_OR_OFF},
    {"work_mem", "4MB", INERT, MEMORY(1024, 64, INT32_MAX)},
    {"xmloption", "content", INERT, ONE_OF("content,document")},
};

SettingList setting_list(void)
{
    return (SettingList){.items = settings, .count = COUNT_OF(settings)};
}

bool setting_is_listed(const Setting *setting)
{
    return setting->home < HOME_ROLE;
}

const Setting *setting_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (strcasecmp(settings[i].name, name) == 0)
            return &settings[i];
    }
    return NULL;
}
