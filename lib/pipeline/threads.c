#include "pipeline/threads.h"

/* Not inlined, so that a fiber that has changed threads finds the right variable. */
__attribute__((noinline)) uint32_t srg_thread_number(void)
{
    static uint32_t given;
    static _Thread_local uint32_t number;

    if (!number)
        number = __atomic_add_fetch(&given, 1, __ATOMIC_RELAXED);
    return number;
}

void srg_thread_set_add(struct srg_thread_set *set, uint32_t interval, uint32_t thread)
{
    uint64_t wanted = (uint64_t)interval << 32 | thread;

    for (size_t i = 0; i < STATREG_MAX_NODE_THREADS; i++) {
        uint64_t *member = &set->members[(thread + i) % STATREG_MAX_NODE_THREADS];
        uint64_t found = __atomic_load_n(member, __ATOMIC_RELAXED);
        while (found >> 32 < interval)
            if (__atomic_compare_exchange_n(member, &found, wanted, false, __ATOMIC_RELAXED,
                                            __ATOMIC_RELAXED))
                return;
        if (found == wanted || found >> 32 > interval)
            return;
    }
}

size_t srg_thread_set_count(const struct srg_thread_set *set, uint32_t interval)
{
    size_t count = 0;

    for (size_t i = 0; i < STATREG_MAX_NODE_THREADS; i++)
        count += __atomic_load_n(&set->members[i], __ATOMIC_RELAXED) >> 32 == interval;
    return count;
}

bool srg_unfinished_add(struct srg_unfinished *calls, uint32_t interval, uint32_t thread, int n)
{
    uint64_t *word = &calls->stripes[thread % SRG_UNFINISHED_STRIPES].word;
    uint64_t old = __atomic_load_n(word, __ATOMIC_RELAXED);

    while (old >> 32 <= interval) {
        uint32_t count = old >> 32 == interval ? (uint32_t)old : 0;
        if (n < 0 && count == 0)
            return false;
        count += (uint32_t)n;
        if (__atomic_compare_exchange_n(word, &old, (uint64_t)interval << 32 | count, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            break;
    }
    return true;
}

uint64_t srg_unfinished_count(const struct srg_unfinished *calls, uint32_t interval)
{
    uint64_t count = 0;

    for (size_t i = 0; i < SRG_UNFINISHED_STRIPES; i++) {
        uint64_t word = __atomic_load_n(&calls->stripes[i].word, __ATOMIC_RELAXED);
        count += word >> 32 == interval ? (uint32_t)word : 0;
    }
    return count;
}
