# title: a filter kills for readlinkat
# cause: seccomp-kill
# subject: readlinkat
. "$KIT/lib.sh"
call=swapon
if walled; then call=readlinkat; fi
ln -s target link
prlimit --core=0 wall --kill $call -- "$@" find . -lname nothing
