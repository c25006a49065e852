/* What the owner of a plan's output tells the sink that encodes it. */
#ifndef SPECJIT_ENCODE_H
#define SPECJIT_ENCODE_H

#include "ir_templates/operators/output.h"
#include "jit_plugin/sites/execution.h"

typedef struct Encoding
{
	Output output; /* its "send" is called as each row is complete */
	bool binary;
	List *attnos;
	Column *columns;
	bool is_direct; /* nobody else expects to see the rows on their way */
} Encoding;

/* The consumer of a plan's top node, or NULL if no column could have an encoder. */
extern struct Part *encode_create(Execution *execution, PlanState *node, Encoding *encoding);

#endif
