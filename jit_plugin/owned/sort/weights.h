/*
 * Ordering ASCII strings under an ICU collation without calling ICU.
 *
 * A sort key starts with the primary weights of the string's characters, and the first that differ
 * decide.  We learn each ASCII character's weight from the key that the server makes for it.  The
 * table is used only if the key of every pair is the two weights in turn, which rules out
 * contractions such as Czech "ch" and numbers that are ordered by value.  Other characters can
 * still join with a letter, as an accent does, so there must be none near those that are read.
 */
#ifndef SPECJIT_SORT_WEIGHTS_H
#define SPECJIT_SORT_WEIGHTS_H

#include "ir_templates/values/bytes.h"

#include "utils/sortsupport.h"

typedef struct Weights
{
	uint32 of[256]; /* from the top byte; 0 for a byte that is left to the server */
	uint8 bits[256];
	bool usable;
	int64 until_learnt; /* strings that the server is given first */
	Oid collation;
} Weights;

/* The backend's one table for the collation, which must have no rules of a user's own. */
extern Weights *weights_for(Oid collation);

extern void weights_learn(Weights *weights);

/* The primary weights in the word that the server abbreviates a string to. */
extern uint64 primary_word(Datum abbreviation);

static inline bool
weights_are_ready(Weights *weights)
{
	if (likely(weights != NULL && weights->usable))
		return true;
	if (weights != NULL && --weights->until_learnt == 0)
		weights_learn(weights);
	return false;
}

/* Are the two bytes before that place ASCII, and the two from it on, as far as there are any? */
static inline bool
is_among_ascii(Bytes string, size_t at)
{
	size_t end = Min(at + 2, string.length);
	size_t start = at - Min(at, 2);

	return (bytes_tail((Bytes) {string.data + start, end - start}) & 0x80808080) == 0;
}

static inline size_t
common_prefix(Bytes a, Bytes b)
{
	size_t length = Min(a.length, b.length);
	uint64 differing = 0;
	size_t at = 0;

	for (; at + sizeof(uint64) <= length; at += sizeof(uint64))
	{
		if ((differing = load_word(a.data + at) ^ load_word(b.data + at)) != 0)
			return at + __builtin_ctzll(differing) / 8;
	}
	differing = bytes_tail((Bytes) {a.data + at, length - at}) ^
				bytes_tail((Bytes) {b.data + at, length - at});
	return differing != 0 ? at + __builtin_ctzll(differing) / 8 : length;
}

/* The same word, for the string from that place on.  False if the table cannot tell. */
static inline bool
weights_word(const Weights *weights, Bytes string, size_t start, uint64 *word)
{
	uint64 packed = 0;
	unsigned used = 0;
	size_t at = start;

	for (; at < string.length && used < 64; at++)
	{
		int character = (uint8) string.data[at];

		if (unlikely(weights->of[character] == 0))
			return false;
		packed |= (uint64) weights->of[character] << 32 >> used;
		used += weights->bits[character];
	}
	*word = packed;
	return (start == 0 || is_among_ascii(string, start)) && is_among_ascii(string, at);
}

/* 0 unless their primary weights decide, and the table can tell.  They agree up to "start". */
static inline int
weights_order(const Weights *weights, Bytes a, Bytes b, size_t start)
{
	for (size_t at = start; at < a.length || at < b.length; at++)
	{
		uint32 left = at < a.length ? weights->of[(uint8) a.data[at]] : 1;
		uint32 right = at < b.length ? weights->of[(uint8) b.data[at]] : 1;

		if (unlikely(left == 0 || right == 0))
			return 0;
		if (left == right)
			continue;
		if (!is_among_ascii(a, start) || !is_among_ascii(a, Min(at + 1, a.length)) ||
			!is_among_ascii(b, Min(at + 1, b.length)))
			return 0;
		return left < right ? -1 : 1;
	}
	return 0;
}

#endif
