/*
 * Only its owner replaces an array, with a longer copy. A publisher writes to cells, and must not
 * do so behind the copy. So the owner marks the array GROWING before it copies, and commits with a
 * compare-and-swap that fails if a publisher has pinned the array since. Neither waits: the owner
 * uses a stray, and tries again later.
 */
#include "lane/array.h"

#include <sys/param.h>

#include "lane/pool.h"
#include "lane/words.h"
#include "live/file.h"
#include "os/stack.h"

enum {
    GROWING = 1,
    PINNED = 2,
};

enum {
    FIRST_LIMIT = 2048,
    /* By then the slow path has cost about as much as the longer array will. */
    STRAY_UPDATES_PER_WORD = 4,
};

struct array {
    ck_stack_entry_t outgrown;
    struct srg_words *owner;
    size_t next_limit; /* the strays below this were copied with it */
    uint64_t padding;
    uint64_t old_squares[2], busy, limit;
    uint64_t words[];
};

static size_t visitors;
static SRG_STACK(outgrown_arrays);

static struct array *header_of(uint64_t *words)
{
    return (struct array *)words - 1;
}

static struct array *new_array(struct srg_words *owner, size_t limit)
{
    struct array *array = srg_live_map(sizeof *array + limit * sizeof(uint64_t));
    if (array) {
        array->owner = owner;
        array->limit = limit;
    }
    return array;
}

static void free_array(struct array *array)
{
    for (size_t position = array->limit; position < array->next_limit; position += SRG_BLOCK_SIZE) {
        uint64_t *stray =
            srg_stray_word(__atomic_load_n(&array->owner->strays, __ATOMIC_ACQUIRE), position);
        if (stray)
            srg_pool_give(SRG_256_WORDS, stray); /* nobody follows its branch again */
    }
    srg_live_unmap(array, sizeof *array + array->limit * sizeof(uint64_t));
}

/* A visitor counts itself before it loads an array, so one that is not counted loads the new one.
 */
static void free_outgrown(void)
{
    if (!ck_pr_load_ptr(&outgrown_arrays.head))
        return;
    ck_stack_entry_t *entry = srg_stack_pop_all(&outgrown_arrays), *next;
    bool unseen = __atomic_fetch_add(&visitors, 0, __ATOMIC_SEQ_CST) == 0;
    for (; entry; entry = next) {
        next = entry->next;
        if (unseen)
            free_array((struct array *)entry);
        else
            srg_stack_push(&outgrown_arrays, entry);
    }
}

void srg_words_visit(void)
{
    __atomic_fetch_add(&visitors, 1, __ATOMIC_SEQ_CST);
}

void srg_words_end_visit(void)
{
    /* Release: this visitor's reads precede the free. */
    if (__atomic_sub_fetch(&visitors, 1, __ATOMIC_RELEASE) == 0)
        free_outgrown();
}

void srg_words_after_fork(void)
{
    visitors = 0;
    if (srg_live)
        outgrown_arrays.head = NULL;
}

void srg_words_pin(struct srg_words *words)
{
    uintptr_t array = __atomic_load_n(&words->array, __ATOMIC_RELAXED);
    /* Acquire: pairs with the commit in grow. */
    while (!__atomic_compare_exchange_n(&words->array, &array,
                                        (array & ~(uintptr_t)GROWING) | PINNED, true,
                                        __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        continue;
}

void srg_words_unpin(struct srg_words *words)
{
    /* Release: pairs with the first compare-and-swap in grow. */
    __atomic_store_n(&words->array, (uintptr_t)srg_words_array(words), __ATOMIC_RELEASE);
}

bool srg_words_init(struct srg_words *words)
{
    struct array *array = new_array(words, FIRST_LIMIT);
    words->array = array ? (uintptr_t)array->words : 0;
    return array;
}

/* Doubles, but stops at the positions that exist if that still grows the array by half. */
static size_t next_limit(size_t limit, size_t position)
{
    size_t doubled = FIRST_LIMIT;
    while (doubled <= position)
        doubled *= 2;
    size_t enough = MAX(MAX(srg_positions_end(), position + 1), limit + limit / 2);
    return MIN(doubled, roundup(enough, (size_t)SRG_BLOCK_SIZE));
}

/* A lane never leaves the live file, where its counts would vanish. */
static struct array *longer_array(struct srg_words *words, const struct srg_window *old,
                                  size_t position)
{
    struct array *array = words->unused ? header_of(words->unused) : NULL;
    words->unused = NULL;
    if (array && array->limit > position) {
        for (size_t i = 0; i < array->limit; i++)
            if (array->words[i])
                array->words[i] = 0;
        return array;
    }
    if (array)
        free_array(array);
    array = new_array(words, next_limit(old->limit, position));
    if (array && srg_live_holds(old->array) && !srg_live_holds(array)) {
        free_array(array);
        return NULL;
    }
    return array;
}

static bool grow_words(struct srg_words *words, size_t position)
{
    const struct srg_window old = srg_window_of(words);
    uintptr_t mark = (uintptr_t)old.array | GROWING;
    uintptr_t found = __atomic_load_n(&words->array, __ATOMIC_RELAXED);
    words->stray_updates = 0;
    if (found & PINNED || !__atomic_compare_exchange_n(&words->array, &found, mark, false,
                                                       __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        return false;
    struct array *grown = longer_array(words, &old, position);
    if (!grown)
        return false;

    size_t absorbed = 0;
    for (size_t at = 0; at < grown->limit; at += SRG_BLOCK_SIZE) {
        const uint64_t *block = srg_window_word(&old, at);
        if (block)
            srg_copy_words(&grown->words[at], block, SRG_BLOCK_SIZE);
        absorbed += block && at >= old.limit;
    }
    /* Sequentially consistent: see free_outgrown. It also releases the copy. */
    if (!__atomic_compare_exchange_n(&words->array, &mark, (uintptr_t)grown->words, false,
                                     __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
        words->unused = grown->words;
        return false;
    }
    words->stray_count -= absorbed;
    header_of(old.array)->next_limit = grown->limit;
    srg_stack_push(&outgrown_arrays, &header_of(old.array)->outgrown);
    free_outgrown();
    return true;
}

static void *branch_at(void **branch)
{
    /* Release: pairs with srg_stray_word. */
    if (!*branch)
        __atomic_store_n(branch, srg_pool_take(SRG_256_WORDS), __ATOMIC_RELEASE);
    return *branch;
}

static uint64_t *new_stray(struct srg_words *words, size_t position)
{
    struct srg_stray_tree *tree = branch_at((void **)&words->strays);
    for (int shift = 24; tree && shift; shift -= 8)
        tree = branch_at(&tree->branches[(uint8_t)(position >> shift)]);
    words->stray_count += tree != NULL;
    return srg_stray_word(words->strays, position);
}

uint64_t *srg_words_reach(struct srg_words *words, size_t position)
{
    const struct srg_window window = srg_window_of(words);
    if (position < window.limit)
        return &window.array[position];
    uint64_t *stray = srg_stray_word(window.strays, position);
    bool pays = stray ? ++words->stray_updates > STRAY_UPDATES_PER_WORD * position
                      : position < 2 * (window.limit + words->stray_count * SRG_BLOCK_SIZE);
    if (pays && grow_words(words, position))
        return &srg_words_array(words)[position];
    return stray ? stray : new_stray(words, position);
}
