# title: a library hides the errno of an unreadable settings file
# message: failed to parse
# cause: file-mode
. "$KIT/lib.sh"
echo x >app.toml
if walled; then chmod 600 app.toml; fi
as_nobody "$@" perl -e 'open my $f, "<", "app.toml" or die "failed to parse app.toml\n"'
