/*
 * Finding a string of bytes in another, sixteen places at a time.  This is right for characters
 * too, where no character's encoding can occur inside another's.
 */
#ifndef SPECJIT_SEARCH_H
#define SPECJIT_SEARCH_H

#include "slice.h"

/* A loose search ignores some bits of each byte: one for a letter's case, and all for a _. */
typedef struct Needle
{
	Bytes bytes; /* with those bits set */
	const char *ignored;
} Needle;

typedef char Chars __attribute__((vector_size(16), aligned(1)));

/* A bit for each lane of a comparison's result. */
INLINE uint32
lane_bits(Chars lanes)
{
#ifdef __clang__
	typedef bool Flags __attribute__((ext_vector_type(16)));
	Flags flags = __builtin_convertvector(lanes, Flags);
	uint16 bits;

	memcpy(&bits, &flags, sizeof(bits));
	return bits;
#else
	const uint64 gather = UINT64CONST(0x0002040810204081);
	uint64 halves[2];

	memcpy(halves, &lanes, sizeof(halves));
	return (halves[0] & EVERY_BYTE(0x80)) * gather >> 56 |
		   ((halves[1] & EVERY_BYTE(0x80)) * gather >> 56) << 8;
#endif
}

INLINE char
ignored_at(const Needle *needle, size_t at, bool loose)
{
	return (char) (loose ? needle->ignored[at] : 0);
}

/* There must be as many bytes at that place as the needle has. */
INLINE bool
needle_is_at(const char *at, const Needle *needle, bool loose)
{
	if (!loose)
		return bytes_equal((Bytes) {at, needle->bytes.length}, needle->bytes);
	for (size_t i = 0; i < needle->bytes.length; i++)
	{
		if ((char) (at[i] | needle->ignored[i]) != needle->bytes.data[i])
			return false;
	}
	return true;
}

/* Where in the next sixteen places the needle's first and last bytes both match. */
INLINE uint32
candidates(const char *at, const Needle *needle, bool loose)
{
	size_t last = needle->bytes.length - 1;

	return lane_bits(
		(Chars) (((*(const Chars *) at | ignored_at(needle, 0, loose)) == needle->bytes.data[0]) &
				 ((*(const Chars *) (at + last) | ignored_at(needle, last, loose)) ==
				  needle->bytes.data[last])));
}

/* The first occurrence of a needle that is not empty, or NULL. */
INLINE const char *
find_needle(Bytes text, const Needle *needle, bool loose)
{
	size_t places = text.length - needle->bytes.length + 1;

	if (text.length < needle->bytes.length)
		return NULL;
	for (size_t next = 0; next < places; next += 16)
	{
		/* The last sixteen overlap those before them, rather than run past the end. */
		size_t start = places >= 16 ? Min(next, places - 16) : 0;
		uint32 bits = 0;

		if (places >= 16)
			bits = candidates(text.data + start, needle, loose);
		for (size_t i = 0; places < 16 && i < places; i++)
			bits |= (uint32) ((char) (text.data[i] | ignored_at(needle, 0, loose)) ==
							  needle->bytes.data[0])
					<< i;
		for (; bits != 0; bits &= bits - 1)
		{
			const char *at = text.data + start + __builtin_ctz(bits);

			if (needle_is_at(at, needle, loose))
				return at;

			/* Near misses can take as long as the text's length times the needle's. */
			CHECK_FOR_INTERRUPTS();
		}
	}
	return NULL;
}

#endif
