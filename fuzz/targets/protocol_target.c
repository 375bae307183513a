/* What a client sends a live node. The input's first byte chooses the kind of socket. */
#include "fuzz/targets/target.h"
#include "fuzz/targets/testbed.h"
#include "harness/script/reader.h"
#include "harness/script/wire_directive.h"
#include "harness/script/words.h"

enum {
    SOCKET_IS_TRUSTED = 1,
    SOCKET_OFFERS_TLS = 2,
    SOCKET_HAS_STARTED_UP = 4,
    ENCRYPTION_REQUEST_BYTES = 8,
    INPUTS_PER_TESTBED = 500, /* they may write, and drop what others need */
};

#define PATIENCE (10 * TESTBED_PATIENCE)

static void sow_exchange(Seeds *seeds, const WireExchange *exchange)
{
    bool starts_itself = exchange->connection->starts_itself;
    Buffer input = {.arena = seeds->arena};
    buffer_append_byte(&input, SOCKET_IS_TRUSTED | (starts_itself ? 0 : SOCKET_HAS_STARTED_UP));
    EACH(step, exchange->steps)
        buffer_append(&input, step->bytes);
    seeds_add(seeds, buffer_bytes(&input));
}

static void sow_log_in(Seeds *seeds)
{
    static const char *const lines[] = {
        "SSLRequest",
        "Startup (user orrery)",
        "SASLInitialResponse SCRAM-SHA-256 \"n,,n=,r=abc\"",
        "SASLResponse \"c=biws,r=abc,p=AAAA\"",
    };
    Buffer input = {.arena = seeds->arena};
    buffer_append_byte(&input, SOCKET_OFFERS_TLS);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        require_success(notation_read_request(seeds->arena, bytes_of_text(lines[i]), &input));
    seeds_add(seeds, buffer_bytes(&input));
}

static void sow_conversations(Seeds *seeds)
{
    BytesList files = files_matching(seeds->arena, "testdata/protocol/*.test");
    EACH(file, files) {
        Script script;
        require_success(script_parse(seeds->arena, "seed", *file, DEFAULT_NODE_COUNT, &script));
        EACH(record, script.records) {
            if (!record->is_skipped && record->type->perform == wire_perform)
                sow_exchange(seeds, record->details);
        }
    }
    sow_log_in(seeds);
}

/* A client waits for the answer to a request for encryption, so the first packets go one by one. */
static void converse(WireClient *client, Arena *arena, Bytes input)
{
    while (input.size > 0) {
        Bytes piece = input;
        if (!client->has_started_up)
            piece.size = MIN(piece.size, ENCRYPTION_REQUEST_BYTES);
        wire_client_send(client, piece);
        require_success(wire_client_await(client, arena, PATIENCE));
        input = bytes_after(input, piece.size);
    }
}

/* TARGET-14 */
static bool run_conversation(Arena *arena, Bytes input)
{
    static size_t input_count;
    if (input.size == 0)
        return false;
    if (++input_count % INPUTS_PER_TESTBED == 0)
        testbed_discard();
    Testbed *testbed = testbed_get(arena);
    uint8_t kind = input.data[0];
    WireClient *client =
        wire_client_open(arena, testbed->simulator, testbed->nodes[TESTBED_GATEWAY],
                         (SocketOptions){TESTBED_GATEWAY, bytes_hash(input, 0),
                                         .is_trusted = kind & SOCKET_IS_TRUSTED,
                                         .offers_tls = kind & SOCKET_OFFERS_TLS});
    if (kind & SOCKET_HAS_STARTED_UP)
        wire_client_introduce(client, NULL, NULL);
    converse(client, arena, bytes_after(input, 1));

    Buffer transcript = {.arena = arena};
    wire_client_transcribe(client, &transcript);
    simulated_socket_reset(client->socket);
    simulated_socket_close(client->socket);
    testbed_settle(testbed, arena);

    bool has_logged_in = false;
    for (Bytes rest = buffer_bytes(&transcript); rest.size > 0;) {
        Bytes line = take_line(&rest);
        if (bytes_start_with(line, bytes_of_text("Malformed")) ||
            bytes_start_with(line, bytes_of_text("ErrorResponse ERROR XX000")) ||
            bytes_start_with(line, bytes_of_text("ErrorResponse FATAL XX000")))
            require_same_text(line, bytes_of_text("a sound reply"));
        has_logged_in |= bytes_start_with(line, bytes_of_text("ReadyForQuery"));
    }
    return has_logged_in;
}

const FuzzTarget protocol_target = {"protocol", FORM_BYTES,        4096,
                                    500,        sow_conversations, run_conversation};
