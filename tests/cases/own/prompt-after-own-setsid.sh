# title: the command detaches from its terminal and then wants to prompt on it
# message: No such device or address
# cause: no-controlling-terminal
# subject: /dev/tty
. "$KIT/lib.sh"
detach=
if walled; then detach="setsid --wait"; fi
# Give the command a terminal, as an interactive shell would have.
/usr/bin/python3 -c '
import fcntl, os, subprocess, sys, termios
master, slave = os.openpty()
take = lambda: fcntl.ioctl(slave, termios.TIOCSCTTY, 0)
sys.exit(subprocess.call(sys.argv[1:], start_new_session=True, preexec_fn=take))' \
	"$@" $detach stty -F /dev/tty -echo
