#include "lane/pool.h"

#include <sys/param.h>

#include "lane/words.h"
#include "live/file.h"
#include "os/stack.h"

/* A chunk is an eighth of all before it, within these sizes. */
enum {
    LEAST_CHUNK = 16 << 10,
    MOST_CHUNK = 1 << 20,
};

struct pool_chunk {
    size_t used, room, mapped_so_far;
    _Alignas(64) char pieces[];
};

static const size_t word_counts[] = {8, 64, 128, 256, 64};

static struct pool {
    _Alignas(64) ck_stack_t given;
    struct pool_chunk *chunk;
} all_pools[] = {{.given = SRG_EMPTY_STACK},
                 {.given = SRG_EMPTY_STACK},
                 {.given = SRG_EMPTY_STACK},
                 {.given = SRG_EMPTY_STACK},
                 {.given = SRG_EMPTY_STACK}};

/* False if out of memory. Of the threads that race to replace a chunk, one wins. */
static bool replace_chunk(struct pool *pool, struct pool_chunk *full)
{
    size_t before = full ? full->mapped_so_far : 0;
    size_t size = MIN(roundup(before / 8 + 1, (size_t)LEAST_CHUNK), MOST_CHUNK);
    struct pool_chunk *chunk = srg_live_map(size);
    if (!chunk)
        return false;
    chunk->room = size - sizeof *chunk;
    chunk->mapped_so_far = before + size;
    SRG_HAND_OVER(pool);
    /* Release: pairs with carve. */
    if (!__atomic_compare_exchange_n(&pool->chunk, &full, chunk, false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED))
        srg_live_unmap(chunk, size);
    return true;
}

static void *carve_from_pool(struct pool *pool, size_t size)
{
    for (;;) {
        struct pool_chunk *chunk = __atomic_load_n(&pool->chunk, __ATOMIC_ACQUIRE);
        size_t at = chunk ? __atomic_fetch_add(&chunk->used, size, __ATOMIC_RELAXED) : 0;
        SRG_TAKE_OVER(pool);
        if (chunk && at + size <= chunk->room)
            return &chunk->pieces[at];
        if (!replace_chunk(pool, chunk))
            return NULL;
    }
}

void *srg_pool_take(enum srg_piece size)
{
    ck_stack_entry_t *piece = srg_stack_pop(&all_pools[size].given);
    if (!piece)
        return carve_from_pool(&all_pools[size], word_counts[size] * sizeof(uint64_t));
    srg_zero_words(piece, 1);
    return piece;
}

void srg_pool_give_zeroed(enum srg_piece size, void *piece)
{
    srg_stack_push(&all_pools[size].given, piece);
}

void srg_pool_give(enum srg_piece size, void *piece)
{
    srg_zero_words(piece, word_counts[size]);
    srg_pool_give_zeroed(size, piece);
}

void srg_pool_forget(void)
{
    for (size_t i = 0; i < sizeof all_pools / sizeof *all_pools; i++)
        all_pools[i] = (struct pool){.given = SRG_EMPTY_STACK};
}
