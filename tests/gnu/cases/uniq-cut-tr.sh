### uniq modes
printf '%s\n' a a A b c c c '' '' d > f
for o in '' -c -d -u -du -D -Du -i -ic -cd -cu --all-repeated=prepend --all-repeated=separate --group --group=prepend --group=append --group=both '-Di'; do
  echo "$o: $(uniq $o f | paste -sd'|')"
done

### uniq keys
printf '%s\n' '1 a x' '2 a x' '3  a x' '3  a y' '4' '5' > f
for o in -f1 -1 -s2 -w1 '-f1 -s1 -w1' -f9 -w0 '-D -f1' '-c -f2'; do echo "$o: $(uniq $o f | paste -sd'|')"; done

### uniq files and faults
printf 'a\na' > f; mkdir d
uniq f out; cat out; uniq - - < f; printf 'a\0a\0b' | uniq -z | tr '\0' @; uniq -c < /dev/null
for o in missing d 'f a b' '-f x f' '-s x f' '-w x f' '-cD f' '--group -c f' '--group=x f' '--all-repeated=x f' 'f d'; do uniq $o; echo $?; done

### cut fields
printf '%s\n' a,b,c,d a,b plain '' ,x, 'é,ü' > f
for o in -f1 -f2 -f2- -f-2 -f1,3 -f3,1 -f2-3,1-2 -f9 '-f2 -s' '-f2 --complement' '-f1,3- --output-delimiter=::' -f1- '-f1- --complement' -f1,3-; do
  echo "$o: $(cut -d, $o f | paste -sd'|')"
done
printf 'a\tb c' | cut -f2; echo 'a  b' | cut -d' ' -f '1 3'; printf 'a\0b\n' | cut -d '' -f2

### cut bytes
printf '%s\n' abcdefgh ab '' héé > f
for o in -c1 -c2-4 -c-3 -c5- -b1,3,5 '-c1-2,3-4,7- --output-delimiter=:' '-c1-3,2-5 --output-delimiter=:' '-c2-3 --complement' '-nb2'; do
  cut $o f | od -An -c
done

### cut by newline and by NUL
printf 'a\nb\nc\n' | cut -d $'\n' -f2; printf 'a\nb\nc' | cut -d $'\n' -f2-; printf 'a\n' | cut -d $'\n' -f2;  printf 'a' | cut -d $'\n' -f2
printf 'a:b\0c:d' | cut -z -d: -f2 | tr '\0' @

### cut faults
echo x > f; mkdir d
for o in '' -f0 -c0 -f0-2 -f3-1 -f- -fx -c1x -f1-2-3 -c1-2-3 -f1,,2 '-f1 -c1' '-f1 -f2' '-d ab -f1' '-d \t -f1' '-d, -c1' '-s -c1' -f99999999999999999999 '-f1 missing d' -f-0; do
  cut $o f; echo $?
done
cut -f '' f

### tr translates
t() { printf 'Hello,  World 123\t[a-z]\\é\n' | tr "$@"; }
t a-z A-Z; t '[:lower:]' '[:upper:]'; t '[:upper:][:lower:]' '[:lower:][:upper:]'; t '[a-z]' '[A-Z]'; t a-z x; t -t a-z xy
t 'A-Za-z' 'N-ZA-Mn-za-m'; t '\t\\' '_/'; t '\110' '\141'; t a-z '[x*]'; t a-z '[x*5]y'; t 'a-f' 'A[x*]Z'; t '[=l=]' L; t 'lo-' '01_'
t -c 'a-z\n' .; t -c '[:alpha:]\n' '[_*]'; t '[:digit:][:space:]' '#'; t ll xy; t -- -a _b; t '' ''; t ' ' -; t 'a\-z' 123; t '[]' '()'

### tr deletes and squeezes
t() { printf 'aabb  CC,,12\r\n\n\n' | tr "$@" | od -An -c; }
t -d '\r\n'; t -d '[:punct:][:digit:]'; t -cd '[:alnum:]'; t -s ' \n'; t -s a-z; t -s ab x; t -ds a ' '; t -cs a-z '\n'; t -cs a; t -s '[:upper:]' '[:lower:]'
t -d '\000-\037'; t -dc '[:print:]'; t '\n' '\0'
yes '' | head -n 200000 | tr -s '\n' | wc -c

### tr faults
t() { echo abc | tr "$@"; echo $?; }
t; t a; t -d; t -d a b; t -ds a; t a b c; t z-a x; t a ''; t '[:foo:]' x; t a '[:digit:]'; t a-z '[:upper:]'; t '[a*]' x; t a '[x*][y*]'
t 'a\' x; t '\400' x; t a '[=b=]'; t '[=ab=]' x; t a '[x*y]'; t -c '[:alpha:]' xy; t '[:lower:]0' '[:upper:]'; t -ds a '[x*]'; t '[::]' x; t a -d; t '_-.' x; t -_ x

### tee
echo one | tee a b; echo two | tee -a a > /dev/null; cat a b
mkdir d; echo three | tee d missing/x c; echo $?; cat c
echo four | tee /dev/stderr /dev/null - ; cat ./-
echo five | tee /dev/full; echo $?
seq 100000 | tee -p all | head -n 1; wc -l < all
echo six | tee --output-error=x

### cut finds fields on either side of every offset
for width in {1..140}; do printf '%*s,%s,,x\n%s\n' "$width" a "$width" "$width"; done | head -c -1 > f
cut -d, -f2 f | md5sum; cut -d, -sf1,3- f | md5sum; cut -d, -f4,9 --output-delimiter=: f | md5sum
