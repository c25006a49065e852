/* Each key has a field, from the top of the word down.  The first that is not exact is the last. */
#include "packing.h"

#include "port/pg_bitutils.h"
#include "utils/datum.h"

/* More keys than this would leave each too few of a word's bits. */
#define MOST_FIELDS 4

/* A key with no more values than this in the sample is packed as its place among them. */
#define MOST_LISTED 32

/* A field is exact only if that leaves this many bits for the next. */
#define LEAST_BITS 20

/* An integer's field has this many more bits than the sample needs, and at least this many. */
#define SPARE_BITS 4
#define LEAST_RANGE_BITS 8

#define EXPONENT_BITS 7

/* How a field that is not a list starts. */
#define ZONE_BITS 3
typedef enum Zone
{
	NULL_FIRST,
	BELOW,
	INSIDE,
	ABOVE,
	NULL_LAST
} Zone;

typedef struct Field
{
	SortKey *key;
	int bits; /* of a place in the list or in the range; 0 if it has neither */

	/* Either the few values of the sample, in order. */
	int nlisted;
	Datum listed[MOST_LISTED];

	/* Or the least word of the range, after the bytes that all the strings start with. */
	uint64 base;
	Bytes prefix;
} Field;

struct Packing
{
	const Ordering *ordering;
	int nfields;
	Field fields[MOST_FIELDS];
};

static inline bool
are_identical(const SortKey *key, Datum a, Datum b)
{
	return a == b || (key->length < 0 && are_same_and_short(a, b));
}

/* Twice its place in the list and two, or the odd number between those of its neighbours. */
static int
find_listed(const Field *field, Datum value)
{
	int low = 0;
	int high = field->nlisted;

	for (int i = 0; field->key->order == ORDER_CALL && i < field->nlisted; i++)
	{
		if (are_identical(field->key, value, field->listed[i]))
			return 2 * i + 2;
	}
	while (low < high)
	{
		int middle = (low + high) / 2;
		int order = key_order(field->key, value, false, field->listed[middle], false);

		if (order == 0)
			return 2 * middle + 2;
		*(order < 0 ? &high : &low) = middle + (order > 0);
	}
	return 2 * low + 1;
}

/* A string that does not start with the prefix is before or after all those that do. */
static inline uint64
field_word(const Field *field, Datum value)
{
	size_t skipped = field->prefix.length;
	void *plain;
	uint64 word;
	Bytes bytes;

	if (skipped == 0)
		return key_word(field->key, value) ^ field->key->invert;
	plain = key_bytes(field->key, value, &bytes) ? NULL : PG_DETOAST_DATUM(value);
	if (unlikely(plain != NULL))
		(void) key_bytes(field->key, PointerGetDatum(plain), &bytes);
	if (likely(bytes.length >= skipped && memcmp(bytes.data, field->prefix.data, skipped) == 0))
		word = bytes_word((Bytes) {bytes.data + skipped, bytes.length - skipped});
	else
		word = compare_bytes(bytes, field->prefix) < 0 ? 0 : PG_UINT64_MAX;
	if (unlikely(plain != NULL))
		pfree(plain);
	return word ^ field->key->invert;
}

/* As a float has it, from the top of a word: the nearer to the base, the finer. */
static inline uint64
distance_word(uint64 distance)
{
	int zeros = distance != 0 ? __builtin_clzll(distance) : 63;

	return (uint64) (64 - zeros) << (64 - EXPONENT_BITS) | distance << zeros >> EXPONENT_BITS;
}

static inline void
append(uint64 *word, int *used, uint64 value, int bits)
{
	*used += bits;
	*word |= value << (64 - *used);
}

