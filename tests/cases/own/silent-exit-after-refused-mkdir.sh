# title: a program exits silently on a refused mkdir
# cause: file-mode
. "$KIT/lib.sh"
mode=777
if walled; then mode=755; fi
mkdir -m $mode state
as_nobody "$@" perl -e 'mkdir "state/x" or exit 1'
