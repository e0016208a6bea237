### encodings and line ends
t() { printf "$1" > f; file -b f; file -bi f; }
t ''; t a; t ab; t 'a\n'; t 'a\r\nb\r\n'; t 'a\r\nb\nc\rd'; t 'a\rb\r'; t 'é a\n'; t 'é\r\n'; t '\xef\xbb\xbfhello\r\n'; t 'caf\xe9\n'; t 'caf\x82\n'; t '\xff\xfeh\0i\0\r\0\n\0'; t '\xfe\xff\0h\0i\0\n'; t 'a\e[1mb\n'; t '%0400d\n'; t 'abc\0def\n'; t '\1\2\3\4'
### scripts
for line in /bin/sh /bin/bash '/usr/bin/env bash' '/usr/bin/env python3' '/usr/bin/env node' /usr/bin/perl '/usr/bin/env ruby' '/usr/bin/awk -f' '/usr/bin/env foo'; do printf '#!%s\nfoo\n' "$line" > f; file -b f; file -b --mime-type f; done
printf '#!/bin/bash\r\né\r\n' > f; file f
### data and source code
t() { printf -- "$1" > f; file -b f; file -b --mime-type f; }
t '{"a": [1, -2.5e3, null, "\\""]}\n'; t '{"a":1}\n{"a":2}\n'; t '{"a":\n'; t '[section]\n'; t 'a,b\n1,2\n3,"4,5"\n'; t 'a,b\n1,2\n'; t '<!DOCTYPE html>\n'; t '<?xml version="1.0"?>\n<a/>\n'; t '<svg xmlns="x"/>\n'; t '#include <stdio.h>\n'; t 'def f(x):\n    return 1\n'; t 'import a from "b";\n'; t 'export const a = 1;\n'; t '# Title\n\ntext\n'; t '--- a\n+++ b\n@@ -1 +1 @@\n'; t 'all: a\n\tcc\n'; t 'a: 1\n'
### signatures
t() { printf "$1" > f; file -b f; file -b --mime-type f; }
t '\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\2\x08\x06\0\0\0'; t '\x89PNG\r\n\x1a\n'; t 'GIF89a\1\0\2\0\0\0\0'; t '\xff\xd8\xff\xe0\0\x10JFIF\0\1\1\0\0\1\0\1\0\0\xff\xc0\0\x11\x08\0\x10\0\x20\3'; t '%%PDF-1.4\n'; t '\0asm\1\0\0\0'; t 'BZh91AY&SY\0'; t '\x7fELF\2\1\1\0\0\0\0\0\0\0\0\0\2\0\x3e\0\1\0\0\0'
### archives
seq 1000 > n; touch -d 2020-01-01 n; gzip -k n; gzip -9n < n > best.gz; tar cf n.tar n; zip -q n.zip n; file n.gz best.gz n.tar n.zip; file --mime-type n.gz n.tar n.zip
### what is not a regular file
mkdir dir; echo text > f; ln -s f link; ln -s no broken; file dir link broken nope /dev/null; echo $?; file -L link; file -i dir link; file -E nope; echo $?; echo hi | file -
### the layout of the answers
echo text > a; echo text > longer; file a longer; file -N a longer; file -F ' =' a; file --mime-encoding a; echo a | file -f -; file -0 a | od -c
