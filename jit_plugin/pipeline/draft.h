/* A pipeline's spec in the making, to which each part adds its statements in turn. */
#ifndef SPECJIT_DRAFT_H
#define SPECJIT_DRAFT_H

#include "jit_plugin/lower/internal.h"
#include "pipeline.h"

struct Draft
{
	Lowering lowering;
	Pipeline *pipeline;
	List *statements;
	int passed; /* how many of them a replayed row does not repeat */

	/* The row that the next part is given. */
	Row *row;
	const PlanState *node; /* that would have returned it */
	bool is_stored;		   /* it would still have been in the source's own slot, as a tuple */
	int tally;			   /* that counts such rows */
	const SpecNode *hash;  /* if the source knows it, for the first probe */

	Row *source_row;
	int ninputs;
	List *last_matches; /* conditions that the row will not come here again */
};

extern void draft_add(Draft *draft, const SpecNode *statement);
extern void draft_add_all(Draft *draft, List *statements);

/* Declines, for a reason that lies in what came before the part. */
extern void draft_split(Draft *draft, const char *reason);

/* Evaluates the row's targets, as its node would before returning it. */
extern const Row *draft_take_row(Draft *draft);

/* The statement that sends a row up unless that is true when the kernel runs. */
extern const SpecNode *draft_expect_flag(Draft *draft, const bool *flag);

/* Appends a new tally to the statements, and returns its number. */
extern int draft_tally(Draft *draft, List **statements);

/* Has the difference of two tallies added to a field of the node's instrumentation. */
#define DRAFT_COUNT(draft, node, field, more, less) \
	draft_count(draft, (node)->instrument != NULL ? &(node)->instrument->field : NULL, more, less)
extern void draft_count(Draft *draft, double *target, int more, int less);

/* Adds the clauses of a node's filter, if it has one.  Returns the tally of the rows before it. */
extern int draft_filter(Draft *draft, ExprState *filter);

/* The statement that forms the row as its node's parent would store it. */
struct Formed;
extern const SpecNode *draft_form(Draft *draft, struct Formed *formed);

/* Declines if the aggregate could change a setting that has been read since the source's filter. */
extern void draft_guard_settings(Draft *draft, const AggState *agg, const SpecNode *aggregate);

/* sinks/emit.c */
extern void lower_emit(Draft *draft);

#endif
