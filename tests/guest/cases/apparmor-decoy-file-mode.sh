# title: a profile is loaded, but the file's mode refuses
# message: Permission denied
# cause: file-mode
# subject: /secret
. "${0%/*}/lib"
echo key >secret
if walled; then chmod 600 secret; fi
in_profile 'deny /srv/** w,' setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps=-all "$@" cat secret
