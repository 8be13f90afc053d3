# title: a profile denies a file that its mode allows
# message: Permission denied
# cause: apparmor
# subject: /secret
. "${0%/*}/lib"
echo key >secret
in_profile "deny $T/secret r," "$@" cat secret
