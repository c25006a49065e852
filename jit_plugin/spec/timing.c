/*
 * The rules on when, and how often, a kernel may evaluate something.  They follow from the
 * operations' traits, so a new template is held to them as soon as it is declared.  A spec that
 * breaks one is a bug in lowering: it is logged, counted as a failure, and interpreted.  A call is
 * "opaque" if running it twice could be noticed.
 *
 * No return: a row may not go to the server after an opaque call, since the server would make the
 * call again.  "passed" may come between, as the server does not repeat what is before that.
 * check.c applies this rule, as it walks the statements.
 *
 * Early: a sieve and a look ahead run before the server would have.  They must not raise an error
 * that it might never have met, nor read a setting that may change in between, as it can before a
 * later FETCH.  The aggregate of a presort kernel runs early too, so none of its calls may be
 * opaque.  Whether they can raise depends on their functions, which a spec does not name, so
 * lowering decides that.
 *
 * Once: lowering repeats a subtree where the server computes a value once and uses it several
 * times, as in a simple CASE.  The emitter computes it once only if the first use is on every path
 * to the others.  That has to be so for an opaque call; and for whatever reads a setting, if an
 * opaque call could change that setting.
 */
#include "timing.h"

#include <string.h>

#define SENSITIVE (SPEC_OPAQUE | SPEC_READS_SETTING)

typedef struct NodeList
{
	int count;
	const SpecNode *nodes[SPEC_MAX_NODES];
} NodeList;

/* Follows the emitter through a kernel. */
typedef struct Trace
{
	NodeList available; /* evaluated on every path to here */
	NodeList evaluated; /* on any path; only those that are sensitive of themselves */
	SpecError *error;
} Trace;

static bool
are_equal(const SpecNode *a, const SpecNode *b)
{
	bool equal = a->op == b->op && a->size == b->size && a->nchildren == b->nchildren &&
				 memcmp(a->immediates, b->immediates, sizeof(a->immediates)) == 0;

	for (int i = 0; equal && a != b && i < a->nchildren; i++)
		equal = are_equal(a->children[i], b->children[i]);
	return equal;
}

static bool
is_listed(const NodeList *list, const SpecNode *node)
{
	for (int i = 0; i < list->count; i++)
	{
		if (are_equal(list->nodes[i], node))
			return true;
	}
	return false;
}

/* How many of the node's children are reached whenever it is. */
static int
certain_children(const SpecNode *node)
{
	switch (node->op)
	{
		case OP_AND:
		case OP_OR:
		case OP_CASE:
		case OP_COALESCE:
		case OP_TRANSITION:
		case OP_DEFER:
		case OP_PROBE:
			return 1;
		case OP_GUARD:
		case OP_SIEVE:
			return 0;
		default:
			return node->nchildren;
	}
}

/* Can the children after this one be reached without it having run to its end? */
static bool
may_be_skipped(const SpecNode *node, int index)
{
	if (node->op == OP_AGGREGATE)
		return node->children[index]->op == OP_TRANSITION &&
			   spec_immediate(node, IMM_FALLBACK) == FALLBACK_CALL;
	return node->op == OP_CASE && index % 2 == 1;
}

static bool
runs_once(Trace *trace, const SpecNode *node)
{
	int certain = trace->available.count;

	if (!(node->traits & SENSITIVE) || is_listed(&trace->available, node))
		return true;
	for (int i = 0; i < node->nchildren; i++)
	{
		int before = trace->available.count;

		if (!runs_once(trace, node->children[i]))
			return false;
		if (may_be_skipped(node, i))
			trace->available.count = before;
		if (i < certain_children(node))
			certain = trace->available.count;
	}
	trace->available.count = certain;
	trace->available.nodes[trace->available.count++] = node;

	if (!(spec_ops[node->op].traits & SENSITIVE))
		return true;
	if (is_listed(&trace->evaluated, node))
		return spec_fail(trace->error, node->line,
						 "\"%s\" could run twice, in a kernel that has an opaque call",
						 spec_ops[node->op].name);
	trace->evaluated.nodes[trace->evaluated.count++] = node;
	return true;
}

bool
spec_may_run_early(const SpecNode *node)
{
	return !(node->traits & (SPEC_RAISES | SPEC_READS_SETTING | SPEC_OPAQUE));
}

bool
check_timing(const SpecNode *kernel, SpecError *error)
{
	Trace trace;

	for (int i = 0; i < kernel->nchildren; i++)
	{
		const SpecNode *statement = kernel->children[i];

		if (spec_immediate(kernel, IMM_KIND) == KIND_PRESORT && statement->op == OP_AGGREGATE &&
			(statement->traits & SPEC_OPAQUE))
			return spec_fail(error, statement->line,
							 "\"aggregate\" runs early, so it cannot hold an opaque call");
		if ((statement->op == OP_SIEVE || statement->op == OP_LOOK_AHEAD) &&
			!spec_may_run_early(statement))
			return spec_fail(error, statement->line,
							 "\"%s\" runs early, so it must not raise an error or read a setting",
							 spec_ops[statement->op].name);
	}
	trace.available.count = trace.evaluated.count = 0;
	trace.error = error;
	return !(kernel->traits & SPEC_OPAQUE) || runs_once(&trace, kernel);
}
