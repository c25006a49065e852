/*
 * Searching an array where it lies.  One that has a short header is not aligned, so its elements
 * are found by their offsets from where a long header would have begun.
 */
#include "ir_templates/values/containers.h"

#include "access/tupmacs.h"
#include "miscadmin.h"
#include "utils/array.h"

typedef struct Elements
{
	const char *base;
	const uint8 *present; /* or NULL if all are */
	size_t offset;
	int next;
	int count;
} Elements;

static inline Elements
elements_of(Datum array)
{
	const char *base = bytes_of(array, BYTES_TEXT).data - VARHDRSZ;
	Elements elements = {.base = base};
	ArrayType header;
	int32 size;

	memcpy(&header.ndim, base + VARHDRSZ, sizeof(header) - VARHDRSZ);
	elements.count = header.ndim > 0;
	for (int i = 0; i < header.ndim; i++)
		elements.count *=
			*(int32 *) memcpy(&size, base + sizeof(header) + i * sizeof(size), sizeof(size));
	if (ARR_HASNULL(&header))
		elements.present = (const uint8 *) base + sizeof(header) + 2 * sizeof(size) * header.ndim;
	elements.offset = ARR_DATA_OFFSET(&header);
	return elements;
}

/* False for a NULL.  An integer is returned as the length of no bytes. */
INLINE bool
next_element(Elements *elements, const SqlType *type, int length, Bytes *value)
{
	const char *at = elements->base + elements->offset;

	if (elements->present != NULL && att_isnull(elements->next, elements->present))
		return false;
	if (length > 0 && length <= 8)
	{
		uint64 word = load_word_before(at + length);

		*value = (Bytes) {NULL, (type->traits & TYPE_UNSIGNED)
									? word >> (64 - 8 * length)
									: (uint64) ((int64) word >> (64 - 8 * length))};
	}
	else
		*value = bytes_of(PointerGetDatum(at), equality_bytes_kind(type->equality));
	elements->offset +=
		length > 0 ? length : INTALIGN(VARATT_IS_1B(at) ? VARSIZE_1B(at) : long_value_size(at));
	return true;
}

INLINE bool
search_sized(Elements elements, const SqlType *type, int length, Bytes sought)
{
	for (Bytes value; elements.next < elements.count; elements.next++)
	{
		if (next_element(&elements, type, length, &value) &&
			(length > 0 && length <= 8 ? value.length == sought.length
									   : bytes_equal(value, sought)))
			return true;
	}
	return false;
}

static bool
search(const Elements *elements, const SqlType *type, Bytes sought)
{
	CHECK_FOR_INTERRUPTS();
	if (type->length == sizeof(int32))
		return search_sized(*elements, type, sizeof(int32), sought);
	if (type->length == sizeof(int64))
		return search_sized(*elements, type, sizeof(int64), sought);
	return search_sized(*elements, type, type->length, sought);
}

bool
specjit_array_has(const SqlType *type, Datum array, NullableDatum value, bool *isnull)
{
	Elements elements = elements_of(array);

	*isnull = value.isnull && elements.count > 0;
	if (value.isnull)
		return false;
	if (search(&elements, type,
			   type->byval ? (Bytes) {NULL, value.value}
						   : bytes_of(value.value, equality_bytes_kind(type->equality))))
		return true;
	for (int i = 0; elements.present != NULL && i < elements.count; i++)
		*isnull |= att_isnull(i, elements.present);
	return false;
}

bool
specjit_array_includes(const SqlType *type, Datum whole, Datum part, bool any)
{
	Elements present = elements_of(whole);
	Bytes value;

	for (Elements wanted = elements_of(part); wanted.next < wanted.count; wanted.next++)
	{
		if ((next_element(&wanted, type, type->length, &value) && search(&present, type, value)) ==
			any)
			return any;
	}
	return !any;
}
