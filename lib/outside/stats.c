/*
 * A snapshot of another process. A first reading builds it card by card, and leaves a plan. While
 * no key has come or gone, later readings follow the plan, and sum counters a block at a time.
 */
#include <statreg/combine.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/error.h"
#include "live/card.h"
#include "os/clock.h"
#include "os/growing_file.h"
#include "outside/cards.h"
#include "outside/process.h"
#include "outside/runs.h"
#include "snapshot/snapshot.h"

enum {
    POUR_ATTEMPTS = 4
};

/* One stat, in the order in which it was found. */
struct step {
    const struct srg_card *card;
    struct srg_key *key;
    uint32_t index;    /* in the snapshot's values or records */
    uint32_t position; /* a counter's, or 0 */
    uint64_t base;     /* what a counter's card adds */
    const struct srg_live_block *block;
    bool is_callback;
    struct srg_record *age; /* a callback gauge's, in the plan's figures */
};

/* Counters apart from the rest, in as few bytes as will do. */
struct counter_step {
    uint32_t index, position;
    uint64_t base;
};

struct srg_plan {
    uint64_t key_changes, mappings_lost;
    int64_t time_ns;
    bool usable;
    statreg_snapshot figures; /* of the latest reading */
    struct step *steps;
    size_t count, room, counter_count; /* the counters come first, by position */
    struct counter_step *counters;
    struct srg_recent_options recent;
    struct srg_process_reading process;
    struct srg_card_figures where;
};

static void forget_steps(struct srg_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        srg_key_drop(plan->steps[i].key);
    free(plan->counters);
    plan->counters = NULL;
    plan->count = 0;
    plan->usable = false;
}

static void free_plan(struct srg_plan *plan)
{
    forget_steps(plan);
    free(plan->steps);
    srg_snapshot_clear(&plan->figures);
    srg_recent_options_free(&plan->recent);
    free(plan);
}

static struct srg_record *record_at(const statreg_snapshot *snapshot, size_t index,
                                    enum statreg_kind kind)
{
    return index != SIZE_MAX && snapshot->catalog->keys[index]->kind == kind
               ? &snapshot->records[snapshot->catalog->indexes[index]]
               : NULL;
}

static int add_gauge(statreg_builder *builder, const char *name, struct statreg_options options,
                     double value)
{
    int error = statreg_builder_add(
        builder, &(struct statreg_stat){
                     .name = name, .kind = STATREG_REAL_GAUGE, .options = &options, .real = value});
    return error == -ENOMEM ? error : 0;
}

static const char age_name[] = "statreg/live/age_seconds";

static struct statreg_options age_options(const struct statreg_label *label)
{
    return (struct statreg_options){.help = "Time since a callback gauge was last called",
                                    .unit = "seconds",
                                    .labels = label,
                                    .label_count = 1};
}

static double age_of(int64_t called_ns)
{
    return (double)(MAX(srg_wall_ns(), called_ns) - called_ns) / 1e9;
}

static int add_age(statreg_builder *builder, const char *key, int64_t called_ns)
{
    return add_gauge(builder, age_name, age_options(&(struct statreg_label){"key", key}),
                     age_of(called_ns));
}

/* NULL if it has none, as when the key is too long for a label. */
static struct srg_record *find_age(const statreg_snapshot *figures, const char *key)
{
    const struct statreg_label label = {"key", key};
    const struct statreg_options options = age_options(&label);
    struct srg_spelling spelling;
    if (srg_spell(&spelling, STATREG_REAL_GAUGE, age_name, &options) != 0)
        return NULL;
    size_t index = srg_catalog_search(figures->catalog, spelling.text, strlen(spelling.text));
    srg_spelling_free(&spelling);
    return record_at(figures, index, STATREG_REAL_GAUGE);
}

/* A key that has just moved to another card may be met twice, and a retired one may collide. */
static int add_card(statreg_live *live, statreg_builder *builder, const struct srg_card *card)
{
    struct srg_plan *plan = live->plan;
    struct srg_card_reading reading = {.where = &plan->where};
    struct statreg_stat stat;
    int error = srg_read_card(live, card, &plan->recent, &reading);
    if (error || !reading.present)
        return error;
    if (reading.called_ns < 0 ||
        (error = srg_describe_reading(live, &reading, reading.key, &stat)) ||
        (error = statreg_builder_add(builder, &stat)) ||
        (reading.called_ns && !srg_process_replaces(&plan->process, reading.key) &&
         (error = add_age(builder, stat.key, reading.called_ns))) ||
        (!srg_grow(&plan->steps, &plan->room, plan->count + 1, sizeof *plan->steps) &&
         (error = srg_no_memory()))) {
        srg_key_drop(reading.key);
        return error == -EEXIST ? 0 : error;
    }
    bool is_counter = reading.key->kind == STATREG_COUNTER;
    plan->steps[plan->count++] = (struct step){card,
                                               reading.key,
                                               0,
                                               is_counter ? plan->where.position : 0,
                                               plan->where.sum[0],
                                               plan->where.block,
                                               reading.called_ns != 0,
                                               NULL};
    return 0;
}

