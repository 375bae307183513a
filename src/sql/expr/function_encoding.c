/* Between characters, bytes and their codes, and digests (FUNC-10 to FUNC-12). */
#include <inttypes.h>
#include <md5.h>
#include <sha2.h>
#include <string.h>

#include "sql/expr/function_table.h"
#include "sql/expr/strings.h"
#include "sql/types/scan.h"
#include "sql/types/value_binary.h"

enum {
    BASE64_BYTES_PER_LINE = 57,
    SHA224_BYTES = 28,
};

static const char base64_digits[64] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

LOCAL_KERNEL(character_to_code)
{
    RESULT(integers) = code_point_of(ARGUMENT(0, strings));
    return NULL;
}

LOCAL_KERNEL(code_to_character)
{
    int64_t code = ARGUMENT(0, integers);
    if (code < 0)
        return error_new(call->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "character number must be positive");
    if (code == 0)
        return error_new(call->arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "null character not permitted");
    if (code > LAST_CODE_POINT || (code >= FIRST_SURROGATE && code <= LAST_SURROGATE))
        return error_new(call->arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "requested character %s for encoding: %" PRId64,
                         code > LAST_CODE_POINT ? "too large" : "not valid", code);
    Buffer character = {.arena = call->arena};
    append_code_point(&character, (uint32_t)code);
    RESULT(strings) = buffer_bytes(&character);
    return NULL;
}

/* After a backslash: four hex digits, alone or after u, six after +, or eight after U. */
static Error *read_unicode_escape(Arena *arena, Bytes *rest, uint32_t *code)
{
    size_t count = scan_byte(rest, '+') ? 6 : scan_byte(rest, 'U') ? 8 : 4;
    if (count == 4)
        scan_byte(rest, 'u');
    Bytes bytes = {0};
    if (rest->size < count || hex_parse(arena, bytes_before(*rest, count), &bytes) ||
        bytes.size != count / 2)
        return error_new(arena, SQLSTATE_SYNTAX_ERROR, "invalid Unicode escape");
    *rest = bytes_from(*rest, count);
    *code = (uint32_t)big_endian_read(bytes.data, bytes.size);
    if (*code == 0 || *code > LAST_CODE_POINT)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "invalid Unicode code point: %04X", *code);
    return NULL;
}

/* One escape, or two that hold ten bits each of a character past U+FFFF. */
static Error *read_escaped_character(Arena *arena, Bytes *rest, uint32_t *code)
{
    const uint32_t first_low = FIRST_SURROGATE + 0x400;
    TRY(read_unicode_escape(arena, rest, code));
    if (*code < FIRST_SURROGATE || *code > LAST_SURROGATE)
        return NULL;
    uint32_t low = 0;
    if (*code < first_low && scan_byte(rest, '\\'))
        TRY(read_unicode_escape(arena, rest, &low));
    if (low < first_low || low > LAST_SURROGATE)
        return error_new(arena, SQLSTATE_SYNTAX_ERROR, "invalid Unicode surrogate pair");
    *code = 0x10000 + ((*code - FIRST_SURROGATE) << 10) + (low - first_low);
    return NULL;
}

LOCAL_KERNEL(unescape_unicode)
{
    Buffer text = {.arena = call->arena};
    for (Bytes rest = ARGUMENT(0, strings); rest.size > 0;) {
        if (scan_byte(&rest, '\\') && !starts_with_byte(rest, '\\')) {
            uint32_t code = 0;
            TRY(read_escaped_character(call->arena, &rest, &code));
            append_code_point(&text, code);
        } else {
            buffer_append(&text, take_character(&rest));
        }
    }
    RESULT(strings) = buffer_bytes(&text);
    return NULL;
}

LOCAL_KERNEL(integer_to_hex)
{
    uint64_t mask = argument_type(call, 0) == TYPE_INTEGER ? UINT32_MAX : UINT64_MAX;
    RESULT(strings) = bytes_of_text(
        arena_format(call->arena, "%" PRIx64, (uint64_t)ARGUMENT(0, integers) & mask));
    return NULL;
}

