### the same bytes as GNU
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
long=d/$(printf 'n%.0s' {1..120}); touch $long; ln -s $long d/m; ln d/a d/h
tar cf - $T --mtime=@0 d | md5sum; tar cf - $T --mtime=@0 --format=ustar --numeric-owner d/s | md5sum

### listing
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
ln d/a d/h; touch -d 2020-01-01 $'d/odd\n\\é' d; tar cvf x.tar $T d; tar tvf x.tar; tar -tvf x.tar --numeric-owner --full-time d/s; tar cvvf - $T d/s >/dev/null

### extraction restores modes, times and links
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
chmod 750 d/s; chmod 604 d/a; ln d/a d/h; ln -s ../x d/s/up; touch -hd 2020-01-01 d/s/up d/s d; tar czf x.tgz $T d; tar xvf x.tgz -C o; find o/d -printf '%p %y %m %T@ %l\n' | sort; stat -c %h o/d/h; tar xzf x.tgz -C o

### picking members
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
tar cf x.tar $T d; tar tf x.tar d/s/; tar tf x.tar --wildcards '*/b'; tar tf x.tar --exclude=s; tar tf x.tar --no-anchored b; tar xOf x.tar d/s/b; tar tf x.tar zz 'd/*'; echo $?

### exclusions
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
mkdir d/.git; touch d/x.log d/s/y.log; echo '*.log' > ex
for o in '--exclude=*.log' --exclude=d/s --exclude=./d/s '-X ex --exclude-vcs' --no-recursion '--anchored --exclude=s'; do tar cf - $T $o d | tar t | xargs; done; tar cf x.tar d --exclude=a; echo $?

### directories and lists of names
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
tar cf - $T -C d a -C s . | tar t; printf 'd/a\nd/s/b\n' | tar cf x.tar -T -; tar tf x.tar; printf 'd/l\0' | tar cf - --null -T - -h | tar xO | wc -l; tar cf e.tar -T /dev/null; wc -c <e.tar; tar xf x.tar -C nope

### renaming
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
tar cf x.tar $T d; tar xvf x.tar -C o --strip-components=1; ls o; tar cf - $T --transform 's,^d,pkg-1,;s/A/z/iS' d | tar tv; tar tf x.tar --transform='s/(.)$/\1\1/x' --show-transformed-names d/a

### unsafe names
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
tar cf x.tar $PWD/d/a 2>&1; tar cf x.tar -C o ../d/a; tar tf x.tar; tar cPf p.tar -C o ../d/a; tar xf p.tar -C o; echo $?; ls o

### no member is written through a symlink
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
mkdir out; ln -s ../out k; tar cf x.tar k; tar rf x.tar --transform s,d/s,k, d/s/b; tar xf x.tar -C o; echo $?; ls out; readlink o/k

### changing an archive
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
tar cf x.tar d/a; tar rf x.tar d/s/b d/l; tar uvf x.tar d/a; touch d/a; tar uvf x.tar d/a; tar --delete -f x.tar d/s/b; tar tf x.tar; wc -c <x.tar; tar rf new.tar d/a; tar tf new.tar; gzip x.tar; tar rf x.tar.gz d/a

### files that exist
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
tar cf x.tar d/a; echo new > d/a; tar xkf x.tar; tar xvf x.tar --skip-old-files; tar xf x.tar --keep-newer-files; tar df x.tar; echo $?; tar xf x.tar; tar df x.tar; echo $?

### long names in each format
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
n=d/$(printf 'n%.0s' {1..90})/$(printf 'm%.0s' {1..60}); mkdir -p ${n%/*}; echo x > $n
for f in gnu ustar posix; do tar cf - --format=$f $n | tar xO $n; done

### removing and self-inclusion
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
tar caf x.tar.gz --remove-files d; ls; tar tzf x.tar.gz | wc -l; cd o; tar cf self.tar .

### damage
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
tar cf x.tar d/a; tar tf d/a; tar tf d/s/b; tar tzf x.tar; gzip <x.tar | tar t; head -c 1000 x.tar | tar t; head -c 1000 x.tar | tar x -C o; cat x.tar x.tar | tar ti

### misuse
mkdir -p d/s o; seq 500 > d/a; echo hi > d/s/b; ln -s a d/l; touch -hd '2020-02-02 02:02' d/a d/l d/s/b d/s d
export T='--sort=name --owner=0 --group=0'
tar; tar cf x.tar; tar ctf x; tar xf nope; tar xzf nope; tar cf x.tar nope d/a; echo $?; tar -Y; echo $?; tar cf; tar xf x.tar --strip-components=x

### transforms see a directory without its slash
mkdir -p d/s o; touch d/s/f; tar cf x.tar d; tar xvf x.tar -C o --transform 's,.*/,,' --show-transformed-names; ls o

### one top level
mkdir d; touch d/f g; tar czf d.tar.gz d g; rm -r d g; tar xf d.tar.gz --one-top-level; tar xf d.tar.gz --one-top-level=q; find d q | sort

### what cannot be read or written
mkdir -p d/s; touch d/f d/g; chmod 0 d/f d/s; tar cf x.tar --sort=name d; echo $?; tar tf x.tar; tar cf /dev/full d/g

### a reproducible archive
mkdir d; echo a > d/f; chmod 700 d
tar --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --format=posix --pax-option=exthdr.name=%d/PaxHeaders/%f,delete=atime,delete=ctime -cf x.tar d; sha256sum x.tar
chmod 755 d; tar xf x.tar --no-overwrite-dir --warning=no-timestamp; stat -c %a d

### an archive with pax records that GNU tar wrote
base64 -d > x.tgz <<< 'H4sIAAAAAAAAA+3WTW6DMBAFYNacwicgM7axYcE+y17BapCKmpIqMRJXyh2y42KFVJEKVUhVyaQ/71sAYpBsyzyNk9WDa9el25T7
w6o7RiFQz2h9vvemd2ItI1aGpDWkh/fMpE0k2iCzmWgO3u37qSwx1g/ELF6dfyq6Y8ypaKpNod43JVYknK9eyoJtnkmylNokk7nM
ckNqqD5+qmpFmbWsYpaiqV1f7U7xvVcIcwJFfuR2/vU0/6mUkVgkk5f8d6f57/a7nZ+rTxf3S/iy9XHgy73XCNclH/v/NswYt/Kv
pJrkn7S26P9LYKnFtqqfz4eAelFfOnDodPbAcaniwPFNgSI/MuyutfZq/ofnUf6VSbnv/3KJv/Cf938AAAAAAAAAAAAAAAD4W94A
UDWhdwAoAAA='
tar tf x.tgz; tar tvf x.tgz --numeric-owner; tar xf x.tgz; wc é; readlink l
