# title: a POSIX queue is deeper than fs.mqueue.msg_max
# message: Invalid argument
# cause: sysctl-limit
# also: cap-missing
# subject: msg_max
. "$KIT/lib.sh"
need cc
cat >queue.c <<'EOF'
#include <err.h>
#include <fcntl.h>
#include <mqueue.h>
int main(void)
{
	struct mq_attr attr = { .mq_maxmsg = 50, .mq_msgsize = 64 };
	if (mq_open("/jobs", O_CREAT | O_RDWR, 0600, &attr) < 0)
		err(1, "mq_open");
}
EOF
TMPDIR=$T cc -o queue queue.c
most=100
if walled; then most=10; fi
unshare --ipc sh -c 'echo $0 >/proc/sys/fs/mqueue/msg_max && exec "$@"' $most \
	setpriv --reuid=65534 --regid=65534 --clear-groups "$@" ./queue
