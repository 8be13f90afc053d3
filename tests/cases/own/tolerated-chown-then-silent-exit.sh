# title: an entrypoint tolerates a refused chown, and exits for an unset variable
# message: Operation not permitted
# cause: not-confinement
. "$KIT/lib.sh"
touch data
if ! walled; then export TOKEN=1; fi
as_nobody "$@" sh -c 'chown 1 data || true; test -n "${TOKEN-}"'
