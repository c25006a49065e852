/* What the server keeps of a setting, where it has no function to get at that. */
#ifndef SPECJIT_SERVER_SETTINGS_H
#define SPECJIT_SERVER_SETTINGS_H

#include "postgres.h"

/*
 * Replaces the default of one of the server's floating-point settings.  A value from any other
 * source would be lost when a reload finds that the file no longer has the setting.
 */
extern void setting_replace_default(const char *name, double value);

/* Has a role, a database or the client given it a value that hides the file's? */
extern bool setting_hides_file(const char *name);

#endif
