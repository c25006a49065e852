/*
 * Reading, comparing and writing stored numerics, against decimal.c.  The input is turned into two
 * valid values: like the server, the decoder trusts what is on a page.
 */
#include "decimal.h"
#include "fuzz.h"
#include "ir_templates/runtime/store.h"
#include "ir_templates/values/fixed.h"
#include "ir_templates/values/words.h"

#include "utils/fmgrprotos.h"

typedef struct Input
{
	const uint8_t *at;
	const uint8_t *end;
} Input;

/* All that runtime/numeric.c needs of the server.  Only a toasted value would reach the last four.
 */

void *
palloc(Size size)
{
	return fuzz_allocate(size);
}

void
pfree(void *pointer)
{
	abort();
}

struct varlena *
pg_detoast_datum(struct varlena *datum)
{
	abort();
}

Datum
DirectFunctionCall2Coll(PGFunction function, Oid collation, Datum a, Datum b)
{
	abort();
}

Datum
numeric_cmp(PG_FUNCTION_ARGS)
{
	abort();
}

static int
next_byte(Input *input)
{
	return input->at < input->end ? *input->at++ : 0;
}

static void
write_integer(Decimal *value, uint128 magnitude)
{
	memset(value->digits, 0, sizeof(value->digits));
	for (int at = SIDE + value->scale - 1; magnitude != 0; magnitude /= 10)
		value->digits[at--] = (uint8) (magnitude % 10);
}

/* Changes a value, so that the second can be a near neighbour of the first.  Returns it stored. */
static Datum
draw(Input *input, Decimal *value)
{
	int flags = next_byte(input);
	bool far = (flags & 8) != 0;
	int skipped;

	value->kind = next_byte(input) == 255 ? (DecimalKind) (next_byte(input) % 4) : FINITE;
	value->negative ^= flags & 1;
	value->scale = (value->scale + next_byte(input)) % (far ? SIDE : 42);
	memset(&value->digits[SIDE + value->scale], 0, SIDE - value->scale);
	if (flags & 16)
		write_integer(value, ((uint128) 1 << next_byte(input) % 128) + next_byte(input) % 4 - 1);
	else
	{
		skipped = next_byte(input) * (far ? 2 : 1);
		for (int at = SIDE + value->scale - 1 - skipped, count = next_byte(input) % 64;
			 at >= 0 && count > 0; count--)
			value->digits[at--] = next_byte(input) % 10;
	}
	return decimal_store(value, (flags & 2) != 0, (flags & 4) != 0);
}

/* A value must be read whenever it fits: a needless hand-back is a fault too. */
static void
check_reading(const Decimal *value, Datum datum, int scale, bool wide)
{
	int128 expected = 0;
	bool fits = decimal_to_integer(value, &expected) && value->scale <= FIXED_MAX_SCALE &&
				(scale == FIXED_ANY_SCALE || scale == value->scale) &&
				(wide || (expected >= PG_INT64_MIN && expected <= PG_INT64_MAX));
	Fixed fixed;

	REQUIRE(fixed_from_datum(datum, scale, wide, &fixed) == fits);
	if (fits)
		REQUIRE(fixed.value == expected && fixed.scale == value->scale && fixed.packed == datum);
}

static void
check_writing(const Decimal *value)
{
	Fixed fixed = {.scale = value->scale};
	const char *expected = DatumGetPointer(decimal_store(value, false, false));
	const char *actual;

	if (!decimal_to_integer(value, &fixed.value) || value->scale > FIXED_MAX_SCALE)
		return;
	actual = DatumGetPointer(specjit_fixed_pack(&fixed));
	REQUIRE(VARSIZE(actual) == VARSIZE(expected) && memcmp(actual, expected, VARSIZE(actual)) == 0);
}

static void
check_value(const Decimal *value, Datum datum, int other_scale)
{
	int scales[] = {FIXED_ANY_SCALE, Min(value->scale, FIXED_MAX_SCALE), other_scale};

	for (int i = 0; i < lengthof(scales); i++)
	{
		check_reading(value, datum, scales[i], false);
		check_reading(value, datum, scales[i], true);
	}
	check_writing(value);
}

static void
check_order(Datum a, Datum b, int expected)
{
	int order = packed_order(a, b);
	Bytes left = numeric_identity(a);
	Bytes right = numeric_identity(b);
	uint64 word = numeric_word(a);
	uint64 other = numeric_word(b);

	REQUIRE(word == other ? expected == 0 || (word & 1)
						  : expected != 0 && (word < other) == (expected < 0));
	REQUIRE((order < 0) == (expected < 0) && (order > 0) == (expected > 0));
	REQUIRE((left.length == right.length && memcmp(left.data, right.data, left.length) == 0) ==
			(expected == 0));
}

void
fuzz_one(const uint8_t *data, size_t size)
{
	Input input = {data, data + size};
	int other_scale = next_byte(&input) % (FIXED_MAX_SCALE + 1);
	Decimal a = {0};
	Datum stored_a = draw(&input, &a);
	Decimal b = a;
	Datum stored_b = draw(&input, &b);

	check_value(&a, stored_a, other_scale);
	check_value(&b, stored_b, other_scale);
	check_order(stored_a, stored_b, decimal_compare(&a, &b));
	check_order(stored_b, stored_a, decimal_compare(&b, &a));
}
