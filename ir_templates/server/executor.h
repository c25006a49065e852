/* Differences between the supported servers' executors, behind names.  Templates include this. */
#ifndef SPECJIT_SERVER_EXECUTOR_H
#define SPECJIT_SERVER_EXECUTOR_H

#include "postgres.h"

#include "access/tupdesc.h"
#include "executor/executor.h"
#include "executor/nodeAgg.h"
#include "jit/jit.h"
#include "utils/guc.h"

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 200000
#error "specjit supports PostgreSQL 15 to 19"
#endif

#if defined(WORDS_BIGENDIAN) || SIZEOF_VOID_P != 8 || !defined(HAVE_INT128)
#error "specjit needs a 64-bit little-endian machine"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

/* 15 leaves PGDLLEXPORT empty, and the library hides its symbols by default. */
#define EXPORTED __attribute__((visibility("default")))

/*
 * Lets a setting be defined when the library is first loaded inside a parallel query.  Early minor
 * releases of 15 and 16 leave the bit unused, so a build against their headers can set it for the
 * sake of the later ones that it may run on.
 */
#ifndef GUC_ALLOW_IN_PARALLEL
#define GUC_ALLOW_IN_PARALLEL (PG_VERSION_NUM >= 160000 ? 0x008000 : 0x400000)
#endif

/* ExecutorRun lost its last parameter in 18. */
#if PG_VERSION_NUM >= 180000
#define EXECUTOR_RUN_EXTRA_PARAMETER
#define EXECUTOR_RUN_EXTRA_ARGUMENT
#define EXECUTOR_RUN_ONCE
#else
#define EXECUTOR_RUN_EXTRA_PARAMETER , bool execute_once
#define EXECUTOR_RUN_EXTRA_ARGUMENT , execute_once
#define EXECUTOR_RUN_ONCE , true
#endif

/* pg_plan_query gained a last one in 19. */
#if PG_VERSION_NUM >= 190000
#define PLAN_WITHOUT_EXPLAIN , NULL
#else
#define PLAN_WITHOUT_EXPLAIN
#endif

/* Does the Var read RETURNING's old or new row, rather than a slot of its node? */
static inline bool
var_is_old_or_new(const Var *var)
{
#if PG_VERSION_NUM >= 180000
	return var->varreturningtype != VAR_RETURNING_DEFAULT;
#else
	return false;
#endif
}

/* Can the node be evaluated only by an expression that belongs to a MERGE or a RETURNING? */
static inline bool
node_needs_statement(const Node *node)
{
#if PG_VERSION_NUM >= 180000
	return IsA(node, MergeSupportFunc) || IsA(node, ReturningExpr);
#elif PG_VERSION_NUM >= 170000
	return IsA(node, MergeSupportFunc);
#else
	return false;
#endif
}

static inline void
instr_time_add_microseconds(instr_time *time, int64 microseconds)
{
#if PG_VERSION_NUM >= 190000
	INSTR_TIME_ADD_NANOSEC(*time, microseconds * 1000);
#elif PG_VERSION_NUM >= 160000
	time->ticks += microseconds * 1000;
#else
	instr_time addend = {microseconds / 1000000, microseconds % 1000000 * 1000};

	INSTR_TIME_ADD(*time, addend);
#endif
}

/* For a descriptor that was made empty, once all its attributes have been filled in. */
static inline TupleDesc
descriptor_finish(TupleDesc descriptor)
{
#if PG_VERSION_NUM >= 190000
	TupleDescFinalize(descriptor);
#endif
	return descriptor;
}

/* Tells the server not to trust its cached offsets as it goes on.  From 19 it sees that itself. */
static inline void
slot_distrust_offsets(TupleTableSlot *slot)
{
#if PG_VERSION_NUM < 190000
	slot->tts_flags |= TTS_FLAG_SLOW;
#endif
}

/* Does the aggregate sort its own input?  From 16 on, a node below may have done that for it. */
static inline bool
aggregate_sorts(const AggStatePerTransData *pertrans)
{
#if PG_VERSION_NUM >= 160000
	return pertrans->aggsortrequired;
#else
	return pertrans->numSortCols > 0;
#endif
}

/* For a DISTINCT aggregate whose input is in order: is its argument the same as the last? */
extern bool compat_is_repeat(AggState *agg, AggStatePerTrans pertrans);

/* Moves a by-reference state into the aggregate's memory, and frees the one that it replaces. */
extern Datum compat_adopt_state(AggState *agg, AggStatePerTrans pertrans, Datum value, bool isnull,
								AggStatePerGroup group);

/*
 * Before 17, jit_release_context insists that a resource owner knows the context.  These give it
 * one that never releases anything itself.
 */
extern void compat_remember_jit_context(JitContext *context);
extern void compat_forget_jit_context(JitContext *context);

/* If the step calls a function for a FuncExpr or an OpExpr, its arguments; otherwise NULL. */
extern FunctionCallInfo compat_step_fcinfo(ExprState *state, int step, bool *tracked);

/*
 * If the step checks a constraint of that domain, the type cache's own copy of its name.  Or NULL.
 */
extern const char *step_constraint_name(ExprState *state, int step, Oid domain);

#endif
