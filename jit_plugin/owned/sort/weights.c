/*
 * Learning a collation's weights, once in each backend that has sorted enough strings by it.  They
 * are read from the server's own sort keys, for each character of ASCII, and then checked against
 * the key of every pair.
 */
#include "weights.h"

#include "catalog/pg_operator_d.h"
#include "utils/memutils.h"

#include "jit_plugin/base/tuning.h"

/* In a key, this byte ends the primary weights, and none of theirs is as small. */
#define LEVEL_SEPARATOR 1

#define ASCII_END 128

Weights *
weights_for(Oid collation)
{
	static List *tables;
	MemoryContext caller;
	Weights *weights;
	ListCell *cell;

	foreach(cell, tables)
	{
		if (((Weights *) lfirst(cell))->collation == collation)
			return lfirst(cell);
	}
	caller = MemoryContextSwitchTo(TopMemoryContext);
	weights = palloc(sizeof(Weights));
	*weights = (Weights) {.collation = collation, .until_learnt = STRINGS_BEFORE_WEIGHTS};
	tables = lappend(tables, weights);
	MemoryContextSwitchTo(caller);
	return weights;
}

uint64
primary_word(Datum abbreviation)
{
	uint64 word = 0;

	for (int shift = 56; shift >= 0 && (abbreviation >> shift & 0xFF) > LEVEL_SEPARATOR; shift -= 8)
		word |= abbreviation & UINT64CONST(0xFF) << shift;
	return word;
}

static uint64
servers_word(SortSupport support, Bytes string)
{
	uint64 room[2] = {0};

	SET_VARSIZE(room, VARHDRSZ + string.length);
	memcpy(VARDATA(room), string.data, string.length);
	return primary_word(support->abbrev_converter(PointerGetDatum(room), support));
}

/* A character that expands to several weights cannot be compared with one that has one. */
static bool
pair_is_plain(const Weights *weights, SortSupport support, int first, int second)
{
	char room[sizeof(uint64) + 2] = {[sizeof(uint64)] = (char) first, (char) second};
	Bytes pair = {room + sizeof(uint64), 2};
	int shorter = Min(weights->bits[first], weights->bits[second]);
	uint64 word;

	if (!weights_word(weights, pair, 0, &word))
		return true;
	return word == servers_word(support, pair) &&
		   (weights->of[first] == weights->of[second] ||
			(weights->of[first] ^ weights->of[second]) >> (32 - shorter) != 0);
}

/* The server keeps a collation open once it has been used, even if it is dropped. */
void
weights_learn(Weights *weights)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "specjit weights", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	SortSupportData support = {
		.ssup_cxt = memory, .ssup_collation = weights->collation, .abbreviate = true};
	bool usable;

	PrepareSortSupportFromOrderingOp(TextLessOperator, &support);
	usable = support.abbrev_converter != NULL;
	for (int character = 1; usable && character < ASCII_END; character++)
	{
		uint64 word = servers_word(&support, (Bytes) {&(char) {(char) character}, 1});

		if (word == 0 || (uint32) word != 0)
			continue;
		weights->of[character] = (uint32) (word >> 32);
		weights->bits[character] = 64 - __builtin_ctzll(word) / 8 * 8;
	}
	for (int first = 1; usable && first < ASCII_END; first++)
	{
		for (int second = 1; usable && second < ASCII_END; second++)
			usable = pair_is_plain(weights, &support, first, second);
	}
	weights->usable = usable;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
}
