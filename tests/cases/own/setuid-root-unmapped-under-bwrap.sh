# title: in a rootless sandbox a setuid helper meets three walls: no_new_privs, nosuid and an unmapped owner
# message: Permission denied
# cause: id-unmapped no-new-privs mount-nosuid
# subject: helper
. "$KIT/lib.sh"
need bwrap
install -m 4755 /usr/bin/head helper
echo secret >key && chmod 600 key
jail=
if walled; then jail='bwrap --unshare-user --bind / / --dev /dev'; fi
setpriv --reuid=1000 --regid=1000 --clear-groups env $jail "$@" env ./helper key