static int by_position(const void *a, const void *b)
{
    uint32_t first = ((const struct step *)a)->position - 1;
    uint32_t second = ((const struct step *)b)->position - 1;
    return (first > second) - (first < second);
}

/* A retired key's figures stay as they are, so a counter without a position needs no step. */
static void finish_plan(struct srg_plan *plan)
{
    const struct srg_catalog *catalog = plan->figures.catalog;
    if (plan->count)
        qsort(plan->steps, plan->count, sizeof *plan->steps, by_position);
    if (!(plan->counters = malloc((plan->count + 1) * sizeof *plan->counters)))
        return;
    plan->counter_count = 0;
    for (size_t i = 0; i < plan->count; i++) {
        struct step *step = &plan->steps[i];
        step->index =
            catalog->indexes[srg_catalog_search(catalog, step->key->text, step->key->length)];
        if (step->is_callback)
            step->age = find_age(&plan->figures, step->key->text);
        if (step->position)
            plan->counters[plan->counter_count++] =
                (struct counter_step){step->index, step->position, step->base};
    }
    plan->usable = true;
}

static bool seems_retired(statreg_live *live, const struct srg_card *card)
{
    const struct srg_card_figures *figures = SRG_FOLLOW(live, card->figures);
    live->damaged = false; /* the card's own reading judges that */
    return figures && SRG_LOAD(*(const uint8_t *)&figures->retired);
}

static int read_afresh(statreg_live *live)
{
    struct srg_plan *plan = live->plan;
    forget_steps(plan);
    plan->mappings_lost = live->mappings_lost;
    live->described = 0;
    plan->key_changes = SRG_LOAD(live->header->key_changes);
    srg_source_chain(live, &live->cards, SRG_LOAD(live->header->cards.next),
                     sizeof(struct srg_card), 0);
    if (live->damaged || live->out_of_memory)
        return -EBADMSG;
    statreg_builder *builder = statreg_builder_new();
    int error = builder ? 0 : -ENOMEM;
    bool plannable = !SRG_LOAD(live->header->incomplete);
    if (!error && !plannable)
        error = add_gauge(builder, "statreg/live/incomplete",
                          (struct statreg_options){.help = "Live files that ran out of space"}, 1);

    /* Retired cards wait at the front of the list, so that they give way in a collision. */
    size_t waiting = 0;
    for (size_t i = 0; !error && i < live->cards.count; i++) {
        if (seems_retired(live, live->cards.items[i]))
            live->cards.items[waiting++] = live->cards.items[i];
        else
            error = add_card(live, builder, live->cards.items[i]);
    }
    for (size_t i = 0; !error && i < waiting; i++)
        error = add_card(live, builder, live->cards.items[i]);
    if (!error)
        error = srg_add_process_keys(&plan->process, builder);
    if (!error && !(error = statreg_builder_finish(builder, &plan->figures)) && plannable &&
        SRG_LOAD(live->header->key_changes) == plan->key_changes)
        finish_plan(plan);
    statreg_builder_free(builder);
    return error;
}

/* Figures that move between two cards during a reading are met twice, or not at all. */
static int read_between_pours(statreg_live *live)
{
    for (int attempt = 1;; attempt++) {
        uint64_t pours = SRG_LOAD(live->header->pours);
        int error = read_afresh(live);
        if (error || SRG_LOAD(live->header->pours) == pours || attempt == POUR_ATTEMPTS)
            return error;
    }
}

static bool follow_counters(statreg_live *live)
{
    const struct srg_plan *plan = live->plan;
    uint64_t *sums = live->scratch->key_bins;
    for (size_t i = 0; i < plan->counter_count;) {
        uint32_t first = plan->counters[i].position / SRG_BLOCK_SIZE * SRG_BLOCK_SIZE;
        memset(sums, 0, SRG_BLOCK_SIZE * sizeof *sums);
        if (!srg_add_counters(live, plan->steps[i].block, first, SRG_BLOCK_SIZE, sums))
            return false;
        for (const struct counter_step *step;
             i < plan->counter_count &&
             (step = &plan->counters[i])->position - first < SRG_BLOCK_SIZE;
             i++)
            plan->figures.values[step->index] =
                (int64_t)(step->base + sums[step->position - first]);
    }
    return true;
}

