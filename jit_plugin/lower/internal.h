/*
 * What the files of this directory share.  "Lowering" turns the executor's expression trees into a
 * spec.  A Term is one expression in the making, a Row says where a node's columns come from, and a
 * Lowering has the bindings so far, and the reason if the site has been declined.
 */
#ifndef SPECJIT_LOWER_INTERNAL_H
#define SPECJIT_LOWER_INTERNAL_H

#include "lower.h"

#include "catalog/pg_type_d.h"
#include "nodes/nodeFuncs.h"

#include "ir_templates/values/order.h"
#include "jit_plugin/base/settings.h"
#include "ir_templates/server/catalog.h"

/* Reasons that several files give. */
#define TOO_LARGE "the expression is too large"
#define CANNOT_DEFORM "jit_tuple_deforming is off, or too many columns are wanted"
#define TYPE_IS_GONE "a type has been dropped since the query started"

/* An expression in the making. */
typedef struct Term
{
	const SpecNode *node;
	Expr *expr; /* what the interpreter would evaluate instead */
	Oid type;
	bool is_constant; /* for this execution, and not NULL */
	Datum constant;
	int scale;					/* of a numeric: its display scale, or FIXED_ANY_SCALE */
	int digits;					/* and how many digits it should have at most */
	bool overlong;				/* it is unlikely to fit in a Fixed */
	bool is_quotient;			/* or is as likely to have a long scale */
	const struct Term *factors; /* of an overlong product, for what can use them without it */
	const struct Term *jsonb;	/* the value that a text is the text of */
	const struct Term *fields;	/* of a record that is not made, and so cannot be read whole */
} Term;

/* A row that stays in a slot while a kernel runs: a nested loop's outer one. */
typedef struct HeldRow
{
	TupleTableSlot *const *slot;
	TupleDesc descriptor;
	AttrNumber last_column; /* that is read, and so must have been deformed */
} HeldRow;

/* What a node of a pipeline returns: an input's columns, or targets over the rows that it reads. */
typedef struct Row
{
	bool is_input;
	int input;
	HeldRow *held;		   /* in place of an input's number */
	const Finished *group; /* likewise, for the results that an Agg's own Aggrefs read */
	int binding;
	const List *targets;
	const struct Row *reads[SLOT_COUNT]; /* by the slot that a target's Var names */
	Term *computed;						 /* once its targets have been evaluated */
} Row;

typedef struct Lowering
{
	PlanState *node;
	const Row *const *scope; /* in a pipeline, the rows that Vars now refer to */
	bool by_page;
	bool unfolds_records;  /* the next row's are wanted only for their fields */
	List **repeat_filters; /* where to list them, if a sink will reset them for each group */
	List *originals;	   /* the ExprStates that the kernel replaces */
	List *subplans;		   /* the SubPlanStates of the nodes that it stands for */
	List *subplan_aliases;
	Frame frame;

	Datum *bindings;
	int nbindings;
	TupleTableSlot *slots[SPEC_MAX_INPUTS]; /* what each input will be, where that is known */
	Bitmapset *columns[SPEC_MAX_INPUTS];
	bool interprets[SPEC_MAX_INPUTS];			  /* the interpreter reads the slot too */
	const MinimalTuple *matches[SPEC_MAX_INPUTS]; /* where each join's inner row will be */

	const char *reason; /* once set, lowering unwinds with placeholders */
	bool splits;		/* what failed might do in a pipeline that started at it */
	int visited;
	int depth;
	List *subtrees;		  /* to be prepared if there is a kernel */
	List *calls;		  /* the functions that are left to the server */
	Term *domain_value;	  /* that is being checked */
	const Expr *for_json; /* the argument of one of our builders of JSON */
	List *shared;		  /* Terms that an equal expression may reuse */
	List *known;		  /* Terms that stand for one very node, such as what a simple CASE tests */
} Lowering;

/* Immediates and children as arguments: NODE(OP_x, IMMEDIATES(1, 2), a, b). */
#define IMMEDIATES(...) ((const int32[SPEC_MAX_IMMEDIATES]) {__VA_ARGS__})
#define LEAF(op, ...) spec_node(lowering_allocate, op, IMMEDIATES(__VA_ARGS__), NULL, 0)
#define NODE(op, immediates, ...) \
	spec_node(lowering_allocate, op, immediates, (const SpecNode *[]) {__VA_ARGS__}, \
			  lengthof(((const SpecNode *[]) {__VA_ARGS__})))

