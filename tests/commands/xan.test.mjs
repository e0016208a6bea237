// The expectations follow xan's documentation. They were not recorded from the real program.
import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../support.mjs";

const workspaceFiles = {
  "sales.csv": 'id,name,city,qty,price\n1,Ada,Oslo,3,2.5\n2,"Bob, Jr",Rome,10,1\n3,Cy,Oslo,,4\n4,Éva,Rome,2,0.1\n',
  "cities.tsv": "city\tland\nRome\tIT\nLima\tPE\n",
  "saved.csv": '\ufeffa,b\r\n"x\r\ny","say ""hi"""\r\n\r\n1,',
};

/** Each script's expected lines, with semicolons between them. */
const CASES = {
  "xan count sales.csv; xan count -n sales.csv; xan count < /dev/null": "4;5;0",
  "xan headers cities.tsv; xan headers -j saved.csv": "0 city;1 land;a;b",
  "xan select b,a saved.csv | tr -d '\\r'": 'b,a;"say ""hi""","x;y";,1',
  "xan select qty sales.csv": 'qty;3;10;"";2',
  "for s in 1:2 -1,0 '!id:city' 'p*,*d' 3: ; do xan select -- \"$s\" sales.csv | head -1; done":
    "name,city;price,id;qty,price;price,id;qty,price",
  "xan drop id,qty: sales.csv | xan rename -s name who | xan head -l 1": "who,city;Ada,Oslo",
  "echo 1,2 | xan rename -n a,b | xan rename -p x_": "x_a,x_b;1,2",
  "for o in '-s 1 -l 2' '-e 1' '-i 3,0' '-L 1'; do xan slice $o sales.csv | xan to txt -s id | paste -sd,; done":
    "2,3;1;1,4;4",
  "xan tail -l 2 sales.csv | xan reverse | xan select id | xan enum -S 1": "index,id;1,4;2,3",
  "for o in Oslo '-i -s name éVA' '-e 1' '-r ^[AB]' -E '-v Oslo -l 1'; do xan search $o sales.csv | xan to txt -s id | paste -sd,; done":
    "1,3;4;1,2;1,2;3;2",
  "xan filter '(qty || 0) > 2 && city eq \"Oslo\" or id in [4]' sales.csv | xan select id": "id;1;4",
  "xan map 'price * 2 as twice, name.upper()[:2]' sales.csv | xan select 5:":
    "twice,name.upper()[:2];5,AD;2,BO;8,CY;0.2,ÉV",
  "xan map -O 'id + 1 as id' sales.csv | xan head -l 1": "id,name,city,qty,price;2,Ada,Oslo,3,2.5",
  'xan select -e \'fmt("{}-{}", id, col("city") | lower) as key, if(qty, "y", "n") as has\' sales.csv | xan slice -s 1 -l 2':
    "key,has;2-rome,y;3-oslo,n",
  "printf 'x\\n1\\n' | xan select -e '7 / 2, -7 // 2, 2 ** 3 ** 2, round(2.567, 0.01), to_fixed(x, 2), index()' | xan behead":
    "3.5,-4,512,2.57,1.00,0",
  "printf 'x\\na1-b22\\n' | xan select -e 'replace(x, /(\\d+)/, \"<$1>\"), split(x, \"-\")[-1], match(x, /B(\\d)/i, 1), len(x)' | xan behead":
    "a<1>-b<22>,b22,2,6",
  "xan transform land lower cities.tsv | xan transform city '_ ++ \"!\"' -r loud": "loud,land;Rome!,it;Lima!,pe",
  "printf 'a,b\\n1,x|y\\n' | xan explode b": "a,b;1,x;1,y",
  "for o in '-s qty' '-Ns qty' '-Rs city' '-us city'; do xan sort $o sales.csv | xan to txt -s id | paste -sd,; done":
    "3,2,4,1;3,4,1,2;2,4,1,3;1,2",
  "(echo n; seq 20000 | shuf) | xan sort -N | xan behead | cmp - <(seq 20000) && echo sorted": "sorted",
  "xan top price -l 1 -g city -r rank sales.csv | xan select rank,id": "rank,id;1,3;1,2",
  "xan dedup -s city sales.csv | xan select id; xan dedup -ls city sales.csv | xan select id": "id;1;2;id;3;4",
  "xan frequency -s city,qty -l 2 sales.csv":
    "field,value,count;city,Oslo,2;city,Rome,2;qty,<empty>,1;qty,10,1;qty,<rest>,2",
  "xan stats -s qty sales.csv":
    "field,count,count_empty,type,types,sum,mean,variance,stddev,min,max,lex_first,lex_last,min_length,max_length;" +
    "qty,3,1,int,empty|int,15,5,12.666666666666666,3.559026084010437,2,10,10,3,1,2",
  "xan stats -A sales.csv | xan select field,type,median,cardinality":
    "field,type,median,cardinality;id,int,2.5,4;name,string,,4;city,string,,2;qty,int,3,3;price,float,1.75,4",
  "xan agg 'count() as n, sum(price), argmax(price, name) as dearest, values(id, \"+\") as ids' sales.csv":
    "n,sum(price),dearest,ids;4,7.6,Cy,1+2+3+4",
  "xan groupby city 'sum(qty) as qty, mean(price) as price' sales.csv": "city,qty,price;Oslo,3,3.25;Rome,12,0.55",
  "for k in inner left right full; do xan join --$k city sales.csv city cities.tsv | xan select id,land | xan behead | paste -sd' '; done":
    "2,IT 4,IT;1, 2,IT 3, 4,IT;2,IT 4,IT ,PE;2,IT 4,IT ,PE 1, 3,",
  "xan join --anti city cities.tsv sales.csv; xan join --cross sales.csv cities.tsv | xan count": "city,land;Lima,PE;8",
  "xan cat rows cities.tsv cities.tsv | xan count; xan cat columns -p cities.tsv sales.csv | xan select land,id":
    "4;land,id;IT,1;PE,2;,3;,4",
  "xan select name,qty,price sales.csv | xan to jsonl --nulls | sed -n 2,3p":
    '{"name":"Bob, Jr","qty":10,"price":1};{"name":"Cy","qty":null,"price":4}',
  "printf 'zip\\n007\\n' | xan to json": '[;  {;    "zip": "007";  };]',
  "xan to json sales.csv | xan from -f json | cmp - sales.csv && echo same": "same",
  'echo \'{"b":1,"a":[1]} {"c":null,"b":true}\' | xan from -f jsonl': "b,a,c;1,[1],;true,,",
  "xan to md cities.tsv": "| city | land |;| ---- | ---- |;| Rome | IT   |;| Lima | PE   |",
  "xan head -l 1 cities.tsv -o out.psv; cat out.psv; xan fmt -t : out.psv": "city|land;Rome|IT;city:land;Rome:IT",
};

