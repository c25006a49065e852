/*
 * A compile may end while its backend is idle, or deep in a statement that will never ask about it.
 * Only a signal reaches a backend then, so a handler for SIGCHLD collects the process.  The server
 * leaves that signal unused in backends.  If another library has taken it, we do not take it back,
 * and a process is collected when it is next asked about.
 *
 * The handler changes the list of running children, so all other code blocks the signal to use it.
 */
#include "children.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

static dlist_head running = DLIST_STATIC_INIT(running);

/* Each by its own number: waiting for any child would steal COPY PROGRAM's. */
static void
collect(int signal_number)
{
	int saved_errno = errno;
	dlist_mutable_iter iter;

	dlist_foreach_modify(iter, &running)
	{
		Child *child = dlist_container(Child, link, iter.cur);
		int status = -1;

		if (waitpid(child->pid, &status, WNOHANG) == 0)
			continue;
		dlist_delete(&child->link);
		child->status = status;
		child->ended = true;
	}
	errno = saved_errno;
}

static void
block_signal(sigset_t *before)
{
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	sigprocmask(SIG_BLOCK, &blocked, before);
}

static void
install_handler(void)
{
	struct sigaction ours = {.sa_handler = collect, .sa_flags = SA_RESTART | SA_NOCLDSTOP};
	struct sigaction present;

	/* Another handler that ran inside ours might never return to it. */
	sigfillset(&ours.sa_mask);
	if (sigaction(SIGCHLD, NULL, &present) == 0 && present.sa_handler == SIG_DFL)
		sigaction(SIGCHLD, &ours, NULL);
}

/* It stays in the backend's process group, so that shutdown reaches it. */
static int
spawn(pid_t *pid, char **arguments, const int descriptors[3])
{
	char *environment[] = {NULL};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t all;
	int problem = 0;

	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &all);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < 3 && problem == 0; i++)
	{
		problem = descriptors[i] >= 0
					  ? posix_spawn_file_actions_adddup2(&actions, descriptors[i], i)
					  : posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
	}
	if (problem == 0)
		problem = posix_spawn(pid, arguments[0], &actions, &attributes, arguments, environment);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return problem;
}

int
child_start(Child *child, char **arguments, const int descriptors[3])
{
	sigset_t before;
	int problem;

	block_signal(&before);
	install_handler();
	child->ended = false;
	problem = spawn(&child->pid, arguments, descriptors);
	if (problem == 0)
		dlist_push_tail(&running, &child->link);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return problem;
}

bool
child_has_ended(Child *child)
{
	sigset_t before;

	if (child->ended)
		return true;
	block_signal(&before);
	collect(SIGCHLD);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return child->ended;
}
