/* The orders that B-tree searches and sorts have inline comparisons for. */
#ifndef SPECJIT_ORDER_H
#define SPECJIT_ORDER_H

#include "bytes.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

INLINE int
compare_bytes(Bytes a, Bytes b)
{
	size_t common = Min(a.length, b.length);
	uint64 left;
	uint64 right;

	for (size_t at = 0;; at += 8)
	{
		bool last = at + 8 >= common;

		left = last ? bytes_tail((Bytes) {a.data, common}) : load_word(a.data + at);
		right = last ? bytes_tail((Bytes) {b.data, common}) : load_word(b.data + at);
		if (left != right)
			return __builtin_bswap64(left) > __builtin_bswap64(right) ? 1 : -1;
		if (last)
			return ORDER(a.length, b.length);
	}
}

#endif
