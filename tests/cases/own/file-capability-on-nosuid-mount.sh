# title: a program's file capability is ignored on a nosuid mount, so its chown fails
# message: Operation not permitted
# cause: mount-nosuid
# also: cap-missing
. "$KIT/lib.sh"
need setcap
flags=suid
if walled; then flags=nosuid; fi
mkdir opt && mount -t tmpfs -o $flags,mode=755 opt opt
cp /usr/bin/chown opt/fix-owner && setcap cap_chown=ep opt/fix-owner
install -o 65534 /dev/null upload
as_nobody "$@" opt/fix-owner 33 upload
