/* SYSTEM-10: the catalogs of what Orrery cannot create, which therefore have no rows. */
#include "server/system/families.h"

#define EMPTY(name, oid, columns)                                                                  \
    {                                                                                              \
        name, oid, columns, NULL                                                                   \
    }

static const SystemRelation relations[] = {
    EMPTY("pg_db_role_setting", 2964, "setdatabase oid, setrole oid, setconfig text[]"),
    EMPTY("pg_default_acl", 826,
          "oid oid, defaclrole oid, defaclnamespace oid, defaclobjtype char, defaclacl aclitem[]"),
    EMPTY("pg_enum", 3501, "oid oid, enumtypid oid, enumsortorder float4, enumlabel name"),
    EMPTY("pg_event_trigger", 3466,
          "oid oid, evtname name, evtevent name, evtowner oid, evtfoid oid, evtenabled char, "
          "evttags text[]"),
    EMPTY("pg_extension", 3079,
          "oid oid, extname name, extowner oid, extnamespace oid, extrelocatable bool, "
          "extversion text, extconfig oid[], extcondition text[]"),
    EMPTY("pg_foreign_server", 1417,
          "oid oid, srvname name, srvowner oid, srvfdw oid, srvtype text, srvversion text, "
          "srvacl aclitem[], srvoptions text[]"),
    EMPTY("pg_foreign_table", 3118, "ftrelid oid, ftserver oid, ftoptions text[]"),
    EMPTY("pg_inherits", 2611, "inhrelid oid, inhparent oid, inhseqno int4, inhdetachpending bool"),
    EMPTY("pg_matviews", 12038,
          "schemaname name, matviewname name, matviewowner name, tablespace name, "
          "hasindexes bool, ispopulated bool, definition text"),
    EMPTY("pg_partitioned_table", 3350,
          "partrelid oid, partstrat char, partnatts int2, partdefid oid, partattrs int2vector, "
          "partclass oidvector, partcollation oidvector, partexprs pg_node_tree"),
    EMPTY("pg_policy", 3256,
          "oid oid, polname name, polrelid oid, polcmd char, polpermissive bool, polroles oid[], "
          "polqual pg_node_tree, polwithcheck pg_node_tree"),
    EMPTY("pg_proc", 1255,
          "oid oid, proname name, pronamespace oid, proowner oid, prolang oid, procost float4, "
          "prorows float4, provariadic oid, prosupport regproc, prokind char, prosecdef bool, "
          "proleakproof bool, proisstrict bool, proretset bool, provolatile char, "
          "proparallel char, pronargs int2, pronargdefaults int2, prorettype oid, "
          "proargtypes oidvector, proallargtypes oid[], proargmodes char[], proargnames text[], "
          "proargdefaults pg_node_tree, protrftypes oid[], prosrc text, probin text, "
          "prosqlbody pg_node_tree, proconfig text[], proacl aclitem[]"),
    EMPTY("pg_publication", 6104,
          "oid oid, pubname name, pubowner oid, puballtables bool, pubinsert bool, "
          "pubupdate bool, pubdelete bool, pubtruncate bool, pubviaroot bool"),
    EMPTY("pg_publication_namespace", 6237, "oid oid, pnpubid oid, pnnspid oid"),
    EMPTY("pg_publication_rel", 6106,
          "oid oid, prpubid oid, prrelid oid, prqual pg_node_tree, prattrs int2vector"),
    EMPTY("pg_range", 3541,
          "rngtypid oid, rngsubtype oid, rngmultitypid oid, rngcollation oid, rngsubopc oid, "
          "rngcanonical regproc, rngsubdiff regproc"),
    EMPTY("pg_rewrite", 2618,
          "oid oid, rulename name, ev_class oid, ev_type char, ev_enabled char, is_instead bool, "
          "ev_qual pg_node_tree, ev_action pg_node_tree"),
    EMPTY("pg_statistic_ext", 3381,
          "oid oid, stxrelid oid, stxname name, stxnamespace oid, stxowner oid, "
          "stxstattarget int4, stxkeys int2vector, stxkind char[], stxexprs pg_node_tree"),
    EMPTY("pg_trigger", 2620,
          "oid oid, tgrelid oid, tgparentid oid, tgname name, tgfoid oid, tgtype int2, "
          "tgenabled char, tgisinternal bool, tgconstrrelid oid, tgconstrindid oid, "
          "tgconstraint oid, tgdeferrable bool, tginitdeferred bool, tgnargs int2, "
          "tgattr int2vector, tgargs bytea, tgqual pg_node_tree, tgoldtable name, tgnewtable name"),
};

const SystemFamily absent_features = {SCHEMA_PG_CATALOG, relations, COUNT_OF(relations)};