static void base64_format(Buffer *out, Bytes bytes)
{
    for (size_t start = 0; start < bytes.size; start += 3) {
        size_t size = MIN(bytes.size - start, 3);
        uint64_t bits = big_endian_read(bytes.data + start, size) << 8 * (3 - size);
        for (size_t i = 0; i < 4; i++)
            buffer_append_byte(out, i > size ? '=' : base64_digits[bits >> (18 - 6 * i) & 0x3f]);
        if (size == 3 && (start + 3) % BASE64_BYTES_PER_LINE == 0)
            buffer_append_byte(out, '\n');
    }
}

/* The libraries' decoders refuse what PostgreSQL reads: spare bits, and digits after padding. */
static Error *base64_parse(Arena *arena, Bytes text, Bytes *result)
{
    Buffer bytes = {.arena = arena};
    uint64_t bits = 0;
    size_t digit_count = 0;
    size_t group_size = 3; /* as in PostgreSQL, padding shortens every group from its own on */
    while (text.size > 0) {
        Bytes character = take_character(&text);
        if (strchr(" \t\n\r", *character.data))
            continue;
        const char *digit = memchr(base64_digits, *character.data, sizeof base64_digits);
        if (!digit && (*character.data != '=' || (group_size == 3 && digit_count < 2)))
            return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                             "invalid symbol \"%.*s\" found while decoding base64 sequence",
                             BYTES_ARGUMENTS(character));
        if (!digit && group_size == 3)
            group_size = digit_count - 1;
        bits = bits << 6 | (digit ? (uint64_t)(digit - base64_digits) : 0);
        digit_count = (digit_count + 1) % 4;
        if (digit_count == 0)
            buffer_append_big_endian(&bytes, (bits & 0xffffff) >> 8 * (3 - group_size), group_size);
    }
    if (digit_count > 0)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid base64 end sequence");
    *result = buffer_bytes(&bytes);
    return NULL;
}

static void escaped_format(Buffer *out, Bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        if (bytes.data[i] == 0 || bytes.data[i] > INT8_MAX)
            buffer_format(out, "\\%03o", bytes.data[i]);
        else if (bytes.data[i] == '\\')
            buffer_append_text(out, "\\\\");
        else
            buffer_append_byte(out, bytes.data[i]);
    }
}

static size_t base64_size(Bytes bytes)
{
    return (bytes.size + 2) / 3 * 4 + bytes.size / BASE64_BYTES_PER_LINE;
}

static size_t escaped_size(Bytes bytes)
{
    size_t size = 0;
    for (size_t i = 0; i < bytes.size; i++)
        size += bytes.data[i] == 0 || bytes.data[i] > INT8_MAX ? 4 : 1 + (bytes.data[i] == '\\');
    return size;
}

static size_t hex_size(Bytes bytes)
{
    return 2 * bytes.size;
}

typedef struct Codec {
    const char *name;
    size_t (*formatted_size)(Bytes bytes);
    void (*format)(Buffer *out, Bytes bytes);
    Error *(*parse)(Arena *arena, Bytes text, Bytes *result);
} Codec;

static const Codec codecs[] = {
    {"base64", base64_size, base64_format, base64_parse},
    {"escape", escaped_size, escaped_format, bytea_parse_escaped},
    {"hex", hex_size, hex_format, hex_parse},
};

static Error *find_codec(Arena *arena, Bytes name, const Codec **codec)
{
    for (*codec = codecs; *codec < codecs + COUNT_OF(codecs); ++*codec) {
        if (word_is(name, (*codec)->name))
            return NULL;
    }
    return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "unrecognized encoding: \"%.*s\"",
                     BYTES_ARGUMENTS(name));
}

LOCAL_KERNEL(encode)
{
    const Codec *codec = NULL;
    TRY(find_codec(call->arena, ARGUMENT(1, strings), &codec));
    TRY(check_result_size(call->arena, codec->formatted_size(ARGUMENT(0, strings))));
    Buffer text = {.arena = call->arena};
    codec->format(&text, ARGUMENT(0, strings));
    RESULT(strings) = buffer_bytes(&text);
    return NULL;
}

