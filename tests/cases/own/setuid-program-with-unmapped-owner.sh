# title: exec ignores the setuid bit of a program whose owner the user namespace does not map
# message: Permission denied
# cause: id-unmapped
# subject: reader
. "$KIT/lib.sh"
need newuidmap newgidmap
printf 'root:0:65536\n' >ranges
mount --bind ranges /etc/subuid
mount --bind ranges /etc/subgid
install -o 2000 -g 0 -m 4755 /usr/bin/head reader
echo secret >key && chown 2000:0 key && chmod 600 key
ids=3000
if walled; then ids=1500; fi
unshare --map-users=0,0,$ids --map-groups=0,0,$ids --setuid 1000 --setgid 1000 "$@" env ./reader key
