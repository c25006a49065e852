/* Stepping through an array.  From 19 the iterator is told the elements' type at the start. */
#ifndef SPECJIT_SERVER_ARRAYS_H
#define SPECJIT_SERVER_ARRAYS_H

#include "executor.h"

#include "utils/arrayaccess.h"

static inline void
array_walk_begin(array_iter *position, AnyArrayType *array, int length, bool byval, char align)
{
#if PG_VERSION_NUM >= 190000
	array_iter_setup(position, array, length, byval, align);
#else
	array_iter_setup(position, array);
#endif
}

static inline Datum
array_walk_next(array_iter *position, bool *isnull, int index, int length, bool byval, char align)
{
#if PG_VERSION_NUM >= 190000
	return array_iter_next(position, isnull, index);
#else
	return array_iter_next(position, isnull, index, length, byval, align);
#endif
}

#endif
