### indexing and slicing
jq -nc '[1,2,3] | .[-1], .[5], .[1.7], .[1:], .[:-1], .[1.2:2.5], .[nan:1], .[-1.5:], .[[2]], .[2:1]'
jq -nc '"añb☃c" | .[1:3], .[-2:], .[9:]'
jq -nc '{"a b":{c:[4]}} | ."a b".c[0], .["a b"]."c".[0], .x.y.z, .x[1:]'
jq -nc '1 | [.a?], [.[]?], [.[0]?], [.[1:]?], [..]'

### indexing errors
for filter in '1|.a' '[]|.a' '{}|.[0]' 'null|.[true]' '[1]|.["a":]' '{}|.[1:]' '"abc"|.[0]' 'null|.[]' '[1]|.[{}]'; do
  jq -n "$filter"
done

### long values are cut short in messages
jq -n '"a fairly long string that goes on" | -.'
jq -n '"xx☆☆☆☆☆☆☆☆☆☆☆☆☆☆" | -.'
jq -n '[range(100)] | -.'
jq -n '{a: [range(100)]} | -.'
jq -n '123456789012345678901234567890123456789 | .[]'

### the order of combinations
jq -nc '[(1,2) + (10,20)], [{a: (1,2), b: (3,4)}], ["\(1,2) \(3,4)"], [pow(1,2; 3,4)], [{("a","b"): (1,2)}]'
jq -nc '[([1,2], [3,4])[0,1]], [([1,2,3], [4,5,6])[(0,1):(2,3)]], [(true,false) and (true,false)], [range(0,1; 2,3)]'

### arithmetic
jq -nc '5 % -2, -5 % 2, 5.9 % 2.1, 1e30 % 7, nan % 1, infinite % 5, 7 / 2, 0 * -1, 0.1 + 0.2, -(1,2)'
jq -nc '"ab" * (0, 0.5, 2, -1), "a,b" / ",", [1,"x",2,1,"y"] - [1,"x"], {a:{b:1}} * {a:{c:2}}, null + 1, {a:1} + {a:2,b:3}'
for filter in '{}-1' '{}*1' '[]/1' '{}%1' '"a"+1' '1/0' '1%0.5' '"abc"*1e9'; do jq -n "$filter"; done

### numbers keep their digits until they are computed with
jq -nc '1.0, 1.50, 1e2, 1E-7, 0.000001, 0.00001, 100000000000000000000, 0e10, 0.00, 12e-1, .5, 00012, 1e1000, -1.50, -0'
jq -nc '[1e15, 1e16, 123456789012345678, 1e-4, 1e-5, 0.00001234, 1.5e300, 1.5e16, 1.5e17, 1e1000, 5e-324] | map(. + 0)'
echo '{"id": 12345678901234567890, "n": -0, "p": 19.90}' | jq -c '., .id == 12345678901234567891, (.id | tostring, -., abs)'
jq -nc '9E999999999, 10E999999999, 1E-1147483646, 1e-1147483647'

### order of all values
jq -nc '[{b:1}, {a:2}, {a:1,b:0}, [2], [1,3], "b", "a\u0000", "a", "a long string of text", 2, 1.0, nan, true, false, null] | sort'
jq -nc 'nan < nan, nan == nan, [nan] == [nan], 1 == 1.0, {a:1,b:2} == {b:2,a:1}'

### alternatives and errors
jq -nc '[(null,false) // (3,4)], [(1,null,2) // 3], [empty // 1], (try error(null) catch .), (try error({a:1}) catch .a)'
jq -nc '[.[]?], [try (1, error("x"), 2) catch "caught \(.)"], [(try 1 catch "inner") | try error catch "outer"]'
jq -n '(try 1 catch 2) | error'
jq -n '(error("x"), 1) // 2'

### labels
jq -nc '[label $out | 1, 2, break $out, 3], [label $a | (label $b | 1, break $a), 2], (label $f | try break $f catch keys)'

### reduce and foreach
jq -nc '[reduce (1,2) as $x (0; empty)], [reduce (1,2) as $x (0; .+1, .+10)], [reduce (1,2) as $x (0,1; .+$x)]'
jq -nc '[foreach (1,2) as $x (0; .+1, .+10)], [foreach ([1,2],[3,4]) as [$a,$b] (0; .+$a*$b; [$a,.])]'
jq -nc '5 as $x | reduce (1,2) as $x ($x; . + $x)'

### destructuring
jq -nc '{a:1,b:[2,{c:3}],k:"a"} | . as {$a, b: [$x, {$c}], (.k): $y, "k": $k, $b: [$first]} | [$a,$x,$c,$y,$k,$b,$first]'
jq -nc '([1], {a:2}, 3) as [$a] ?// {$a} ?// $b | [$a, $b]'
jq -nc '[[3]] | .[] as [$a] ?// [$b] | if $a != null then error("first") else {$a, $b} end'
jq -nc '{a:1,b:2} | [. as {("a","b"): $v} | $v]'

### functions and closures
jq -nc 'def f(g): 1 as $x | g; 2 as $x | f($x)'
jq -nc 'def f($a; b): a + $a + b; [f(1,2; 10)]'
jq -nc 'def fac: if . <= 1 then 1 else . * (. - 1 | fac) end; 10 | fac'
jq -nc 'def f: 1; def g: f; def f: 2; def f(x): x + 10; [f, g, f(g)]'
jq -nc 'def twice(f): f | f; [1 | twice(. + 1, . * 10)], (1 | twice(. + 1))'
jq -nc 'def map(f): "mine"; [1] | map(.), with_entries(.key |= tostring)?, sort_by(.)'
jq -nc 'def count($n): if $n > 0 then $n, count($n - 1) else empty end; [count(3)]'

