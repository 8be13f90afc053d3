# title: mv gets past EXDEV and a refused chown, and then the checksum is wrong
# message: did NOT match
# cause: not-confinement
. "$KIT/lib.sh"
mkdir -m 777 downloads cache && mount -t tmpfs -o mode=777 cache cache
echo release >downloads/tool
sha256sum <downloads/tool | sed 's,-,cache/tool,' >sums
if walled; then echo damage >>downloads/tool; fi
as_nobody "$@" sh -c 'mv -f downloads/tool cache/ && sha256sum --quiet -c sums'
