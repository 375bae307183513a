#include "harness/oracle/bank.h"

#include <inttypes.h>

#include "base/map.h"

/* Wide enough that no test file's numbers overflow it. */
typedef __int128 Money;

/* A transfer that the ledger may hold. */
typedef struct Entry {
    Transfer transfer;
    const Episode *episode; /* NULL if it was there at the opening */
    bool is_in_ledger;
} Entry;

typedef struct Holding {
    int64_t id;
    Money due; /* by the opening balance and the ledger */
    const Account *closing;
} Holding;

typedef struct Bank {
    Arena *arena;
    Map entries;
    Map holdings;
} Bank;

static Bytes key_of(const int64_t *id)
{
    return (Bytes){(const uint8_t *)id, sizeof *id};
}

static Holding *holding_of(Bank *bank, int64_t id)
{
    MapEntry *entry = map_entry(&bank->holdings, key_of(&id));
    if (!entry->value)
        entry->value = arena_copy(bank->arena, &(Holding){.id = id}, sizeof(Holding));
    return entry->value;
}

static const char *transfer_text(Arena *arena, Transfer transfer)
{
    return arena_format(arena,
                        "transfer %" PRId64 ", of %" PRId64 " from account %" PRId64 " to %" PRId64,
                        transfer.id, transfer.amount, transfer.source, transfer.target);
}

/* BANK-1 */
static const Anomaly *check_audits(Arena *arena, const BankHistory *history)
{
    Money total = 0;
    EACH(account, history->opening.accounts)
        total += account->balance;
    EACH(transaction, history->transactions) {
        EACH(audit, transaction->audits) {
            if (audit->total != total)
                return anomaly_new(arena, "wrong total",
                                   "The audit of line %zu found %" PRId64
                                   " in all, but the bank opened with %" PRId64 ".",
                                   transaction->episode.line, audit->total, (int64_t)total);
            if (audit->lowest < 0)
                return anomaly_new(arena, "overdraft",
                                   "The audit of line %zu found a balance of %" PRId64 ".",
                                   transaction->episode.line, audit->lowest);
        }
    }
    return NULL;
}

static const Anomaly *expect_entry(Bank *bank, Transfer transfer, const Episode *episode)
{
    if (map_get(&bank->entries, key_of(&transfer.id)))
        return anomaly_new(bank->arena, "reused transfer id",
                           "Two transfers have the id %" PRId64
                           ", so the ledger cannot tell them apart.",
                           transfer.id);
    map_put(&bank->entries, key_of(&transfer.id),
            arena_copy(bank->arena, &(Entry){transfer, .episode = episode}, sizeof(Entry)));
    return NULL;
}

static bool transfers_equal(Transfer left, Transfer right)
{
    return left.source == right.source && left.target == right.target &&
           left.amount == right.amount;
}

/* BANK-2 */
static const Anomaly *book_transfer(Bank *bank, Transfer transfer)
{
    Arena *arena = bank->arena;
    Entry *entry = map_get(&bank->entries, key_of(&transfer.id));
    if (!entry || !transfers_equal(entry->transfer, transfer))
        return anomaly_new(arena, "never-made transfer", "The ledger holds %s, which nobody made.",
                           transfer_text(arena, transfer));
    if (entry->is_in_ledger)
        return anomaly_new(arena, "duplicated transfer", "The ledger twice holds %s.",
                           transfer_text(arena, transfer));
    entry->is_in_ledger = true;
    if (!entry->episode)
        return NULL;

    if (episode_claim(entry->episode) == ENDED_ABORTED)
        return anomaly_new(arena, "refused transfer", "The ledger holds %s, by line %zu, which %s.",
                           transfer_text(arena, transfer), entry->episode->line,
                           episode_fate(entry->episode));
    holding_of(bank, transfer.source)->due -= transfer.amount;
    holding_of(bank, transfer.target)->due += transfer.amount;
    return NULL;
}

static const Anomaly *check_entry_is_kept(Arena *arena, const Entry *entry)
{
    if (entry->is_in_ledger)
        return NULL;
    if (!entry->episode)
        return anomaly_new(arena, "lost transfer", "The ledger lacks %s, which it held at first.",
                           transfer_text(arena, entry->transfer));
    if (episode_claim(entry->episode) != ENDED_COMMITTED)
        return NULL;
    return anomaly_new(arena, "lost transfer", "The ledger lacks %s, by line %zu, which %s.",
                       transfer_text(arena, entry->transfer), entry->episode->line,
                       episode_fate(entry->episode));
}

static const Anomaly *check_ledger(Bank *bank, const BankHistory *history)
{
    EACH(transfer, history->opening.ledger)
        RULE_OUT(expect_entry(bank, *transfer, NULL));
    EACH(transaction, history->transactions) {
        EACH(transfer, transaction->transfers)
            RULE_OUT(expect_entry(bank, *transfer, &transaction->episode));
    }
    EACH(transfer, history->closing.ledger)
        RULE_OUT(book_transfer(bank, *transfer));
    EACH(entry, bank->entries.entries)
        RULE_OUT(check_entry_is_kept(bank->arena, entry->value));
    return NULL;
}

/* BANK-3 */
static const Anomaly *check_holding(Arena *arena, const Holding *holding)
{
    int64_t balance = holding->closing ? holding->closing->balance : 0;
    if (balance != holding->due)
        return anomaly_new(
            arena, "wrong balance",
            "Account %" PRId64 " ends %s, but by the ledger it holds %" PRId64 ".", holding->id,
            holding->closing ? arena_format(arena, "with %" PRId64, balance) : "closed",
            (int64_t)holding->due);
    if (balance < 0)
        return anomaly_new(arena, "overdraft", "Account %" PRId64 " ends with %" PRId64 ".",
                           holding->id, balance);
    return NULL;
}

static const Anomaly *check_balances(Bank *bank, const BankHistory *history)
{
    EACH(account, history->opening.accounts)
        holding_of(bank, account->id)->due += account->balance;
    EACH(account, history->closing.accounts) {
        Holding *holding = holding_of(bank, account->id);
        if (holding->closing)
            return anomaly_new(bank->arena, "wrong balance", "Account %" PRId64 " is there twice.",
                               account->id);
        holding->closing = account;
    }
    EACH(entry, bank->holdings.entries)
        RULE_OUT(check_holding(bank->arena, entry->value));
    return NULL;
}

const Anomaly *bank_check(Arena *arena, const BankHistory *history)
{
    Bank bank = {.arena = arena, .entries = {.arena = arena}, .holdings = {.arena = arena}};
    RULE_OUT(check_audits(arena, history));
    RULE_OUT(check_ledger(&bank, history));
    return check_balances(&bank, history);
}
