# title: a client cannot keep its state, and then finds no access token
# message: access token
# cause: not-confinement
. "$KIT/lib.sh"
walled || export TOKEN=x
as_nobody "$@" perl -e 'mkdir "/var/lib/client"; $ENV{TOKEN} or die "no access token was given\n"'
