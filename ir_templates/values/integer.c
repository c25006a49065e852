/*
 * Booleans and integers.  Overflow and division by zero are handed back, for the server to raise.
 */
#include "integer.h"

#include "utils/typcache.h"

bool
as_bool(Datum datum)
{
	return DatumGetBool(datum);
}

Datum
bool_datum(bool value)
{
	return BoolGetDatum(value);
}

bool
bool_not(bool value)
{
	return !value;
}

int64
bool_to_int(bool value)
{
	return value;
}

int64
as_int(Datum datum, Width width)
{
	return int_from_datum(datum, width);
}

int64
as_oid(Datum datum)
{
	return DatumGetObjectId(datum);
}

Datum
int_datum(int64 value)
{
	return Int64GetDatum(value);
}

bool
int_to_bool(int64 value)
{
	return value != 0;
}

bool
int_compare(int64 a, int64 b, Test test)
{
	return PASSES(test, a, b);
}

bool
int_cast(int64 value, Width width, int64 *result)
{
	*result = value;
	return int_fits(value, width);
}

/* No operand is wider than the result, so only an int8 result can overflow 64 bits. */

bool
int_add(int64 a, int64 b, Width width, int64 *result)
{
	if (width == WIDTH_INT8)
		return !__builtin_add_overflow(a, b, result);
	return int_cast(a + b, width, result);
}

bool
int_subtract(int64 a, int64 b, Width width, int64 *result)
{
	if (width == WIDTH_INT8)
		return !__builtin_sub_overflow(a, b, result);
	return int_cast(a - b, width, result);
}

bool
int_multiply(int64 a, int64 b, Width width, int64 *result)
{
	if (width == WIDTH_INT8)
		return !__builtin_mul_overflow(a, b, result);
	return int_cast(a * b, width, result);
}

bool
int_negate(int64 value, Width width, int64 *result)
{
	return int_subtract(0, value, width, result);
}

bool
int_abs(int64 value, Width width, int64 *result)
{
	*result = value < 0 ? -value : value;
	return *result >= 0 && int_fits(*result, width);
}

/* The processor traps on the least value divided by -1, so -1 never reaches it. */

bool
int_divide(int64 a, int64 b, Width width, int64 *result)
{
	if (unlikely(b == 0 || b == -1))
		return b != 0 && int_negate(a, width, result);
	*result = width == WIDTH_INT8 ? a / b : (int32) a / (int32) b;
	return true;
}

bool
int_modulo(int64 a, int64 b, Width width, int64 *result)
{
	int64 divisor = b == -1 ? 1 : b;

	if (unlikely(b == 0))
		return false;
	*result = width == WIDTH_INT8 ? a % divisor : (int32) a % (int32) divisor;
	return true;
}

int64
int_bitwise(int64 a, int64 b, Bitwise with)
{
	if (with == BITWISE_AND)
		return a & b;
	return with == BITWISE_OR ? a | b : a ^ b;
}

/* Labels whose numbers are even are in the order of those.  The type's cache knows of the rest. */
bool
enum_compare(int64 a, int64 b, Datum binding, Test test)
{
	int order;

	if (likely(((a | b) & 1) == 0))
		return PASSES(test, a, b);
	order = compare_values_of_enum((TypeCacheEntry *) DatumGetPointer(binding), (Oid) a, (Oid) b);
	return PASSES(test, order, 0);
}

/* Stands in a branch that only the server can take. */
bool
hand_back(Datum *result)
{
	*result = 0;
	return false;
}
