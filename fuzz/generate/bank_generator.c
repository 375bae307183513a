/* Transfers between accounts that come and go, and audits of the total. */
#include "fuzz/generate/generator.h"
#include "fuzz/generate/workload.h"

#define OR_ROLL_BACK " -- or roll back"

enum {
    OPENING_BALANCE = 100,
};

typedef struct Bank Bank;

typedef void TransactionWriter(Draft *draft, Bank *bank);

typedef enum Business {
    BUSINESS_COMPUTED_TRANSFER,
    BUSINESS_READ_THEN_WRITE,
    BUSINESS_OPENING,
    BUSINESS_CLOSING,
    BUSINESS_AUDIT,
    BUSINESS_COUNT,
} Business;

struct Bank {
    int first_accounts; /* those that it opens with */
    int last_account;
    int last_transfer;
    int largest_amount;
    int weights[BUSINESS_COUNT];
};

typedef struct Payment {
    int source;
    int target;
    int amount;
} Payment;

static Tables write_tables(Draft *draft, int transaction_count)
{
    static const int account_counts[] = {3, 4, 6, 8, 12, 16};
    static const int largest_amounts[] = {10, 10, 40, OPENING_BALANCE};
    Bank *bank = NEW(draft->text.arena, Bank);
    *bank = (Bank){.weights = {6, 6, 2, 1, 5}};
    bank->first_accounts = bank->last_account = DRAW_FROM(draft, account_counts);
    bank->largest_amount = DRAW_FROM(draft, largest_amounts);
    draw_emphasis(draft, bank->weights, BUSINESS_COUNT);

    draft_statement(draft, "CREATE TABLE accounts (id int PRIMARY KEY, balance int NOT NULL)");
    bool has_key = draw_chance(draft, 70);
    draft_statement(draft, "CREATE TABLE ledger (id int%s, source int, target int, amount int)",
                    has_key ? " PRIMARY KEY" : "");
    Buffer rows = {.arena = draft->text.arena};
    for (int id = 1; id <= bank->first_accounts; id++)
        buffer_format(&rows, "%s(%d, %d)", id > 1 ? ", " : "", id, OPENING_BALANCE);
    draft_statement(draft, "INSERT INTO accounts VALUES %s", buffer_text(&rows));
    if (has_key)
        draft_layout(draft, "ledger", transaction_count / 2);
    return (Tables){bank, .last_key = bank->first_accounts};
}

/* Mostly among the first accounts: a later one may not be open yet. */
static int draw_account(Draft *draft, const Bank *bank)
{
    int last = draw_chance(draft, 70) ? bank->first_accounts : bank->last_account;
    return draw(draft, 1, last);
}

static Payment draw_payment(Draft *draft, const Bank *bank)
{
    Payment payment = {.source = draw_account(draft, bank)};
    do
        payment.target = draw_account(draft, bank);
    while (payment.target == payment.source);
    payment.amount = draw(draft, 1, bank->largest_amount);
    return payment;
}

static void write_audit_query(Draft *draft, void *bank)
{
    (void)bank;
    static const char *const queries[] = {
        "SELECT sum(balance) AS total, min(balance) AS lowest FROM accounts",
        "SELECT sum(balance) AS total FROM accounts WHERE balance > 0",
        "SELECT balance AS total, balance AS lowest FROM accounts ORDER BY id",
        "SELECT sum(balance) AS total, min(balance) AS lowest FROM accounts GROUP BY id % 3",
        "SELECT sum(a.balance) AS total FROM accounts a JOIN accounts b USING (id, balance)",
        ("SELECT sum(balance) + (SELECT balance FROM accounts WHERE id = 1) AS total "
         "FROM accounts WHERE id > 1"),
    };
    draft_line(draft, "%s", DRAW_FROM(draft, queries));
}

static void write_audit(Draft *draft, Bank *bank)
{
    if (draw_chance(draft, 50)) {
        write_audit_query(draft, bank);
        return;
    }
    draft_begin(draft, true);
    for (int left = draw(draft, 2, 4); left > 0; left--)
        write_audit_query(draft, bank);
    draft_end(draft);
}

static void write_debit(Draft *draft, Payment payment)
{
    draft_line(
        draft,
        "UPDATE accounts SET balance = balance - %d WHERE id = %d AND balance >= %d" OR_ROLL_BACK,
        payment.amount, payment.source, payment.amount);
}

static void write_credit(Draft *draft, int account, const char *amount)
{
    draft_line(draft, "UPDATE accounts SET balance = balance + %s WHERE id = %d" OR_ROLL_BACK,
               amount, account);
}

