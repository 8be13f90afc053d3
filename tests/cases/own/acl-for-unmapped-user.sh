# title: an ACL entry for a user outside the map is an invalid argument
# message: Invalid argument
# cause: id-unmapped
. "$KIT/lib.sh"
need setfacl
touch journal
enter=
if walled; then enter="unshare --map-root-user"; fi
"$@" $enter setfacl -m u:33:r journal
