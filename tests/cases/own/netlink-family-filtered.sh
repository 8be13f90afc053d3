# title: listing interfaces fails as under RestrictAddressFamilies= without AF_NETLINK
# message: uv_interface_addresses
# cause: seccomp-errno
# subject: socket
. "$KIT/lib.sh"
need node
# Bit 4 of the family is set in AF_NETLINK, and clear in AF_UNIX, AF_INET and AF_INET6.
rule="--errno swapon:1"
if walled; then rule="--errno-if socket:97:0:16"; fi
wall $rule -- "$@" node -e 'os.networkInterfaces()'
