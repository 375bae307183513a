/* The documented names that PostgreSQL has and Orrery lacks, which get 0A000 and not 42883. */
#include "sql/bind/overload.h"
#include "sql/parse/diagnostic.h"

static const char *const unbuilt_names[] = {
    /* Operators. */
    "^ ~ |/ ||/ ~* !~ !~* ~~* !~~* ^@ @@ @@@ -> ->> #> "
    "#>> #- ? ?| ?& @? <-> &< &> -|- <<= >>= !! ~=",
    /* Aggregates. */
    "range_agg xmlagg",
    /* Mathematics. */
    "acos acosd acosh asin asind asinh atan atan2 atan2d atand atanh cbrt cos cosd cosh cot cotd "
    "degrees div exp factorial gcd lcm ln log log10 min_scale pi pow power radians random scale "
    "setseed sin sind sinh sqrt tan tand tanh trim_scale width_bucket",
    /* Strings. */
    "ascii bit_count bit_length btrim chr concat concat_ws convert convert_from convert_to decode "
    "encode format get_bit get_byte initcap is_normalized left lpad ltrim md5 normalize "
    "octet_length overlay parse_ident position quote_ident quote_literal quote_nullable repeat "
    "replace reverse right rpad rtrim set_bit set_byte sha224 sha256 sha384 sha512 "
    "similar_to_escape split_part starts_with string_to_table strpos to_ascii "
    "to_hex translate unistr",
    /* Time and formatting. */
    "age clock_timestamp date_bin date_part date_trunc isfinite justify_days justify_hours "
    "justify_interval make_date make_interval make_time make_timestamp make_timestamptz now "
    "statement_timestamp timeofday timezone to_char to_date to_number to_timestamp "
    "transaction_timestamp",
    /* Casts written as calls, and constructors. */
    "box circle daterange inet int4range int8range line lseg money name numrange oid point "
    "polygon tsrange tstzrange",
    /* The rest. */
    "col_description current_database current_query current_schema current_schemas "
    "currval format_type gen_random_uuid "
    "lastval nextval num_nonnulls num_nulls obj_description phraseto_tsquery plainto_tsquery "
    "array_to_json row_to_json setval to_json to_jsonb to_regclass to_regtype "
    "to_tsquery "
    "to_tsvector version websearch_to_tsquery xmlcomment xmlexists xpath",
};

static const char *const unbuilt_prefixes[] = {
    "enum_", "has_", "inet_", "json_", "jsonb_", "lo_", "pg_", "regexp_", "ts_", "txid_",
};

bool is_unbuilt_function(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(unbuilt_names); i++)
        if (is_among_words(name, unbuilt_names[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(unbuilt_prefixes); i++)
        if (bytes_start_with(bytes_of_text(name), bytes_of_text(unbuilt_prefixes[i])))
            return true;
    return false;
}
