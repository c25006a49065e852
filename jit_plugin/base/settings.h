/* The specjit.* settings.  docs/settings.md describes them. */
#ifndef SPECJIT_SETTINGS_H
#define SPECJIT_SETTINGS_H

#include "postgres.h"

typedef enum CompileMode
{
	MODE_ADAPTIVE,
	MODE_EAGER
} CompileMode;

typedef enum Optimizing
{
	OPTIMIZE_NEVER,
	OPTIMIZE_ADAPTIVE,
	OPTIMIZE_ALWAYS
} Optimizing;

typedef struct Settings
{
	bool enabled;
	bool explain;
	int mode;
	int optimize; /* an Optimizing */
	bool enable_numeric;
	bool enable_batching;
	bool enable_btree;
	bool enable_grouping;
	bool enable_distinct;
	bool enable_copy;
	bool enable_joins;
	bool enable_sorts;
	bool enable_windows;
	int debug_arrival_row;
	int debug_hand_back_interval;
	int cache_size; /* kB */
	int max_compilers;
	int compile_timeout; /* ms */
} Settings;

extern Settings settings;

extern void settings_define(void);

#endif
