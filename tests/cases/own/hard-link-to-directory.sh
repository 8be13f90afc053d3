# title: EPERM for a link to a directory is a rule that no privilege lifts
# message: Operation not permitted
# cause: not-confinement
. "$KIT/lib.sh"
need perl
if walled; then mkdir release; else touch release; fi
in_container '.linux.seccomp = $seccomp' "$@" perl -e 'link "release", "current" or die "link: $!\n"'
