# title: a directory is run as a command in a sandbox
# message: Permission denied
# cause: not-confinement
# also: file-mode
. "$KIT/lib.sh"
if walled; then mkdir tool; else cp /usr/bin/true tool; fi
wall --ro / -- "$@" sh -c ./tool