uint64
packing_word(const Packing *packing, Datum row)
{
	uint64 word = 0;
	int used = 0;

	for (const Field *field = packing->fields; field < packing->fields + packing->nfields; field++)
	{
		bool isnull;
		Datum value = row_value(packing->ordering, field->key, row, &isnull);
		bool nulls_first = field->key->null_word == 0;
		uint64 own;

		if (field->nlisted > 0)
		{
			int place =
				isnull ? (nulls_first ? 0 : 2 * field->nlisted + 2) : find_listed(field, value);

			append(&word, &used, place, field->bits);
			if (place % 2 == 1)
				return word | field_word(field, value) >> used | 1;
			continue;
		}
		if (isnull)
		{
			append(&word, &used, (uint64) (nulls_first ? NULL_FIRST : NULL_LAST) << field->bits,
				   ZONE_BITS + field->bits);
			continue;
		}
		own = field_word(field, value);
		if (own >= field->base && field->bits > 0 && (own - field->base) >> field->bits == 0)
		{
			append(&word, &used, (uint64) INSIDE << field->bits | (own - field->base),
				   ZONE_BITS + field->bits);
			continue;
		}
		append(&word, &used, own < field->base ? BELOW : ABOVE, ZONE_BITS);
		return word |
			   (own < field->base ? ~distance_word(field->base - own)
								  : distance_word(own - field->base)) >>
				   used |
			   1;
	}
	return word | (packing->nfields < packing->ordering->nkeys);
}

/* False if they are too many. */
static bool
list_values(Field *field, const Datum *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
	{
		int place = find_listed(field, values[i]);
		Datum *after = &field->listed[place / 2];

		if (place % 2 == 0)
			continue;
		if (field->nlisted == MOST_LISTED)
		{
			field->nlisted = 0;
			return false;
		}
		memmove(after + 1, after, (field->nlisted++ - place / 2) * sizeof(Datum));
		*after = values[i];
	}
	for (int i = 0; i < field->nlisted; i++)
		field->listed[i] = datumCopy(
			field->listed[i], field->key->length > 0 && field->key->length <= (int) sizeof(Datum),
			field->key->length);
	field->bits = pg_ceil_log2_32(2 * field->nlisted + 3);
	return true;
}

static void
find_prefix(Field *field, const Datum *values, size_t count)
{
	Bytes shared = {0};
	Bytes bytes;

	for (size_t i = 0; i < count; i++)
	{
		if (!key_bytes(field->key, values[i], &bytes))
			return;
		shared = (Bytes) {bytes.data, i == 0 ? bytes.length : common_prefix(shared, bytes)};
	}
	if (shared.length > WORD_BYTES / 2)
		field->prefix =
			(Bytes) {memcpy(palloc(shared.length), shared.data, shared.length), shared.length};
}

/* Returns how many bits it takes, or 0 if it must be the last. */
static int
choose_field(Field *field, const Datum *values, size_t count, int room, bool has_next)
{
	KeyOrder order = field->key->order;
	uint64 greatest = 0;
	int bits;

	if (count > 0 && order != ORDER_INT && order != ORDER_OID &&
		(has_next || order == ORDER_CALL) && list_values(field, values, count))
		return field->bits;
	if (order == ORDER_BYTES)
		find_prefix(field, values, count);
	field->base = count > 0 ? PG_UINT64_MAX : WORD_MIDDLE;
	for (size_t i = 0; i < count; i++)
	{
		uint64 word = field_word(field, values[i]);

		field->base = Min(field->base, word);
		greatest = Max(greatest, word);
	}
	bits =
		Max(pg_leftmost_one_pos64((greatest - field->base) | 1) + 1 + SPARE_BITS, LEAST_RANGE_BITS);
	if ((order != ORDER_INT && order != ORDER_OID) ||
		bits + ZONE_BITS > room - (has_next ? LEAST_BITS : 1))
		return 0;
	field->bits = bits;
	field->base -= Min(field->base, UINT64CONST(1) << (bits - 2));
	return bits + ZONE_BITS;
}

Packing *
packing_choose(const Ordering *ordering, const Entry *sample, size_t count)
{
	Packing *packing = palloc0(sizeof(Packing));
	Datum *values = palloc(count * sizeof(Datum));
	const Field *first = packing->fields;
	int room = 64;
	int bits;

	packing->ordering = ordering;
	do
	{
		Field *field = &packing->fields[packing->nfields];
		size_t found = 0;

		field->key = &ordering->keys[packing->nfields++];
		for (size_t i = 0; i < count; i++)
		{
			bool isnull;

			values[found] = row_value(ordering, field->key, sample[i].row, &isnull);
			found += !isnull;
		}
		bits = choose_field(field, values, found, room, packing->nfields < ordering->nkeys);
		room -= bits;
	} while (bits > 0 && room >= LEAST_BITS &&
			 packing->nfields < Min(ordering->nkeys, MOST_FIELDS));
	pfree(values);
	return packing->nfields > 1 || first->nlisted > 0 || first->prefix.length > 0 ? packing : NULL;
}
