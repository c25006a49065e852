/*
 * Choosing how a key is compared, and the comparisons that are not inline.  A shortcut is taken
 * only where it is sure to give the server's result, and otherwise the server's comparator is
 * called.
 */
#include "keys.h"

#include "utils/fmgroids.h"

#include "ir_templates/server/catalog.h"
#include "ir_templates/server/sorting.h"
#include "jit_plugin/lower/lower.h"

/* Past this length, the C library compares faster than a loop. */
#define LONG_STRING 24

static const SqlType *
type_ordered_by(Oid comparator)
{
	const SqlType *type =
		sql_type_of_function(comparator == F_BTTEXT_PATTERN_CMP ? F_BTTEXTCMP : comparator);

	return OidIsValid(comparator) &&
				   (type->comparator == comparator || comparator == F_BTTEXT_PATTERN_CMP)
			   ? type
			   : NULL;
}

bool
key_is_known(Oid ordering)
{
	return is_built_in(ordering) && type_ordered_by(ordering_comparator(ordering)) != NULL;
}

void
key_describe(SortKey *key, Oid ordering, Oid collation)
{
	Oid comparator = ordering_comparator(ordering);
	const SqlType *type = type_ordered_by(comparator);
	IcuKind icu;

	*key = (SortKey) {.order = order_of(comparator, collation),
					  .length = type->length,
					  .bytes = equality_bytes_kind(type->equality)};
	if (type->native == SPEC_BOOL)
		key->order = ORDER_INT;
	if (key->order == ORDER_UUID ||
		(comparator == F_BPCHARCMP && collation_orders_bytes(collation)))
		key->order = ORDER_BYTES;
	key->may_go_by_radix =
		SORT_HAS_RADIX && key->order != ORDER_FLOAT && key->order != ORDER_NUMERIC;
	if (key->order != ORDER_CALL || !(type->traits & TYPE_COLLATED))
		return;
	key->ties_are_identical = collation_equates_bytes(collation);
	icu = collation_icu_kind(collation);
	key->may_go_by_radix &= icu != ICU_NONE;
	if (icu == ICU_NONE || icu == ICU_REORDERED)
		return;
	key->order = ORDER_COLLATED;
	key->weights = icu == ICU_PLAIN ? weights_for(collation) : NULL;
}

/* The server abbreviates by a collation's sort keys only if it trusts them. */
void
key_prepare(SortKey *key, Oid ordering, Oid collation, bool nulls_first)
{
	key->servers = (SortSupportData) {.ssup_cxt = CurrentMemoryContext,
									  .ssup_collation = collation,
									  .abbreviate = key->order == ORDER_COLLATED};
	PrepareSortSupportFromOrderingOp(ordering, &key->servers);
	key->invert = key->servers.ssup_reverse ? PG_UINT64_MAX : 0;
	key->null_word = nulls_first ? 0 : PG_UINT64_MAX;
	if (key->servers.abbrev_converter != NULL)
		key->servers.comparator = key->servers.abbrev_full_comparator;
	else if (key->order == ORDER_COLLATED)
		key->order = ORDER_CALL;
}

uint64
key_string_word(SortKey *key, Datum value)
{
	Bytes bytes;
	uint64 word;

	if (unlikely(!key_bytes(key, value, &bytes)))
	{
		void *plain = PG_DETOAST_DATUM(value);

		word = key_string_word(key, PointerGetDatum(plain));
		pfree(plain);
		return word;
	}
	if (key->order == ORDER_BYTES)
		return bytes_word(bytes);
	if (weights_are_ready(key->weights) && weights_word(key->weights, bytes, 0, &word))
		return word;
	return primary_word(key->servers.abbrev_converter(value, &key->servers));
}

static inline int
compare_long(Bytes a, Bytes b)
{
	int order = memcmp(a.data, b.data, Min(a.length, b.length));

	return order != 0 ? ORDER(order, 0) : ORDER(a.length, b.length);
}

int
key_compare_slowly(SortKey *key, Datum a, Datum b)
{
	Bytes left;
	Bytes right;
	int order;

	if (orders_numbers(key->order))
	{
		uint64 word = number_word(a, key->order, key->length);
		uint64 other = number_word(b, key->order, key->length);

		order = ORDER(word, other);
		if (order != 0 || key->order != ORDER_NUMERIC || (word & 1) == 0)
			return order;
		order = specjit_packed_order(a, b);
		return ORDER(order, 0);
	}
	if (a == b)
		return 0;
	if ((key->length < 0 || key->length > (int) sizeof(Datum)) && key_bytes(key, a, &left) &&
		key_bytes(key, b, &right))
	{
		size_t shared;

		if (key->order == ORDER_BYTES)
			return Min(left.length, right.length) > LONG_STRING ? compare_long(left, right)
																: compare_bytes(left, right);
		shared = common_prefix(left, right);
		if (shared == left.length && shared == right.length)
			return 0;
		if (key->order == ORDER_COLLATED && weights_are_ready(key->weights) &&
			(order = weights_order(key->weights, left, right, shared)) != 0)
			return order;
	}
	order = key->servers.comparator(a, b, &key->servers);
	return ORDER(order, 0);
}

int
compare_rows(const Ordering *ordering, int first_key, Datum a, Datum b)
{
	for (SortKey *key = ordering->keys + first_key; key < ordering->keys + ordering->nkeys; key++)
	{
		bool nulls[2];
		Datum left = row_value(ordering, key, a, &nulls[0]);
		Datum right = row_value(ordering, key, b, &nulls[1]);
		int order = key_order(key, left, nulls[0], right, nulls[1]);

		if (order != 0)
			return order;
	}
	return 0;
}
