# title: user attributes cannot be set on a symbolic link by anyone
# message: Operation not permitted
# cause: not-confinement
. "$KIT/lib.sh"
touch f && ln -s f l
follow=True
if walled; then follow=False; fi
in_container '.linux.seccomp = $seccomp' "$@" /usr/bin/python3 -c "import os; os.setxattr('l', 'user.a', b'1', follow_symlinks=$follow)"
