# title: a vast length fails under any address space limit
# message: Cannot allocate memory
# cause: not-confinement
. "$KIT/lib.sh"
length=1
if walled; then length=$((1 << 60)); fi
prlimit --as=2147483648 "$@" /usr/bin/python3 -c "import mmap; mmap.mmap(-1, $length)"