static const char *amount_text(const Draft *draft, Payment payment)
{
    return arena_format(draft->text.arena, "%d", payment.amount);
}

static void finish_transfer(Draft *draft, Bank *bank, Payment payment, const char *amount)
{
    draft_line(draft, "INSERT INTO ledger VALUES (%d, %d, %d, %s)", ++bank->last_transfer,
               payment.source, payment.target, amount);
    if (draw_chance(draft, 10))
        write_audit_query(draft, bank);
    draft_end(draft);
}

static void write_computed_transfer(Draft *draft, Bank *bank)
{
    Payment payment = draw_payment(draft, bank);
    bool debits_first = draw_chance(draft, 70);
    draft_begin(draft, false);
    if (debits_first)
        write_debit(draft, payment);
    write_credit(draft, payment.target, amount_text(draft, payment));
    if (!debits_first)
        write_debit(draft, payment);
    finish_transfer(draft, bank, payment, amount_text(draft, payment));
}

static void write_read_then_write(Draft *draft, Bank *bank)
{
    Payment payment = draw_payment(draft, bank);
    draft_begin(draft, false);
    draft_line(draft,
               "SELECT balance AS a FROM accounts WHERE id = %d AND balance >= %d" OR_ROLL_BACK,
               payment.source, payment.amount);
    draft_line(draft, "SELECT balance AS b FROM accounts WHERE id = %d" OR_ROLL_BACK,
               payment.target);
    draft_line(draft, "UPDATE accounts SET balance = :a - %d WHERE id = %d", payment.amount,
               payment.source);
    draft_line(draft, "UPDATE accounts SET balance = :b + %d WHERE id = %d", payment.amount,
               payment.target);
    finish_transfer(draft, bank, payment, amount_text(draft, payment));
}

static void write_new_row(Draft *draft, void *state)
{
    Bank *bank = state;
    draft_line(draft, "INSERT INTO accounts VALUES (%d, 0)", ++bank->last_account);
}

static void write_opening(Draft *draft, Bank *bank)
{
    if (draw_chance(draft, 30)) {
        write_new_row(draft, bank);
        return;
    }
    Payment payment = draw_payment(draft, bank);
    payment.target = ++bank->last_account;
    draft_begin(draft, false);
    write_debit(draft, payment);
    draft_line(draft, "INSERT INTO accounts VALUES (%d, %d)", payment.target, payment.amount);
    finish_transfer(draft, bank, payment, amount_text(draft, payment));
}

/* The first two accounts stay, so that transfers can always go on. */
static void write_closing(Draft *draft, Bank *bank)
{
    Payment payment = draw_payment(draft, bank);
    if (payment.source <= 2 || draw_chance(draft, 20)) {
        draft_line(draft, "DELETE FROM accounts WHERE id > 2 AND balance = 0");
        return;
    }
    draft_begin(draft, false);
    if (draw_chance(draft, 50)) {
        draft_line(draft, "DELETE FROM accounts WHERE id = %d RETURNING balance AS a" OR_ROLL_BACK,
                   payment.source);
    } else {
        draft_line(draft, "SELECT balance AS a FROM accounts WHERE id = %d" OR_ROLL_BACK,
                   payment.source);
        draft_line(draft, "DELETE FROM accounts WHERE id = %d", payment.source);
    }
    write_credit(draft, payment.target, ":a");
    finish_transfer(draft, bank, payment, ":a");
}

static void write_transaction(Draft *draft, void *state)
{
    static TransactionWriter *const writers[BUSINESS_COUNT] = {
        [BUSINESS_COMPUTED_TRANSFER] = write_computed_transfer,
        [BUSINESS_READ_THEN_WRITE] = write_read_then_write,
        [BUSINESS_OPENING] = write_opening,
        [BUSINESS_CLOSING] = write_closing,
        [BUSINESS_AUDIT] = write_audit,
    };
    Bank *bank = state;
    writers[draw_weighted(draft, bank->weights, BUSINESS_COUNT)](draft, bank);
}

static const char *const index_keys[] = {"balance", "balance DESC", "balance, id", "id, balance"};

const Generator bank_generator = {
    .check = "bank",
    .write_tables = write_tables,
    .write_transaction = write_transaction,
    .write_read = write_audit_query,
    .write_new_row = write_new_row,
    .table = "accounts",
    .index_keys = {.items = (const char **)index_keys, COUNT_OF(index_keys)},
    .schema_change_percent = 35,
};

static void write_scenario(Draft *draft)
{
    generator_write(draft, &bank_generator);
}

const Workload bank_scenarios = {"bank", 4, generator_shape_cluster, write_scenario};
