#include "disk.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/guc.h"

#include "jit_plugin/spec/build_id.h"

/* Far more than the largest spec compiles to. */
#define MAX_ENTRY_SIZE (16L * 1024 * 1024)

/* An entry's time of modification stands for its last use, and is kept to within this. */
#define TOUCH_SECONDS 60

/*
 * A level of the architecture, not this exact processor: a cache stays valid when a virtual machine
 * moves, and nothing that kernels use is lost.
 */
const char *
disk_cpu(void)
{
#ifdef __x86_64__
	bool modern = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
				  __builtin_cpu_supports("fma");

	return modern ? "x86-64-v3" : "x86-64";
#else
	return "generic";
#endif
}

const char *
disk_key_prefix(void)
{
	static char prefix[128];

	if (prefix[0] == '\0')
		snprintf(prefix, sizeof(prefix), "; specjit %s, server %s, %s\n", specjit_build_id,
				 GetConfigOption("server_version_num", false, false), disk_cpu());
	return prefix;
}

void
disk_name(const char *key, char *name)
{
	const char *prefix = disk_key_prefix();

	snprintf(name, NAME_LENGTH + 1, "%08x-%016llx", (uint32) spec_hash(prefix, strlen(prefix)).low,
			 (unsigned long long) spec_hash(key, strlen(key)).low);
}

