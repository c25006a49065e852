/*
 * The rules that a spec must follow: which children each operation takes, and where it may stand.
 * Both lowering and the parser apply them, so the emitter may take them for granted.  forms.def
 * states them in words, and timing.c has those on when an operation may run.
 */
#include "spec.h"

#include <stdarg.h>
#include <stdio.h>

#include "ir_templates/bounds.h"
#include "timing.h"

/*
 * The server's own limits on the columns of a tuple and of an index, whose headers are not used
 * here.
 */
#define MAX_ATTRIBUTES 1664
#define MAX_KEYS 32
#define ANY_NUMBER (-1)
#define ANY_VALUE SPEC_NONE
#define NEEDS_GUARD "could hand back after an opaque call; it needs a guard"

typedef struct Checker
{
	int natts[SPEC_MAX_INPUTS]; /* 0: there is no such input */
	SpecFormat formats[SPEC_MAX_INPUTS];
	bool probed[SPEC_MAX_INPUTS]; /* a join's inner row can be read from there on */
	SpecError *error;
} Checker;

static const char *const type_names[] = {"value", "datum", "bool",		 "int",		  "float",
										 "fixed", "slice", "transition", "statement", "structure"};

static bool check_node(Checker *checker, const SpecNode *node);

bool
spec_fail(SpecError *error, int line, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	(void) vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
	error->line = line;
	return false;
}

static bool
complain(Checker *checker, const SpecNode *node, const char *problem)
{
	return spec_fail(checker->error, node->line, "\"%s\" %s", spec_ops[node->op].name, problem);
}

static bool
is_value(SpecType type)
{
	return type >= SPEC_DATUM && type <= SPEC_SLICE;
}

static bool
check_count(Checker *checker, const SpecNode *node, int least, int most)
{
	if (node->nchildren >= least && (most == ANY_NUMBER || node->nchildren <= most))
		return true;
	return spec_fail(checker->error, node->line, "\"%s\" cannot have %d operands",
					 spec_ops[node->op].name, node->nchildren);
}

static bool
check_child(Checker *checker, const SpecNode *node, int index, SpecType type)
{
	const SpecNode *child = node->children[index];

	if (type == ANY_VALUE ? !is_value(child->type) : child->type != type)
		return spec_fail(checker->error, child->line, "operand %d of \"%s\" must be %s, not %s",
						 index + 1, spec_ops[node->op].name, type_names[type],
						 type_names[child->type]);
	return check_node(checker, child);
}

static bool
check_children(Checker *checker, const SpecNode *node, int least, int most, SpecType type)
{
	bool valid = check_count(checker, node, least, most);

	for (int i = 0; valid && i < node->nchildren; i++)
		valid = check_child(checker, node, i, type);
	return valid;
}

/* For structure, where a child is one particular operation. */
static bool
check_parts(Checker *checker, const SpecNode *node, int first, SpecOp op)
{
	for (int i = first; i < node->nchildren; i++)
	{
		if (node->children[i]->op != op)
			return complain(checker, node->children[i], "is not allowed here");
		if (!check_node(checker, node->children[i]))
			return false;
	}
	return true;
}

static bool
check_immediates(Checker *checker, const SpecNode *node)
{
	for (int i = 0; spec_ops[node->op].immediates[i] != IMM_NONE; i++)
	{
		const SpecImmediateInfo *info = &spec_immediates[spec_ops[node->op].immediates[i]];
		int32_t value = node->immediates[i];

		if (info->words == NULL && (value < info->least || value > info->greatest))
			return spec_fail(checker->error, node->line, "\"%s\" must be from %d to %d, not %d",
							 info->name, info->least, info->greatest, value);
		if (spec_ops[node->op].immediates[i] == IMM_SLOT && value >= SPEC_MAX_INPUTS)
			return complain(checker, node, "has too great a number for its slot");
	}
	return true;
}

