/*
 * Loops over a lane's words. They are volatile, so that no compiler makes them calls of memcpy or
 * memset, which a program's ThreadSanitizer would watch.
 */
#ifndef SRG_WORDS_H
#define SRG_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/tsan.h"

/* Both targets load and store each element of such a vector atomically. */
typedef uint64_t srg_word_pair __attribute__((vector_size(16), aligned(8), may_alias));
typedef uint64_t srg_word __attribute__((may_alias));

/* sums[i] += words[i], while other threads may be storing to the words. */
SRG_READS_LIVE_WORDS static inline void srg_add_words(uint64_t *sums, const uint64_t *words,
                                                      size_t count)
{
    size_t whole = count - count % 4;
    for (size_t i = 0; i < whole; i += 4) {
        *(srg_word_pair *)&sums[i] += *(const volatile srg_word_pair *)&words[i];
        *(srg_word_pair *)&sums[i + 2] += *(const volatile srg_word_pair *)&words[i + 2];
    }
    for (size_t i = whole; i < count; i++)
        sums[i] += *(const volatile uint64_t *)&words[i];
}

static inline void srg_zero_words(void *words, size_t count)
{
    for (size_t i = 0; i < count / 2; i++)
        ((volatile srg_word_pair *)words)[i] = (srg_word_pair){0};
    if (count % 2)
        ((volatile srg_word *)words)[count - 1] = 0;
}

/* Into zeroed words. It stores no 0, and so leaves pages untouched that would stay empty. */
SRG_READS_LIVE_WORDS static inline void srg_copy_words(uint64_t *to, const uint64_t *from,
                                                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t word = *(const volatile uint64_t *)&from[i];
        if (word)
            to[i] = word;
    }
}

#endif
