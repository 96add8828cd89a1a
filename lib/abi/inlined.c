/*
 * What programs compile in and no exported function's signature leads to. tools/abi compares this
 * like a library, which makes a change to any of it show.
 */
#include <statreg/statreg.h>

enum statreg_constants {
    COUNT_SHIFT = __builtin_ctzll(STATREG_ONE_),
    BIAS_SHIFT = __builtin_ctzll(STATREG_BIAS_),
    FAST = STATREG_FAST_,
    PAGES = STATREG_PAGES_,
    FIRST_PAGE_ZEROS = STATREG_FIRST_PAGE_ZEROS_,
    LIMIT = STATREG_LIMIT_,
    BUSY = STATREG_BUSY_,
    OLD_SQUARES = STATREG_OLD_SQUARES_,
    SQUARE_SHIFT = STATREG_SQUARE_SHIFT_,
    LOWERING = STATREG_LOWERING_,
    RAISING = STATREG_RAISING_,
    CHAINS = STATREG_CHAINS_,
    HAS_UNITS = STATREG_HAS_UNITS_,
    PAUSED = STATREG_PAUSED_,
    TRACING_SPANS = STATREG_TRACING_SPANS_,
    RESET = STATREG_RESET,
    RESET_GAUGES = STATREG_RESET_GAUGES,
    ALL_EVENTS = STATREG_ALL_EVENTS,
    FIGURE_SIZE = STATREG_FIGURE_SIZE,
};

STATREG_API enum statreg_constants statreg_constants;
STATREG_API struct statreg_gauge_words_ statreg_gauge_words;
STATREG_API struct statreg_timer_ statreg_timer;
