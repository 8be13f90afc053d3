# title: locking a buffer reports no memory at RLIMIT_MEMLOCK
# message: Cannot allocate memory
# cause: rlimit
# also: cap-missing
# subject: RLIMIT_MEMLOCK
. "$KIT/lib.sh"
need cc
cat >vault.c <<'END'
#include <err.h>
#include <sys/mman.h>
static char secrets[1 << 20];
int main(void) { if (mlock(secrets, sizeof secrets)) err(1, "cannot protect the secrets"); }
END
TMPDIR=$T cc -o vault vault.c
limit=4194304
if walled; then limit=65536; fi
in_container '.linux.seccomp = $seccomp | .process.rlimits += [{type: "RLIMIT_MEMLOCK", soft: '$limit', hard: '$limit'}]' "$@" ./vault
