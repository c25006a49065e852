/*
 * A value inside a stored jsonb, as a Slice whose "origin" is the type bits of its entry.
 *
 * A container is a word with its count, then an entry for each element, or for each key and then
 * each value, and then their data.  An entry has its data's length, or now and then its end.  Keys
 * are sorted by length, and then by bytes.  Numbers and containers are padded to a multiple of four
 * from the start of the data, which itself is not aligned if the jsonb has a short header.
 */
#ifndef SPECJIT_JSONB_H
#define SPECJIT_JSONB_H

#include "slice.h"

#include "utils/jsonb.h"

/* An object with more keys is searched by halves. */
#define FEW_KEYS 16

typedef struct Container
{
	const char *entries;
	const char *data;
	uint32 header;
	uint32 count;
} Container;

RUNTIME Datum specjit_jsonb_datum(const Slice *value);
RUNTIME Bytes specjit_jsonb_text(const Slice *value);
RUNTIME bool specjit_jsonb_has(const Slice *value, Bytes key);
RUNTIME bool specjit_jsonb_includes(const Slice *whole, const Slice *part);

/* The number of the key, or -1. */
RUNTIME int specjit_jsonb_find_key(Bytes object, Bytes key);

INLINE uint32
load_entry(const char *entries, uint32 index)
{
	uint32 entry;

	memcpy(&entry, entries + sizeof(entry) * index, sizeof(entry));
	return entry;
}

INLINE Container
container_of(Bytes bytes)
{
	uint32 header = load_entry(bytes.data, 0);
	uint32 count = header & JB_CMASK;
	const char *entries = bytes.data + sizeof(header);

	return (Container) {entries,
						entries + sizeof(JEntry) * ((header & JB_FOBJECT) ? 2 * count : count),
						header, count};
}

INLINE bool
is_container(const Slice *value, uint32 kind)
{
	return value->origin == JENTRY_ISCONTAINER && (load_entry(value->bytes.data, 0) & kind) != 0;
}

/* Where the data of an entry ends, given where it starts. */
INLINE uint32
entry_end(JEntry entry, uint32 start)
{
	return JBE_OFFLENFLD(entry) + (JBE_HAS_OFF(entry) ? 0 : start);
}

INLINE uint32
entry_start(const Container *container, uint32 index)
{
	uint32 start = 0;

	while (index > 0)
	{
		JEntry entry = load_entry(container->entries, --index);

		start += JBE_OFFLENFLD(entry);
		if (JBE_HAS_OFF(entry))
			break;
	}
	return start;
}

INLINE Slice
child_at(const Container *container, uint32 index, uint32 start)
{
	JEntry entry = load_entry(container->entries, index);
	uint32 end = entry_end(entry, start);

	if (!JBE_ISSTRING(entry) && end > start)
		start = INTALIGN(start);
	return (Slice) {{container->data + start, end - start}, entry & JENTRY_TYPEMASK};
}

INLINE Slice
child_of(const Container *container, uint32 index)
{
	return child_at(container, index, entry_start(container, index));
}

/* A scalar is stored as an array of one. */
INLINE Slice
jsonb_value_of(Datum datum)
{
	Bytes bytes = bytes_of(datum, BYTES_TEXT);
	Container root = container_of(bytes);

	return unlikely(root.header & JB_FSCALAR) ? child_at(&root, 0, 0)
											  : (Slice) {bytes, JENTRY_ISCONTAINER};
}

INLINE int
find_key(Bytes bytes, Bytes key)
{
	Container object = container_of(bytes);
	uint32 start = 0;

	if (unlikely(object.count > FEW_KEYS))
		return specjit_jsonb_find_key(bytes, key);
	for (uint32 i = 0; i < object.count; i++)
	{
		uint32 end = entry_end(load_entry(object.entries, i), start);

		if (bytes_equal((Bytes) {object.data + start, end - start}, key))
			return (int) i;
		start = end;
	}
	return -1;
}

/* False unless it is an object that has the key. */
INLINE bool
field_of(const Slice *value, Bytes key, Slice *result)
{
	int index = is_container(value, JB_FOBJECT) ? find_key(value->bytes, key) : -1;
	Container object;

	if (index < 0)
		return false;
	object = container_of(value->bytes);
	*result = child_of(&object, object.count + index);
	return true;
}

#endif
