### length, keys and membership
jq -nc '[null, -1.50, "añb", [1], {a:1}] | map(length)'
jq -nc '{b:1,a:2} | keys, keys_unsorted, has("a"), has("z"), ("a" | in({a:1})), ([1] | has(0), has(1), has(-1), keys)'
jq -nc '{a:[1,"foobar"]} | contains({a:["oba"]}), contains({b:1}), ({a:[1]} | inside({a:[1,2]}))'
for filter in 'true|length' '1|keys' '{}|has(0)' '1|contains("a")' '1|utf8bytelength'; do jq -n "$filter"; done

### entries
jq -nc '{b:1,a:null} | to_entries, with_entries(.key |= ascii_upcase), map_values(values), map(.)'
jq -nc '[{name:"a",Value:2}, {Key:"b",value:false}, {key:"c"}] | from_entries'
jq -n '[{key:1,value:2}] | from_entries'
jq -n '[1] | from_entries'

### sorting and grouping
data='[{"n":"b","v":2},{"n":"a","v":2},{"n":"b","v":1},{"v":3}]'
jq -c 'sort_by(.v), sort_by(.n, .v), sort_by(.n // empty), group_by(.v), unique_by(.n), min_by(.v), max_by(.n), (map(.v) | unique, min, max)' <<< "$data"
jq -c '.[:3] | group_by(.n), unique_by(.n)' <<< "$data"
jq -nc '[] | min, max_by(.), unique, group_by(.)'
jq -nc '[1,3,5] | bsearch(0, 3, 4, 9)'
jq -nc '[range(200) | (. * 37) % 101] | sort == (map([.]) | sort | flatten), (unique | length)'
for filter in '1|sort' '{a:1}|sort_by(.)' '{a:1}|min' '1|min_by(.)' '1|bsearch(1)'; do jq -n "$filter"; done

### reshaping
jq -nc '[1,[2,[3,[4]]]] | flatten, flatten(1), reverse, add?, (null | reverse)'
jq -nc '[[1,2],[3]] | transpose, [combinations], ([0,1] | [combinations(2)]), add, add(.[][]), ([] | add, transpose, [combinations])'
jq -nc '{a:{b:1,c:2},d:[3,4]} | pick(.a.b, .d[1], .x), walk(if type == "number" then . + 1 end), walk(select(. != 3))'
jq -nc '[1,2,1,2] | indices(1), indices([1,2]), index(2), rindex(2), ("a☃a☃aa" | indices("a"), index("☃"), rindex("☃"), indices("aa"))'

### generators
jq -nc '[range(3)], [range(1.50; 3)], [range(5; 0; -2)], [range(0; 3; 0)], [limit(3; repeat(1))], [limit(0; error)], [skip(1; 1,2,3)]'
jq -nc '[1 | while(. < 20; . * 3)], (1 | until(. > 20; . * 3)), [2 | recurse(. * .; . < 20)], [[[1]] | recurse], [{c:[{c:[]}]} | recurse(.c[])]'
jq -nc '[first(empty)], [last(empty)], last(1,2), nth(1; 1,2,error), isempty(1, error), ([1,2] | first, last, nth(1))'
jq -nc '[1,null] | any, all, any(. == 1), all(.[]; true), any(empty; .), (2 | IN(1,2)), IN(.[]; 5)'
for filter in 'range("a")' 'limit(-1; 1)' 'skip(-1; 1)' 'nth(-1; 1)'; do jq -n "$filter"; done

### in the style of SQL
jq -nc '[{id:1,n:"a"},{id:2,n:"b"}] | INDEX(.id) as $index | $index, ([{k:"2"},{k:"3"}] | JOIN($index; .k), JOIN($index; .[]; .k; add))'

### events
jq -nc '{a:[1,{b:[]}],c:{}} | [tostream], fromstream(tostream), [1 | truncate_stream([[0,"a"],1], [[0,"a"]], [[0]])]'
jq -nc '[fromstream(1, [], "x", [[]] | tostream)]'
echo '[{"a":1},{"b":[2]}]' | jq -nc --stream 'fromstream(1 | truncate_stream(inputs))'

### strings
jq -nc '" a\u3000" | trim, ltrim, rtrim, length, utf8bytelength, explode, (explode | implode), ([-1, 55296, 65.9] | implode)'
jq -nc '"abÉab" | ltrimstr("ab"), rtrimstr("ab"), trimstr("ab"), startswith("b"), endswith(""), ascii_upcase, ascii_downcase, split("b"), split("")'
jq -nc '[1, null, "a", true] | join("-"), ([] | join("-")), ({a:"x",b:"y"} | join(", "))'
for filter in '1|trim' '1|ltrimstr("a")' '1|split("a")' '[[1]]|join(",")' '1|explode' '["a"]|implode' '1|ascii_downcase'; do jq -n "$filter"; done

