### each format, forwards and backwards
seq 20 > old; seq 20 | sed '1i top
5d; 12s/$/x/; $a end' > new
for format in -u -U0 -c -C1 --normal; do
  cp old f; diff $format old new > p; patch f p; cmp f new; patch -R f < p; cmp f old
done
### names and -p
mkdir -p a/src b/src src; seq 3 | tee a/src/f src/f > f; seq 4 > b/src/f; diff -u -L a/src/f -L b/src/f a/src/f b/src/f > p
patch -p1 < p; patch < p; patch -d a -p1 -i ../p; cat src/f f a/src/f
### no file to patch
printf '%s\n' 'some words' '--- a/d/f' '+++ b/d/f' '@@ -1 +1 @@' -a +b > p
patch < p; echo $?; patch -p1 -t < p; patch -p5 -s < p
### offsets and fuzz
seq 30 > old; sed '10s/$/x/; 25d' old > new; diff -u old new > p
{ echo a; cat old; } > f; patch f p; sed 1,2d old > g; patch g p; sed '7s/$/?/; 27s/$/?/' old > h; patch -F0 --dry-run h p; patch --no-backup-if-mismatch h p; ls; cat h
### rejects
seq 30 > old; sed '3a more
15s/$/x/; 28d' old > new
for format in -u -c; do sed 15s/1/one/ old > f; diff $format -L f -L f old new | patch; echo $?; cat f.rej; cksum f f.orig; done
diff -u old new | patch -r - -f f; diff -u -L f -L f old new | patch -s -f -r saved; cat saved
### a patch that was applied before
seq 5 > old; sed 3s/3/x/ old > new; diff -u -L f -L f old new > p
for option in '' -N -t -f -s --dry-run; do cp new f; rm -f f.*; patch $option < p; echo "$option: $?" f*; sed -n 3p f; done
cp old f; patch -R < p
### creating and deleting
mkdir -p a/gone b/made w/gone; echo x | tee a/gone/f > w/gone/f; echo y > b/made/f; diff -ruN a b > p
cd w; patch -p1 < ../p; find . | sort; patch -p1 < ../p; echo $?; patch -R -p1 < ../p; find . | sort
### a file that differs is not deleted
seq 2 > f; printf '%s\n' '--- f' '+++ /dev/null' '@@ -1 +0,0 @@' -1 | patch; echo $?; ls; cat f
### git headers
seq 3 > old; echo x > gone; echo s > script; echo c > source; : > hollow
cat > p <<'END'
From: someone
Subject: change things

---
 old | 2 +-

diff --git a/old b/dir/renamed
similarity index 60%
rename from old
rename to dir/renamed
index 01e79c3..1f25f40 100644
--- a/old
+++ b/dir/renamed
@@ -1,3 +1,3 @@ caption
 1
-2
+two
 3