static bool follow_step(statreg_live *live, const struct step *step)
{
    struct srg_card_reading reading = {.where = &live->plan->where};
    struct statreg_stat stat;
    if (step->key->kind == STATREG_COUNTER)
        return true;
    struct srg_record *record = &live->plan->figures.records[step->index];
    if (srg_read_card(live, step->card, NULL, &reading) != 0 || !reading.present ||
        reading.called_ns < 0 || srg_describe_reading(live, &reading, step->key, &stat) != 0 ||
        !srg_record_reserve(record, stat.bin_count))
        return false;
    const struct srg_record found = srg_record_of(&stat);
    srg_record_set(record, &found.tally);
    record->word = found.word;
    if (step->age)
        step->age->word = statreg_real_bits_(age_of(reading.called_ns));
    return true;
}

static bool plan_holds(const statreg_live *live)
{
    ck_pr_fence_load();
    return live->plan->usable && live->plan->mappings_lost == live->mappings_lost &&
           SRG_LOAD(live->header->key_changes) == live->plan->key_changes &&
           !SRG_LOAD(live->header->incomplete);
}

static bool follow_plan(statreg_live *live)
{
    bool followed = plan_holds(live) && follow_counters(live) && !live->damaged;
    live->damaged = false;
    for (size_t i = live->plan->counter_count; followed && i < live->plan->count; i++)
        followed = follow_step(live, &live->plan->steps[i]);
    return followed && plan_holds(live);
}

/*
 * The file has only the scopes that have ended. An open one has run at least as long as those
 * inside it, and counting that keeps the tree whole without a total that falls at a death.
 */
static int cover_children(statreg_snapshot *snapshot)
{
    const struct srg_catalog *catalog = snapshot->catalog;
    if (srg_catalog_search(catalog, SRG_TIMER_ROOT, strlen(SRG_TIMER_ROOT)) == SIZE_MAX)
        return 0;
    __uint128_t *inside = calloc(catalog->record_count + 1, sizeof *inside);
    if (!inside)
        return srg_no_memory();
    /* A path sorts before all that are beneath it. */
    for (size_t i = catalog->count; i-- > 0;) {
        struct srg_record *timer = record_at(snapshot, i, STATREG_TIMER), *parent;
        if (!timer)
            continue;
        timer->tally.sum = MAX(timer->tally.sum, (__int128_t)inside[timer - snapshot->records]);
        const char *path = catalog->keys[i]->text, *slash = strrchr(path, '/');
        if (slash &&
            (parent = record_at(snapshot, srg_catalog_search(catalog, path, (size_t)(slash - path)),
                                STATREG_TIMER)))
            inside[parent - snapshot->records] += (__uint128_t)timer->tally.sum;
    }
    free(inside);
    return 0;
}

/*
 * A dead process's figures are as of the file's last change, as far as the system has noted it, and
 * no older than the reading before.
 */
static struct statreg_snapshot_info info_of(const statreg_live *live)
{
    int64_t start = SRG_LOAD(live->header->start_ns), now = srg_wall_ns();
    struct stat status;
    if (!srg_growing_file_is_held(live->fd) && fstat(live->fd, &status) == 0)
        now = MAX(MAX(start, live->plan->time_ns),
                  (int64_t)((uint64_t)status.st_mtim.tv_sec * 1000000000 +
                            (uint64_t)status.st_mtim.tv_nsec));
    live->plan->time_ns = now;
    return (struct statreg_snapshot_info){
        .time_ns = now, .interval_ns = now > start ? (uint64_t)now - (uint64_t)start : 0};
}

int statreg_live_read(statreg_live *live, statreg_snapshot *out)
{
    int error = out ? srg_source_begin(live) : srg_fail(-EFAULT, "the snapshot is NULL");
    if (error)
        return error;
    live->free_plan = free_plan;
    if ((!live->plan && !(live->plan = calloc(1, sizeof *live->plan))) ||
        (!live->scratch && !(live->scratch = calloc(1, sizeof *live->scratch))))
        return srg_source_end(live, srg_no_memory());
    statreg_snapshot *figures = &live->plan->figures;
    const struct srg_process_reading process = srg_read_process(live);
    live->plan->usable &= process.known == live->plan->process.known;
    live->plan->process = process;
    if (!follow_plan(live))
        error = read_between_pours(live);
    if (live->damaged)
        error = srg_source_damaged(live);
    if (!error && !(error = cover_children(figures))) {
        srg_set_process_figures(&process, figures);
        figures->info = info_of(live);
    }
    if ((error = srg_source_end(live, error)))
        forget_steps(live->plan);
    return error ? error : statreg_snapshot_copy(out, figures);
}
