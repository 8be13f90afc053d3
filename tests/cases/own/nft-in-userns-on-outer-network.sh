# title: nft is refused over netlink although its user namespace gives it every capability
# message: Operation not permitted
# cause: cap-foreign-userns
# subject: CAP_NET_ADMIN
. "$KIT/lib.sh"
need nft
own_network=--net
if walled; then own_network=; fi
unshare --map-root-user $own_network "$@" nft add table inet guard
