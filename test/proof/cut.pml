/*
 * The cut of lib/lane/cut.c, whose step names this uses: one cell, its writer and a publisher, on a
 * machine where the writer's stores wait in a first-in, first-out buffer (x86-TSO). The publisher
 * needs no buffer: each of its stores is a swap, or has a fence after it.
 *
 * Each sample is another power of 2, so a sum tells which samples it holds, and what their extremes
 * must be. Each -DNO_* takes one part of the protocol out.
 */
#define UPDATES 3
#define PUBLISHES 4
#define SAMPLE (begun == 1 -> 2 : (begun == 2 -> 4 : 1))
#define ALL_SAMPLES 7
#define NO_SAMPLE 8 /* the min of an empty cell, whose max is 0 */
#define LEAST(sum) (sum & 1 -> 1 : (sum & 2 -> 2 : (sum & 4 -> 4 : NO_SAMPLE)))
#define MOST(sum) (sum & 4 -> 4 : (sum & 2 -> 2 : sum))

/* Addresses. */
#define BUSY 0
#define STATE 1
#define FINISHED 2 /* the samples that the writer has told other threads of */
#define CELL 3
#define PARCEL 6
#define WORDS 9
#define SUM(figures) (figures)
#define MIN(figures) (figures + 1)
#define MAX(figures) (figures + 2)

/* In a state. */
#define FAST 1
#define LIVE 2
#define WANTED 4
#define COPYING 8
#define HAS_PARCEL 16

/* A mark is the number of its update, from 1. One that is RENEWING is as good as 0. */
#define RENEWING 0

#define BUFFER_SIZE 6 /* a whole inlined update */

byte memory[WORDS];
chan buffer = [BUFFER_SIZE] of { byte, byte };
byte pending[WORDS], newest[WORDS]; /* the buffer by address, for the writer's own loads */

bool writers_fence;

/* For the assertions alone. */
byte taken, begun, begun_before_wanted;
bool parcel_reused;

#define LOAD(address) (pending[address] > 0 -> newest[address] : memory[address])
#define DRAINED (len(buffer) == 0)

#define store(address, value) \
    d_step { \
        nfull(buffer); \
        newest[address] = value; \
        pending[address]++; \
        buffer ! address, newest[address] \
    }

active proctype processor()
{
    byte address, value;
end:
    do
    :: d_step {
           buffer ? address, value;
           memory[address] = value;
           pending[address]--;
           newest[address] = (pending[address] > 0 -> newest[address] : 0);
           address = 0;
           value = 0
       }
    od
}

inline mark()
{
#ifdef NO_BUSY
    skip
#else
    store(BUSY, begun)
#endif
}

#define swap_state(from, to) \
    d_step { \
        DRAINED; \
        swapped = memory[STATE] == (from); \
        memory[STATE] = (swapped -> to : memory[STATE]) \
    }

/* R1 to R3. */
inline hand_over()
{
#ifdef NO_COPYING
#define WHILE_COPYING (HAS_PARCEL | WANTED)
#else
#define WHILE_COPYING (HAS_PARCEL | COPYING)
#endif
    swap_state(HAS_PARCEL | WANTED, WHILE_COPYING);
    if
    :: swapped ->
       store(SUM(PARCEL), LOAD(SUM(CELL)));
       store(MIN(PARCEL), LOAD(MIN(CELL)));
       store(MAX(PARCEL), LOAD(MAX(CELL)));
       assert(!parcel_reused);
#ifdef NO_SECOND_SWAP
       store(STATE, HAS_PARCEL)
#else
       swap_state(WHILE_COPYING, HAS_PARCEL)
#endif
    :: else
    fi
}

inline renew()
{
    store(BUSY, RENEWING);
    if
    :: state & WANTED -> hand_over()
    :: else
    fi;
    store(SUM(CELL), 0); /* R4 */
#ifdef NO_FRESH_EXTREMES
    store(MIN(CELL), (begun == 1 -> NO_SAMPLE : LOAD(MIN(CELL))));
#else
    store(MIN(CELL), NO_SAMPLE);
#endif
    store(MAX(CELL), 0);
#ifndef NO_MARK_BEFORE_LIVE
    mark();
#endif
    fenced = writers_fence;
    d_step { DRAINED; memory[STATE] = memory[STATE] | LIVE | (inlined && !fenced -> FAST : 0) }
}

/* srg_cell_enter. */
inline enter()
{
    state = LOAD(STATE); /* W1 */
    if
    :: state & LIVE ->
#ifdef NO_MARK_FIRST
       fenced = writers_fence;
       mark();
#else
       mark(); /* W2 */
       fenced = writers_fence;
#endif
#ifndef NO_WRITER_FENCE
       !fenced || DRAINED; /* W3 */
#endif
       state = LOAD(STATE) /* W4 */
    :: else
    fi;
    if
    :: !(state & LIVE) -> renew()
    :: else
    fi
}

