# title: a program built with a leak checker fails on its input
# message: bad input
# cause: not-confinement
. "$KIT/lib.sh"
need cc
echo '#include <err.h>
int main(int n,char**v){if(n>1)errx(2,"bad input");}' | cc -fsanitize=address -x c -o app - || skip "needs AddressSanitizer"
a=
if walled; then a=x; fi
"$@" ./app $a
