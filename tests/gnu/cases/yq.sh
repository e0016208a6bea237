### a document keeps its comments, styles and spellings
cat > in.yaml <<'END'
# About the file

# About the name
name: "app"   # quoted
version: 1.10
mode: 0755
hex: 0x1F
empty:
tilde: ~
flag: True
date: 2020-01-01
1: numbered
"quoted key": 'it''s'
list:
- a
- 'b'  # second

# before the third
- k: 1
  j: [1,  2, {x: y}]
  # after j
text: |
  one
    two
folded: >-
  long
  text

  next
section: # on the key
  # first
  a: !!str 1
  b: !Ref other
  # last
# at the end
END
yq . in.yaml
yq -o=json -I0 . in.yaml
yq '.name, .version, .mode, .empty, .tilde, .flag, .text, .list, .absent, .section, .list[1]' in.yaml
yq '.[] | tag' in.yaml | xargs
yq -I4 '.list' in.yaml

### editing in place
cat > values.yaml <<'END'
---
# Defaults
image:
  repository: "nginx" # upstream
  tag: "1.0"
replicas: 1 # at least one
ports: [80]
env:
  # the first
  - name: A
    value: a
  # the second
  - name: B
    value: b
resources: {}
END
yq -i '.image.tag = "2.0" | .replicas += 2 | .ports += [443] | .resources.limits.cpu = "1" | .new.list[0] = true' values.yaml
yq -i '(.env[] | select(.name == "B") | .value) = "changed" | .env += {"name": "C", "value": "1"} | del(.env[0])' values.yaml
cat values.yaml

### a failed edit leaves the file alone
echo 'a: 1' > f.yaml
yq -i '.a = env(ABSENT)' f.yaml; echo $?
yq -i -e '.b' f.yaml; echo $?
cat f.yaml

### strings are quoted only where they must be
yq -n '.a = ["1", "true", "yes", "null", "", "a: b", "#x", " a", "a\nb", "a\nb\n", "1.0", "-", "- a", "x #y", "@a", "\"q",
  "2020-01-01", "é", "a\tb", "0x1", "~", "*a", "a:", "12:30", " a\nb", "a \nb", "a\n\n", {}, [], 1.50, [[1], [2]]]'
yq -n '{"1": 1, "a b": 2, "": 3, "a: b": 4}'

### several documents
printf -- '---\nkind: A\nn: 1\n---\n# second\nkind: B\nn: 2\n' > all.yaml; echo 'n: 3' > more.yaml
yq . all.yaml
yq .n all.yaml more.yaml
yq -N .n all.yaml
yq -o=json -I=0 . all.yaml
yq 'select(.kind == "B")' all.yaml
yq '[di, fi, filename] | join(" ")' all.yaml more.yaml
yq '(select(.kind == "A") | .n) = 5' all.yaml
yq ea '[.n] | length' all.yaml more.yaml
yq '.[] | split_doc' <<< '[{a: 1}, {b: 2}]'

### merging
printf 'a: 1 # one\nb: [x]\nc: {d: 1}\n' > base.yaml; printf 'a: 2\nb: [y]\nc: {e: 1}\nz: "1" # new\n' > over.yaml
for operator in '*' '*+' '*?' '*n' '*d' '+'; do yq ea -o=j -I0 "select(fi == 0) $operator select(fi == 1)" base.yaml over.yaml; done
yq eval-all '. as $item ireduce ({}; . * $item)' base.yaml over.yaml
yq '. *= load("over.yaml")' base.yaml
yq ea 'select(fi == 0).c = select(fi == 1).c | select(fi == 0)' base.yaml over.yaml

### anchors and aliases [ignore stderr]
printf 'base: &base\n  x: 1\nname: &name n\ncopy: *base\nalso: *name\nlist: [*name, *base]\n' > a.yaml
yq '.base.x = 2' a.yaml
yq '.copy.x, (.base | anchor), (.copy | alias)' a.yaml
yq 'explode(.)' a.yaml
yq '.base.x = 2 | explode(.)' a.yaml
yq '.base = [5] | .other = .base' a.yaml
yq -o=json -I0 '.name = "m" | .base.y = 3' a.yaml
yq '(.. | select(tag == "!!int")) += 1' a.yaml
printf 'a: &a {x: 1, y: 1}\nb:\n  <<: *a\n  y: 2\n' > merged.yaml
yq '.b.x, .b.y' merged.yaml
yq -o=json -I0 . merged.yaml
yq -o=json -I0 '.a.x = 5' merged.yaml

### to and from JSON
echo '{"a":{"b":[1,"x",1.5]},"c":"1"}' > data.json
yq . data.json
yq .c data.json
yq -r .c data.json
yq -oy . data.json
yq -P . < data.json
yq -P <<< '["yes", "Off", "word"]'
yq '.a.n = "s"' < data.json
yq -p=json -o=yaml '.a' < data.json
yq '.a | (to_json, @json, to_yaml, to_json(0), (@json | from_json | .b[0]))' -oy data.json

### flat formats
echo '[{a: 1, b: "x,y"}, {a: 2, b: z}]' | yq -o=csv
echo '[[1, 2], [3, 4]]' | yq -o=tsv
printf 'a,b\r\n1,"x ""y"""\r\n' | yq -p=csv -oy
echo 'a: {b: "x y", c d: [1]}' | yq -o=props
echo 'a: {b: "x y", c-d: [1], e: ""}' | yq -o=shell
yq -n '([1, "a b"] | @csv), ("a b" | @sh), ("a b/" | @uri), ("a" | @base64 | @base64d)'

