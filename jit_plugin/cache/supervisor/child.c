/* Running the compiler within limits, and leaving nothing of it behind. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "jit_plugin/base/clock.h"
#include "supervisor.h"

/* Far more than a compile needs, so that only one that has run away is stopped. */
#define MEMORY_LIMIT (1024L * 1024 * 1024)
#define WATCH_INTERVAL_NS (20L * 1000 * 1000)

typedef enum Ending
{
	ENDED,
	TIMED_OUT,
	STOPPED
} Ending;

static void __attribute__((noreturn))
become_compiler(char *const *arguments, int messages, long timeout_ms)
{
	/* Both limits on time are for when the supervisor itself has been killed. */
	unsigned seconds = timeout_ms / 1000 + 2;
	struct rlimit time = {seconds, seconds};
	struct rlimit memory = {MEMORY_LIMIT, MEMORY_LIMIT};
	struct rlimit core = {0, 0};
	/* A fifth of a short compile would go to page faults and to malloc. */
	char *environment[] = {
		"GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:glibc.malloc.tcache_count=2000",
		NULL};
	sigset_t blocked;

	/* Its own group: the server's signals do not reach it, and ours reach all that it starts. */
	setpgid(0, 0);
	alarm(seconds);
	setrlimit(RLIMIT_CPU, &time);
	setrlimit(RLIMIT_DATA, &memory);
	setrlimit(RLIMIT_CORE, &core);
	dup2(messages, STDERR_FILENO);
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGINT); /* a cancel could have arrived before setpgid */
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	execve(arguments[0], arguments, environment);
	(void) fprintf(stderr, "could not run \"%s\": %m", arguments[0]);
	_exit(1);
}

/* Once the backend has gone, no shutdown signal arrives.  A dead postmaster can linger unreaped. */
static bool
server_is_running(pid_t postmaster)
{
	return kill(postmaster, 0) == 0 && access("postmaster.pid", F_OK) == 0;
}

/* Leaves the child unreaped, so that its number still names its group. */
static Ending
await_child(pid_t child, pid_t postmaster, long timeout_ms)
{
	int64_t deadline = clock_now() + timeout_ms * 1000;
	struct timespec interval = {0, WATCH_INTERVAL_NS};
	sigset_t awaited;

	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	sigaddset(&awaited, SIGTERM);
	sigaddset(&awaited, SIGQUIT);
	for (;;)
	{
		int received = sigtimedwait(&awaited, NULL, &interval);
		siginfo_t ended = {0};

		if (received == SIGTERM || received == SIGQUIT || !server_is_running(postmaster))
			return STOPPED;
		if (waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0)
			return ENDED;
		if (clock_now() > deadline)
			return TIMED_OUT;
	}
}

static bool
judge(int status, int messages)
{
	char message[MESSAGE_SIZE] = "";

	if (WIFSIGNALED(status))
		return fail("the compiler was terminated by signal %d: %s", WTERMSIG(status),
					strsignal(WTERMSIG(status)));
	if (WEXITSTATUS(status) == 0)
		return true;
	if (read(messages, message, sizeof(message) - 1) <= 0)
		return fail("the compiler exited with status %d", WEXITSTATUS(status));
	return fail("the compiler failed: %.*s", (int) strcspn(message, "\n"), message);
}

bool
run_compiler(char *const *arguments, pid_t postmaster, long timeout_ms, bool *stopped)
{
	int messages[2];
	int status = 0;
	pid_t child;
	Ending ending;

	/* Orphans of the compiler must come here, and not to a postmaster that is PID 1. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (pipe2(messages, O_CLOEXEC | O_NONBLOCK) != 0 || (child = fork()) < 0)
		return fail("could not start the compiler: %m");
	if (child == 0)
		become_compiler(arguments, messages[1], timeout_ms);
	setpgid(child, child);

	ending = await_child(child, postmaster, timeout_ms);
	kill(-child, SIGKILL);
	waitpid(child, &status, 0);
	while (waitpid(-child, NULL, 0) > 0)
		;

	*stopped = ending == STOPPED;
	if (ending == STOPPED)
		return fail("the compile was stopped by a signal or by shutdown");
	if (ending == TIMED_OUT)
		return fail("the compiler timed out after %ld ms (specjit.compile_timeout)", timeout_ms);
	return judge(status, messages[0]);
}
