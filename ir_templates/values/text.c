/* Equality and LIKE of text and bpchar under deterministic collations, and the order of uuids. */
#include "like.h"

#include "catalog/pg_collation_d.h"
#include "miscadmin.h"
#include "utils/fmgrprotos.h"

/* For toasted values the server is asked, because it can often answer from their sizes alone. */
bool
text_equal(Datum a, Datum b, BytesKind kind)
{
	Bytes left;
	Bytes right;

	if (unlikely(!bytes_in_place(a, &left) || !bytes_in_place(b, &right)))
		return DatumGetBool(DirectFunctionCall2Coll(kind == BYTES_BPCHAR ? bpchareq : texteq,
													C_COLLATION_OID, a, b));
	if (kind == BYTES_BPCHAR)
	{
		bytes_trim_spaces(&left);
		bytes_trim_spaces(&right);
	}
	return bytes_equal(left, right);
}

bool
uuid_compare(Datum a, Datum b, Test test)
{
	return PASSES(test, uuid_number(a), uuid_number(b));
}

typedef char Chars __attribute__((vector_size(16), aligned(1)));
typedef bool Flags __attribute__((ext_vector_type(16)));

/* Where in the next sixteen places the needle's first and last bytes both match, a bit for each. */
INLINE uint32
candidates(const char *at, Bytes needle)
{
	Flags flags = __builtin_convertvector(
		(*(const Chars *) at == needle.data[0]) &
			(*(const Chars *) (at + needle.length - 1) == needle.data[needle.length - 1]),
		Flags);
	uint16 bits;

	memcpy(&bits, &flags, sizeof(bits));
	return bits;
}

/* Moves past the first occurrence of the needle. */
INLINE bool
skip_past(Bytes *text, Bytes needle)
{
	size_t places = text->length - needle.length + 1;

	if (text->length < needle.length)
		return false;
	for (size_t next = 0; next < places; next += 16)
	{
		/* The last sixteen overlap those before them, rather than run past the end. */
		size_t start = places >= 16 ? Min(next, places - 16) : 0;
		uint32 bits = 0;

		if (places >= 16)
			bits = candidates(text->data + start, needle);
		for (size_t i = 0; places < 16 && i < places; i++)
			bits |= (uint32) (text->data[i] == needle.data[0]) << i;
		for (; bits != 0; bits &= bits - 1)
		{
			size_t at = start + __builtin_ctz(bits);

			if (bytes_equal((Bytes) {text->data + at, needle.length}, needle))
			{
				*text =
					(Bytes) {text->data + at + needle.length, text->length - at - needle.length};
				return true;
			}

			/* Near misses can take as long as the text's length times the needle's. */
			CHECK_FOR_INTERRUPTS();
		}
	}
	return false;
}

/* By bytes, which is right where no character's encoding can occur inside another's. */
bool
text_like(Datum datum, Datum binding, bool prefix, bool middles, bool suffix)
{
	const LikePattern *pattern = (const LikePattern *) DatumGetPointer(binding);
	Bytes text = bytes_of(datum, BYTES_TEXT);

	if (prefix)
	{
		if (text.length < pattern->prefix.length ||
			!bytes_equal((Bytes) {text.data, pattern->prefix.length}, pattern->prefix))
			return false;
		text = (Bytes) {text.data + pattern->prefix.length, text.length - pattern->prefix.length};
	}
	if (suffix)
	{
		if (text.length < pattern->suffix.length)
			return false;
		text.length -= pattern->suffix.length;
		if (!bytes_equal((Bytes) {text.data + text.length, pattern->suffix.length},
						 pattern->suffix))
			return false;
	}
	for (int i = 0; middles && i < pattern->nmiddles; i++)
	{
		if (!skip_past(&text, pattern->middles[i]))
			return false;
	}
	return true;
}
