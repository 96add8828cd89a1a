/*
 * The bank protocol of lib/lane/bank.c, whose step names this uses: one cell, its writer and a
 * publisher, on a machine where the writer's stores wait in a first-in, first-out buffer (x86-TSO).
 * The publisher needs no buffer: the writer reads its stores only after a flip, which drains them.
 *
 * A sample adds 1 to each of a bank's two words. Each -DNO_* takes one part of the protocol out.
 */
#define UPDATES 3
#define PUBLISHES 4
#define BUFFER_SIZE 5 /* a whole update */

/* Addresses. The banks are 1 and 2, so that 0 is no bank. */
#define BUSY 0
#define COUNT(bank) (bank)
#define SUM(bank) (2 + bank)
#define FINISHED 5 /* how many updates the writer has told other threads of */
#define WORDS 6

byte memory[WORDS];
chan buffer = [BUFFER_SIZE] of { byte, byte };
byte pending[WORDS], newest[WORDS]; /* the buffer by address, for the writer's own loads */

byte live = 1, held;
bool fenced; /* SRG_CELL_FENCED, the other half of `live` */
byte merged;

#define LOAD(address) (pending[address] > 0 -> newest[address] : memory[address])

inline store(address, value)
{
    d_step {
        nfull(buffer);
        newest[address] = value;
        pending[address]++;
        buffer ! address, newest[address]
    }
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

/* W1 to W4. A cell that is fenced fails the inlined check whatever its live bank. */
inline enter(is_slow_path)
{
    d_step { bank = (is_slow_path -> live : hint); saw_fenced = is_slow_path && fenced }
#ifndef NO_BUSY
    store(BUSY, bank);
#endif
#ifndef NO_WRITER_FENCE
    !saw_fenced || len(buffer) == 0;
#endif
#ifdef NO_RECHECK
    entered = fenced == saw_fenced
#else
    entered = live == bank && fenced == saw_fenced
#endif
}

active proctype writer()
{
    byte updates, bank, word, hint = 1;
    bool saw_fenced, entered;

    do
    :: updates < UPDATES ->
       if /* statreg_enter_at_hint_ */
#ifdef NO_HINT_CHECK
       :: enter(false)
#else
       :: live == hint && !fenced -> enter(false)
       :: else
#endif
       fi;
       if
       :: entered
       :: else ->
          hint = live; /* srg_cell_of */
          store(BUSY, 0);
          do
          :: !entered -> enter(true) /* srg_cell_enter */
          :: else -> break
          od
       fi;
       word = LOAD(SUM(bank)); /* W5 */
       store(SUM(bank), word + 1);
       word = LOAD(COUNT(bank));
       store(COUNT(bank), word + 1);
       store(BUSY, 0); /* W6 */
       d_step { updates++; bank = 0; word = 0; saw_fenced = false; entered = false }
       store(FINISHED, updates)
    :: else -> break
    od
}

/* Returns once every store that the writer made before the call has reached memory. */
inline drain_writer()
{
    len(buffer) == 0
}

/* P2. The kernel may refuse any call. */
inline fence_writers()
{
    if
    :: true ->
#ifndef NO_MEMBARRIER
       drain_writer()
#endif
    :: true ->
       fenced = true;
#ifndef NO_PAUSE
       drain_writer() /* what STORE_DRAIN_NS is assumed to do */
#endif
    fi
}

/* P3 and P4. Spinning on `busy` is the same as looking at it later. */
inline merge_held_bank()
{
    if
    :: held && memory[BUSY] != held ->
       count = memory[COUNT(held)];
       assert(memory[SUM(held)] == count); /* not torn */
       memory[COUNT(held)] = 0;
       d_step { memory[SUM(held)] = 0; merged = merged + count; count = 0; held = 0 }
    :: else
    fi
}

inline publish()
{
    due = memory[FINISHED];
    merge_held_bank();
    if
#ifdef NO_HOLD
    :: memory[COUNT(live)] > 0 ->
#else
    :: !held && memory[COUNT(live)] > 0 ->
#endif
       d_step { held = live; live = 3 - live } /* P1 */
       if
       :: !fenced -> fence_writers()
       :: else
       fi
    :: else
    fi;
    merge_held_bank();

    /* What was held back arrives once the update that held it has finished. */
    assert(due <= stalled_after || merged >= owed);
    if
    :: held -> d_step { owed = due; stalled_after = memory[FINISHED] }
    :: else -> d_step { assert(merged >= due); owed = 0; stalled_after = 0 }
    fi
}

active proctype publisher()
{
    byte publishes, count, due, owed, stalled_after;

    do
    :: publishes < PUBLISHES ->
       publishes++;
       publishes < PUBLISHES || memory[FINISHED] == UPDATES; /* the last one is the audit */
       publish()
    :: else -> break
    od;
    assert(merged == UPDATES) /* none lost, none repeated */
}