/* terms.c */
extern void *lowering_allocate(size_t size);
extern const SpecNode *node_of_list(SpecOp op, const int32 *immediates, List *children);
extern List *target_exprs(const List *targets);
extern int bind_datum(Lowering *lowering, Datum value);
extern int bind_pointer(Lowering *lowering, const void *value);
extern Term term(const SpecNode *node, Expr *expr);
extern Term decline(Lowering *lowering, Expr *expr, const char *reason);
extern bool is_opaque(const Term *terms, int count);
extern bool can_be_swapped(const Term *sides);
extern SpecType native_type(Oid type);
extern const SpecNode *as(Lowering *lowering, Term value, SpecType type);
extern const SpecNode *as_lazy_slice(Lowering *lowering, Term value);
extern const SpecNode *int_literal(Lowering *lowering, int64 value);
extern const SpecNode *text_literal(Lowering *lowering, Bytes bytes);

/* False unless it is a constant that is not toasted. */
extern bool constant_bytes(const Term *value, Bytes *bytes);

/* expr.c */
extern Term lower_expr(Lowering *lowering, Expr *expr);
extern Term lower_constant(Lowering *lowering, Expr *expr, Datum value, bool isnull);
extern Term *lower_exprs(Lowering *lowering, List *exprs);

/* rewrites.c */
extern Term lower_extreme(Lowering *lowering, MinMaxExpr *expr);
extern Term lower_row_comparison(Lowering *lowering, RowCompareExpr *expr);
extern Term lower_domain_check(Lowering *lowering, CoerceToDomain *expr);

/* calls.c */
extern bool call_builds_json(Lowering *lowering, Expr *expr);
extern void note_call(Lowering *lowering, Oid function);
extern Term lower_call(Lowering *lowering, Expr *expr, Oid function, Oid collation, Term *arguments,
					   int count);

/* subtrees.c */
extern Term lower_interpreted(Lowering *lowering, Expr *expr);
extern void guard_all(Lowering *lowering, Term *terms, int count);
extern void subtree_init(Lowering *lowering, Subtree *subtree, Expr *expr, int unrepeatable);
extern void subtrees_prepare(const Lowering *lowering);

/* functions/scalar.c */
extern bool lower_inline(Lowering *lowering, Expr *expr, Oid function, Oid collation,
						 Term *arguments, Term *result);
extern bool is_equality(Oid function, Oid collation, bool *negated);

/* numeric.c */
extern void numeric_decode_typmod(int32 typmod, int *precision, int *scale);
extern void numeric_describe(Term *value);
extern void numeric_describe_call(Oid function, const Term *arguments, Term *result);
extern bool numeric_can_be_fixed(const Term *value);
extern bool numeric_is_wide(const Term *value);
extern const SpecNode *numeric_as_fixed(Lowering *lowering, Term value);

/* A file of functions/ for each.  They return NULL for what they do not know. */
typedef const SpecNode *Family(Lowering *lowering, Oid function, Oid collation,
							   const Term *arguments, Term *result);
extern Family lower_numeric_function;
extern Family lower_datetime_function;
extern Family lower_interval_function;
extern Family lower_text_function;
extern Family lower_pattern_function;
extern Family lower_jsonb_function;
extern Family lower_container_function;

/* Which of six functions, in the order of the tests, it is.  False if none. */
extern bool find_test(Oid function, const Oid *functions, Test *test);

/* containers.c.  "= ANY" or "<> ALL" of an array that varies. */
extern const SpecNode *lower_array_search(Lowering *lowering, const ScalarArrayOpExpr *expr,
										  const Term *operands);

/* lists.c */
extern Term lower_list(Lowering *lowering, ScalarArrayOpExpr *expr);
struct InList;
extern const SpecNode *lower_membership(Lowering *lowering, struct InList *list, Term value);
extern bool tests_equality(Oid function, Oid collation, bool equal);

/* subplans.c */
extern Term lower_subplan(Lowering *lowering, SubPlan *subplan);
extern SubPlanState *subplan_state(const Lowering *lowering, const SubPlan *subplan);
extern void subplan_note_copy(Lowering *lowering, const SubPlan *subplan, const SubPlan *copy);
extern const char *subplan_needs_its_original(const Lowering *lowering, const SubPlan *subplan);

