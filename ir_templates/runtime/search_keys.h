/* A key of a B-tree search, put into the form in which the kernel compares it. */
#ifndef SPECJIT_RUNTIME_SEARCH_KEYS_H
#define SPECJIT_RUNTIME_SEARCH_KEYS_H

#include "ir_templates/operators/btree.h"
#include "ir_templates/values/floating.h"
#include "ir_templates/values/integer.h"
#include "ir_templates/values/packed.h"

/* False for a toasted value, which is the server's to deal with. */
static inline bool
search_key_prepare(SearchKey *key, const KeyColumn *column, Datum datum)
{
	key->datum = datum;
	switch (column->order)
	{
		case ORDER_INT:
		case ORDER_OID:
			key->number = type_int_value(column->type, datum);
			return true;
		case ORDER_FLOAT:
			key->real = float_from_datum(datum, type_precision(column->type));
			return true;
		case ORDER_NUMERIC:
			key->has_number = packed_leading_key(datum, &key->number);
			return bytes_in_place(datum, &key->bytes);
		case ORDER_BYTES:
			return bytes_in_place(datum, &key->bytes);
		default:
			return true;
	}
}

#endif