LOCAL_KERNEL(decode)
{
    const Codec *codec = NULL;
    TRY(find_codec(call->arena, ARGUMENT(1, strings), &codec));
    return codec->parse(call->arena, ARGUMENT(0, strings), &RESULT(strings));
}

/* The second argument names the encoding of the first. */
static Error *check_encoded(const KernelCall *call, uint32_t row)
{
    Bytes name = ARGUMENT(1, strings);
    if (!word_is_among(name, "utf8 utf-8 utf_8 unicode"))
        return error_unsupported(call->arena, "the encoding \"%.*s\"", BYTES_ARGUMENTS(name));
    return text_validate(call->arena, ARGUMENT(0, strings));
}

/* Either way, since text is held as UTF-8. */
LOCAL_KERNEL(convert_encoding)
{
    RESULT(strings) = ARGUMENT(0, strings);
    return check_encoded(call, row);
}

LOCAL_KERNEL(count_encoded_characters)
{
    TRY(check_encoded(call, row));
    RESULT(integers) = (int64_t)text_length(ARGUMENT(0, strings));
    return NULL;
}

/* The bits that get_byte and its kin name: `width` of them, the least significant first. */
static Error *locate_bits(const KernelCall *call, uint32_t row, int64_t width, size_t *first_bit)
{
    int64_t count = (int64_t)ARGUMENT(0, strings).size * 8 / width;
    int64_t index = ARGUMENT(1, integers);
    if (index < 0 || index >= count)
        return error_new(call->arena, SQLSTATE_ARRAY_SUBSCRIPT_ERROR,
                         "index %" PRId64 " out of valid range, 0..%" PRId64, index, count - 1);
    *first_bit = (size_t)(index * width);
    return NULL;
}

/* With a third argument, sets them. */
static Error *access_bits(const KernelCall *call, uint32_t row, int64_t width)
{
    Bytes bytes = ARGUMENT(0, strings);
    size_t bit = 0;
    TRY(locate_bits(call, row, width, &bit));
    unsigned mask = (1u << width) - 1;
    if (call->argument_count == 2) {
        RESULT(integers) = bytes.data[bit / 8] >> bit % 8 & mask;
        return NULL;
    }
    unsigned value = (unsigned)ARGUMENT(2, integers);
    if (width == 1 && value > 1)
        return error_new(call->arena, SQLSTATE_INVALID_PARAMETER_VALUE, "new bit must be 0 or 1");
    uint8_t *changed = arena_copy(call->arena, bytes.data, bytes.size);
    changed[bit / 8] = (uint8_t)((changed[bit / 8] & ~(mask << bit % 8)) | value << bit % 8);
    RESULT(strings) = (Bytes){changed, bytes.size};
    return NULL;
}

LOCAL_KERNEL(access_bit)
{
    return access_bits(call, row, 1);
}

LOCAL_KERNEL(access_byte)
{
    return access_bits(call, row, 8);
}

LOCAL_KERNEL(count_set_bits)
{
    Bytes bytes = ARGUMENT(0, strings);
    for (size_t i = 0; i < bytes.size; i++)
        RESULT(integers) += __builtin_popcount(bytes.data[i]);
    return NULL;
}

LOCAL_KERNEL(float_to_bytes)
{
    Buffer bytes = {.arena = call->arena};
    value_send(&bytes, argument_type(call, 0), &(Value){.floating = ARGUMENT(0, floats)});
    RESULT(strings) = buffer_bytes(&bytes);
    return NULL;
}

LOCAL_KERNEL(digest_md5)
{
    MD5_CTX state;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&state);
    MD5Update(&state, ARGUMENT(0, strings).data, ARGUMENT(0, strings).size);
    MD5Final(digest, &state);
    Buffer text = {.arena = call->arena};
    hex_format(&text, (Bytes){digest, sizeof digest});
    RESULT(strings) = buffer_bytes(&text);
    return NULL;
}

