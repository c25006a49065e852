/* Settings' records, which each version of the server finds and lays out in its own way. */
#include "settings.h"

#include "utils/guc_tables.h"

/* NULL if there is neither such a setting nor a placeholder for it. */
static struct config_generic *
find_setting(const char *name)
{
#if PG_VERSION_NUM >= 160000
	return find_option(name, false, true, ERROR);
#else
	struct config_generic **all = get_guc_variables();

	for (int i = 0; i < GetNumConfigOptions(); i++)
	{
		if (pg_strcasecmp(all[i]->name, name) == 0)
			return all[i];
	}
	return NULL;
#endif
}

void
setting_replace_default(const char *name, double value)
{
	struct config_generic *setting = find_setting(name);
#if PG_VERSION_NUM >= 190000
	struct config_real *real = &setting->_real;
#else
	struct config_real *real = (struct config_real *) setting;
#endif

	Assert(setting->vartype == PGC_REAL);
	real->boot_val = value;
	if (setting->source == PGC_S_DEFAULT)
		*real->variable = real->reset_val = value;
}

bool
setting_hides_file(const char *name)
{
	const struct config_generic *setting = find_setting(name);

	return setting != NULL && setting->reset_source > PGC_S_ARGV;
}
