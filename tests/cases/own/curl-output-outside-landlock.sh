# title: curl cannot write its download outside the allowed tree
# message: Permission denied
# cause: landlock-fs
# subject: downloads
. "$KIT/lib.sh"
need curl
mkdir downloads work && echo data >work/src
allowed=$T
if walled; then allowed=$T/work; fi
wall --ro / --rw "$allowed" -- "$@" curl -S -o downloads/file "file://$T/work/src"
