# title: a program falls back from a filtered io_uring and a refused mlockall, then fails an assertion
# message: Assertion
# cause: not-confinement
. "$KIT/lib.sh"
need cc
cat >store.c <<'END'
#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int argc, char **argv)
{
	char params[120] = { 0 };
	(void)syscall(SYS_io_uring_setup, 8, params);
	(void)mlockall(MCL_CURRENT);
	assert(argc == 2 && atoi(argv[1]) > 0);
}
END
TMPDIR=$T cc -o store store.c
shards=4
if walled; then shards=0; fi
as_nobody prlimit --memlock=0 --core=0 wall --errno io_uring_setup:1 -- "$@" ./store $shards
