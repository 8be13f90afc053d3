# title: a program ignores a refused mkdir, and cannot parse its argument
# message: cannot parse
# cause: not-confinement
. "$KIT/lib.sh"
value=1
if walled; then value=one; fi
as_nobody "$@" perl -e 'mkdir "/var/lib/tool"; $ARGV[0] =~ /^\d+$/ or die "cannot parse the count: $ARGV[0]\n"' $value
