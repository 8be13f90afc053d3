# title: Debian's switch forbids unprivileged user namespaces
# message: Operation not permitted
# cause: userns-disabled
# subject: unprivileged_userns_clone
. "${0%/*}/lib"
with_sysctl kernel.unprivileged_userns_clone=0 as_nobody "$@" unshare --user true
