/*
 * From the executor's trees to a spec and its bindings.  The bindings are allocated in the current
 * memory context, which must last as long as the kernel runs.  Lowering evaluates nothing, never
 * changes what it reads, and raises no error of the catalog's; what it cannot express, it declines.
 */
#ifndef SPECJIT_LOWER_H
#define SPECJIT_LOWER_H

#include "ir_templates/frame.h"
#include "ir_templates/types.h"
#include "jit_plugin/base/declines.h"
#include "jit_plugin/spec/spec.h"

typedef struct Lowered
{
	const SpecNode *spec; /* NULL if declined */
	const char *reason;	  /* why it was declined, or why the kernel only deforms */
	List *calls;		  /* the functions that the kernel leaves to the server */
	Frame frame;
} Lowered;

/* Holds the spec, and whatever else the kernel will not need.  The caller resets it. */
extern MemoryContext lowering_scratch(void);

/* Each falls back to a kernel that only deforms, if that is all that can be compiled. */
extern Lowered lower_qual(PlanState *node, ExprState *qual);
extern Lowered lower_projection(PlanState *node);
extern Lowered lower_transitions(AggState *agg, ExprState *transitions);

/* Of an expression that the node evaluates by itself, into the one column of that slot. */
extern Lowered lower_value(PlanState *node, ExprState *value, TupleTableSlot *result);

/* For an Index Scan or an Index Only Scan. */
extern Lowered lower_search(ScanState *node);

/* The node's outer child.  A site may have put something that is no node between the two. */
static inline PlanState *
outer_node(const PlanState *node)
{
	PlanState *child = outerPlanState(node);

	while (child != NULL && nodeTag(child) == T_Invalid)
		child = outerPlanState(child);
	return child;
}

extern int attribute_alignment(const FormData_pg_attribute *attribute);

/* Which inline comparison stands for a B-tree comparator. */
extern KeyOrder order_of(Oid comparator, Oid collation);

/* How kernels hold an integer or a float of that type. */
extern Width width_of(Oid type);
extern Precision precision_of(Oid type);

#endif
