# title: a tool reads its input, cannot write a cache of the same name, and rejects the input
# message: line 1
# cause: not-confinement
. "$KIT/lib.sh"
mkdir -m 755 cache project
echo a=1 >project/settings.ini
if walled; then echo nonsense >project/settings.ini; fi
as_nobody "$@" perl -e 'open my $p, "<", "project/settings.ini" or die; $_ = <$p>; open my $s, ">", "cache/settings.ini";
	/=/ or die "project/settings.ini: line 1 has no value\n"'
