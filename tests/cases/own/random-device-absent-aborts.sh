# title: a library finds no entropy source and aborts
# message: no entropy
# cause: device-absent
# subject: /dev/urandom
. "$KIT/lib.sh"
need bwrap cc
printf '#include <fcntl.h>\n#include <stdio.h>\n#include <stdlib.h>\nint main(void){if(open("/dev/urandom",0)<0&&open("/dev/random",0)<0){fputs("no entropy gathering module detected\\n",stderr);abort();}}' | cc -x c -o app -
d="--dev /dev"
if walled; then d="--tmpfs /dev"; fi
bwrap --ro-bind / / $d prlimit --core=0 "$@" ./app
