#include "snapshot/key.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/references.h"
#include "base/text.h"
#include "snapshot/kinds.h"

_Static_assert(STATREG_MAX_KEY <= UINT16_MAX, "a key holds its length");

struct srg_key *srg_key_new(const struct srg_spelling *spelling, struct srg_recent_options *recent)
{
    struct srg_key *key =
        calloc(1, MAX(sizeof *key, offsetof(struct srg_key, text) + spelling->length + 1));
    if (!key)
        return NULL;
    key->references = 1;
    key->length = (uint16_t)spelling->length;
    key->kind = srg_kinds[spelling->kind].stored_as & 0xfU;
    key->declared_kind = spelling->kind & 0xfU;
    memcpy(key->text, spelling->text, spelling->length + 1);
    if (srg_options_empty(&spelling->options) ||
        (key->kept = srg_options_copy_or_reuse(recent, spelling->name, &spelling->options)))
        return key;
    free(key);
    return NULL;
}

void srg_key_drop(struct srg_key *key)
{
    if (srg_drop_reference(&key->references)) {
        srg_options_drop(key->kept);
        free(key);
    }
}

int srg_key_check_match(const struct srg_key *key, const struct srg_kept_options *kept,
                        const struct statreg_stat *stat)
{
    const struct statreg_options *ours = srg_options_in(kept), *theirs = stat->options;
    if (key->declared_kind != stat->kind)
        return SRG_FAIL_WITH(-EPROTOTYPE, "'%.120s' is of two kinds, %s and %s", key->text,
                             statreg_kind_name(key->declared_kind), statreg_kind_name(stat->kind));
    if (ours->label_count != theirs->label_count ||
        (ours->label_count && strcmp(kept->name, stat->name) != 0))
        return SRG_FAIL_WITH(-EEXIST, "'%.120s' is spelt like another key with its labels",
                             key->text);
    if (!srg_same_text(ours->unit, theirs->unit))
        return SRG_FAIL_WITH(-EPROTOTYPE, "'%.120s' has two units, '%.40s' and '%.40s'", key->text,
                             ours->unit ? ours->unit : "", theirs->unit ? theirs->unit : "");
    if (ours->decimals != theirs->decimals)
        return SRG_FAIL_WITH(-EPROTOTYPE, "'%.120s' has %u decimals and %u decimals", key->text,
                             (unsigned)ours->decimals, (unsigned)theirs->decimals);
    if (!srg_same_buckets(theirs, ours))
        return SRG_FAIL_WITH(-EPROTOTYPE, "'%.120s' exists as a histogram with other buckets",
                             key->text);
    if (ours->range != theirs->range)
        return SRG_FAIL_WITH(-EPROTOTYPE, "'%.120s' is a gauge with a range and one without",
                             key->text);
    return 0;
}
