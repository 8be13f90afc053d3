# title: a node copied from another machine has a major number that no driver here owns
# message: No such device or address
# cause: device-no-driver
# subject: /dev/accel0
. "$KIT/lib.sh"
! grep -q '^ *61 ' /proc/devices || skip "major 61 is taken"
# No driver can be loaded here, so the control run stands in for it with the zero device.
number="1 5"
if walled; then number="61 0"; fi
mkdir dev && mknod -m 666 dev/null c 1 3 && mknod -m 666 dev/accel0 c $number
mount --bind dev /dev
"$@" head -c 1 /dev/accel0
