#ifndef SPECJIT_PAGE_H
#define SPECJIT_PAGE_H

#include "frame.h"

#include "storage/bufpage.h"
#include "utils/memutils.h"

/* An expanded value is a child context, and making one does not mark its parent as used. */
INLINE void
reset_if_used(MemoryContext context)
{
	if (unlikely(!context->isReset || context->firstchild != NULL))
		MemoryContextReset(context);
}

INLINE const ItemIdData *
page_item(const PageRows *rows, int row)
{
	return &((const PageHeaderData *) rows->page)->pd_linp[(size_t) rows->offsets[row] - 1];
}

#endif
