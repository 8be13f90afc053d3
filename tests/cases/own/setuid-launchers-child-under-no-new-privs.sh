# title: a setuid launcher's child cannot read
# message: Permission denied
# cause: no-new-privs
. "$KIT/lib.sh"
install -m 4755 /usr/bin/timeout launch; install -m 600 /etc/hostname key; h=
if walled; then h=--no-new-privs; fi
as_nobody $h "$@" ./launch 5 cp key copy
