/*
 * Helping the server's own sort when it runs.  From 16 on it is lent our words and our comparison.
 * Those give the same results as its own, so its ties come out in the same order.  On 15 that would
 * take a copy of a private struct, and nothing would say when a minor release had changed it.
 */
#include "sorter.h"

/* The server puts the words in descending order itself. */
static inline Datum
word_of(const Loan *loan, Datum value, void *tuple)
{
	if (loan->packing == NULL)
		return key_word(loan->ordering->keys, value);
	return packing_word(loan->packing, PointerGetDatum(tuple != NULL ? tuple : loan->adding)) ^
		   loan->ordering->keys->invert;
}

static inline bool
descends(const Loan *loan)
{
	return loan->ordering->keys->invert != 0;
}

static inline int
break_tie(const Loan *loan, Datum word, bool isnull, void *a, void *b)
{
	const Ordering *ordering = loan->ordering;
	int settled = 1;

	word ^= ordering->keys->invert;
	if (!isnull && loan->packing != NULL)
		settled = word & 1 ? 0 : ordering->nkeys;
	else if (!isnull)
		settled = word_is_whole(ordering->keys, word);
	return settled == ordering->nkeys
			   ? 0
			   : compare_rows(ordering, settled, PointerGetDatum(a), PointerGetDatum(b));
}

DEFINE_SORT_COMPARISON(use_words, word_of, break_tie, descends)

/* A key that only the server can compare is better left where the server has it at hand. */
Loan *
lend_comparison(Tuplesortstate *servers, const Ordering *ordering, const Entry *sample,
				size_t count)
{
	MemoryContext caller;
	Loan *loan;

	if (!SORT_TAKES_WORDS || ordering->keys->may_go_by_radix)
		return NULL;
	caller = MemoryContextSwitchTo(sort_memory(servers));
	loan = palloc0(sizeof(Loan));
	loan->ordering = ordering;
	if (count >= SAMPLED_ROWS / 4)
		loan->packing = packing_choose(ordering, sample, Min(count, SAMPLED_ROWS));
	MemoryContextSwitchTo(caller);
	if (loan->packing == NULL && ordering->keys->order == ORDER_CALL &&
		!use_words_is_installed(servers))
		return NULL;
	use_words(servers, loan,
			  loan->packing == NULL && ordering->nkeys == 1 &&
				  ordering->keys->order <= ORDER_FLOAT);
	return loan;
}
