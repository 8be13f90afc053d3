# title: each POSIX timer reserves a signal, and RLIMIT_SIGPENDING runs out
# message: Resource temporarily unavailable
# cause: rlimit
# subject: RLIMIT_SIGPENDING
. "$KIT/lib.sh"
need cc
cat >ticker.c <<'END'
#include <err.h>
#include <time.h>
int main(void)
{
	timer_t timer;
	for (int i = 0; i < 32; i++)
		if (timer_create(CLOCK_MONOTONIC, NULL, &timer))
			err(1, "cannot schedule job %d", i);
}
END
TMPDIR=$T cc -o ticker ticker.c -lrt
# The limit counts all that a user has, so take a user who has nothing.
user="setpriv --reuid=$((200000 + $$)) --regid=65534 --clear-groups"
limit=256
if walled; then limit=16; fi
$user prlimit --sigpending=$limit "$@" ./ticker
