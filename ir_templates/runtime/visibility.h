/*
 * Which of a page's rows a snapshot sees.  Nearly all have hint bits that settle it, and those are
 * read here, with no call.  Every other row, and with it the setting of hint bits, is the server's.
 */
#ifndef SPECJIT_VISIBILITY_H
#define SPECJIT_VISIBILITY_H

#include "ir_templates/server/scans.h"

/*
 * Was it inserted before all that the snapshot is unsure of, and never deleted?  This needs no
 * lock: whoever is deleting it at this moment is too late for the snapshot.
 */
static inline bool
is_settled_and_visible(const HeapTupleHeaderData *tuple, Snapshot snapshot)
{
	uint16 bits = tuple->t_infomask;

	return (bits & HEAP_XMIN_COMMITTED) && (bits & (HEAP_XMAX_INVALID | HEAP_XMAX_LOCK_ONLY)) &&
		   ((bits & HEAP_XMIN_INVALID) ||
			(int32) (HeapTupleHeaderGetRawXmin(tuple) - snapshot->xmin) < 0);
}

/*
 * scan_fetch, for a scan that is at the end of a page.  It leaves the scan on the first visible row
 * of the next that has any, but not necessarily with that row in the slot.
 */
extern bool scan_turn_page(ScanState *node);

#endif
