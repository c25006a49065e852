/*
 * The operators of jsonb, on values where they lie.  A step into an object or an array only narrows
 * a slice, so a chain of them builds nothing in between.
 */
#include "jsonb.h"

#include "fixed.h"

void
jsonb_root(Datum datum, Slice *result)
{
	*result = jsonb_value_of(datum);
}

Datum
jsonb_datum(const Slice *value)
{
	Slice copy = *value;

	return specjit_jsonb_datum(&copy);
}

void
jsonb_field(const Slice *value, const Slice *key, Slice *result, bool *isnull)
{
	*isnull = !field_of(value, key->bytes, result);
}

/* The operator takes a scalar for an array of one.  A path, which is strict, does not. */
void
jsonb_element(const Slice *value, int64 index, bool strict, Slice *result, bool *isnull)
{
	Container array;

	*result = *value;
	*isnull = strict || value->origin == JENTRY_ISCONTAINER || index < -1 || index > 0;
	if (!is_container(value, JB_FARRAY))
		return;
	array = container_of(value->bytes);
	index += index < 0 ? array.count : 0;
	*isnull = (uint64) index >= array.count;
	if (!*isnull)
		*result = child_of(&array, index);
}

void
jsonb_text(const Slice *value, Slice *result, bool *isnull)
{
	Slice copy = *value;

	*isnull = value->origin == JENTRY_ISNULL;
	*result =
		(Slice) {likely(value->origin == JENTRY_ISSTRING) || *isnull ? value->bytes
																	 : specjit_jsonb_text(&copy)};
}

/* A cast of the value, or else of its text. */
bool
jsonb_number(const Slice *value, int scale, bool textual, Fixed *result, bool *isnull)
{
	Fixed parsed = {0};
	bool is_number;

	*isnull = value->origin == JENTRY_ISNULL;
	if (likely(value->origin == JENTRY_ISNUMERIC))
		is_number = fixed_from_datum(PointerGetDatum(value->bytes.data), scale, true, result);
	else
	{
		is_number = textual && (*isnull || (value->origin == JENTRY_ISSTRING &&
											specjit_fixed_parse(value->bytes, scale, &parsed)));
		*result = parsed;
	}
	result->packed = 0;
	return is_number;
}

bool
jsonb_has(const Slice *value, const Slice *key)
{
	Slice copy = *value;

	return likely(is_container(value, JB_FOBJECT)) ? find_key(value->bytes, key->bytes) >= 0
												   : specjit_jsonb_has(&copy, key->bytes);
}

bool
jsonb_includes(const Slice *whole, const Slice *part)
{
	Slice copies[] = {*whole, *part};

	return specjit_jsonb_includes(&copies[0], &copies[1]);
}
