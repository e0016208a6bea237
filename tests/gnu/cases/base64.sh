### every length
for s in '' a ab abc abcd abcde abcdef; do printf "$s" | base64; printf "$s" | base32; printf "$s" | base64 | base64 -d; printf "$s" | base32 | base32 -d; done

### wrapping
seq 40 | base64; seq 9 | base64 -w 8; seq 9 | base64 -w0; seq 100000 | base64 | md5sum; seq 100000 | base32 | base32 -d | md5sum

### bad input
for s in aGk aGk=aGk= 'aG k=' aG= a = aGk== $'aGk=\r' 'a-_b'; do echo "$s" | base64 -d; echo " $?"; done; echo 'aG*k=' | base64 -di

### misuse
base64 -w x; base64 a b; base64 nope; base64 .; echo $?

### basenc
for e in base64 base64url base32 base32hex base16; do echo '{"a":"?>?>"}' | basenc --$e | tee e | basenc -d --$e; cat e; done; basenc; echo 6 | basenc -d --base16