diff --git a/gone b/gone
deleted file mode 100644
index 587be6b..0000000
--- a/gone
+++ /dev/null
@@ -1 +0,0 @@
-x
diff --git a/script b/script
old mode 100644
new mode 100755
diff --git a/source b/copy
similarity index 100%
copy from source
copy to copy
diff --git a/empty b/empty
new file mode 100644
index 0000000..e69de29
diff --git a/hollow b/hollow
deleted file mode 100644
index e69de29..0000000
diff --git "a/caf\303\251 x" "b/caf\303\251 x"
new file mode 100755
index 0000000..587be6b
--- /dev/null
+++ "b/caf\303\251 x"
@@ -0,0 +1 @@
+x
-- 
2.39.0
END
patch -p1 --dry-run < p; patch -p1 < p; find . -type f -printf '%p %m %s\n' | sort; patch -R -p1 < p; find . -type f -printf '%p %m %s\n' | sort
### no last newline
printf 'a\nb' > x; printf 'a\nb\nc' > y; printf 'a\nb\n' > z
for format in -u -c --normal; do cp x f; diff $format x y | patch f; cmp f y; diff $format y z | patch f; cmp f z; done
### line endings
printf 'a\r\nb\r\n' > dos; printf 'a\nb\n' > unix
printf '%s\n' '--- f' '+++ f' '@@ -1,2 +1,2 @@' ' a' -b +c > p; sed 's/$/\r/' p > q
patch dos p; patch unix q; patch --binary dos q; od -c dos unix
### hunks as people type them
printf 'a\n\n\tb\nc\n\n' > f
printf '%s\n' '--- f' '+++ f' '@@ -1,5 +1,5 @@' ' a' '' '	b' -c +d | patch
printf '%s\n' '  --- f' '  +++ f' '  @@ -1,2 +1,2 @@' '  -a' '  +z' '   ' | patch
printf '%s\n' '--- f' '+++ f' '@@ -3 +3 @@' '-   b  ' +y | patch -l; cat f
### malformed patches
seq 3 > f
try() { printf '%s\n' '--- f' '+++ f' "$@" | patch; echo $?; }
try '@@ -1,2 +1,2 @@' ' 1' 'oops' +x; try '@@ -1,9 +1,9 @@' -1 +x; try '@@ -1,3 +1,2 @@' -1 +x; try '@@ -1 +1 @@' ' 1'; try '@@' -1 +x; try '@@ -1,1 +1,2 @@' -1 -2 +x
echo words | patch; patch < /dev/null; echo $?; patch -i none; patch -p x; patch -d none
printf -- '--- f\n+++ f\n@@ -1 +1 @@\n-1\n+x' | patch; cat f
### backups and other outputs
seq 2 > f; seq 3 | diff -u -L f -L f f - > p
patch -o out < p; patch -o - < p; patch -b < p; patch -R -b -z .old < p; patch -b -B saved/ < p; patch -R -b -V numbered < p; find . -type f | sort | xargs wc -l
diff f /dev/null | patch -E f; ls
### verbose
seq 2 > f; seq 3 | diff -u -L f -L f f - > p; patch --verbose < p
### names that leave the directory
mkdir w; echo a > f; cd w; printf '%s\n' '--- ../f' '+++ ../f' '@@ -1 +1 @@' -a +b | patch -p0 -t; cat ../f
### links and read-only files
echo a > f; ln -s f l; printf '%s\n' '--- f' '+++ f' '@@ -1 +1 @@' -a +b > p; patch l p; chmod 444 f; patch -s f p > /dev/null; stat -c %a f; cat f
### seeded patches on drifted files
for seed in $(seq 60); do
  rm -f f f.*
  awk -v seed=$seed 'function edit(file, rate) { if (rand() > rate) print text > file; if (rand() < rate) print "n" int(rand() * 9) > file }
    BEGIN { srand(seed); for (i = 0; i < 10 + seed; i++) { text = int(rand() * 30); print text > "x"; edit("y", 0.06); edit("f", 0.04) } }'
  diff -U$((seed % 4)) -L f -L f x y | patch; cat f* | cksum
done
### a hunk with no header is not a patch
seq 9 > f; printf '%s\n' '@@ -3 +3 @@' -3 +x > p; patch < p; echo $?; patch f < p
### one file in several patches
seq 9 > f; printf '%s\n' '--- f' '+++ f' '@@ -2 +2 @@' -2 +x '--- f' '+++ f' '@@ -1 +1 @@' -q +r '--- f' '+++ f' '@@ -1 +1 @@' -s +t | patch; head f*
### a copy starts from the file as it was
seq 3 > a; printf '%s\n' 'diff --git a/a b/a' '--- a/a' '+++ b/a' '@@ -1 +1 @@' -1 +z 'diff --git a/a b/c' 'copy from a' 'copy to c' | patch -p1; head a c
### a rename that was done, or cannot be
seq 3 > a; printf '%s\n' 'diff --git a/a b/c' 'rename from a' 'rename to c' > p; patch -p1 < p; patch -p1 < p; rm c; patch -p1 < p
