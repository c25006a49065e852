/* Two of a transition's three parts, for one that works on the group's state where it lies. */
#ifndef SPECJIT_IN_PLACE_H
#define SPECJIT_IN_PLACE_H

#include "ir_templates/frame.h"

/* The template's immediates follow its name. */
#define STATE_STAYS_IN_PLACE(name, ...) \
	AggStatePerGroup sample_##name; \
\
	void name##_load(AggStatePerGroup group, AggStatePerGroup *state, __VA_ARGS__) \
	{ \
		*state = group; \
	} \
\
	void name##_store(Frame *frame, AggStatePerGroup group, AggStatePerGroup *state, __VA_ARGS__) \
	{ \
	}

#endif
