# title: a container may make the fuse node but not open it
# message: Operation not permitted
# cause: device-cgroup
. "$KIT/lib.sh"
grep -q ' fuse$' /proc/misc || skip "needs the fuse driver"
access=rwm
if walled; then access=m; fi
in_container '.linux.seccomp = $seccomp | .linux.resources.devices += [{allow: true, type: "c", major: 10, minor: 229, access: "'$access'"}]' \
	"$@" sh -ec 'mknod /dev/fuse c 10 229; exec 3<>/dev/fuse'
