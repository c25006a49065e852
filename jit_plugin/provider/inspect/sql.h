/* For the extension's SQL functions. */
#ifndef SPECJIT_SQL_H
#define SPECJIT_SQL_H

#include "ir_templates/server/executor.h"

#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/tuplestore.h"

#include "jit_plugin/base/library.h"

/* Heads a function's body.  A second copy of the library passes the call to the first. */
#define SQL_FUNCTION(name) \
	static Datum name##_body(PG_FUNCTION_ARGS); \
	_Pragma("GCC visibility push(default)") PG_FUNCTION_INFO_V1(name); \
	_Pragma("GCC visibility pop") Datum name(PG_FUNCTION_ARGS) \
	{ \
		PGFunction first = (PGFunction) library_delegate(#name); \
\
		return first != NULL ? first(fcinfo) : name##_body(fcinfo); \
	} \
	static Datum name##_body(PG_FUNCTION_ARGS)

#define MAX_RESULT_COLUMNS 18

/* One row of a set-returning function's result, built a column at a time. */
typedef struct ResultRow
{
	int count;
	Datum values[MAX_RESULT_COLUMNS];
	bool nulls[MAX_RESULT_COLUMNS];
} ResultRow;

static inline void
row_add(ResultRow *row, Datum value, bool present)
{
	row->values[row->count] = value;
	row->nulls[row->count++] = !present;
}

static inline void
row_add_text(ResultRow *row, const char *text)
{
	row_add(row, text != NULL ? CStringGetTextDatum(text) : (Datum) 0, text != NULL);
}

/* The function has called InitMaterializedSRF.  Columns that were not added are NULL. */
static inline void
row_return(ResultRow *row, FunctionCallInfo fcinfo)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	while (row->count < MAX_RESULT_COLUMNS)
		row_add(row, (Datum) 0, false);
	tuplestore_putvalues(result->setResult, result->setDesc, row->values, row->nulls);
}

#endif
