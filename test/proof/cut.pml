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
#define SAMPLE(update) (update == 0 -> 2 : (update == 1 -> 4 : 1))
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
#define MOVING 8
#define HAS_PARCEL 16

#define BUFFER_SIZE 6 /* a whole inlined update */

byte memory[WORDS];
chan buffer = [BUFFER_SIZE] of { byte, byte };
byte pending[WORDS], newest[WORDS]; /* the buffer by address, for the writer's own loads */

bool writers_fence;
byte taken;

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
    store(BUSY, 1)
#endif
}

inline empty_cell()
{
    store(SUM(CELL), 0);
#ifdef NO_FRESH_EXTREMES
    store(MIN(CELL), (updates == 0 -> NO_SAMPLE : LOAD(MIN(CELL))));
#else
    store(MIN(CELL), NO_SAMPLE);
#endif
    store(MAX(CELL), 0)
}

/* srg_cell_enter: W1 to W3. */
inline enter()
{
#ifdef NO_MARK_FIRST
    fenced = writers_fence;
    mark();
#else
    mark();
    fenced = writers_fence;
#endif
#ifndef NO_WRITER_FENCE
    !fenced || DRAINED;
#endif
    state = LOAD(STATE);
    if
    :: state & WANTED ->
       d_step {
           DRAINED;
#ifndef NO_WRITER_SWAP
           state = memory[STATE];
#endif
#ifdef NO_MOVING
           memory[STATE] = (state & WANTED -> HAS_PARCEL | LIVE : state)
#else
           memory[STATE] = (state & WANTED -> HAS_PARCEL | MOVING : state)
#endif
       }
    :: else
    fi;
    if
    :: state & WANTED ->
       store(SUM(PARCEL), LOAD(SUM(CELL)));
       store(MIN(PARCEL), LOAD(MIN(CELL)));
       store(MAX(PARCEL), LOAD(MAX(CELL)))
    :: else
    fi;
    if
    :: !(state & LIVE) ->
       empty_cell();
       store(STATE, (state & HAS_PARCEL) | LIVE | (inlined && !fenced -> FAST : 0))
    :: else
    fi;
    d_step { state = 0; fenced = false }
}

active proctype writer()
{
    byte updates, state;
    bool inlined, fenced;

    if
    :: inlined = true
    :: inlined = false
    fi;
    do
    :: updates < UPDATES ->
       if
       :: inlined ->
          mark();
          if
          :: LOAD(STATE) & FAST
          :: else -> store(BUSY, 0); enter()
          fi
       :: else -> enter()
       fi;
       store(SUM(CELL), LOAD(SUM(CELL)) + SAMPLE(updates)); /* W4 */
       if
       :: SAMPLE(updates) < LOAD(MIN(CELL)) -> store(MIN(CELL), SAMPLE(updates))
       :: else
       fi;
       if
       :: SAMPLE(updates) > LOAD(MAX(CELL)) -> store(MAX(CELL), SAMPLE(updates))
       :: else
       fi;
       store(BUSY, 0); /* W5 */
       store(FINISHED, LOAD(FINISHED) | SAMPLE(updates));
       updates++
    :: else -> break
    od
}

/* What srg_await_stores is assumed to do. */
inline pause()
{
    DRAINED
}

inline refuse()
{
    writers_fence = true;
#ifndef NO_PAUSE
    pause()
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
    :: !writers_fence -> refuse()
#ifndef NO_LATER_PAUSE
    :: writers_fence && was_inlined -> pause()
#endif
    :: else
    fi
}

/* P4 or P5. If the writer comes first, `seen` is no longer the cell's state. */
inline take()
{
    sum = memory[SUM((seen & LIVE -> PARCEL : CELL))];
    min = memory[MIN((seen & LIVE -> PARCEL : CELL))];
    max = memory[MAX((seen & LIVE -> PARCEL : CELL))];
    d_step {
        if
#ifdef NO_PUBLISHER_SWAP
        :: true ->
#else
        :: memory[STATE] == seen ->
#endif
           memory[STATE] = seen & (LIVE | FAST);
           assert(min == LEAST(sum) && max == MOST(sum)); /* whole, with their own extremes */
           assert(!(taken & sum));                        /* none repeated */
           taken = taken | sum
        :: else
        fi;
        sum = 0; min = 0; max = 0
    }
}

inline publish()
{
    due = memory[FINISHED];
    seen = memory[STATE];
    if
    :: seen & LIVE ->
#ifndef NO_PARCEL_FIRST
       if
       :: seen & HAS_PARCEL -> take()
       :: else
       fi;
#endif
       d_step { /* P1 */
           memory[STATE] = HAS_PARCEL | WANTED;
           memory[SUM(PARCEL)] = 0; memory[MIN(PARCEL)] = NO_SAMPLE; memory[MAX(PARCEL)] = 0;
           was_inlined = seen & FAST
       }
    :: else
    fi;

    if
    :: seen ->
       fence_writers();
       busy = memory[BUSY]; /* P3 */
       do
       :: seen = memory[STATE];
          if
          :: !(seen & HAS_PARCEL) -> break
          :: seen & MOVING || (seen & WANTED && busy) ->
             if
             :: busy = memory[BUSY]
             :: held_back = true; break
             fi
          :: else -> take()
          fi
       od
    :: else
    fi;

    atomic {
        assert(held_back || (taken & due) == due); /* none late */
        assert(!held_back || due != ALL_SAMPLES);  /* only a writer in mid-update holds any back */
        due = 0; seen = 0; busy = false; was_inlined = false; held_back = false
    }
}

active proctype publisher()
{
    byte publishes, due, seen, sum, min, max;
    bool busy, was_inlined, held_back;

    do
    :: !writers_fence -> refuse() /* in a batch of other cells */
    :: publishes < PUBLISHES ->
       publishes++;
       publishes < PUBLISHES || memory[FINISHED] == ALL_SAMPLES; /* the last one is the audit */
       publish()
    :: publishes == PUBLISHES -> break
    od;
    assert(taken == ALL_SAMPLES) /* none lost */
}
