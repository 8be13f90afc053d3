# title: "Too many open files" from mq_open means RLIMIT_MSGQUEUE
# message: Too many open files
# cause: rlimit
# subject: RLIMIT_MSGQUEUE
. "$KIT/lib.sh"
need cc
cat >broker.c <<'END'
#include <err.h>
#include <fcntl.h>
#include <mqueue.h>
int main(void)
{
	struct mq_attr size = { .mq_maxmsg = 8, .mq_msgsize = 4096 };
	if (mq_open("/jobs", O_RDWR | O_CREAT, 0600, &size) < 0)
		err(1, "/jobs");
	return mq_unlink("/jobs");
}
END
TMPDIR=$T cc -o broker broker.c -lrt
# The limit counts all that a user has, so take a user who has nothing.
user="setpriv --reuid=$((200000 + $$)) --regid=65534 --clear-groups"
limit=409600
if walled; then limit=8192; fi
unshare --ipc $user prlimit --msgqueue=$limit --nofile=64 "$@" ./broker
