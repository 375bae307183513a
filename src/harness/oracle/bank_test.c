#include "base/base_fixture.h"

#include "harness/oracle/bank.h"

/* Transfer 1 was there before. Of the three made, 2 committed, 3 aborted and 4 ended unknown. */
static BankHistory sound_history(Arena *arena)
{
    static const Transfer transfers[] = {{2, 1, 3, 30}, {3, 2, 1, 5}, {4, 2, 1, 50}};
    static const Ending endings[] = {ENDED_COMMITTED, ENDED_ABORTED, ENDED_UNKNOWN};
    BankHistory history = {0};
    APPEND(arena, &history.opening.accounts, {1, 50});
    APPEND(arena, &history.opening.accounts, {2, 50});
    APPEND(arena, &history.opening.ledger, {1, 2, 1, 7});
    for (size_t i = 0; i < COUNT_OF(transfers); i++) {
        BankTransaction transaction = {.episode = {.line = 10 + i, .ending = endings[i]}};
        APPEND(arena, &transaction.transfers, transfers[i]);
        APPEND(arena, &transaction.audits, {100, 0});
        APPEND(arena, &history.transactions, transaction);
    }
    APPEND(arena, &history.closing.accounts, {1, 70});
    APPEND(arena, &history.closing.accounts, {3, 30});
    APPEND(arena, &history.closing.ledger, {1, 2, 1, 7});
    APPEND(arena, &history.closing.ledger, transfers[0]);
    APPEND(arena, &history.closing.ledger, transfers[2]);
    return history;
}

static const char *verdict(Arena *arena, const BankHistory *history)
{
    const Anomaly *anomaly = bank_check(arena, history);
    return anomaly ? arena_format(arena, "%s: %s", anomaly->name, anomaly->explanation) : "valid";
}

#define assert_after(change, expected)                                                             \
    do {                                                                                           \
        BankHistory history = sound_history(*state);                                               \
        change;                                                                                    \
        assert_string_equal(verdict(*state, &history), expected);                                  \
    } while (0)

/* BANK-1 */
static void audits_see_the_opening_total(void **state)
{
    assert_after(
        history.transactions.items[1].audits.items[0].total = 95,
        "wrong total: The audit of line 11 found 95 in all, but the bank opened with 100.");
    assert_after(history.transactions.items[0].audits.items[0].lowest = -1,
                 "overdraft: The audit of line 10 found a balance of -1.");
}

static void undo_unknown_transfer(Arena *arena, BankHistory *history, Ending answer)
{
    history->transactions.items[2].episode.answer = answer;
    history->closing.ledger.count--;
    history->closing.accounts.items[0].balance = 20;
    APPEND(arena, &history->closing.accounts, {2, 50});
}

/* BANK-2 */
static void ledger_holds_what_committed(void **state)
{
    assert_after((void)history, "valid");
    assert_after(undo_unknown_transfer(*state, &history, ENDED_UNKNOWN), "valid");
    assert_after(undo_unknown_transfer(*state, &history, ENDED_COMMITTED),
                 "lost transfer: The ledger lacks transfer 4, of 50 from account 2 to 1, by line "
                 "12, which ended unknown and later was said to have committed.");
    assert_after(history.transactions.items[2].episode.answer = ENDED_ABORTED,
                 "refused transfer: The ledger holds transfer 4, of 50 from account 2 to 1, by "
                 "line 12, which ended unknown and later was said to have aborted.");
    assert_after(
        history.transactions.items[1].episode.ending = ENDED_COMMITTED,
        "lost transfer: The ledger lacks transfer 3, of 5 from account 2 to 1, by line 11, "
        "which committed.");
    assert_after(history.closing.ledger.count = 0,
                 "lost transfer: The ledger lacks transfer 1, of 7 from account 2 to 1, which it "
                 "held at first.");
    assert_after(APPEND(*state, &history.closing.ledger, {3, 2, 1, 5}),
                 "refused transfer: The ledger holds transfer 3, of 5 from account 2 to 1, by line "
                 "11, which aborted.");
    assert_after(
        APPEND(*state, &history.closing.ledger, {2, 1, 3, 30}),
        "duplicated transfer: The ledger twice holds transfer 2, of 30 from account 1 to 3.");
    assert_after(
        history.transactions.items[1].transfers.items[0].id = 1,
        "reused transfer id: Two transfers have the id 1, so the ledger cannot tell them apart.");
    assert_after(history.closing.ledger.items[1].amount = 31,
                 "never-made transfer: The ledger holds transfer 2, of 31 from account 1 to 3, "
                 "which nobody made.");
}

static void open_with_less(BankHistory *history)
{
    history->opening.accounts.items[0].balance = -30;
    history->closing.accounts.items[0].balance = -10;
    EACH(transaction, history->transactions)
        transaction->audits.count = 0;
}

/* BANK-3 */
static void balances_follow_the_ledger(void **state)
{
    assert_after(history.closing.accounts.items[0].balance = 100,
                 "wrong balance: Account 1 ends with 100, but by the ledger it holds 70.");
    assert_after(history.closing.accounts.count--,
                 "wrong balance: Account 3 ends closed, but by the ledger it holds 30.");
    assert_after(APPEND(*state, &history.closing.accounts, {3, 30}),
                 "wrong balance: Account 3 is there twice.");
    assert_after(open_with_less(&history), "overdraft: Account 1 ends with -10.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(audits_see_the_opening_total),
        ARENA_TEST(ledger_holds_what_committed),
        ARENA_TEST(balances_follow_the_ledger),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
