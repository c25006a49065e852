/* Reaching the tuples of a pinned heap page. */
#ifndef SPECJIT_PAGE_H
#define SPECJIT_PAGE_H

#include "ir_templates/frame.h"

#include "storage/bufpage.h"

INLINE const ItemIdData *
page_item(const PageRows *rows, int row)
{
	return &rows->items[(size_t) rows->offsets[row] - 1];
}

#endif