static bool
is_private(const struct stat *status)
{
	return status->st_uid == geteuid() && (status->st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/* The cache is code that every backend loads, so nobody else may be able to write to it. */
static char *
check_directory(const char *path)
{
	struct stat status;

	if (lstat(path, &status) != 0)
		return psprintf("could not examine directory \"%s\": %m", path);
	if (!S_ISDIR(status.st_mode) || !is_private(&status))
		return psprintf("\"%s\" is not a directory that only the server's user can write to", path);
	return NULL;
}

static char *
make_directory(const char *path)
{
	if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
		return psprintf("could not create directory \"%s\": %m", path);
	return check_directory(path);
}

char *
disk_prepare(void)
{
	char *cause = make_directory(CACHE_DIRECTORY);

	return cause != NULL ? cause : make_directory(JOBS_DIRECTORY);
}

/* NULL with errno set, to 0 if the file is there but is not one that we wrote. */
static char *
read_file(const char *path, struct stat *status)
{
	int file = BasicOpenFile(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char *data = NULL;

	if (file < 0)
		return NULL;
	if (fstat(file, status) == 0 && S_ISREG(status->st_mode) && is_private(status) &&
		status->st_size <= MAX_ENTRY_SIZE)
		data = palloc_extended(status->st_size + 1, MCXT_ALLOC_NO_OOM);
	if (data != NULL && read(file, data, status->st_size) == status->st_size)
		data[status->st_size] = '\0';
	else
		data = NULL;
	close(file);
	errno = 0;
	return data;
}

static char *
entry_key(const char *data, size_t size)
{
	EntryTrailer trailer;
	SpecHash checksum;

	if (size < sizeof(trailer))
		return NULL;
	size -= sizeof(trailer);
	memcpy(&trailer, data + size, sizeof(trailer));
	checksum = spec_hash(data, size + offsetof(EntryTrailer, checksum));
	if (memcmp(&checksum, &trailer.checksum, sizeof(checksum)) != 0 || trailer.key_length > size)
		return NULL;
	return pnstrdup(data + size - trailer.key_length, trailer.key_length);
}

DiskResult
disk_read(const char *name, DiskEntry *entry, char **cause)
{
	char path[MAXPGPATH];
	char *data;

	snprintf(path, sizeof(path), CACHE_DIRECTORY "/%s.so", name);
	data = read_file(path, &entry->status);
	if (data == NULL && (errno == ENOENT || errno == ENOTDIR))
		return DISK_ABSENT;
	if (data == NULL && errno != 0 && errno != ELOOP)
	{
		*cause = psprintf("could not read from directory \"" CACHE_DIRECTORY "\": %m");
		return DISK_FAULT;
	}
	entry->key = data != NULL ? entry_key(data, entry->status.st_size) : NULL;
	if (data != NULL)
		pfree(data);
	if (entry->key != NULL)
		return DISK_FOUND;
	*cause = psprintf("cache entry \"%s\" is truncated, corrupted or not private", path);
	return DISK_DAMAGED;
}

DiskResult
disk_load(const char *name, const char *key, void **handle, char **cause)
{
	DiskEntry entry;
	DiskResult result = disk_read(name, &entry, cause);
	char *untrusted;
	char *path;

	if (result == DISK_ABSENT || result == DISK_FAULT)
		return result;
	untrusted = check_directory(CACHE_DIRECTORY);
	if (untrusted != NULL)
	{
		*cause = untrusted;
		return DISK_FAULT;
	}

	/* In full, so that a debugger can find the file. */
	path = psprintf("%s/" CACHE_DIRECTORY "/%s.so", DataDir, name);
	if (result == DISK_FOUND && strcmp(entry.key, key) != 0)
	{
		*cause =
			psprintf("cache entry \"%s\" is of another spec, build, server or processor", path);
		result = DISK_DAMAGED;
	}
	if (result == DISK_DAMAGED)
	{
		return unlink(path) == 0 || errno == ENOENT ? DISK_DAMAGED : DISK_FAULT;
	}

	*handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (*handle == NULL)
	{
		const char *problem = dlerror();

		if (access(path, F_OK) != 0)
			return DISK_ABSENT;
		/* Without the file's name, the cause is the same for every kernel and is logged once. */
		if (strncmp(problem, path, strlen(path)) == 0)
			problem += strlen(path) + strspn(problem + strlen(path), ": ");
		*cause = psprintf("could not load a kernel from \"" CACHE_DIRECTORY
						  "\" (is it mounted noexec?): %s",
						  problem);
		return DISK_FAULT;
	}
	if (time(NULL) - entry.status.st_mtime > TOUCH_SECONDS)
		utimensat(AT_FDCWD, path, NULL, 0);
	return DISK_FOUND;
}

char *
disk_failure(const char *name, bool *first)
{
	char failed[MAXPGPATH];
	char logged[MAXPGPATH];
	struct stat status;
	char *cause;

	snprintf(failed, sizeof(failed), CACHE_DIRECTORY "/%s.failed", name);
	snprintf(logged, sizeof(logged), CACHE_DIRECTORY "/%s.logged", name);
	*first = access(failed, F_OK) == 0 && rename(failed, logged) == 0;
	cause = read_file(logged, &status);
	if (cause == NULL && !*first && (cause = read_file(failed, &status)) != NULL)
	{
		/* It cannot be renamed, so neither can it be compiled again here. */
		*first = true;
		return cause;
	}
	return cause != NULL && time(NULL) - status.st_mtime < RETRY_SECONDS ? cause : NULL;
}

static List *
list_files(void)
{
	DIR *directory = AllocateDir(CACHE_DIRECTORY);
	List *files = NIL;
	struct dirent *entry;

	if (directory == NULL && errno == ENOENT)
		return NIL;
	while ((entry = ReadDir(directory, CACHE_DIRECTORY)) != NULL)
	{
		if (entry->d_name[0] != '.' && strcmp(entry->d_name, "jobs") != 0)
			files = lappend(files, pstrdup(entry->d_name));
	}
	FreeDir(directory);
	return files;
}

static bool
is_entry(const char *file)
{
	return strlen(file) > NAME_LENGTH && strcmp(file + NAME_LENGTH, ".so") == 0;
}

List *
disk_list(void)
{
	char ours[NAME_LENGTH + 1];
	List *names = NIL;
	ListCell *cell;

	disk_name("", ours);
	foreach(cell, list_files())
	{
		if (is_entry(lfirst(cell)) && strncmp(lfirst(cell), ours, NAME_PREFIX_LENGTH) == 0)
			names = lappend(names, pnstrdup(lfirst(cell), NAME_LENGTH));
	}
	return names;
}

int64
disk_clear(void)
{
	int64 entries = 0;
	ListCell *cell;

	foreach(cell, list_files())
	{
		char *path = psprintf(CACHE_DIRECTORY "/%s", (char *) lfirst(cell));

		if (unlink(path) == 0)
			entries += is_entry(lfirst(cell));
		else if (errno != ENOENT)
			ereport(ERROR,
					(errcode_for_file_access(), errmsg("could not remove file \"%s\": %m", path)));
	}
	return entries;
}
