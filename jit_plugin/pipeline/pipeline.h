/*
 * A pipeline is one source, any number of stages, and one sink, which a single kernel runs.
 *
 * It is driven from its source.  When the server asks that node for a row, each node between it and
 * the sink is waiting for its next outer row, so the kernel may carry rows all the way.  A row that
 * it cannot finish is returned from the source as usual, and the server's nodes do all of it.
 *
 * A part knows nothing of its neighbours.  cut.c lists the kinds, draft.c lowers a chain of them,
 * and run.h runs it.
 */
#ifndef SPECJIT_PIPELINE_H
#define SPECJIT_PIPELINE_H

#include "cut.h"
#include "jit_plugin/sites/node.h"

typedef struct Draft Draft;
typedef struct Link Link;
typedef struct Part Part;
typedef struct Pipeline Pipeline;
typedef struct Source Source;

typedef enum PartRole
{
	ROLE_PASS, /* it is worth running only on the way to something else */
	ROLE_JOIN, /* a pipeline that has no sink may return its rows from here */
	ROLE_SINK
} PartRole;

/* A kind of stage or sink.  It must have "lower", and "match" if it is a plan node. */
typedef struct PartKind
{
	const char *name;
	SiteType site; /* its name in specjit.explain(), if it has one, and the weight of its rows */
	PartRole role;
	SpecKind kernel;  /* that a pipeline is called if it ends here */
	bool reads_inner; /* its rows come from its node's inner child, and not from the outer */

	/* A zeroed part, from part_create, if the node is one.  "parent" is as below. */
	Part *(*match)(Execution *execution, PlanState *node, const Part *parent);
	void (*lower)(Draft *draft, Link *link);

	/* Before a run of rows.  If it is not ready, a row that reaches it is sent up. */
	bool (*ready)(Pipeline *pipeline, Link *link);
	/* Before each page of them, or so many of another source's. */
	void (*review)(Pipeline *pipeline, Link *link);
	/* After them, before the server has control again. */
	void (*pause)(Part *part);

	/* For a sink that judges the rows sent up to it by itself.  Why to end sooner, or NULL. */
	const char *(*gives_up)(Pipeline *pipeline, Link *link);

	/* If it were called now, would the node at once ask that child for a row? */
	bool (*would_ask)(Part *part, const PlanState *child);
} PartKind;

/* A plan node as a stage or a sink.  Every pipeline that passes through the node shares it. */
struct Part
{
	const PartKind *kind;
	Execution *execution;
	PlanState *node;
	Part *parent;	 /* that of the node above, or NULL */
	Part *next;		 /* the same, if it takes this one's rows in a pipeline */
	Part *for_inner; /* of a sink that takes the rows of two children, each by a part of its own */
	bool may_be_rescanned;
	bool resumed;	/* another pipeline starts from its node */
	Site *covering; /* the pipeline through it that last began */

	/* On the node that a pipeline emits from, or on the child of a sink's. */
	NodeHook hook;
	Source *entry; /* to try when a row is to be emitted */
	int64 skip;	   /* rows on their way up to the sink that it has had already */
	bool attended; /* they will pass through the hook */
};

/* A part's place in one pipeline. */
struct Link
{
	Part *part;
	bool ready;
	bool reachable; /* so are the links before it */
	bool partial;	/* it only drops rows that its node would */
	bool sieves;
	bool hoists;	/* its sieve comes before the rows are tallied */
	bool probes;	/* though it is partial */
	bool defers;	/* it can file rows with a join's later batches */
	int tally;		/* of the rows that reach it */
	int64 old_rows; /* how many of those no longer count towards its share */
};

typedef enum Ending
{
	ENDS_AT_SOURCE, /* rows are returned from the source; a last link is partial */
	ENDS_AT_JOIN,	/* they are returned from the last link's node */
	ENDS_IN_SINK
} Ending;

/* One of EXPLAIN ANALYZE's counts, as the difference of two tallies.  "less" may be NO_TALLY. */
#define NO_TALLY (-1)
typedef struct Count
{
	double *target;
	int more;
	int less;
} Count;

struct Pipeline
{
	Site site;
	Source *first_source; /* partitions that are alike share a pipeline */
	List *reports;		  /* a SiteReport for each of them */
	int limit;			  /* how many of the parts above the source it may have whole */
	bool may_be_partial;
	Ending ending;
	int nlinks;
	Link *links;
	bool is_bare; /* it has nothing to compile */
	bool covering;

	/* What lowering found. */
	MemoryContext memory; /* for one row; a page's kernel empties it too, if it allocates */
	bool repeats;		  /* a row can reach the end more than once */
	int passed_tally;
	int ntallies;
	List *counts;
	int64 *counted; /* the tallies as they were last added to those; NULL without EXPLAIN ANALYZE */
	int failed_link;