/* inputs.c */
extern TupleTableSlot *output_slot(PlanState *node);
extern void inputs_find_slots(Lowering *lowering);
extern SpecSlot slot_of(const Var *var);
extern Term input_column(Lowering *lowering, int input, Var *var);
extern Term lower_column(Lowering *lowering, Var *var);
extern Term lower_attribute(Lowering *lowering, int varno, TupleDesc descriptor, AttrNumber attno);
extern void inputs_note_interpreted(Lowering *lowering, Node *tree);
extern List *inputs_describe(Lowering *lowering);

/* kernels.c */
extern void lowering_add_original(Lowering *lowering, ExprState *original);
extern List *lower_requirements(Lowering *lowering, List *clauses);
extern List *lower_assignments(Lowering *lowering, const Term *terms, const List *targets);
extern Lowered lowering_assemble(Lowering *lowering, SpecKind kind, List *statements);

/* rows.c */
extern Row *row_of_input(int input);
extern Row *row_held(Lowering *lowering, HeldRow *held);
extern Row *row_of_targets(const List *targets, SpecSlot slot, const Row *read, const Row *inner);
extern void enter_scope(Lowering *lowering, const Row *const *scope);
extern void enter_scope_above(Lowering *lowering, const Row *outer);
extern List *row_compute(Lowering *lowering, Row *row);
extern Term *row_lower_targets(Lowering *lowering, const Row *row);
extern Row *row_of_results(Lowering *lowering, const Finished *group);
extern const Term *lower_record_fields(Lowering *lowering, Expr *record);
extern Term lower_scoped_column(Lowering *lowering, Var *var);
extern Expr *flatten_subtree(Lowering *lowering, Subtree *subtree, Expr *expr, int unrepeatable);

/* hashes.c */
extern const SpecNode *lower_key_hash(Lowering *lowering, Term key, Oid function,
									  FmgrInfo *prepared, Oid collation);
extern const SpecNode *hash_with_key(const SpecNode *hash, const SpecNode *key, bool keeps_nulls);
extern const SpecNode *hash_of_no_keys(void);
extern const SpecNode *lower_join_hash(Lowering *lowering, const HashJoin *plan, const Term *keys,
									   bool is_inner, bool keeps_nulls);
extern const SpecNode *lower_look_ahead(Lowering *lowering, const SpecNode *hash, void *ahead);

/* aggregates.c */
extern const char *aggregate_is_unsupported(const AggState *agg);
extern bool aggregate_runs_users_code(const AggState *agg, const SpecNode *aggregate);
extern bool aggregate_wants_fields(const AggState *agg);
extern const SpecNode *lower_aggregate(Lowering *lowering, AggState *agg, List *more);
extern List *lower_early_checks(Lowering *lowering, AggState *agg, const SpecNode *aggregate);

/* transitions.c.  NULL if there is no template. */
extern const SpecNode *lower_inline_step(Lowering *lowering, AggState *agg, int transno,
										 const Term *arguments);

/* collected.c */
struct Collector;
extern const SpecNode *datum_or_zero(const SpecNode *datum);
extern const SpecNode *lower_collected_record(Lowering *lowering, struct Collector *collector,
											  const Term *fields);
extern const SpecNode *lower_collected_value(Lowering *lowering, struct Collector *collector,
											 Term value);
extern const SpecNode *lower_repeats(Lowering *lowering, AggState *agg, int transno,
									 const Term *arguments);

/* groups.c.  "hash" is NULL unless the source knows it. */
struct GroupTable;
extern List *lower_find_group(Lowering *lowering, struct GroupTable *table, TupleDesc input,
							  const SpecNode *hash, bool makes);
extern Row *row_of_group(const struct GroupTable *table, TupleDesc input, const Row *stored);
extern Term lower_result(Lowering *lowering, const Row *results, Aggref *aggref);

/* tuples.c */
struct Formed;
extern const SpecNode *lower_form(Lowering *lowering, TupleDesc descriptor, struct Formed *formed);

/* output.c */
extern Term lower_loose_record(Lowering *lowering, RowExpr *record);
extern Term lower_text_cast(Lowering *lowering, CoerceViaIO *expr);

/* What the type's output function gives, as text.  NULL if it has no encoder. */
extern const SpecNode *lower_output(Lowering *lowering, Term value);

#endif