static bool
check_template(Checker *checker, const SpecNode *node)
{
	const SpecType *operands = spec_ops[node->op].operands;
	int count = 0;
	bool valid;

	while (operands[count] != SPEC_NONE)
		count++;
	valid = check_count(checker, node, count, count);
	for (int i = 0; valid && i < count; i++)
		valid = check_child(checker, node, i, operands[i]);
	return valid;
}

static bool
is_machine_size(int32_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static bool
check_attributes(Checker *checker, const SpecNode *node)
{
	int32_t length = spec_immediate(node, IMM_LENGTH);

	if (!is_machine_size(spec_immediate(node, IMM_ALIGN)))
		return complain(checker, node, "must be aligned to 1, 2, 4 or 8 bytes");
	if (length == 0 || (spec_immediate(node, IMM_BYVAL) && !is_machine_size(length)))
		return complain(checker, node, "has an impossible length");
	if (node->op != OP_PUT && node->op != OP_KEPT)
		return check_count(checker, node, 0, 0);
	if (length < -1)
		return complain(checker, node, "cannot hold a C string");
	return check_children(checker, node, 1, 1, SPEC_DATUM);
}

static bool
check_input(Checker *checker, const SpecNode *node)
{
	SpecSlot slot = (SpecSlot) spec_immediate(node, IMM_SLOT);
	SpecFormat format = (SpecFormat) spec_immediate(node, IMM_FORMAT);
	int least = format == FORMAT_DEFORMED || format == FORMAT_PAGE ? 0 : 1;

	if (checker->natts[slot] != 0 || checker->formats[slot] == FORMAT_PAGE)
		return complain(checker, node, "repeats a slot");
	if (format == FORMAT_PAGE && slot != SLOT_SCAN)
		return complain(checker, node, "can be a page only for the scan slot");
	if (format == FORMAT_TUPLE && slot < SLOT_COUNT)
		return complain(checker, node, "can be a tuple only if its slot is a number");
	if (format != FORMAT_TUPLE && slot >= SLOT_COUNT)
		return complain(checker, node, "must be a tuple if its slot is a number");
	if (!check_count(checker, node, least, format == FORMAT_DEFORMED ? 0 : MAX_ATTRIBUTES) ||
		!check_parts(checker, node, 0, OP_ATTRIBUTES))
		return false;
	checker->formats[slot] = format;
	checker->natts[slot] = format == FORMAT_DEFORMED ? MAX_ATTRIBUTES : 0;
	for (int i = 0; i < node->nchildren; i++)
		checker->natts[slot] += spec_immediate(node->children[i], IMM_COUNT);
	return checker->natts[slot] <= MAX_ATTRIBUTES ||
		   complain(checker, node, "has too many attributes");
}

/* Might the server be given the row again, from the last point that it can start at? */
static bool
may_return_row(const SpecNode *statement)
{
	return (statement->traits & SPEC_FALLIBLE) || statement->op == OP_EXPECT ||
		   statement->op == OP_QUOTA ||
		   (statement->op == OP_FIND_GROUP && !spec_immediate(statement, IMM_MAKES));
}

static bool
check_kernel(Checker *checker, const SpecNode *node)
{
	int i = 0;
	bool after_opaque = false;

	if (spec_immediate(node, IMM_KIND) == KIND_SEARCH)
		return check_count(checker, node, 1, 1) && check_parts(checker, node, 0, OP_SEARCH);
	for (; i < node->nchildren && node->children[i]->op == OP_INPUT; i++)
	{
		if (!check_node(checker, node->children[i]))
			return false;
	}
	for (; i < node->nchildren; i++)
	{
		const SpecNode *statement = node->children[i];
		int after = node->nchildren - 1 - i;

		if (!check_child(checker, node, i, SPEC_STATEMENT))
			return false;
		if (statement->op == OP_CONSUME && after > 0)
			return complain(checker, statement, "must be the last statement");
		if (statement->op == OP_AGGREGATE && after > 0 && node->children[i + 1]->op != OP_CONSUME)
			return complain(checker, statement, "must be the last statement, but for \"consume\"");
		if (after_opaque && may_return_row(statement))
			return complain(checker, node, NEEDS_GUARD);
		after_opaque =
			statement->op != OP_PASSED && (after_opaque || (statement->traits & SPEC_OPAQUE));
	}
	return true;
}

/* A hash, and then statements that neither loop nor end the row. */
static bool
check_hash_and_steps(Checker *checker, const SpecNode *node)
{
	if (!check_count(checker, node, 1, ANY_NUMBER) || !check_child(checker, node, 0, SPEC_INT))
		return false;
	if (node->traits & SPEC_OPAQUE)
		return complain(checker, node, "cannot hold an opaque call");
	if (node->op == OP_PROBE)
	{
		int slot = spec_immediate(node, IMM_SLOT);

		if (slot < SLOT_COUNT || checker->probed[slot])
			return complain(checker, node, "needs a numbered slot of its own");
		checker->probed[slot] = true;
	}
	for (int i = 1; i < node->nchildren; i++)
	{
		SpecOp op = node->children[i]->op;

		if (op != OP_REQUIRE && op != OP_TALLY && op != OP_EVALUATE && op != OP_FORM)
			return complain(checker, node->children[i], "is not allowed here");
		if (!check_node(checker, node->children[i]))
			return false;
	}
	return true;
}

static bool
check_look_ahead(Checker *checker, const SpecNode *node)
{
	if (!check_children(checker, node, 1, 1, SPEC_INT))
		return false;
	if (checker->formats[SLOT_SCAN] != FORMAT_PAGE || (spec_inputs_read(node) >> SLOT_SCAN) > 1)
		return complain(checker, node, "needs a page for its input, and can read no other");
	return !(node->traits & SPEC_ALLOCATES) || complain(checker, node, "cannot allocate");
}

static bool
check_find_group(Checker *checker, const SpecNode *node)
{
	if (node->traits & SPEC_OPAQUE)
		return complain(checker, node, "cannot hold an opaque call");
	if (spec_immediate(node, IMM_SETS) > 1 && spec_immediate(node, IMM_COUNT) > MAX_KEYS_OF_SETS)
		return complain(checker, node, "has too many keys for grouping sets");
	return check_count(checker, node, 1 + spec_immediate(node, IMM_COUNT), ANY_NUMBER) &&
		   check_child(checker, node, 0, SPEC_INT) && check_parts(checker, node, 1, OP_KEPT);
}

static bool
check_column(Checker *checker, const SpecNode *node)
{
	int slot = spec_immediate(node, IMM_SLOT);

	if (spec_immediate(node, IMM_ATTNO) > checker->natts[slot])
		return complain(checker, node, "is not among the inputs' attributes");
	if (slot >= SLOT_COUNT && !checker->probed[slot])
		return complain(checker, node, "comes before the probe that finds its row");
	return check_count(checker, node, 0, 0);
}

static bool
check_case(Checker *checker, const SpecNode *node)
{
	bool valid = true;

	if (node->nchildren % 2 == 0)
		return complain(checker, node, "needs pairs of condition and result, and then a default");
	for (int i = 0; valid && i < node->nchildren; i++)
	{
		bool is_condition = i % 2 == 0 && i < node->nchildren - 1;

		valid = check_child(checker, node, i, is_condition ? SPEC_BOOL : node->type);
	}
	return valid;
}

static bool
check_form(Checker *checker, const SpecNode *node)
{
	switch (node->op)
	{
		case OP_KERNEL:
			return check_kernel(checker, node);
		case OP_INPUT:
			return check_input(checker, node);
		case OP_ATTRIBUTES:
		case OP_KEY:
		case OP_PUT:
		case OP_KEPT:
			return check_attributes(checker, node);
		case OP_SEARCH:
			return check_count(checker, node, 2, 2) && check_parts(checker, node, 0, OP_BOUND);
		case OP_BOUND:
			return check_count(checker, node, 0, MAX_KEYS) && check_parts(checker, node, 0, OP_KEY);
		case OP_REQUIRE:
		case OP_CONTEND:
		case OP_EXPECT:
			return check_children(checker, node, 1, 1, SPEC_BOOL);
		case OP_TALLY:
		case OP_QUOTA:
			if (spec_immediate(node, IMM_NUMBER) >= SPEC_MAX_TALLIES)
				return complain(checker, node, "has too great a number");
			return check_count(checker, node, 0, 0);
		case OP_LOOK_AHEAD:
			return check_look_ahead(checker, node);
		case OP_SIEVE:
			return check_children(checker, node, 1, 1, SPEC_INT);
		case OP_DEFER:
		case OP_PROBE:
			return check_hash_and_steps(checker, node);
		case OP_FIND_GROUP:
			return check_find_group(checker, node);
		case OP_FORM:
			return check_count(checker, node, 1, MAX_FORMED_COLUMNS) &&
				   check_parts(checker, node, 0, OP_PUT);
		case OP_ASSIGN:
		case OP_FIELD:
		case OP_GUARD:
			return check_children(checker, node, 1, 1, SPEC_DATUM);
		case OP_FILL:
			if (checker->formats[spec_immediate(node, IMM_SLOT)] != FORMAT_HEAP &&
				checker->formats[spec_immediate(node, IMM_SLOT)] != FORMAT_MINIMAL)
				return complain(checker, node, "needs an input with a layout, in a slot");
			return check_count(checker, node, 0, 0);
		case OP_AGGREGATE:
			return check_parts(checker, node, 0, OP_TRANSITION);
		case OP_TRANSITION:
			return check_count(checker, node, 1, 2) &&
				   (node->nchildren == 1 || check_child(checker, node, 0, SPEC_BOOL)) &&
				   check_child(checker, node, node->nchildren - 1, SPEC_STATE);
		case OP_ADVANCE:
		case OP_CALL:
			return check_children(checker, node, 0, ANY_NUMBER, SPEC_DATUM);
		case OP_COLUMN:
			return check_column(checker, node);
		case OP_AND:
		case OP_OR:
			return check_children(checker, node, 1, ANY_NUMBER, SPEC_BOOL);
		case OP_EVALUATE:
		case OP_IS_NULL:
			return check_children(checker, node, 1, 1, ANY_VALUE);
		case OP_CASE:
			return check_case(checker, node);
		case OP_COALESCE:
			return check_children(checker, node, 1, ANY_NUMBER, node->type);
		default:
			return check_count(checker, node, 0, 0);
	}
}

static bool
check_node(Checker *checker, const SpecNode *node)
{
	if (!check_immediates(checker, node))
		return false;
	if (!(spec_ops[node->op].is_template ? check_template : check_form)(checker, node))
		return false;

	/* Whatever is handed back runs again.  Only a kernel's statements are judged by their order. */
	if (node->op != OP_KERNEL && (node->traits & SPEC_FALLIBLE) && (node->traits & SPEC_OPAQUE))
		return complain(checker, node, NEEDS_GUARD);
	if (node->op == OP_GUARD && (node->traits & SPEC_OPAQUE))
		return complain(checker, node, "cannot hold an opaque call");
	return true;
}

bool
spec_check(const SpecNode *kernel, SpecError *error)
{
	Checker checker = {.error = error};

	if (kernel->op != OP_KERNEL)
		return complain(&checker, kernel, "cannot be outermost; expected \"kernel\"");
	if (kernel->size > SPEC_MAX_NODES || kernel->depth > SPEC_MAX_DEPTH)
		return spec_fail(error, kernel->line, "more than %d operations, or more than %d deep",
						 SPEC_MAX_NODES, SPEC_MAX_DEPTH);
	return check_node(&checker, kernel) && check_timing(kernel, error);
}
