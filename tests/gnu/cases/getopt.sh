### short and long options
getopt -o ab:c:: -l foo,bar:,baz:: -n t -- x -ab1 -b "it's" -c -c2 --foo --bar=1 --bar 2 --baz --fo y -- -a

### faults
getopt -o ab: -l foo,bar:,baz -n t -- -x --ba --nope=1 --foo=1 -a --bar; echo $?; getopt -q -o a -- -x; getopt -o :a -- -x; getopt -o b: -- -b; getopt; echo $?

### modes
getopt ab: -a -b 'x y' z; getopt -o +a -- -a x -a; getopt -o -a -- x -a y; getopt -a -o v -l verbose,name: -- -verbose -v -name x; getopt -u -o a: -- -a b; getopt -T; echo $?; getopt -o '' -l help -- --help
