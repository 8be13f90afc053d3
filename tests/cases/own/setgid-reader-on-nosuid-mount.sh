# title: a setgid program cannot read its file from a nosuid mount
# message: Permission denied
# cause: mount-nosuid
. "$KIT/lib.sh"
flags=suid
if walled; then flags=nosuid; fi
mkdir b; mount -t tmpfs -o $flags,mode=755 b b
install -g 42 -m 2755 /usr/bin/cat b/cat; install -g 42 -m 640 /etc/hostname secret
as_nobody "$@" env b/cat secret
