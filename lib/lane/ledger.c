#include "lane/ledger.h"

#include <stdlib.h>
#include <string.h>

struct srg_folded_bins {
    uint16_t first_bin, bin_count;
    size_t count;
    struct {
        uint64_t offset, value;
    } items[];
};

static void unfold_into(const struct srg_folded_bins *folded, struct srg_tally *tally)
{
    tally->first_bin = folded->first_bin;
    tally->bin_count = folded->bin_count;
    memset(tally->bins, 0, folded->bin_count * sizeof *tally->bins);
    for (size_t i = 0; i < folded->count; i++)
        tally->bins[folded->items[i].offset] = folded->items[i].value;
}

static bool reserve(struct srg_account *account, const struct srg_tally *more)
{
    if (account->folded) {
        if (!(account->tally.bins = malloc(account->folded->bin_count * sizeof(uint64_t))))
            return false;
        unfold_into(account->folded, &account->tally);
        free(account->folded);
        account->folded = NULL;
    }
    return srg_tally_reserve(&account->tally, more);
}

bool srg_ledger_reserve(struct srg_ledger *ledger, const struct srg_tally *more)
{
    for (struct srg_interval *interval = ledger->intervals; interval; interval = interval->next)
        if (!reserve(&interval->account, more))
            return false;
    return reserve(&ledger->total, more);
}

static void add_to_account(struct srg_account *account, const struct srg_tally *more)
{
    static uint64_t last_stamp;
    account->stamp = ++last_stamp;
    srg_tally_add(&account->tally, more);
}

void srg_ledger_add(struct srg_ledger *ledger, const struct srg_tally *more)
{
    for (struct srg_interval *interval = ledger->intervals; interval; interval = interval->next)
        add_to_account(&interval->account, more);
    add_to_account(&ledger->total, more);
}

/* Leaves it as it is if that is smaller, or without memory. */
static void fold(struct srg_account *account)
{
    struct srg_tally used = account->tally;
    srg_tally_trim(&used);
    size_t count = 0;
    for (size_t i = 0; i < used.bin_count; i++)
        count += used.bins[i] != 0;
    if (2 * count >= account->tally.bin_count)
        return;
    if (count) {
        struct srg_folded_bins *folded = malloc(sizeof *folded + count * sizeof *folded->items);
        if (!(account->folded = folded))
            return;
        *folded = (struct srg_folded_bins){used.first_bin, used.bin_count, 0};
        for (size_t i = 0; i < used.bin_count; i++)
            if (used.bins[i])
                folded->items[folded->count++] = (__typeof__(*folded->items)){i, used.bins[i]};
    }
    free(account->tally.bins);
    account->tally.bins = NULL;
    account->tally.first_bin = account->tally.bin_count = 0;
}

void srg_ledger_fold(struct srg_ledger *ledger)
{
    for (struct srg_interval *interval = ledger->intervals; interval; interval = interval->next)
        fold(&interval->account);
    fold(&ledger->total);
}

void srg_account_clear(struct srg_account *account)
{
    if (!account->stamp)
        return;
    account->stamp = 0;
    free(account->folded);
    account->folded = NULL;
    srg_tally_clear(&account->tally);
}

void srg_ledger_clear(struct srg_ledger *ledger)
{
    for (struct srg_interval *interval = ledger->intervals; interval; interval = interval->next)
        srg_account_clear(&interval->account);
    srg_account_clear(&ledger->total);
}

static void free_bins(struct srg_account *account)
{
    free(account->folded);
    free(account->tally.bins);
}

void srg_ledger_free(struct srg_ledger *ledger)
{
    while (ledger->intervals)
        srg_interval_remove(ledger, ledger->intervals->reader);
    free_bins(&ledger->total);
}

struct srg_interval *srg_interval_new(struct srg_ledger *ledger, const void *reader)
{
    struct srg_interval *interval = calloc(1, sizeof *interval);
    /* Room for every bin seen so far, so that a steady load allocates no more. */
    if (!interval || !srg_tally_reserve(&interval->account.tally, &ledger->total.tally)) {
        free(interval);
        return NULL;
    }
    interval->reader = reader;
    interval->next = ledger->intervals;
    return ledger->intervals = interval;
}

void srg_interval_remove(struct srg_ledger *ledger, const void *reader)
{
    for (struct srg_interval **link = &ledger->intervals; *link; link = &(*link)->next) {
        struct srg_interval *interval = *link;
        if (interval->reader == reader) {
            *link = interval->next;
            free_bins(&interval->account);
            free(interval);
            return;
        }
    }
}

size_t srg_account_bin_count(const struct srg_account *account)
{
    return account->folded ? account->folded->bin_count : account->tally.bin_count;
}

void srg_account_copy(const struct srg_account *account, struct srg_record *record)
{
    struct srg_tally tally = account->tally;
    srg_tally_trim(&tally);
    srg_record_set(record, &tally);
    if (account->folded)
        unfold_into(account->folded, &record->tally);
    record->stamp = account->stamp + 1;
}
