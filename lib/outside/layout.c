/* What version 1 of the live file has where. Moving any of it takes a new version. */
#include "lane/slot.h"
#include "lane/timer.h"
#include "lane/track.h"
#include "live/format.h"
#include "trace/hold.h"
#include "trace/ring.h"

#define FIXED(condition) _Static_assert(condition, "stored live files depend on this")
#define AT(type, member, offset) FIXED(offsetof(struct type, member) == (offset))
#define SIZE(type, size) FIXED(sizeof(struct type) == (size))

AT(srg_live_header, version, 8);
AT(srg_live_header, base, 16);
AT(srg_live_header, extent, 24);
AT(srg_live_header, pid, 32);
AT(srg_live_header, start_ns, 40);
AT(srg_live_header, incomplete, 48);
AT(srg_live_header, key_changes, 56);
AT(srg_live_header, cards, 64);
AT(srg_live_header, lanes, 72);
AT(srg_live_header, rings, 80);
AT(srg_live_header, clock, 88);
AT(srg_live_header, command, 112);
AT(srg_live_header, pours, 176);
AT(srg_live_header, holds, 184);

AT(srg_description, label_count, 4);
AT(srg_description, detail_count, 6);
AT(srg_description, bound_count, 8);
AT(srg_description, kind, 10);
AT(srg_description, range, 11);
SIZE(srg_description, 16);

AT(srg_live_block, extras, 8);
SIZE(srg_live_block, 2056);

AT(srg_card_figures, guard, 8);
AT(srg_card_figures, guard_value, 16);
AT(srg_card_figures, block, 24);
AT(srg_card_figures, position, 32);
AT(srg_card_figures, length, 36);
AT(srg_card_figures, shape, 38);
AT(srg_card_figures, retired, 39);
AT(srg_card_figures, more, 40);
AT(srg_card_figures, first_bin, 72);
AT(srg_card_figures, bin_count, 76);
AT(srg_card_figures, count, 80);
AT(srg_card_figures, sum, 88);
AT(srg_card_figures, min, 104);
AT(srg_card_figures, max, 112);
AT(srg_card_figures, squares, 120);
AT(srg_card_figures, source, 144);
AT(srg_card_figures, bins, 152);

AT(srg_card, sequence, 8);
AT(srg_card, figures, 16);
AT(srg_card, proposed, 24);
AT(srg_card, words, 32);
AT(srg_card, called_ns, 48);

AT(srg_lane, words.array, 8);
AT(srg_lane, words.strays, 16);
AT(srg_lane, journal.totals, 56);
AT(srg_lane, undo.cell, 80);
AT(srg_lane, undo.packed, 88);
AT(srg_lane, undo.squares, 96);
AT(srg_lane, undo.spills, 112);
AT(srg_lane, undo.bin, 160);
AT(srg_lane, undo.bin_word, 168);
AT(srg_lane, undo.plain_count, 176);
AT(srg_lane, timers, 184);
AT(srg_lane, thread_id, 192);
AT(srg_lane, thread_name, 200);

AT(statreg_slot, value, 0);
AT(statreg_slot, begun, 8);
AT(statreg_slot, ended, 16);
AT(statreg_slot, inherited.value, 24);
AT(statreg_slot, inherited.exchanges, 32);
SIZE(statreg_slot, 40);

AT(srg_packed, spilled.count, 8);
AT(srg_packed, spilled.sum_low, 16);
AT(srg_packed, spilled.sum_high, 24);
SIZE(srg_packed, 32);

AT(statreg_cell_, state, 8);
AT(statreg_cell_, min, 16);
AT(statreg_cell_, max, 24);
AT(statreg_cell_, squares, 32);
AT(statreg_cell_, annex, 48);
AT(statreg_cell_, has_spilled, 56);
SIZE(statreg_cell_, 64);

AT(srg_spills, squares, 24);
SIZE(srg_spills, 48);

AT(srg_plain_pages, pages, 8);

AT(srg_parcel, pages, 64);

AT(srg_timer, opened, 64);
AT(srg_timer, source, 80);
AT(srg_timer, sibling, 96);
SIZE(srg_timer, 168);

AT(statreg_node_, parent, 0);
AT(statreg_node_, reserved, 168);
SIZE(statreg_node_, 192);

AT(srg_ring, begun, 8);
AT(srg_ring, finished, 16);
AT(srg_ring, size, 24);
AT(srg_ring, events, 56);

AT(srg_hold, version, 8);
AT(srg_hold, entries.count, 24);
AT(srg_hold, entries.items, 32);
SIZE(srg_entries, 1592);

AT(statreg_event, thread, 4);
AT(statreg_event, time_ns, 8);
AT(statreg_event, duration_ns, 16);
AT(statreg_event, id, 24);
AT(statreg_event, name, 32);
AT(statreg_event, track, 40);
SIZE(statreg_event, 48);

FIXED(STATREG_LIMIT_ == -1);
FIXED(STATREG_BUSY_ == -2);
FIXED(STATREG_OLD_SQUARES_ == -4);
FIXED(STATREG_SQUARE_SHIFT_ == 41);
FIXED(STATREG_PAGES_ == 34);
FIXED(SRG_PAGE_BINS == 64);
FIXED(SRG_PLAIN_PAGES == 59);
FIXED(SRG_BLOCK_SIZE == 256);
FIXED(SRG_LIVE == 2);
FIXED(SRG_WANTED == 4);
FIXED(SRG_COPYING == 8);
FIXED(SRG_STATE_FLAGS == 63);
FIXED(STATREG_LOWERING_ == 2);
FIXED(STATREG_RAISING_ == 4);
FIXED(SRG_FRAME_BEGAN == 1);
FIXED(SRG_FRAME_ID == 2);
FIXED(SRG_ARGUMENT == 15);
FIXED(SRG_MORE_TEXT == 4);
FIXED(SRG_PACKED == 1);
FIXED(SRG_PARTS == 2);
FIXED(SRG_CELL == 3);
FIXED(SRG_BINNED_CELL == 4);
FIXED(SRG_TIMER == 5);
FIXED(STATREG_ONE_ == UINT64_C(1) << 53);
FIXED(STATREG_BIAS_ == UINT64_C(1) << 41);
