/* The state that the sources of scan.h start with, and what they do outside their loops. */
#ifndef SPECJIT_SOURCES_SCANS_H
#define SPECJIT_SOURCES_SCANS_H

#include "jit_plugin/pipeline/pipeline.h"

typedef struct ScanSource
{
	Source source;
	bool checked;	 /* that the expressions still fit the table */
	int first_row;	 /* of the kernel's current run */
	int passed_rows; /* of the page, that the position and the statistics include */
	int unreviewed;
} ScanSource;

extern void *scan_start(Execution *execution, PlanState *node, const SourceKind *kind,
						Part *consumer, size_t size);
extern void scan_lower(Draft *draft, Source *source);
extern void scan_turn_to(ScanSource *self, Pipeline *pipeline, void (*present)(Frame *frame));

/* Returns a row where scan_is_running is false, or where a kind has no use for a bare pipeline. */
extern TupleTableSlot *scan_run_otherwise(Source *source);

/* Would a pipeline from the node have anything to compile? */
extern bool scan_has_work(const PlanState *node, const Part *consumer);

static inline ScanState *
scan_of(const Source *source)
{
	return (ScanState *) source->hook.node;
}

static inline bool
scan_is_running(const Source *source, const PlanState *node)
{
	return likely(source->pipeline != NULL && ScanDirectionIsForward(node->state->es_direction));
}

#endif
