### adding and replacing
mkdir -p d/s; echo one > d/a; echo two > d/s/b; touch -d '2020-02-02 02:02:03' d/a d/s/b d/s d
zip -q z d d/a d/s d/s/b
yes | head -1000 > big; zip z big d/a nope; zip -r y d/s; zip -j j d/s/b; zip -0 k.jar big; echo d/a | zip -@ l; echo x | zip m -; ls *.zip; unzip -p z big | wc -l; zip -q - d/a > s.zip; unzip -p s.zip

### patterns
mkdir -p d/s; echo one > d/a; echo two > d/s/b; touch -d '2020-02-02 02:02:03' d/a d/s/b d/s d
zip -q z d d/a d/s d/s/b
touch d/x.log; zip -qr x d -x '*.log' 'd/s/*'; zipinfo -1 x | sort; zip -qr i . -i '*.log'; unzip -Z1 i.zip; (cd d; zip -qrD ../e . -x './s/*'); zipinfo -1 e | sort

### updating and deleting
mkdir -p d/s; echo one > d/a; echo two > d/s/b; touch -d '2020-02-02 02:02:03' d/a d/s/b d/s d
zip -q z d d/a d/s d/s/b
zip -u z d/a; echo $?; touch d/a; zip -u z; zip -d z 'd/s/*' zz; zip -sf z; zip -T z; zip -FS z d/a; zip -m z d/s/b; ls d/s

### listings
mkdir -p d/s; echo one > d/a; echo two > d/s/b; touch -d '2020-02-02 02:02:03' d/a d/s/b d/s d
zip -q z d d/a d/s d/s/b
unzip -l z; unzip -v z; unzip -qql z.zip 'd/s/*'; unzip -l z zz; echo $?; zipinfo z | sed 2d; zipinfo -l z d/a; zipinfo -mT z d/a; zipinfo -t z; zipinfo -1 z zz

### extraction
mkdir -p d/s; echo one > d/a; echo two > d/s/b; touch -d '2020-02-02 02:02:03' d/a d/s/b d/s d
zip -q z d d/a d/s d/s/b
chmod 751 d/a; ln -s a d/l; zip -qy z d/a d/l; unzip z -d o; find o/d -printf '%p %y %m %l\n' | sort; stat -c %Y o/d/a o/d/s; unzip -qj z '*/b' -d j; ls j; unzip -c z d/a; unzip -q z -x 'd/s/*' -d x; ls x/d

### files that exist
mkdir -p d/s; echo one > d/a; echo two > d/s/b; touch -d '2020-02-02 02:02:03' d/a d/s/b d/s d
zip -q z d d/a d/s d/s/b
echo new > d/a; unzip z; echo $?; unzip -n z; cat d/a; unzip -uo z; printf 'y\nn\n' | unzip z; unzip -o z d/a zz -x yy; echo $?

### testing
mkdir -p d/s; echo one > d/a; echo two > d/s/b; touch -d '2020-02-02 02:02:03' d/a d/s/b d/s d
zip -q z d d/a d/s d/s/b
unzip -t z; unzip -tq z; unzip -t z d/a; sed -i s/one/eno/ z.zip; unzip -t z; echo $?; unzip -qo z; echo $?

### unsafe names
mkdir -p d/s; echo one > d/a; echo two > d/s/b; touch -d '2020-02-02 02:02:03' d/a d/s/b d/s d
zip -q z d d/a d/s d/s/b
mkdir o; (cd o; zip -q ../up ../d/a); unzip up -d o; echo $?; find o -type f

### faults
mkdir -p d/s; echo one > d/a; echo two > d/s/b; touch -d '2020-02-02 02:02:03' d/a d/s/b d/s d
zip -q z d d/a d/s d/s/b
zip y nope; echo $?; zip -r y nope; zip no/z d/a; cp d/a d/s/a; zip -j k d/a d/s/a; unzip nope; echo $?; cp d/a bad.zip; unzip bad.zip; zip bad d/a; unzip z -d v/w/x; echo $?

### several archives, and a list after joined letters
touch a b c.log; zip -qrx '*.log' '*.zip' @ one .; cp one.zip two.zip; unzip -tq '*.zip'; unzip -oq 'o*.zip' -d o; ls o; zip -u new a

### short files shrink as much as with Info-ZIP
seq 300 > a; for i in {1..40}; do echo "2024-01-$i INFO request $((i * i)) served"; done > b; zip z a b; gzip -v a b

### archives that Info-ZIP wrote to a pipe, and with Zip64
base64 -d > piped.zip <<< 'UEsDBBQACAAIAAAAIVAAAAAAAAAAAGQAAAABAAAAZitJrSjhKqEtAQBQSwcIXh4ahQoAAABkAAAAUEsBAh4DFAAIAAgAAAAhUF4e
GoUKAAAAZAAAAAEAAAAAAAAAAQAAAKSBAAAAAGZQSwUGAAAAAAEAAQAvAAAAOQAAAAAA'
base64 -d > wide.zip <<< 'UEsDBC0AAAAIAAAAIVBeHhqF//////////8BABQAZgEAEABkAAAAAAAAAAoAAAAAAAAAK0mtKOEqoS0BAFBLAQIeAy0AAAAIAAAA
IVBeHhqFCgAAAP////8BAAwAAAAAAAEAAACkgQAAAABmAQAIAGQAAAAAAAAAUEsGBiwAAAAAAAAAHgMtAAAAAAAAAAAAAQAAAAAA
AAABAAAAAAAAADsAAAAAAAAAPQAAAAAAAABQSwYHAAAAAHgAAAAAAAAAAQAAAFBLBQYAAAAAAQABADsAAAD/////AAA='
for a in piped wide; do unzip -v $a; zipinfo $a; unzip -p $a | wc; touch g; zip -q $a g; unzip -t $a; done
