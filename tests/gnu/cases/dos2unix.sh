### in place and to a new file
printf 'a\r\nb\nc\r' > f; chmod 755 f
dos2unix f; od -c f; unix2dos f; od -c f; dos2unix -n f g; od -c g; stat -c %a f g; unix2dos -q g; cmp f g

### standard input and byte order marks
for o in '' -b -r -m; do
  printf '\xef\xbb\xbfa\r\nb\n' | dos2unix $o | od -An -tx1; printf '\xef\xbb\xbfa\r\nb\n' | unix2dos $o | od -An -tx1
done
printf '\xff\xfe\xe9\0\r\0\n\0' > wide; dos2unix -n wide narrow; dos2unix wide; cat wide narrow

### what is skipped
printf 'a\n\0b\r\n' > binary; mkdir d; ln -s binary link
for o in binary d link missing '-q missing' '-f binary' '-n binary'; do dos2unix $o; echo $?; done

### counting
printf 'a\r\nb\nc\r' > mixed; echo a > plain; printf '\0' > binary
for o in -i -ih -ic -idu --info=b; do dos2unix $o mixed plain binary; done
unix2dos -ic plain; dos2unix -i < mixed

### keeping the date
printf 'a\r\n' > f; touch -d 2020-01-01 f; dos2unix -q -k f; stat -c %Y f
