# title: EACCES in a root-owned sticky folder comes from a filter that the command loads itself
# message: Permission denied
# cause: seccomp-errno
# subject: symlinkat
. "$KIT/lib.sh"
mkdir -m 1777 run
call=swapon
if walled; then call=symlinkat; fi
as_nobody "$@" wall --errno $call:13 -- ln -s release-2 run/current