	bool at_top; /* it has been entered from its last node, which can return a row at once */
	int64 scanned;
	int64 emitted;
	int64 sent_up;
	int64 replayed;
	int64 dropped;	  /* that its sources' reports have so far */
	int64 unfiltered; /* rows handed back before their source's filter was done */

	Pipeline *successor; /* takes over once it is declined */
};

/* A kind of source.  Where a function gives a row, false means that there is none to return yet. */
typedef struct SourceKind
{
	const char *name;
	const char *site;
	int weight;
	bool filters; /* it has work of its own to compile, which also makes it cheap to send rows up */
	bool counts;  /* its node is not also its first stage */
	HookRank rank;
	ExecProcNodeMtd run;
	/* Ends the call in which it is unhooked, if it may hold a row.  Otherwise NULL. */
	TupleTableSlot *(*run_unhooked)(Source *source);

	void (*lower)(Draft *draft, Source *source);

	/* Takes one row the server's way, or finds that there are no more. */
	bool (*by_server)(Source *source, TupleTableSlot **row);
	/* Gives the frame its next row or rows.  False at the end, which "end" then reports. */
	bool (*fetch)(Source *source, Pipeline *pipeline);
	TupleTableSlot *(*end)(Source *source);
	/*
	 * Moves past what the kernel took.  Returns how many rows came before any that it stopped at.
	 */
	int (*advance)(Source *source, Pipeline *pipeline, int status);
	/* Has the server go on with the row that the kernel stopped at. */
	bool (*give)(Source *source, Pipeline *pipeline, int status, TupleTableSlot **row);

	/* source_pump, from the top. */
	int (*pump)(Source *source);
} SourceKind;

struct Source
{
	NodeHook hook;
	const SourceKind *kind;
	const char *inner_name; /* if its node is in no plan */
	Execution *execution;
	Part *consumer; /* or NULL */
	Pipeline *pipeline;
	SiteReport *report;
	int outcome; /* while it is its execution's "awaited" */
};

extern const PartKind aggregate_sink;
extern const PartKind build_sink;
extern const PartKind form_sink;
extern const PartKind group_sink;
extern const PartKind presort_sink;
extern const PartKind append_stage;
extern const PartKind limit_stage;
extern const PartKind loop_stage;
extern const PartKind probe_stage;
extern const PartKind through_stage;

/* cut.c */
extern void *part_create(Execution *execution, PlanState *node, const PartKind *kind, size_t size);
extern void *source_create(Execution *execution, PlanState *node, const SourceKind *kind,
						   Part *consumer, size_t size);
extern void source_start(Source *source);
extern void source_join(Source *source, Pipeline *pipeline);
extern bool leads_to_work(const Part *part);
extern void resume_above(Part *part);
extern void pipeline_give_way(Pipeline *pipeline, int limit, bool may_be_partial);

/* draft.c and report.c */
extern Lowered pipeline_lower(Site *site);
extern List *pipeline_report(Site *site);
extern void pipeline_report_dropped(Pipeline *pipeline, SiteReport *report);

/* Each kind of source is started in its own way. */
extern bool heap_attach(Execution *execution, PlanState *node, Part *consumer);
extern bool index_attach(Execution *execution, PlanState *node, Part *consumer);
extern bool bitmap_attach(Execution *execution, PlanState *node, Part *consumer);
extern bool material_attach(Execution *execution, PlanState *node, Part *consumer);
extern void rows_attach(Execution *execution, PlanState *node, Part *consumer);
extern void batches_attach(Part *join);
extern void finish_attach(PlanState *node, Part *consumer);

/* For a node that is in no plan, and stands for some of the work of the consumer's. */
extern void inner_rows_attach(Execution *execution, PlanState *node, Part *consumer,
							  const char *name, double rows);

/* Finds a pipeline for a scan under that Append, from among those of the scans beside it. */
extern void append_start_scan(Part *append, Source *source);

/* Hooks the node that a pipeline emits its rows from. */
extern void emit_hook(Part *top);

static inline Link *
last_link(const Pipeline *pipeline)
{
	return &pipeline->links[pipeline->nlinks - 1];
}

/* Rows that the source returned are in no tally, and are taken to have reached every link. */
static inline int64
link_rows(const Pipeline *pipeline, const Link *link)
{
	return pipeline->site.frame.tallies[link->tally] + pipeline->sent_up +
		   (pipeline->ending == ENDS_AT_SOURCE ? pipeline->emitted : 0);
}

#endif
