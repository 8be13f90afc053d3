# title: the command lowers RLIMIT_DATA; the address space limit is a decoy
# message: MemoryError
# cause: rlimit
# subject: RLIMIT_DATA
. "$KIT/lib.sh"
limit=536870912
if walled; then limit=50331648; fi
prlimit --as=8589934592 "$@" prlimit --data=$limit /usr/bin/python3 -c 'table = bytes(96 << 20)'
