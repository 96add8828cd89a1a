/* What publishers have collected for one key, for each of its readers. Under the publish lock. */
#ifndef SRG_LEDGER_H
#define SRG_LEDGER_H

#include "snapshot/record.h"

struct srg_account {
    uint64_t stamp; /* 0 while it is empty; no two accounts with other figures have the same */
    struct srg_folded_bins *folded; /* in place of the tally's bins, unless NULL */
    struct srg_tally tally;
};

/* One reader's own account. A reader that has never reset reads the total instead. */
struct srg_interval {
    struct srg_interval *next;
    const void *reader;
    bool in_use;
    bool gauge_zeroed;
    struct srg_account account;
};

/* Zeroed is empty. */
struct srg_ledger {
    struct srg_interval *intervals;
    struct srg_account total;
    struct srg_card *card; /* NULL unless the key is in the live file */
};

/* Makes room for the bins of `more` in every account. It changes no figure. */
bool srg_ledger_reserve(struct srg_ledger *ledger, const struct srg_tally *more);
/* Adds `more` for every reader. Needs that room. */
void srg_ledger_add(struct srg_ledger *ledger, const struct srg_tally *more);
/* Keeps only the bins that are not 0, until the next reserve. It changes no figure. */
void srg_ledger_fold(struct srg_ledger *ledger);
void srg_ledger_clear(struct srg_ledger *ledger);
void srg_ledger_free(struct srg_ledger *ledger);

static inline struct srg_interval *srg_interval_find(const struct srg_ledger *ledger,
                                                     const void *reader)
{
    struct srg_interval *interval = ledger->intervals;
    while (interval && interval->reader != reader)
        interval = interval->next;
    return interval;
}

/* For a reader that has none. NULL if out of memory. */
struct srg_interval *srg_interval_new(struct srg_ledger *ledger, const void *reader);
void srg_interval_remove(struct srg_ledger *ledger, const void *reader);

/* Whether the record has the account's figures already. */
static inline bool srg_account_is_in(const struct srg_account *account,
                                     const struct srg_record *record)
{
    return record->stamp == account->stamp + 1;
}

/* The bins that a record needs for it. */
size_t srg_account_bin_count(const struct srg_account *account);
void srg_account_copy(const struct srg_account *account, struct srg_record *record);
void srg_account_clear(struct srg_account *account);

#endif
