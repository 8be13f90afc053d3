# title: a setuid-root helper stays unprivileged and says so, with no call failing
# message: effective uid is not 0
# cause: no-new-privs
. "$KIT/lib.sh"
need cc
cat >elevate.c <<'END'
#include <err.h>
#include <unistd.h>
int main(void) { if (geteuid()) errx(1, "effective uid is not 0, is this file system mounted nosuid?"); }
END
TMPDIR=$T cc -o elevate elevate.c && chmod 4755 elevate
hardened=false
if walled; then hardened=true; fi
in_container '.linux.seccomp = $seccomp | .process.user = {uid: 1000, gid: 1000} | .process.capabilities |= {bounding}
  | .process.noNewPrivileges = '$hardened "$@" ./elevate
