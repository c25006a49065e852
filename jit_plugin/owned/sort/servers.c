/*
 * Knowing what the server's own sort would do with the same rows: when it would spill, which
 * decides the order of its ties, and what EXPLAIN would call its method.
 */
#include "sorter.h"

#include "catalog/pg_operator_d.h"
#include "catalog/pg_type_d.h"

/*
 * The server's array doubles while half of its memory is free.  Then it grows once more, by the
 * share of memory that is, and the sort spills if either the array or the memory is filled.
 */
bool
servers_use_add(ServersUse *use, size_t count, size_t limit)
{
	size_t used = use->most + use->most_array;

	if (unlikely(count >= use->sure_rows) && use->array_grows && used <= limit)
	{
		double least = (double) (use->least + use->sure_rows * SORT_ENTRY_BYTES);
		double most_growth = Min((double) limit / least, 2.0);

		use->array_grows = 2 * used <= limit;
		use->most_array = (size_t) ((double) use->most_array * most_growth) + MOST_CHUNK_HEADER;
		use->sure_rows =
			use->array_grows
				? 2 * use->sure_rows
				: (size_t) ((double) use->sure_rows * (double) limit / (double) used) - 1;
	}
	return count < use->sure_rows && count < INT_MAX / 2 && use->most + use->most_array <= limit;
}

Tuplesortstate *
sort_for_explain(TuplesortMethod method)
{
	bool is_heap = method == SORT_TYPE_TOP_N_HEAPSORT;
	int rows = is_heap ? 3 : LEAST_WORK_MEM * 1024 / SORT_ENTRY_BYTES;
	Tuplesortstate *sort =
		tuplesort_begin_datum(INT4OID, Int4LessOperator, InvalidOid, false, LEAST_WORK_MEM, NULL,
							  is_heap ? TUPLESORT_ALLOWBOUNDED : TUPLESORT_NONE);

	if (is_heap)
		tuplesort_set_bound(sort, 1);
	for (int i = 0; i < rows; i++)
		tuplesort_putdatum(sort, Int32GetDatum(0), false);
	tuplesort_performsort(sort);
	return sort;
}
