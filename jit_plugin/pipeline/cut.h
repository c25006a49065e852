/* Cutting a plan into pipelines, a node at a time from the top. */
#ifndef SPECJIT_CUT_H
#define SPECJIT_CUT_H

#include "jit_plugin/sites/execution.h"

struct Part;

/* The part of the node's parent, if that takes the node's rows; or NULL. */
extern struct Part *cut_consumer(struct Part *parent, const PlanState *child);

/* The node's part, if it is a stage or a sink.  "consumer" is the part that reads it, or NULL. */
extern struct Part *cut_part(Execution *execution, PlanState *node, struct Part *consumer,
							 bool may_be_rescanned);

/* Hooks the node's expressions, and the node itself if a pipeline starts there. */
extern void cut_hook(Execution *execution, PlanState *node, struct Part *part,
					 struct Part *consumer);

/* Starts a pipeline from the rows that the node returns, if the consumer leads anywhere. */
extern void resume_from(Execution *execution, PlanState *node, struct Part *consumer);

#endif
