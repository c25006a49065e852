/*
 * Arrays, and the built-in ranges of integers, dates and timestamps.  A range's bounds are read
 * where they lie, and compared as integers.  A toasted range is handed back.
 */
#include "containers.h"

#include "utils/rangetypes.h"

void
array_has(Datum value, bool value_is_null, Datum array, Datum binding, bool *result, bool *isnull)
{
	*result = specjit_array_has((const SqlType *) DatumGetPointer(binding), array,
								(NullableDatum) {value, value_is_null}, isnull);
}

bool
array_includes(Datum whole, Datum part, Datum binding, bool any)
{
	return specjit_array_includes((const SqlType *) DatumGetPointer(binding), whole, part, any);
}

/* Twice each bound, so that one which is not included can lie between two values. */
typedef struct Span
{
	int128 lower;
	int128 upper;
	bool is_empty;
} Span;

INLINE int128
take_bound(const char **end, Width width)
{
	uint64 word = load_word_before(*end);

	*end -= width == WIDTH_INT8 ? sizeof(int64) : sizeof(int32);
	return 2 * (int128) (width == WIDTH_INT8 ? (int64) word : (int64) word >> 32);
}

/* A range ends with those of its bounds that are finite, and then its flags. */
INLINE bool
read_span(Datum range, Width width, Span *span)
{
	const int128 infinity = (int128) 1 << 100;
	const char *end;
	Bytes bytes;
	char flags;

	if (unlikely(!bytes_in_place(range, &bytes)))
		return false;
	end = bytes.data + bytes.length - 1;
	flags = *end;
	*span = (Span) {-infinity, infinity, (flags & RANGE_EMPTY) != 0};
	if (!(flags & (RANGE_EMPTY | RANGE_UB_INF)))
		span->upper = take_bound(&end, width) - !(flags & RANGE_UB_INC);
	if (!(flags & (RANGE_EMPTY | RANGE_LB_INF)))
		span->lower = take_bound(&end, width) + !(flags & RANGE_LB_INC);
	return true;
}

bool
range_has(Datum range, int64 value, Width width, bool *result)
{
	Span span;

	if (!read_span(range, width, &span))
		return false;
	*result =
		!span.is_empty && span.lower <= 2 * (int128) value && 2 * (int128) value <= span.upper;
	return true;
}

bool
range_includes(Datum whole, Datum part, Width width, bool any, bool *result)
{
	Span a;
	Span b;

	if (!read_span(whole, width, &a) || !read_span(part, width, &b))
		return false;
	if (a.is_empty || b.is_empty)
		*result = !any && b.is_empty;
	else
		*result = any ? a.lower <= b.upper && b.lower <= a.upper
					  : a.lower <= b.lower && b.upper <= a.upper;
	return true;
}