### conversions
jq -nc '"+1.50", ".5", "1e3", "nan", "-inf" | tonumber'
jq -nc '[1, "a", null, [1.0]] | map(tostring), map(tojson), (tojson | fromjson), ("true", false | toboolean)'
for filter in '" 1"|tonumber' '""|tonumber' '[]|tonumber' '"1 2"|fromjson' '""|fromjson' '"{a"|fromjson' '1|fromjson' '"yes"|toboolean'; do
  jq -n "$filter"
done

### matching
jq -nc '"añb añb" | match("ñ(b)(x)?(?<rest>)"; "g")'
jq -nc '"Ab" | test("ab"), test("ab"; "i"), test(["a b", "xi"]), [match("a*"; "g").offset], [match("b*"; "gn").string]'
jq -nc '"a\nb" | test("a.b"), test("a.b"; "p"), test("^b"), test("(?m)^b"), ("a\n" | test("a$"))'
jq -nc '"k=1, j=22" | capture("(?<key>\\w)=(?<value>\\d+)(?<none>!)?"), [scan("\\d+")], [scan("(\\w)=(\\d)")], split(", *"; null), [splits("=")]'
jq -nc '"abab" | test("(ab)\\1"), [match("(?<=a)b(?!$)"; "g").offset], test("\\bab\\b"), test("^[[:lower:]]+$"), test("\\p{L}{4}")'
for filter in '1|test("a")' '"a"|test(1)' '"a"|test("a"; 1)' '"a"|test("a"; "q")' '"a"|scan(1)'; do jq -n "$filter"; done

### classes of characters know Unicode
jq -nc '"é٣ naïve" | test("^\\w\\w\\s"), [scan("\\w+")], test("^[[:alpha:]]"), gsub("\\b(?<first>\\w)"; "<\(.first)>"), test("É"; "i")'

### the longest match, and no empty one
jq -nc '"ab" | match("a|ab"; "l").string, [match("a*?|b"; "gn").string]'

### malformed regular expressions
for pattern in '(' '[' '*' 'a)' '\\' '[z-a]'; do jq -n "\"a\" | test(\"$pattern\")"; done

### substitution
jq -nc '"ab" | sub("a"; "x"), gsub(""; "-"), gsub("b*"; "-"), gsub("^"; ">"), gsub("$"; "<"), sub("z"; "x"), gsub("A"; "x"; "i"), [sub("a"; empty)]'
jq -nc '"aba" | [gsub("(?<c>a)"; .c + "1", "2")], gsub("(?<c>.)"; .c | ascii_upcase)'
jq -n '"a" | sub("a"; 1)'

### dates
jq -nc '1700000000.25 | gmtime, (gmtime | mktime), todate, strftime("%a %e %b %Y %I:%M %p %Z %z %j %s")'
jq -nc '"2024-02-29T01:02:03Z" | fromdate, strptime("%FT%T%z"), ([2024, 14, 35, 25, 61, 61] | mktime), ([2024] | todate)'
jq -nc '("4 mar 99, 3pm rest" | strptime("%d %B %y, %I%p")), ("10:20" | strptime("%R")), ("2020-03" | strptime("%Y-%m")), ("12 5" | strptime("%y %j"))'
jq -nc '("20240131" | strptime("%Y%m%d")), ("1700000000" | strptime("%s"))'
TZ=America/New_York jq -nc '1720000000 | localtime, strflocaltime("%H:%M %Z %z"), (localtime | strflocaltime("%Z")), todate'
for filter in '"x"|fromdate' '"2020-01-01T00:00:00.1Z"|fromdate' '"a"|gmtime' '1|mktime' '["a"]|mktime' '"a"|todate' '0|strftime(1)' '1e30|gmtime'; do
  jq -n "$filter"
done

### mathematics
jq -nc '2.5, -2.5 | [floor, ceil, round, trunc, rint, fabs, abs]'
jq -nc '8 | [sqrt, cbrt, log2, exp2, frexp, modf, significand, logb], ([log, log10, exp, sin, atan, tanh, gamma, tgamma, erf, j0] | map(. * 1e6 | round))'
jq -nc '[pow(2; 10), fmin(1; 2), fmax(1; nan), fmod(7; 4), drem(7; 4), ldexp(1; 3), hypot(3; 4), copysign(1; -2), fma(2; 3; 4), fdim(5; 3)]'
jq -nc '[infinite, nan, 0, 1, "a"] | map(isinfinite), map(isnan), map(isnormal), map(isfinite), map(normals)'
jq -n '"a" | floor'

### selection by type
jq -nc '[null, true, 1, "a", [], {}] | map(type), map(nulls), map(booleans), map(numbers), map(strings), map(arrays), map(objects), map(iterables), map(scalars), map(values)'

### diagnostics and halting
jq -nc '"a", [1] | debug, debug("at \(.)"), stderr'
jq -n '1, halt, 2'; echo $?
jq -n '"stop\n" | halt_error'; echo $?
jq -n '{a:1} | try halt_error(7) catch 0'; echo $?

### the environment
NAME=value jq -nr '$ENV.NAME, env.NAME, ($ENV | type)'
jq -nc '[builtins[] | select(startswith("range/", "_"))] | sort'