/* libmd lacks SHA-224, which FIPS 180-4 defines as SHA-256 from these words, cut short. */
static void start_sha224(SHA2_CTX *state)
{
    static const uint32_t words[] = {0xc1059ed8, 0x367cd507, 0x3070dd17, 0xf70e5939,
                                     0xffc00b31, 0x68581511, 0x64f98fa7, 0xbefa4fa4};
    SHA256Init(state);
    memcpy(state->state.st32, words, sizeof words);
}

typedef struct Sha2 {
    void (*start)(SHA2_CTX *state);
    void (*update)(SHA2_CTX *state, const uint8_t *data, size_t size);
    void (*finish)(uint8_t *digest, SHA2_CTX *state);
    size_t size;
} Sha2;

static Error *digest_sha2(const KernelCall *call, Sha2 sha)
{
    EACH_ROW(row, call->selection) {
        SHA2_CTX state;
        uint8_t digest[SHA512_DIGEST_LENGTH];
        sha.start(&state);
        sha.update(&state, ARGUMENT(0, strings).data, ARGUMENT(0, strings).size);
        sha.finish(digest, &state);
        RESULT(strings) = bytes_copy(call->arena, (Bytes){digest, sha.size});
    }
    return NULL;
}

static Error *digest_sha224(const KernelCall *call)
{
    return digest_sha2(call, (Sha2){start_sha224, SHA256Update, SHA256Final, SHA224_BYTES});
}

static Error *digest_sha256(const KernelCall *call)
{
    return digest_sha2(call, (Sha2){SHA256Init, SHA256Update, SHA256Final, SHA256_DIGEST_LENGTH});
}

static Error *digest_sha384(const KernelCall *call)
{
    return digest_sha2(call, (Sha2){SHA384Init, SHA384Update, SHA384Final, SHA384_DIGEST_LENGTH});
}

static Error *digest_sha512(const KernelCall *call)
{
    return digest_sha2(call, (Sha2){SHA512Init, SHA512Update, SHA512Final, SHA512_DIGEST_LENGTH});
}

static const Function functions[] = {
    UNARY("ascii", TEXT, INTEGER, character_to_code),
    UNARY("bit_count", BYTEA, BIGINT, count_set_bits),
    UNARY("chr", INTEGER, TEXT, code_to_character),
    BINARY("convert_from", BYTEA, TEXT, TEXT, convert_encoding),
    BINARY("convert_to", TEXT, TEXT, BYTEA, convert_encoding),
    BINARY("decode", TEXT, TEXT, BYTEA, decode),
    BINARY("encode", BYTEA, TEXT, TEXT, encode),
    UNARY("float4send", REAL, BYTEA, float_to_bytes),
    UNARY("float8send", DOUBLE, BYTEA, float_to_bytes),
    BINARY("get_bit", BYTEA, BIGINT, INTEGER, access_bit),
    BINARY("get_byte", BYTEA, INTEGER, INTEGER, access_byte),
    BINARY("length", BYTEA, TEXT, INTEGER, count_encoded_characters),
    UNARY("md5", TEXT, TEXT, digest_md5),
    UNARY("md5", BYTEA, TEXT, digest_md5),
    TERNARY("set_bit", BYTEA, BIGINT, INTEGER, BYTEA, access_bit),
    TERNARY("set_byte", BYTEA, INTEGER, INTEGER, BYTEA, access_byte),
    UNARY("sha224", BYTEA, BYTEA, digest_sha224),
    UNARY("sha256", BYTEA, BYTEA, digest_sha256),
    UNARY("sha384", BYTEA, BYTEA, digest_sha384),
    UNARY("sha512", BYTEA, BYTEA, digest_sha512),
    UNARY("to_hex", INTEGER, TEXT, integer_to_hex),
    UNARY("to_hex", BIGINT, TEXT, integer_to_hex),
    UNARY("unistr", TEXT, TEXT, unescape_unicode),
};

const FunctionFamily encoding_family = {functions, COUNT_OF(functions)};
