/*
 * The general cases of the templates for jsonb, and containment.  These are too long, or too seldom
 * needed, to inline.  Like the templates, they read stored values where they lie.
 */
#include "ir_templates/values/jsonb.h"

#include "output.h"
#include "unpacked.h"

Datum
specjit_jsonb_datum(const Slice *value)
{
	const uint32 wrapper[] = {JB_FSCALAR | JB_FARRAY | 1,
							  JENTRY_HAS_OFF | value->origin | value->bytes.length};
	size_t header = VARHDRSZ + (value->origin != JENTRY_ISCONTAINER ? sizeof(wrapper) : 0);
	char *result = palloc(header + value->bytes.length);

	SET_VARSIZE(result, header + value->bytes.length);
	memcpy(result + VARHDRSZ, wrapper, header - VARHDRSZ);
	memcpy(result + header, value->bytes.data, value->bytes.length);
	return PointerGetDatum(result);
}

/* Of anything but a string or a null. */
Bytes
specjit_jsonb_text(const Slice *value)
{
	static const char words[] = "        true    false";
	StringInfoData text;
	Output out;

	if (value->origin == JENTRY_ISBOOL_TRUE || value->origin == JENTRY_ISBOOL_FALSE)
		return value->origin == JENTRY_ISBOOL_TRUE ? (Bytes) {words + 8, 4}
												   : (Bytes) {words + 16, 5};
	if (value->origin == JENTRY_ISNUMERIC)
	{
		output_allocate(&out, 2 * SMALL_FIELD);
		if (specjit_encode_numeric(&out, PointerGetDatum(value->bytes.data), false))
			return (Bytes) {out.start, output_length(&out)};
	}
	initStringInfo(&text);
	(void) JsonbToCString(&text, &DatumGetJsonbP(specjit_jsonb_datum(value))->root,
						  (int) value->bytes.length);
	return (Bytes) {text.data, text.len};
}

int
specjit_jsonb_find_key(Bytes bytes, Bytes key)
{
	Container object = container_of(bytes);

	for (uint32 low = 0, high = object.count; low < high;)
	{
		uint32 middle = low + (high - low) / 2;
		Bytes other = child_of(&object, middle).bytes;
		int order = other.length != key.length
						? (other.length > key.length) - (other.length < key.length)
						: memcmp(other.data, key.data, key.length);

		if (order == 0)
			return (int) middle;
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return -1;
}

static bool contains(const Slice *whole, const Slice *part);

static bool
some_element_contains(const Slice *value, const Slice *part)
{
	Container array = container_of(value->bytes);
	uint32 start = 0;

	for (uint32 i = 0; i < array.count; i++)
	{
		Slice element = child_at(&array, i, start);

		if (element.origin == part->origin && contains(&element, part))
			return true;
		start = entry_end(load_entry(array.entries, i), start);
	}
	return false;
}

static bool
container_contains(const Slice *whole, const Slice *part)
{
	Container wanted = container_of(part->bytes);
	bool is_object = (wanted.header & JB_FOBJECT) != 0;

	check_stack_depth();
	if (is_object != is_container(whole, JB_FOBJECT))
		return false;
	for (uint32 i = 0; i < wanted.count; i++)
	{
		Slice child = child_of(&wanted, i);
		Slice found;

		CHECK_FOR_INTERRUPTS();
		if (is_object ? !field_of(whole, child.bytes, &found)
					  : !some_element_contains(whole, &child))
			return false;
		if (!is_object)
			continue;
		child = child_of(&wanted, wanted.count + i);
		if (found.origin != child.origin || !contains(&found, &child))
			return false;
	}
	return true;
}

/* They are of one type.  A scalar contains only its equal. */
static bool
contains(const Slice *whole, const Slice *part)
{
	if (part->origin == JENTRY_ISCONTAINER)
		return container_contains(whole, part);
	if (part->origin == JENTRY_ISNUMERIC)
		return specjit_packed_order(PointerGetDatum(whole->bytes.data),
									PointerGetDatum(part->bytes.data)) == 0;
	return bytes_equal(whole->bytes, part->bytes);
}

/* Only at the top does an array contain a scalar. */
bool
specjit_jsonb_includes(const Slice *whole, const Slice *part)
{
	if (part->origin != JENTRY_ISCONTAINER && is_container(whole, JB_FARRAY))
		return some_element_contains(whole, part);
	return whole->origin == part->origin && contains(whole, part);
}

/* Of anything but an object. */
bool
specjit_jsonb_has(const Slice *value, Bytes key)
{
	return specjit_jsonb_includes(value, &(Slice) {key, JENTRY_ISSTRING});
}
