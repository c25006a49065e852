#include "decimal.h"

#include "fuzz.h"
#include "ir_templates/server/executor.h"

#define GROUPS (2 * SIDE / 4)

bool
decimal_to_integer(const Decimal *value, int128 *result)
{
	const uint128 most = ((uint128) 1 << 127) - 1;
	uint128 magnitude = 0;

	for (int i = 0; i < SIDE + value->scale; i++)
	{
		if (magnitude > most / 10 || magnitude * 10 + value->digits[i] > most)
			return false;
		magnitude = magnitude * 10 + value->digits[i];
	}
	*result = value->negative ? -(int128) magnitude : (int128) magnitude;
	return value->kind == FINITE;
}

static int
sign(const Decimal *value)
{
	static const uint8 zero[2 * SIDE];

	if (memcmp(value->digits, zero, sizeof(zero)) == 0)
		return 0;
	return value->negative ? -1 : 1;
}

int
decimal_compare(const Decimal *a, const Decimal *b)
{
	if (a->kind != FINITE || b->kind != FINITE)
		return (int) a->kind - (int) b->kind;
	if (sign(a) != sign(b))
		return sign(a) - sign(b);
	if (sign(a) < 0)
		return memcmp(b->digits, a->digits, sizeof(a->digits));
	return memcmp(a->digits, b->digits, sizeof(a->digits));
}

static int
group(const Decimal *value, int number)
{
	const uint8 *digits = &value->digits[4 * number];

	return digits[0] * 1000 + digits[1] * 100 + digits[2] * 10 + digits[3];
}

/* Returns how many words it wrote. */
static int
write_words(const Decimal *value, bool long_form, uint16 *words)
{
	static const uint16 special[] = {
		[MINUS_INFINITE] = 0xF000, [PLUS_INFINITE] = 0xD000, [NOT_A_NUMBER] = 0xC000};
	bool negative = sign(value) < 0;
	int first = 0;
	int end = GROUPS;
	int count = 0;
	int weight;

	if (value->kind != FINITE)
	{
		words[0] = special[value->kind];
		return 1;
	}
	while (first < end && group(value, first) == 0)
		first++;
	while (first < end && group(value, end - 1) == 0)
		end--;
	weight = first == end ? 0 : GROUPS / 2 - 1 - first;
	if (long_form || value->scale > 63 || weight > 63 || weight < -64)
	{
		words[count++] = negative * 0x4000 + value->scale;
		words[count++] = (uint16) weight;
	}
	else
		words[count++] = 0x8000 + negative * 0x2000 + value->scale * 128 + (weight + 128) % 128;
	while (first < end)
		words[count++] = group(value, first++);
	return count;
}

Datum
decimal_store(const Decimal *value, bool long_form, bool short_header)
{
	uint16 words[2 + GROUPS];
	size_t length = sizeof(uint16) * write_words(value, long_form, words);
	size_t header = short_header && length < VARATT_SHORT_MAX ? VARHDRSZ_SHORT : VARHDRSZ;
	char *datum = (char *) memset(fuzz_allocate(8 + header + length), 0xFF, 8) + 8;

	if (header == VARHDRSZ)
		SET_VARSIZE(datum, header + length);
	else
		SET_VARSIZE_SHORT(datum, header + length);
	memcpy(datum + header, words, length);
	return PointerGetDatum(datum);
}
