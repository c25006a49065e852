/*
 * A spec is the printable description of one kernel.  The backend builds and prints it, and the
 * compiler parses it; its text is also the key of the cache.  It holds no address and no literal.
 * Those are "bindings", an array that the kernel is passed at run time.
 *
 *   node = "(" operation { name "=" value } { node } ")"
 *
 * The name=value pairs are "immediates".  All of an operation's must be given, in order.  A
 * semicolon starts a comment.  forms.def and ir_templates/templates.def describe the operations,
 * and ir_templates/immediates.def the immediates and the types of values.  Any value may be NULL,
 * and every conversion is an operation.
 *
 * Nodes are immutable once made, and may have several parents.  Memory comes from the caller's
 * allocator, which must not return NULL, and is never freed here.
 */
#ifndef SPECJIT_SPEC_H
#define SPECJIT_SPEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ir_templates/immediates.h"

#ifdef __cplusplus
extern "C"
{
#endif

#define SPEC_MAX_IMMEDIATES 7
#define SPEC_MAX_OPERANDS 3

/* Limits on one kernel, which bound the time that lowering and compiling it can take. */
#define SPEC_MAX_NODES 1500
#define SPEC_MAX_DEPTH 100

/* Inputs beyond the named slots are the inner rows of joins, and are written as numbers. */
#define SPEC_MAX_INPUTS 32
#define SPEC_MAX_TALLIES 256

	typedef enum SpecTrait
	{
		/* These six pass from a child to its parent. */
		SPEC_FALLIBLE = 1,	/* may hand back */
		SPEC_OPAQUE = 2,	/* running it twice could be noticed */
		SPEC_ALLOCATES = 4, /* may use the per-tuple memory context */
		SPEC_RAISES = 8,	/* may raise an error for some value, where others would hand back */
		SPEC_READS_SETTING = 16, /* its result may depend on one, such as TimeZone */
		SPEC_DETOASTS = 32,		 /* which can take any time */
		/* These describe a template's signature. */
		SPEC_NULLABLE = 64,
		SPEC_USES_FRAME = 128,
		SPEC_TOTAL = 256 /* cheap, and safe on any bits: needs no branch round a NULL */
	} SpecTrait;

/* Whatever calls the server may raise.  Such work should not be done twice. */
#define SPEC_COSTLY (SPEC_RAISES | SPEC_DETOASTS)

	typedef enum SpecOp
	{
#define FORM(symbol, ...) symbol,
#include "forms.def"
#undef FORM
#define TEMPLATE(name, ...) OP_##name,
#include "ir_templates/templates.def"
#undef TEMPLATE
		OP_LIMIT
	} SpecOp;

	typedef struct SpecImmediateInfo
	{
		const char *name;
		const char *words; /* separated by spaces; NULL for a number */
		int32_t least;
		int32_t greatest;
	} SpecImmediateInfo;

	typedef struct SpecOpInfo
	{
		const char *name;
		bool is_template;
		SpecType result;
		SpecType operands[SPEC_MAX_OPERANDS + 1];		   /* of a template; ends with SPEC_NONE */
		SpecImmediate immediates[SPEC_MAX_IMMEDIATES + 1]; /* ends with IMM_NONE */
		unsigned traits;
	} SpecOpInfo;

	extern const SpecImmediateInfo spec_immediates[];
	extern const SpecOpInfo spec_ops[];

	typedef struct SpecNode
	{
		SpecOp op;
		SpecType type;
		unsigned traits;
		int size;  /* operations in the subtree, as printed; stops growing above SPEC_MAX_NODES */
		int depth; /* of the subtree */
		int line;  /* where it was parsed, or 0 */
		int32_t immediates[SPEC_MAX_IMMEDIATES];
		int nchildren;
		const struct SpecNode **children;
	} SpecNode;

	typedef void *(*SpecAllocator)(size_t size);

	typedef struct SpecError
	{
		int line;
		char message[200];
	} SpecError;

	typedef struct SpecHash
	{
		uint64_t low;
		uint64_t high;
	} SpecHash;

	/* Copies both arrays.  "immediates" has as many as the operation takes. */
	extern SpecNode *spec_node(SpecAllocator allocate, SpecOp op, const int32_t *immediates,
							   const SpecNode *const *children, int nchildren);

	/* The node's operation must have that immediate. */
	extern int32_t spec_immediate(const SpecNode *node, SpecImmediate which);

	/* Is the node, or any below it, that operation? */
	extern bool spec_contains(const SpecNode *node, SpecOp op);

	/* A bit for each input whose columns it reads. */
	extern uint32_t spec_inputs_read(const SpecNode *node);

	/* Could nobody tell if it were evaluated sooner than the server would, or needlessly? */
	extern bool spec_may_run_early(const SpecNode *node);

	/* The word at that position and its length, or NULL.  It is not terminated. */
	extern const char *spec_word(SpecImmediate which, int32_t value, size_t *length);

	extern char *spec_print(SpecAllocator allocate, const SpecNode *kernel);

	/* Returns a kernel that has passed spec_check, or NULL. */
	extern const SpecNode *spec_parse(SpecAllocator allocate, const char *text, size_t length,
									  SpecError *error);

	/* The emitter may assume whatever this checks. */
	extern bool spec_check(const SpecNode *kernel, SpecError *error);

	/* Fills in an error and returns false. */
	extern bool spec_fail(SpecError *error, int line, const char *format, ...)
		__attribute__((format(printf, 3, 4)));

	extern SpecHash spec_hash(const void *data, size_t length);

#ifdef __cplusplus
}
#endif

#endif
