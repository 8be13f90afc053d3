# title: a launcher drops CAP_NET_RAW itself, then its sniffer opens a packet socket
# message: Operation not permitted
# cause: cap-missing
# subject: CAP_NET_RAW
. "$KIT/lib.sh"
need perl
dropped=net_admin
if walled; then dropped=net_raw; fi
"$@" setpriv --bounding-set=-$dropped perl -e 'socket(my $s, 17, 3, 0) or die "cannot capture on lo: $!\n"'
