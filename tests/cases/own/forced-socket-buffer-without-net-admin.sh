# title: SO_RCVBUFFORCE is refused in a default container
# message: Operation not permitted
# cause: cap-missing
# subject: CAP_NET_ADMIN
. "$KIT/lib.sh"
edit='.linux.seccomp = $seccomp'
if ! walled; then edit="$edit"' | .process.capabilities[] += ["CAP_NET_ADMIN"]'; fi
in_container "$edit" "$@" /usr/bin/python3 -c '
import socket
SO_RCVBUFFORCE = 33
socket.socket(type=socket.SOCK_DGRAM).setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 1 << 20)'
