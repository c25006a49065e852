/* float4 and float8.  Overflow, underflow and division by zero are handed back. */
#include "floating.h"

#include "integer.h"

double
as_float(Datum datum, Precision precision)
{
	return float_from_datum(datum, precision);
}

Datum
float_datum(double value, Precision precision)
{
	return float_to_datum(value, precision);
}

double
int_to_float(int64 value, Precision precision)
{
	return precision == PRECISION_FLOAT4 ? (double) (float) value : (double) value;
}

bool
float_to_int(double value, Width width, int64 *result)
{
	double rounded = rint(value);

	if (unlikely(!FLOAT8_FITS_IN_INT64(rounded)))
		return false;
	*result = (int64) rounded;
	return int_fits(*result, width);
}

bool
float_cast(double value, Precision precision, double *result)
{
	*result = precision == PRECISION_FLOAT4 ? (float) value : value;
	return *result == value || (!isinf(*result) && *result != 0.0);
}

bool
float_compare(double a, double b, Test test)
{
	return float_passes(a, b, test);
}

bool
float_add(double a, double b, Precision precision, double *result)
{
	return float_plus(a, b, precision, result);
}

bool
float_subtract(double a, double b, Precision precision, double *result)
{
	*result = FLOAT_APPLY(precision, a, -, b);
	return likely(!isinf(*result)) || isinf(a) || isinf(b);
}

bool
float_multiply(double a, double b, Precision precision, double *result)
{
	*result = FLOAT_APPLY(precision, a, *, b);
	return !isinf(*result) && (*result != 0.0 || a == 0.0 || b == 0.0);
}

bool
float_divide(double a, double b, Precision precision, double *result)
{
	*result = FLOAT_APPLY(precision, a, /, b);
	return b != 0.0 && !isinf(*result) && (*result != 0.0 || a == 0.0);
}

double
float_negate(double value)
{
	return -value;
}

double
float_abs(double value)
{
	return fabs(value);
}

double
float_round(double value, Rounding rounding)
{
	if (rounding == ROUND_DOWN || rounding == ROUND_UP)
		return rounding == ROUND_DOWN ? floor(value) : ceil(value);
	return rounding == ROUND_TO_ZERO ? trunc(value) : rint(value);
}

bool
float_root(double value, double *result)
{
	*result = sqrt(value);
	return !(value < 0);
}
