# title: a program ignores a refused cache folder, and fails an assertion
# message: Assertion
# cause: not-confinement
. "$KIT/lib.sh"
need cc
cat >a.c <<'EOF'
#include <assert.h>
#include <sys/stat.h>
int main(int argc, char **argv) { mkdir("/var/cache/a", 0700); assert(argc == 2); }
EOF
TMPDIR=$T cc -o a a.c
arg=x
if walled; then arg=; fi
as_nobody prlimit --core=0 "$@" ./a $arg