for (const [script, lines] of Object.entries(CASES)) {
  test(script, async () => {
    const { stdout, stderr } = await run(script, { workspaceFiles });
    assert.deepEqual({ stdout, stderr }, { stdout: `${lines.replaceAll(";", "\n")}\n`, stderr: "" });
  });
}

const FAILURES = {
  "xan select nope sales.csv": /'nope' does not exist as a column; the columns are: id, name/,
  "xan filter 'qty > 2' sales.csv": /row 3: cannot cast "" to a number/,
  "xan filter 'qty >' sales.csv": /ends too soon/,
  "xan map 'md5(id)' sales.csv": /unknown function "md5"/,
  "printf 'a,b\\n1\\n' | xan count": /line 2: found record with 1 fields/,
  "xan cat rows sales.csv cities.tsv": /cities.tsv: its columns differ/,
  "xan plot": /no subcommand 'plot'/,
  "xan sort --external sales.csv": /unrecognized option '--external'/,
  "xan filter \"$(printf '!%.0s' {1..50000})id\" sales.csv": /too long/,
};

for (const [script, message] of Object.entries(FAILURES)) {
  test(`${script} fails`, async () => {
    const { stderr, exitCode } = await run(script, { workspaceFiles });
    assert.match(stderr, message);
    assert.equal(exitCode, 1);
  });
}
