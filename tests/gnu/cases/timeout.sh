### a command that ends in time
timeout 5 echo a; timeout 5 false; echo $?; timeout 0 echo b; echo c | timeout 1m cat

### a command that does not
timeout 0.05 sleep 5; echo $?; timeout --preserve-status .05 sleep 5; echo $?; timeout -v -s INT 0.05 sleep 5; echo $?; timeout 0.05 bash -c 'while :; do :; done'; echo $?

### children end too
timeout 0.1 bash -c '(sleep 0.3; touch late) & wait'; sleep 0.4; ls

### a handler runs
timeout 0.2 bash -c 'trap "echo caught; exit 3" TERM; while :; do sleep 0.02 & wait; done'; echo $?
timeout 0.2 bash -c 'trap "echo cleanup" EXIT; sleep 5 & wait'; echo $?

### misuse
timeout x true; timeout 1; timeout -s foo 1 true; echo $?; timeout 1 nope; echo $?; timeout 1 /; echo $?

### sleep
sleep 0.01 .01s 0m 1e-3; echo $?; sleep; sleep x 1y; sleep -1; sleep ''; echo $?
