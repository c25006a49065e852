/*
 * The library may be installed anywhere, with a link to it in the server's directory, so its
 * programs are looked for beside the real file.  The server loads each file once, but a copy is
 * another file: a preload setting may name one, and jit_provider and the extension another.  Two
 * could not share their settings, hooks or counters, so the second passes every call to the first.
 */
#include "library.h"

#include <dlfcn.h>
#include <limits.h>

#include "fmgr.h"

#include "failures.h"

/* Copies of different builds may meet, so this only ever grows at its end. */
typedef struct Library
{
	const char *path;
	void *handle;
	void (*report_failure)(const char *cause);
} Library;

static char real_path[PATH_MAX];
static Library self = {.path = real_path, .report_failure = report_failure};
static const Library *first;

bool
library_init(void)
{
	void **rendezvous = find_rendezvous_variable("specjit");
	Dl_info file;

	/* Resolved now, so that a link that is later pointed at another build changes nothing here. */
	dladdr(&self, &file);
	if (realpath(file.dli_fname, real_path) == NULL)
		strlcpy(real_path, file.dli_fname, sizeof(real_path));
	self.handle = dlopen(file.dli_fname, RTLD_NOW | RTLD_NOLOAD);

	if (*rendezvous == NULL)
		*rendezvous = &self;
	first = *rendezvous;
	if (first != &self)
		first->report_failure(
			psprintf("\"%s\" does nothing, as \"%s\" is already loaded", self.path, first->path));
	return first == &self;
}

void *
library_delegate(const char *function)
{
	void *found;

	if (first == &self)
		return NULL;
	found = dlsym(first->handle, function);
	if (found == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_FUNCTION),
				 errmsg("could not find function \"%s\" in file \"%s\"", function, first->path),
				 errhint("Install only one build of specjit.")));
	return found;
}

char *
library_program(const char *program)
{
	char *directory = pstrdup(real_path);

	get_parent_directory(directory);
	return psprintf("%s/%s", directory, program);
}
