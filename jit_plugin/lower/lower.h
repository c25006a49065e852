/*
 * From the executor's trees to a spec and its bindings.  Everything is allocated in the current
 * memory context, which must last as long as the kernel runs.  Lowering evaluates nothing and never
 * changes what it reads; what it cannot express, it declines.
 */
#ifndef SPECJIT_LOWER_H
#define SPECJIT_LOWER_H

#include "ir_templates/frame.h"
#include "jit_plugin/spec/spec.h"

typedef struct Lowered
{
	const SpecNode *spec; /* NULL if declined */
	const char *reason;	  /* why it was declined, or why the kernel only deforms */
	Frame frame;
} Lowered;

/* Each falls back to a kernel that only deforms, if that is all that can be compiled. */
extern Lowered lower_qual(PlanState *node, ExprState *qual);
extern Lowered lower_projection(PlanState *node);

/* "spilled" is for the rows that a hashed aggregate reads back from disk. */
extern Lowered lower_transitions(AggState *agg, ExprState *transitions, bool spilled);

/* A sequential scan's qual, and then its projection or, given "agg", that parent's transitions. */
extern Lowered lower_scan(ScanState *scan, AggState *agg);

/* The same for the outer side of a join that join_can_be_filtered has accepted, which is cheap. */
struct JoinFilter;
extern bool join_can_be_filtered(const HashJoinState *join);
extern Lowered lower_probing_scan(const HashJoinState *join, struct JoinFilter *filter);

/* The transitions of an Agg, over the input of the Sort beneath it, into states in other memory. */
extern Lowered lower_before_sort(AggState *agg, PlanState *input, ExprContext *econtext,
								 ExprContext *states);

/* The encoding of the rows that a node returns. */
struct Column;
extern Lowered lower_copy(PlanState *node, ExprContext *econtext, const List *attnos,
						  struct Column *columns, bool binary, struct Output *output);

/* For an Index Scan or an Index Only Scan. */
extern Lowered lower_search(ScanState *node);

/* How kernels hold an integer or a float of that type. */
extern int64 int_from_datum_of(Datum value, Oid type);
extern Width width_of(Oid type);
extern Precision precision_of(Oid type);

#endif