active proctype writer()
{
    byte state;
    bool inlined, fenced, swapped;

    if
    :: inlined = false
    :: inlined = true
    fi;
    do
    :: begun < UPDATES ->
       begun++;
       if /* statreg_enter_ */
#ifdef NO_FIRST_LOOK
       :: inlined ->
#else
       :: LOAD(STATE) & FAST ->
#endif
          mark();
#ifndef NO_SECOND_LOOK
          if
          :: LOAD(STATE) & FAST
          :: else -> store(BUSY, 0); goto slowly
          fi
#endif
       :: else ->
slowly:   enter()
       fi;
       atomic { state = 0; fenced = false; swapped = false }
       store(SUM(CELL), LOAD(SUM(CELL)) + SAMPLE); /* W5 */
       if
       :: SAMPLE < LOAD(MIN(CELL)) -> store(MIN(CELL), SAMPLE)
       :: else
       fi;
       if
       :: SAMPLE > LOAD(MAX(CELL)) -> store(MAX(CELL), SAMPLE)
       :: else
       fi;
       store(BUSY, 0); /* W6 */
       store(FINISHED, LOAD(FINISHED) | SAMPLE)
    :: else -> break
    od
}

/* What srg_await_stores is assumed to do. */
inline sleep()
{
#ifdef NO_SLEEP
    skip
#else
    DRAINED
#endif
}

/* P2. The kernel may refuse any call. */
inline fence_writers()
{
    if
    :: !writers_fence ->
#ifndef NO_MEMBARRIER
       DRAINED
#endif
    :: !writers_fence -> writers_fence = true; must_sleep = true
#ifndef NO_LATER_SLEEP
    :: writers_fence && was_inlined -> must_sleep = true
#endif
    :: else
    fi
}

#define SOURCE (seen & (WANTED | COPYING) -> CELL : PARCEL)

/* P4 and P5. */
inline take()
{
    sum = memory[SUM(SOURCE)];
    min = memory[MIN(SOURCE)];
    max = memory[MAX(SOURCE)];
    d_step {
        if
#ifdef NO_PUBLISHER_SWAP
        :: true ->
#else
        :: memory[STATE] == seen ->
#endif
           memory[STATE] = seen & (LIVE | FAST);
           parcel_reused = !(seen & COPYING);
           assert(min == LEAST(sum) && max == MOST(sum)); /* whole, with their own extremes */
           assert(!(taken & sum));                        /* none repeated */
           taken = taken | sum;
           begun_before_wanted = 0;
           done = true
        :: else
        fi;
        seen = 0; sum = 0; min = 0; max = 0
    }
}

inline want()
{
    was_inlined = seen & FAST;
#ifndef NO_PARCEL_FIRST
    if
    :: seen & HAS_PARCEL -> take()
    :: else
    fi;
#endif
    d_step { /* P1 */
        memory[STATE] = HAS_PARCEL | WANTED;
        begun_before_wanted = begun;
        parcel_reused = false;
        seen = 0; done = false;
        memory[SUM(PARCEL)] = 0; memory[MIN(PARCEL)] = 0; memory[MAX(PARCEL)] = 0
    }
}

inline take_unless_stalled()
{
    busy = memory[BUSY]; /* P3 */
    do
    :: !done ->
       seen = memory[STATE];
       if
       :: !(seen & HAS_PARCEL) -> done = true
       :: seen & WANTED && busy ->
          if
          :: busy = memory[BUSY]
          :: assert(busy <= begun_before_wanted); held_back = true; done = true
          fi
       :: else -> take()
       fi
    :: else -> break
    od
}

inline publish()
{
    due = memory[FINISHED];
    do
    :: seen = memory[STATE];
       if
       :: seen & LIVE -> want()
       :: seen == 0 -> break
       :: else
       fi;
       fence_writers();
       if
       :: must_sleep -> sleep(); atomic { must_sleep = false; was_inlined = false }
       :: else -> take_unless_stalled(); break
       fi
    od;
    atomic {
        assert(held_back || (taken & due) == due); /* none late */
        assert(!held_back || due != ALL_SAMPLES);  /* only a writer in mid-update holds any back */
        due = 0; seen = 0; busy = 0; was_inlined = false; held_back = false; done = false
    }
}

active proctype publisher()
{
    byte publishes, due, seen, busy, sum, min, max;
    bool was_inlined, must_sleep, held_back, done;

    do
    :: !writers_fence -> writers_fence = true; sleep() /* refused in another registry's publish */
    :: publishes < PUBLISHES ->
       publishes++;
       publishes < PUBLISHES || memory[FINISHED] == ALL_SAMPLES; /* the last one is the audit */
       publish()
    :: publishes == PUBLISHES -> break
    od;
    assert(taken == ALL_SAMPLES) /* none lost */
}
