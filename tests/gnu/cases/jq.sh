### layouts of the output
data='{"b":[1,{"é":null}],"a":{},"c":[],"s":"x\ty😀"}'
for options in '' -c --tab '--indent 4' '--indent 0' '-S -c' -ac -Cc -C '-C -M -c' '-c --tab'; do jq $options . <<< "$data"; done
JQ_COLORS='1;31:4' jq -Cc . <<< '[null,false,true]'

### raw output
jq -r '.[]' <<< '["a\nb", 1, {"c":"d"}]'
jq -j '.[]' <<< '["a", 1, "b"]'; echo
jq --raw-output0 '.[]' <<< '["a", 1]' | od -c
jq --raw-output0 . <<< '"a\u0000"'
jq -ra . <<< '"é"'

### raw input
printf 'a\r\n\nb\xff\0c' > lines
jq -R . lines
jq -Rs . lines
jq -Rnc '[inputs]' lines
jq -Rc '[., input_line_number, input_filename]' < lines
jq -Rs . < /dev/null

### several values and several files
printf '1 2\n"a"[]{}' > one.json; printf '\xef\xbb\xbf3\n' > marked.json; echo 4 > 'two words.json'
jq -c '[., input_filename]' one.json 'two words.json'
jq -sc . 'two words.json' one.json
jq . marked.json
jq -c '[., input]' <<< '1 2 3 4'
jq -n 'input, input' <<< '1'
jq -sc . < /dev/null
echo 5 | jq . 'two words.json' -

### files that cannot be read
echo 1 > good; mkdir folder
jq . good absent good 2> errors; echo $?; cat errors
jq . folder; echo $?
jq -f absent; echo $?
jq -n --slurpfile a absent .; echo $?
jq -n --rawfile a absent .; echo $?

### variables
echo '1 [2]' > values; printf 'text\n' > text; echo '.[$n] # the filter' > filter.jq
jq -nc --arg a 1 --argjson b '{"c":1}' --slurpfile v values --rawfile t text '[$a, $b, $v, $t], $ARGS'
jq -nc '$ARGS.positional' --args a -- -b
jq -nc --jsonargs '$ARGS.positional' 1 '{"a":null}'
jq --argjson n 1 -f filter.jq <<< '[5,6]'

### exit statuses
for filter in true false null empty '1, false' 'error("x")'; do jq -ne "$filter"; echo "status $?"; done
jq 'if . == 1 then error else . end' <<< '1 2'; echo $?
jq -e . < /dev/null; echo $?

### errors name the line of the input
printf '1\n2\n\n{"a":\n1}\n3' > input.json
jq '.[0]' input.json

### misuse
for options in --nope -z '--arg a' '--argjson a { .' '--indent 9 .' '--indent' '--jsonargs . {'; do jq -n $options; echo $?; done
jq -n -1
echo '[1]' | jq

### malformed JSON
for text in '{"a":1,}' '[1,]' '{"a" 1}' '{a:1}' "{'a':1}" '[1 2]' '1 ] 2' '}' : , '{"a":1' '"abc' tru 'nul ' '"\x"' '"\u12"' \
  '"\ud800x"' '{1:2}' '{"a"}' '[1:2]' '{"a":}' '[}' '{,}' '{"a",1}' '1,2' '[1}' $'"a\tb"' $'hello\nworld' '<html>'; do
  printf %s "$text" | jq -c . 2> error; echo "$? $(< error)"
done

### lenient JSON
echo 'nan -Infinity +1 01 1.e1 .5 {"a":1,"b":2,"a":3} "\udc00" "\u007f"' | jq -c .

### tokens that span the pieces of a pipe
{ printf '["ab'; sleep 0.02; printf 'c\\'; sleep 0.02; printf 'n", 12'; sleep 0.02; printf '34, tr'; sleep 0.02; printf 'ue]'; } | jq -c .
jq -nc '[range(30000) | {n: ., s: "é\(.)\n"}]' | jq -c 'length, (map(.n) | add), .[-1]'

### events of a stream
jq -c --stream . <<< '1 [] {"a":[1,{"b":{}}],"c":2}'
printf '[1,x]' | jq -c --stream-errors .
printf '[1,[2' | jq -c --stream . 2> /dev/null; echo $?

### sequences
printf '\x1e1\n\x1e[2\x1e3\x1e"a"\n' | jq --seq -c . 2> errors | cat -v; cat errors

### an endless filter ends with its reader
jq -n 'repeat(1)' | head -2
yes '{"a":1}' | jq -n 'first(inputs).a'

### deep values
jq -n 'reduce range(10001) as $i ([]; [.]) | tojson | length, .[9995:10030]'
jq -n 'def deep: reduce range(10002) as $i ([]; [.]); (try (deep == deep) catch .), (try (deep < deep) catch .), (try (deep | contains(.)) catch .)'
jq -n 'try getpath([range(10001) | 0]) catch .'
jq -nj '"[" * 10001' | jq .
