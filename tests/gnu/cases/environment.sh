### a script starts in an empty workspace
pwd; ls -A; umask; echo "$PWD $0"

### the default variables
echo "$HOME $USER $LOGNAME $SHELL $LC_ALL $TZ $HOSTNAME $SHLVL"

### standard input is empty, and no stream is a terminal
cat; [ -t 0 ] || [ -t 1 ] || [ -t 2 ] || echo none

### the streams can be opened by name
echo out > /dev/stdout; echo err > /dev/stderr; exit 3

### a missing command
true
no-such-command

### the user is not root
touch f; chmod 000 f; cat f

### a syntax error names its line
echo first
if then
