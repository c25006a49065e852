/*
 * Finding out whether the server rounds floats as we do.  A compiler may fuse a multiplication with
 * an addition, which is usual on AArch64, and nothing records whether the server's did.  So its
 * functions and ours are run on values for which that changes the result.
 */
#include "ir_templates/operators/moments.h"

#include "catalog/pg_type_d.h"
#include "utils/array.h"
#include "utils/fmgrprotos.h"

#define TRIED_VALUES 32

static Datum
array_of(const void *state, size_t size)
{
	return PointerGetDatum(construct_array((Datum *) state, (int) (size / sizeof(double)),
										   FLOAT8OID, sizeof(double), true, TYPALIGN_DOUBLE));
}

static bool
holds(Datum array, const void *state, size_t size)
{
	return memcmp(ARR_DATA_PTR(DatumGetArrayTypeP(array)), state, size) == 0;
}

static bool
try_values(void)
{
	FloatAverage one = {0};
	FloatRegression two = {0};
	bool same = true;

	for (int i = 1; i <= TRIED_VALUES; i++)
	{
		double x = 1e6 + 1.0 / (i + 2);
		double y = 0.1 * i * i;
		Datum single =
			DirectFunctionCall2(float8_accum, array_of(&one, sizeof(one)), Float8GetDatum(x));
		Datum pair = DirectFunctionCall3(float8_regr_accum, array_of(&two, sizeof(two)),
										 Float8GetDatum(y), Float8GetDatum(x));

		same &= moments_add(&one, x) && holds(single, &one, sizeof(one));
		same &= moments_add_pair(&two, y, x) && holds(pair, &two, sizeof(two));
	}
	return same;
}

bool
server_rounds_as_we_do(void)
{
	static bool tried;
	static bool same;

	if (!tried)
		same = try_values();
	tried = true;
	return same;
}
