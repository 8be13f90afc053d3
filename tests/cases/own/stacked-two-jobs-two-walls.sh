# title: make keeps going, and its two targets fail on different walls
# message: Error 1
# cause: mount-readonly cap-missing
# subject: CAP_CHOWN
. "$KIT/lib.sh"
need make
flag=rw caps=+chown
if walled; then flag=ro caps=-chown; fi
mkdir prefix state && mount -t tmpfs -o $flag prefix prefix
printf 'install: files owner\nfiles:\n\t@cp Makefile prefix/\nowner:\n\t@chown 33 state\n' >Makefile
setpriv --bounding-set=$caps "$@" make -s -k
