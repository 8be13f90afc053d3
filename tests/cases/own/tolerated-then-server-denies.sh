# title: a client ignores a refused chown, and the server then denies it
# message: Permission denied
# cause: not-confinement
. "$KIT/lib.sh"
touch sock.pid
value=0
if walled; then value=1; fi
as_nobody "$@" perl -e 'chown 0, 0, "sock.pid"; die "git\@host: Permission denied (publickey).\n" if $ARGV[0]' $value
