# title: tar runs out of inodes
# message: No space left on device
# cause: inodes-full
. "$KIT/lib.sh"
mkdir src out && (cd src && touch $(seq 50)) && tar -cf a.tar src
n=1000
if walled; then n=20; fi
mount -t tmpfs -o nr_inodes=$n none out
"$@" tar -C out -xf a.tar