### objects
jq -nc '"v" as $x | {a:1} | {a, "a b": 2, $x, ($x): 3, "k\(1)": 4, if: 5, @base64 "z": 6, c: 1 | 2, d: -1, e: 1 + 1, $__loc__,}'
jq -n '{(1,"a"): 2}'
jq -nc '[range(40) | {key: "k\(.)", value: .}] | from_entries | del(.k3, .k20) | .k3 = 0 | [.k39, .k20, .k21, keys_unsorted[-2:], length]'

### strings and formats
jq -n '"tab\there \u00e9 \ud83d\ude00 \u007f \u001f \/"'
jq -nr '[1, "a\"b,c", null, true, 1.50, "x\ty\\"] | @csv, @tsv, @sh, @json, @html, @uri, @base64, @text'
jq -nr '"é & x" | @uri "q=\(.)&n=\(1)", @sh "echo \(.)", (@base64 | ., @base64d), (@uri | @urid)'
for filter in '1|@csv' '[[1]]|@tsv' '{}|@sh' '"!"|@base64d' '"YWJjZ"|@base64d' '"%ff"|@urid' '1|@nope'; do jq -n "$filter"; done

### paths
jq -nc '{a:[1,{b:2}]} | [paths], [paths(numbers)], [path(..)], path(.a[1:]), path(.x // .a), path(getpath(["a",0])), [path(.a[] | objects | .b)]'
jq -nc 'path(first(.a,.b)), [path(limit(2; .a,.b,.c))], path(nth(1; .a,.b)), path(if . then .a else .b end), path(. as $x | $x.a), [path(empty)]'
for filter in 'path(1)' '[1]|path(map(.)|.[0])' '[1]|path(map(.)|.[])' '[1,2]|reverse = 1'; do jq -n "$filter"; done

### assignment
jq -nc '{a:1} | .b.c[2] = 5, (.a, .z) = (7,8), .a += (1,2), .a |= (3,4), .x //= 9, .a //= 9, .a |= empty, .q.r |= empty'
jq -nc '[1,2,3,4] | .[1:3] = ["x"], .[1:3] |= map(. * 2), (.[] | select(. > 1)) |= empty, .[] |= select(. % 2 == 0), .[-1] -= 1, .[1:][0] = 0'
jq -nc '{a:[1]} as $x | $x | .a += [2] | .a[0] = 0 | [., $x]'
jq -nc '[1,[2]] | (.. | numbers) |= . + 1'
for filter in '[]|.[-1]=1' '[]|.[999999999]=1' '"abc"|.[1:]="x"' '[1]|.[1:]=1' '1|.a=1' '[]|.[nan]=1' '{a:1}|.a.b|=1'; do jq -n "$filter"; done

### deletion
jq -nc '[1,2,3] | del(.[0], .[0]), del(.[-1], .[2]), del(.[0:2], .[1]), del(.[1:][0]), del(.), del(.[7], .[-7], .[nan])'
jq -nc '{a:{b:1,c:2},d:3} | del(.a.b, .d), del(.a, .a.b), del(.x.y), delpaths([["a","c"]]), del(.. | select(. == 2))'
for filter in '{}|delpaths([1])' '{}|delpaths([[1]])' '[]|delpaths([["a"]])' '1|del(.a)' '{a:1}|delpaths([["a","b"]])'; do jq -n "$filter"; done

### comments
jq -nc '[1, # one
  # a comment that goes on \
  2,
  3, # and one that does not \\
  4]'

### names that are not defined
jq -n '1 + $nope + missing(1)'; echo $?
jq -n '1,
  break $out'; echo $?
jq -n '{(null): 1}'; echo $?

### syntax errors
for filter in '1 +' '.a b' "'a'" ')' '.[' '{a' '1 == 1 == 1' '.a = 1 = 2' '"abc' 'def f: 1;' '..a'; do jq -n "$filter"; echo $?; done

### modules
mkdir -p lib/shapes
echo 'module {version: 1}; import "base" as base {search: "./"}; def double: base::add(.); def area($w; $h): $w * $h;' > lib/shapes/shapes.jq
echo 'def add($n): . + $n;' > lib/shapes/base.jq
echo '{"rate": 2} 3' > lib/rates.json
jq -nc -L lib 'import "shapes" as s; import "rates" as $rates; (4 | s::double), s::area(2; 3), $rates, $rates::rates[1]'
jq -nc -L lib 'include "shapes"; 1 | double'
jq -nc -Llib '"shapes" | modulemeta'
jq -n 'import "absent" as a; 1'; echo $?
jq -n 'module (1 + .); 1'; echo $?

### an update of one key may add, change or delete it
jq -nc '{a: 1, b: 2} | (.a |= . + 1), (.c |= 3), (.a |= empty), (.c |= empty), (.[empty] = 1), (.b += 1)'

### both zeros sort alike, and keep their order
jq -nc '[0 * -1, 1, 0 * 1, -infinite, 0 * -1, -2] | map(. * 1) | sort | map(tostring)'
