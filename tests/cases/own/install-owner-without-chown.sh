# title: root in a container that dropped CAP_CHOWN cannot hand a folder to the service's user
# message: Operation not permitted
# cause: cap-missing
# subject: CAP_CHOWN
. "$KIT/lib.sh"
edit='.linux.seccomp = $seccomp'
if walled; then edit="$edit"' | .process.capabilities[] -= ["CAP_CHOWN"]'; fi
in_container "$edit" "$@" install -d -o 999 -g 999 data