### keys with dashes, numbers and patterns
echo '{a-b: 1, 1: x, "c.d": 2, ab: 4, list: [p, q]}' > k.yaml
yq '.a-b, .1, .[1], ."c.d", .["c.d"], .a*, .list.0, .list[-1], .list[1:], .list[5]' k.yaml
yq '.ab.x' k.yaml
yq '.ab[]' k.yaml
yq '.list.x' k.yaml 2> /dev/null; echo $?

### operators
for expression in '"a" + 1' '1 + "a"' '[1] + 2' '1 / 2' '"1" == 1' '"abc" == "a*"' 'null > 1' '12 | length' '[1, 2] - [1]' \
  '.a // "default"' '.a = .b // "x"' 'null * {"a": 1}' '1 < 2 and 2 < 1' '"a" | not'; do
  yq -n -o=j -I0 "$expression"
done

### functions
echo '{z: [3, 1, 3], people: [{n: b, age: 2}, {n: a, age: 1}, {n: c, age: 2}], s: a-b-c}' > f.yaml
for expression in keys '.z | unique' '.z | sort | reverse' '.people | group_by(.age)' '.people | sort_by(.n) | map(.n)' \
  '.people | filter(.age > 1)' '.z | any_c(. == 1)' 'pick(["s", "x"])' 'omit(["people", "s"])' 'sort_keys(..)' 'has("z")' \
  '.s | sub("-(.)"; "${1}$1")' '.s | upcase | split("-") | join("+")' '.s | test("\w-")' '.s | capture("(?P<first>.)")' \
  'with_entries(.key |= "x_" + .) | keys' '.z | to_entries' 'with(.people[0]; .n = "x" | .age |= . + 1) | .people[0]' \
  '.people[] as $p ireduce (0; . + $p.age)' '.people[] | {.n: .age}' '.z[0] | to_string' '"5" | to_number' \
  '.people[] | "\(.n) is \(.age)"' 'del(.people[] | select(.age == 2)) | .people' '.z | map_values(. * 2)' '.z | min'; do
  yq -o=j -I0 "$expression" f.yaml
done

### where a node is
printf 'a:\n  b: [x, y]\n  c: x\n' > p.yaml
yq '.. | select(. == "x") | path | join(".")' p.yaml
yq '.a[] | key' p.yaml
yq '[.a.b[] | key]' p.yaml
yq '.a.b[0] | parent | parent | keys' p.yaml
yq 'del(.a[] | select(key == "b"))' p.yaml
yq '.a[] |= key' p.yaml
yq '.a[] | kind' p.yaml

### styles and comments can be set
printf '# top\na: 1 # one\nb: [x]\nc:\n  # inner\n  d: "e"\n' > s.yaml
yq '.a line_comment="changed" | .b style="" | .a style="double" | .c anchor="k"' s.yaml
yq '. head_comment="new" | .a tag="!!str"' s.yaml
yq '... comments=""' s.yaml
yq '(.. | select(tag == "!!str")) style="single"' s.yaml
yq '(.a | line_comment), (.c.d | style), (. | head_comment)' s.yaml
yq -P . s.yaml

### the environment
N=1 LIST='[a]' yq -n '.a = env(N) | .b = strenv(N) | .c = env(LIST) | .d = strenv(ABSENT) | .e = ("${N} $N ${ABSENT:-d}" | envsubst)'
KEY=a yq '.[strenv(KEY)]' <<< 'a: found'

### empty input
: > empty.yaml
yq . empty.yaml
yq '.a = 1' empty.yaml
echo '# only a comment' | yq .
printf '# above\nscalar\n' | yq .
printf 'a: 1\r\nb: 2 # c\r\n' | yq .

### a line for each document
printf 'kind: A\nspec: {n: 1}\n---\nkind: B\nspec: {n: 2}\n' > all.yaml
yq '"\(.kind) \(.spec.n)"' all.yaml
yq '[.kind, .spec.n] | @tsv' all.yaml
yq '.kind + "!"' all.yaml
yq '.spec | keys' all.yaml
yq -s '.kind' all.yaml; yq -N -s '"part/" + $index' all.yaml
head A.yml B.yml part/*

### keys can be renamed and commented
printf 'a: 1 # one\nb:\n  c_d: x\n' > k.yaml
yq '(.a | key) = "first"' k.yaml
yq '(.b[] | key) |= sub("_", "-")' k.yaml
yq '(.b | key) head_comment = "about b"' k.yaml

### blocks of text
printf 'run: | # script\n  one\n\nfolded: >\n  a\n  b\nkept: |+\n  c\n\nlast: 1\n' > t.yaml
yq '.run += "two\n"' t.yaml
yq -o=json -I0 t.yaml

### front matter
printf -- '---\ntitle: a\n---\nBody: [\n' > post.md
yq --front-matter=extract .title post.md
yq --front-matter=process '.title = "b"' post.md

### failures
echo 'a: 1' > f.yaml
yq -e .b f.yaml; echo $?
yq . absent.yaml; echo $?
echo 'a: [' | yq . 2> /dev/null; echo $?
yq '.a |' f.yaml 2> /dev/null; echo $?
yq --nope f.yaml > /dev/null 2>&1; echo $?
yq f.yaml
yq -0 .a f.yaml | od -c
