/*
 * The keys of a sort: their words, and comparing their values, with the server's result.  Only the
 * types of types.def are served.  Their comparisons raise no error and have no effect, so nobody
 * can tell which are made.
 */
#ifndef SPECJIT_SORT_KEYS_H
#define SPECJIT_SORT_KEYS_H

#include "ir_templates/values/order.h"
#include "ir_templates/values/words.h"
#include "jit_plugin/owned/tuples.h"
#include "weights.h"

typedef struct SortKey
{
	KeyOrder order; /* a uuid's is ORDER_BYTES, and only ICU's is ORDER_COLLATED */
	int column;
	int length;
	BytesKind bytes;
	bool ties_are_identical; /* for strings, but for any padding */
	bool may_go_by_radix;	 /* in the server's sort, as its first key */
	uint64 invert;			 /* all ones if it descends */
	uint64 null_word;		 /* which a value can have too */
	Weights *weights;		 /* or NULL */
	SortSupportData servers;
} SortKey;

typedef struct Ordering
{
	TupleLayout *layout;
	SortKey *keys;
	int nkeys;
	bool is_bare; /* a row is one value, which is passed by value and is not NULL */
} Ordering;

/* A row that is being sorted, with the word of one of its keys, inverted if that descends. */
typedef struct Entry
{
	uint64 word;
	Datum row;
} Entry;

/* Can a key with that "<" or ">" be served? */
extern bool key_is_known(Oid ordering);

/* Fills in all but what key_prepare does.  That may raise the errors that the server's sort would.
 */
extern void key_describe(SortKey *key, Oid ordering, Oid collation);
extern void key_prepare(SortKey *key, Oid ordering, Oid collation, bool nulls_first);

extern uint64 key_string_word(SortKey *key, Datum value);
extern int key_compare_slowly(SortKey *key, Datum a, Datum b);

/* From that key on, as the rows are to come. */
extern int compare_rows(const Ordering *ordering, int first_key, Datum a, Datum b);

/* False if it is toasted. */
static inline bool
key_bytes(const SortKey *key, Datum value, Bytes *bytes)
{
	*bytes = (Bytes) {DatumGetPointer(value), key->length};
	if (key->length < 0 && unlikely(!bytes_in_place(value, bytes)))
		return false;
	if (key->bytes == BYTES_BPCHAR)
		bytes_trim_spaces(bytes);
	return true;
}

/* For varlenas.  True only if each is the same bytes, and all of them fit in a word. */
static inline bool
are_same_and_short(Datum a, Datum b)
{
	const char *left = DatumGetPointer(a);
	const char *right = DatumGetPointer(b);
	size_t size = VARSIZE_1B(left);

	return *left == *right && VARATT_IS_1B(left) && size - 1 < sizeof(uint64) &&
		   bytes_tail((Bytes) {left, size}) == bytes_tail((Bytes) {right, size});
}

/* These two are for values that are not NULL, and take every key to ascend. */
static inline uint64
key_word(SortKey *key, Datum value)
{
	if (orders_numbers(key->order))
		return number_word(value, key->order, key->length);
	return key->order == ORDER_CALL ? WORD_MIDDLE : key_string_word(key, value);
}

static inline int
key_compare(SortKey *key, Datum a, Datum b)
{
	if (key->order == ORDER_INT)
		return ORDER(int_word(a, key->length), int_word(b, key->length));
	return key->length < 0 && are_same_and_short(a, b) ? 0 : key_compare_slowly(key, a, b);
}

/* As the rows are to come. */
static inline int
key_order(SortKey *key, Datum a, bool a_is_null, Datum b, bool b_is_null)
{
	if (unlikely(a_is_null || b_is_null))
		return key->null_word == 0 ? b_is_null - a_is_null : a_is_null - b_is_null;
	return key->invert != 0 ? key_compare(key, b, a) : key_compare(key, a, b);
}

static inline uint64
key_entry_word(SortKey *key, Datum value, bool isnull)
{
	return unlikely(isnull) ? key->null_word : key_word(key, value) ^ key->invert;
}

/* Do all the rows whose entries have that word tie on the key? */
static inline bool
word_is_whole(const SortKey *key, uint64 word)
{
	if (key->order <= ORDER_FLOAT)
		return word != key->null_word;
	if (key->order == ORDER_NUMERIC)
		return word != key->null_word && ((word ^ key->invert) & 1) == 0;
	return key->order == ORDER_BYTES && (uint8) ((word ^ key->invert) - 1) <= WORD_BYTES;
}

static inline MinimalTuple
row_tuple(Datum row)
{
	return (MinimalTuple) DatumGetPointer(row);
}

static inline Datum
row_value(const Ordering *ordering, const SortKey *key, Datum row, bool *isnull)
{
	*isnull = false;
	return ordering->is_bare ? row
							 : tuple_value(ordering->layout, row_tuple(row), key->column, isnull);
}

static inline Entry
entry_of(const Ordering *ordering, SortKey *key, Datum row)
{
	bool isnull;
	Datum value = row_value(ordering, key, row, &isnull);

	return (Entry) {key_entry_word(key, value, isnull), row};
}

/* For entries that have the words of the first key. */
static inline int
compare_entries(const Ordering *ordering, const Entry *a, const Entry *b)
{
	int settled;

	if (likely(a->word != b->word))
		return a->word < b->word ? -1 : 1;
	settled = word_is_whole(ordering->keys, a->word);
	return settled == ordering->nkeys ? 0 : compare_rows(ordering, settled, a->row, b->row);
}

#endif
