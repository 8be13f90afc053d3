# title: the output is /dev/full, and no filesystem is short of anything
# message: No space left on device
# cause: not-confinement
. "$KIT/lib.sh"
sink=/dev/null
if walled; then sink=/dev/full; fi
"$@" dd if=/dev/zero of=$sink count=1 status=none
