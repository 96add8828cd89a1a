/*
 * The growth of lib/lane/array.c: an owner that adds to a counter and replaces its array, a publisher
 * that pins the array to write to a cell, and a probe that only reads. Every step on the array's
 * address and on the visitors is a swap or sequentially consistent, so no store buffer is modelled.
 *
 * Each -DNO_* takes one part of the protocol out.
 */
#define ATTEMPTS 2 /* to grow */
#define PUBLISHES 2
#define ARRAYS 3

/* The address of the array is its number, with these flags. */
#define GROWING 4
#define PINNED 8
#define NUMBER(address) ((address) % 4)

byte array;
byte mapped = 1, outgrown; /* sets of arrays, a bit for each */
byte counter[ARRAYS];      /* the owner's to write */
byte cell[ARRAYS];         /* the publisher's to write */
byte visitors;
byte finished; /* adds to the counter */

#define MAPPED(number) assert(mapped & 1 << (number))

inline free_outgrown()
{
#ifdef NO_POP_FIRST
    unseen = visitors == 0;
    d_step { popped = outgrown; outgrown = 0 }
#else
    d_step { popped = outgrown; outgrown = 0 }
    unseen = visitors == 0;
#endif
    d_step {
        mapped = (unseen -> mapped & ~popped : mapped);
        outgrown = (unseen -> outgrown : outgrown | popped);
        popped = 0; unseen = false
    }
}

inline visit()
{
#ifdef NO_VISIT
    skip
#else
    visitors++
#endif
}

inline end_visit()
{
#ifndef NO_VISIT
    visitors--;
#endif
    free_outgrown()
}

inline read_counter()
{
    due = (finished > due -> finished : due);
    window = NUMBER(array);
    d_step { MAPPED(window); assert(counter[window] >= due); due = counter[window] }
}

active proctype owner()
{
    byte own, grown, popped;
    bool marked, unseen;

    do
    :: grown < ATTEMPTS ->
       d_step { MAPPED(own); counter[own]++; finished++; grown++ }
       d_step {
#ifdef NO_PIN_CHECK
           marked = true;
#else
           marked = !(array & PINNED);
#endif
           array = (marked -> own | GROWING : array)
       }
       if
       :: marked ->
          mapped = mapped | 1 << grown;
          counter[grown] = counter[own];
          cell[grown] = cell[own];
          atomic {
              if
#if defined(NO_COMMIT_SWAP)
              :: true ->
#elif defined(NO_GROWING)
              :: !(array & PINNED) ->
#else
              :: array == (own | GROWING) ->
#endif
                 array = grown
              :: else -> marked = false; mapped = mapped & ~(1 << grown)
              fi
          }
       :: else
       fi;
       if
       :: marked ->
          d_step { outgrown = outgrown | 1 << own; own = grown }
          free_outgrown()
       :: else
       fi
    :: else -> break
    od
}

active proctype publisher()
{
    byte publishes, due, window, popped;
    bool unseen;

    do
    :: publishes < PUBLISHES ->
       visit();
#ifndef NO_PIN
       array = NUMBER(array) | PINNED;
#endif
       read_counter();
       d_step { MAPPED(window); assert(cell[window] == publishes) } /* no write was left behind */
       publishes++;
       d_step { MAPPED(window); cell[window] = publishes }
#ifndef NO_PIN
       window = NUMBER(array);
       array = window;
#endif
       end_visit()
    :: else -> break
    od
}

active proctype probe()
{
    byte due, window, popped;
    bool unseen;

    visit();
    read_counter();
    end_visit()
}
