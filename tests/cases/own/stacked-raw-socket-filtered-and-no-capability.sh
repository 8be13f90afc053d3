# title: a packet socket is filtered, and the capability is missing too
# message: Address family not supported
# cause: seccomp-errno cap-missing
. "$KIT/lib.sh"
rule='--errno swapon:1' caps=+net_raw
if walled; then rule='--errno-if socket:97:0:17' caps=-net_raw; fi
wall $rule -- setpriv --bounding-set=$caps "$@" /usr/bin/python3 -c 'import socket; socket.socket(socket.AF_PACKET, socket.SOCK_RAW)'
