/*
 * The spill of lib/lane/packed.c, whose step names this uses: two avgs that have one journal, their
 * writer, and a reader of the first. There is one writer and the reader stores nothing, so a store
 * buffer would add no behaviour.
 *
 * A sample adds 1 to the count and to each half of the sum, so a word need hold only its count. Any
 * sample may spill, as a large one does. Each -DNO_* takes one part of the protocol out.
 */
#define UPDATES 4
#define FULL 2
#define MARK 128

/* Totals: those that each avg has spilled, then the journal's. */
#define JOURNAL 2
#define NO_TARGET 2
byte count[3], low[3], high[3];

byte word[2];
byte target = NO_TARGET;

byte committed; /* samples of the first avg */
bool moved; /* the writer has, since the reader's attempt began */

inline store(place, value)
{
    d_step { place = value; moved = true }
}

inline commit(value)
{
    d_step { store(word[avg], value); committed = committed + (avg == 0) }
}

inline replay()
{
    if
    :: target != NO_TARGET && word[target] & MARK ->
       store(low[target], low[JOURNAL]); /* S3 */
       store(high[target], high[JOURNAL]);
       store(count[target], count[JOURNAL]); /* S4 */
       store(word[target], 0)                /* S5 */
    :: else
    fi;
    target = NO_TARGET
}

inline spill()
{
    target = avg;
    store(low[JOURNAL], low[avg] + word[avg] + 1); /* S1 */
    store(high[JOURNAL], high[avg] + word[avg] + 1);
    store(count[JOURNAL], count[avg] + word[avg] + 1);
#ifdef NO_COUNT_IN_MARK
    commit(MARK);
#else
    commit(MARK | count[JOURNAL]); /* S2 */
#endif
    replay()
}

bool forked, inherited;

active proctype writer()
{
    byte updates, avg;

    do
    :: updates < UPDATES ->
       atomic { select(avg : 0 .. 1); updates++ }
       {
           if
           :: word[avg] < FULL -> commit(word[avg] + 1)
           :: spill()
           fi
       } unless {
           /* The writer vanishes, and a thread of the child takes over its lane. */
           forked && !inherited -> inherited = true;
#ifndef NO_REPLAY
           replay()
#endif
       }
    :: else -> break
    od
}

active proctype fork()
{
    forked = true
}

active proctype reader()
{
    byte due, first_count, first_word, again, from, got_count, got_low, got_high;

    due = committed;
    do
    :: d_step { moved = false; first_count = count[0] } /* R1 */
       first_word = word[0];                            /* R2 */
#ifndef NO_JOURNAL
       from = (first_word & MARK -> JOURNAL : 0);
#endif
       got_count = count[from]; /* R3 */
       got_low = low[from];
       got_high = high[from];
       again = word[0]; /* R4 */
#ifdef NO_LOOK_FOR_GONE_MARK
       again = (first_word & MARK -> first_word : again);
#endif
#ifdef NO_LOOK_FOR_NEW_MARK
       again = (first_word & MARK -> again : first_word);
#endif
       if
       :: first_word & MARK && again == first_word -> first_word = 0; break
#ifdef NO_COUNT_CHECK
       :: !((first_word | again) & MARK) -> break
#else
       :: !((first_word | again) & MARK) && count[0] == first_count -> break /* R5 */
#endif
       :: else ->
          d_step {
              assert(moved); /* a stalled writer delays nobody */
              first_word = 0; again = 0; from = 0; got_count = 0; got_low = 0; got_high = 0
          }
       fi
    od;
    atomic {
        assert(got_low == got_count && got_high == got_count); /* whole */
        /* None is lost or repeated, so no later reader gets fewer. */
        assert(due <= got_count + first_word && got_count + first_word <= committed)
    }
}
