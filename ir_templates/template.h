/*
 * What every template shares.  The inline functions in this directory's headers are compiled twice:
 * to bitcode for kernels, and into the library, which must agree with them about every format.
 */
#ifndef SPECJIT_TEMPLATE_H
#define SPECJIT_TEMPLATE_H

#include "postgres.h"

#include "ir_templates/immediates.h"
#include "ir_templates/server/executor.h"

#define INLINE static inline __attribute__((always_inline))

/* A function of the library that kernels call.  The dynamic loader connects the two by name. */
#define RUNTIME extern __attribute__((visibility("default")))

/* Applies a test to two values that C's operators order correctly. */
#define PASSES(test, a, b) \
	((test) == TEST_EQ	 ? (a) == (b) \
	 : (test) == TEST_NE ? (a) != (b) \
	 : (test) == TEST_LT ? (a) < (b) \
	 : (test) == TEST_LE ? (a) <= (b) \
	 : (test) == TEST_GT ? (a) > (b) \
						 : (a) >= (b))

/* The server's min and max keep the old value only if it is strictly better than the new one. */
INLINE Test
keeps_old_value(Keep keep)
{
	return keep == KEEP_LEAST ? TEST_LT : TEST_GT;
}

INLINE uint64
load_word(const char *at)
{
	uint64 word;

	memcpy(&word, at, sizeof(word));
	return word;
}

/*
 * The eight bytes before "end".  Short values are read this way, in one load, and the bytes before
 * their start are then discarded.  Reading backwards stays inside the mapping: a datum always comes
 * after the header of a tuple or of a memory chunk, while it can be the last thing on a page.
 */
INLINE __attribute__((no_sanitize("address"))) uint64
load_word_before(const char *end)
{
	return load_word(end - sizeof(uint64));
}

#endif
