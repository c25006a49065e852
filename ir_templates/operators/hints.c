/* Making a row's keys into a word, and trying or leaving the hint that the word leads to. */
#include "lookup.h"
#include "table.h"

#define HINTS(binding) (&((Lookup *) DatumGetPointer(binding))->hints)

/* Keys are packed side by side while they fit.  After that the word is only a hash. */
typedef struct HintKeys
{
	uint64 word;
	uint64 bits;
	Hint *hint; /* NULL if there are none */
} HintKeys;

#define TOO_MANY_BITS 65

HintKeys sample_hint_keys;

bool
hint_begin(Datum binding, HintKeys *keys)
{
	*keys = (HintKeys) {0};
	return HINTS(binding)->entries != NULL;
}

INLINE void
pack(HintKeys *keys, uint64 code, uint64 bits)
{
	keys->bits += bits;
	keys->word =
		(keys->bits < TOO_MANY_BITS ? keys->word << (bits % 64) : keys->word * HASH_MULTIPLIER) +
		code;
}

/* Keys that collide only lose their hints, so nothing here needs a seed. */
void
hint_add_key(HintKeys *keys, Datum value, bool isnull, int length, int align, bool byval)
{
	Bytes bytes = {DatumGetPointer(value), length};

	if (unlikely(isnull) || (length < 0 && unlikely(!bytes_in_place(value, &bytes))))
		pack(keys, 1, TOO_MANY_BITS);
	else if (byval)
		pack(keys, value & PG_UINT64_MAX >> (64 - 8 * length), 8 * (uint64) length);
	else if (bytes.length < 8)
		pack(keys, bytes_tail(bytes) << 8 | bytes.length, 8 * (bytes.length + 1));
	else
		pack(keys, seeded_bytes_hash(0, bytes), TOO_MANY_BITS);
}

bool
hint_is_inexact(const HintKeys *keys)
{
	return keys->bits >= TOO_MANY_BITS;
}

bool
hint_fits(Datum binding, HintKeys *keys)
{
	const Hints *hints = HINTS(binding);

	keys->hint = &hints->entries[keys->word * HASH_MULTIPLIER >> hints->shift];
	return likely(keys->hint->word == keys->word) &&
		   keys->hint->stamp == hints->stamp + hint_is_inexact(keys);
}

MinimalTuple
hint_keys(const HintKeys *keys)
{
	return keys->hint->keys;
}

AggStatePerGroup
hint_states(const HintKeys *keys)
{
	return keys->hint->states;
}

void
hint_leave(Datum binding, const HintKeys *keys, MinimalTuple group_keys, AggStatePerGroup states)
{
	if (keys->hint != NULL)
		*keys->hint =
			(Hint) {keys->word, HINTS(binding)->stamp + hint_is_inexact(keys), states, group_keys};
}
