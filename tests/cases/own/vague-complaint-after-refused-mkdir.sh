# title: a program says only that initialisation failed
# message: initialisation failed
# cause: file-mode
. "$KIT/lib.sh"
mode=777
if walled; then mode=755; fi
mkdir -m $mode state
as_nobody "$@" perl -e 'mkdir "state/x" or die "initialisation failed\n"'
