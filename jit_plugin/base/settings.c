/*
 * Settings are defined when the library is loaded, which may be in the middle of a session.  Those
 * that limit the whole cluster can be set only in the configuration file; the rest by any user.
 */
#include "settings.h"

#include "ir_templates/server/executor.h"
#include "ir_templates/server/settings.h"

Settings settings = {.optimize = OPTIMIZE_ADAPTIVE};

static const struct config_enum_entry modes[] = {
	{"adaptive", MODE_ADAPTIVE, false},
	{"eager", MODE_EAGER, false},
	{NULL, 0, false},
};

static const struct config_enum_entry optimizings[] = {
	{"never", OPTIMIZE_NEVER, false},
	{"adaptive", OPTIMIZE_ADAPTIVE, false},
	{"always", OPTIMIZE_ALWAYS, false},
	{NULL, 0, false},
};

static void
define_switch(const char *name, const char *description, bool *variable)
{
	DefineCustomBoolVariable(name, description, NULL, variable, true, PGC_USERSET,
							 GUC_ALLOW_IN_PARALLEL, NULL, NULL, NULL);
}

/* The library is usually loaded after startup, when defining a PGC_POSTMASTER setting is fatal. */
static void
define_cap(const char *name, const char *description, int *variable, int initial, int least,
		   int greatest, int unit)
{
	DefineCustomIntVariable(name, description, NULL, variable, initial, least, greatest, PGC_SIGHUP,
							unit | GUC_ALLOW_IN_PARALLEL, NULL, NULL, NULL);
}

/*
 * Until the library is loaded, the server lets a role or a client give this a value, and forgets
 * the file's.  It refuses theirs now.  The file may have said "off", so that is what such a session
 * gets.  It is given a source, or the server would not pass it to parallel workers.
 */
static void
define_main_switch(void)
{
	const char *name = "specjit.enabled";
	bool is_unknown = setting_hides_file(name);

	DefineCustomBoolVariable(name, "Enables specjit for the whole cluster.",
							 "If off, nothing is compiled, whatever a role or a session has set.",
							 &settings.enabled, true, PGC_SIGHUP, GUC_ALLOW_IN_PARALLEL, NULL, NULL,
							 NULL);
	if (is_unknown)
		SetConfigOption(name, "off", PGC_SIGHUP, PGC_S_DYNAMIC_DEFAULT);
}

void
settings_define(void)
{
	define_main_switch();
	DefineCustomBoolVariable("specjit.explain",
							 "Makes SPECJIT the default in EXPLAIN ANALYZE and auto_explain.",
							 "It needs PostgreSQL 18 or later.", &settings.explain, false,
							 PGC_USERSET, GUC_ALLOW_IN_PARALLEL, NULL, NULL, NULL);
	DefineCustomEnumVariable(
		"specjit.mode", "Chooses when kernels are compiled.",
		"adaptive compiles hot code in the background; eager compiles at first use and waits.",
		&settings.mode, MODE_ADAPTIVE, modes, PGC_USERSET, GUC_ALLOW_IN_PARALLEL, NULL, NULL, NULL);
	DefineCustomEnumVariable(
		"specjit.optimize", "Chooses which kernels are optimized.",
		"adaptive compiles each quickly, and again with optimization if it is much used.",
		&settings.optimize, OPTIMIZE_ADAPTIVE, optimizings, PGC_USERSET, GUC_ALLOW_IN_PARALLEL,
		NULL, NULL, NULL);
	define_switch("specjit.enable_numeric", "Enables reading and accumulating numerics in place.",
				  &settings.enable_numeric);
	define_switch("specjit.enable_batching", "Enables scanning and aggregating a page at a time.",
				  &settings.enable_batching);
	define_switch("specjit.enable_btree", "Enables compiled B-tree searches.",
				  &settings.enable_btree);
	define_switch("specjit.enable_grouping", "Enables specjit's own table of groups.",
				  &settings.enable_grouping);
	define_switch("specjit.enable_distinct",
				  "Enables DISTINCT aggregates, percentiles and modes without sorting.",
				  &settings.enable_distinct);
	define_switch("specjit.enable_copy", "Enables compiled output for COPY TO and casts to text.",
				  &settings.enable_copy);
	define_switch("specjit.enable_joins", "Enables compiled building and probing of hash joins.",
				  &settings.enable_joins);
	define_switch("specjit.enable_sorts", "Enables specjit's own sorts.", &settings.enable_sorts);
	define_switch("specjit.enable_windows", "Enables specjit's own window functions.",
				  &settings.enable_windows);
	DefineCustomIntVariable(
		"specjit.debug_arrival_row", "Makes each kernel arrive at this row of its site.",
		"For testing the change from the interpreter to a kernel. 0 leaves it to specjit.mode.",
		&settings.debug_arrival_row, 0, 0, INT_MAX, PGC_USERSET,
		GUC_NOT_IN_SAMPLE | GUC_ALLOW_IN_PARALLEL, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"specjit.debug_hand_back_interval", "Makes pipelines hand back one row in this many.",
		"For testing that the server can finish any row. 0 hands back only what has to be.",
		&settings.debug_hand_back_interval, 0, 0, INT_MAX, PGC_USERSET,
		GUC_NOT_IN_SAMPLE | GUC_ALLOW_IN_PARALLEL, NULL, NULL, NULL);
	define_cap("specjit.cache_size", "Sets the most disk space that cached kernels may take.",
			   &settings.cache_size, 64 * 1024, 64, INT_MAX, GUC_UNIT_KB);
	define_cap("specjit.max_compilers", "Sets how many compilers may run at once in the cluster.",
			   &settings.max_compilers, 2, 0, 64, 0);
	define_cap("specjit.compile_timeout", "Sets how long one compile may take.",
			   &settings.compile_timeout, 30 * 1000, 100, 3600 * 1000, GUC_UNIT_MS);
	MarkGUCPrefixReserved("specjit");
}
