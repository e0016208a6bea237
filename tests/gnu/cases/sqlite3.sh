### a database lasts from one run to the next
sqlite3 shop.db 'create table item(id integer primary key, name text, price real)'
sqlite3 shop.db "insert into item(name, price) values ('tea', 2.5), ('jam', null)" 'select * from item'
sqlite3 shop.db 'begin; delete from item'; sqlite3 shop.db 'select count(*) from item'; head -c 15 shop.db

### reading changes nothing, and a missing file is made empty
sqlite3 new.db 'select 1'; wc -c < new.db
sqlite3 a.db 'create table t(x)'; touch -d 2020-01-01 a.db; sqlite3 a.db 'select * from t'; date -r a.db +%Y
sqlite3 -readonly a.db 'insert into t values (1)'; echo $?; sqlite3 -readonly none.db 'select 1'; echo $?

### every output mode, by option
for mode in list csv tabs line column table box markdown json quote html ascii; do
  for header in -header -noheader; do
    sqlite3 -$mode $header :memory: "select 1 id, 'a b' name, 2.5 x, null gone union all select 20, 'é\"<''', -1e100, ''"
  done
done

### every output mode, by dot-command
for mode in list csv tabs line column table box markdown json quote insert 'insert select'; do
  sqlite3 :memory: ".mode $mode" '.nullvalue ?' "select 1 id, 'a,b' \"the name\", null gone" 'select 1 where 0' '.headers on' 'select 2.0 n'
done

### columns wrap, expand tabs and take widths
for mode in column table box markdown; do
  sqlite3 :memory: ".mode $mode" "select 'one' || char(10) || 'two' a, 'x' || char(9) || 'y' b union all select printf('%.70c', '-'), 3" \
    '.width -6 3' "select 1 first, 'abcdefg' second"
done

### numbers
sqlite3 :memory: 'select 0.1+0.2, 1/3.0, 100.0, 1e15, 1e14, 1e-5, -0.0, 1e999, 7/2, round(2.567, 2), 9223372036854775807'

### functions that the shell adds
sqlite3 :memory: "select sqrt(16), pow(2,10), floor(2.7), ceil(2), ln(0), log(100), log(2,8), mod(7,4), exp(0), sqrt('x'), pi()" \
  "select 'abc' regexp '^a.c$', 'x1' regexp '\d\d', null regexp 'a'" 'select sum(value) from generate_series(1, 100)'

### import makes a table from the header
printf '\xef\xbb\xbfid,name,a,b,c\r\n1,"Lovelace, Ada",,,\r\n2,"say ""hi""\nthere",x,y,z' > people.csv
sqlite3 :memory: '.import --csv people.csv people' .schema '.mode quote' 'select * from people'
sqlite3 -csv -header :memory: '.import people.csv p' 'select name from p'

### import into a table that exists
printf 'n\tword\n1\tone\n2\n3\tthree\textra\n1\tagain\n4\tfour\n' > words.tsv
sqlite3 :memory: 'create table t(n integer primary key, word)' '.mode tabs' '.import --skip 1 words.tsv t' 'select n + 1, word from t'

### import from a pipe, with repeated names
printf 'a,b,a,\n1,2,3,4\n' | sqlite3 :memory: '.import --csv /dev/stdin t' .schema 'select * from t'

### import errors
: > empty.csv; sqlite3 :memory: '.import --csv empty.csv t'; echo $?; sqlite3 :memory: '.import missing t'; echo $?

### describing and dumping
sqlite3 a.db <<'END'
create table t(id integer primary key autoincrement, "a b" text unique, r real, g as (r * 2));
create table "select"(x);
create view v as select id, r + 1 from t;
create index by_r on t(r);
create trigger noted after insert on t begin
  insert into "select" values (new.id);
end;
insert into t("a b", r) values ('x' || char(10) || 'y', 1.5), ('it''s', 2), (x'00ff', null);
END
sqlite3 a.db .tables '.tables t%' .indexes .schema '.schema T' .dump '.dump t' '.dump --data-only t'
sqlite3 a.db .dump | sqlite3 b.db; sqlite3 b.db 'select count(*) from t, "select"'

### a dump restores a virtual table
sqlite3 a.db "create virtual table notes using fts5(body); insert into notes values ('green tea'), ('red jam')"
sqlite3 a.db .dump | sqlite3 b.db; sqlite3 b.db "select * from notes where notes match 'tea'"

### an error in an argument ends the run
sqlite3 :memory: 'select 1; select * from missing; select 2' 'select 3'; echo $?
sqlite3 :memory: 'selec 1'; echo $?
sqlite3 :memory: 'select 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, from t'; echo $?
sqlite3 :memory: 'create table t(x unique); insert into t values (1), (1)'; echo $?
sqlite3 :memory: .nonsense; echo $?

### a script goes on after an error, unless it bails
cat > script.sql <<'END'
-- a comment
create table t(x not null);

  select
    * from missing;
insert into t values (null);
/* two
   lines */
.print still here
select 'a;b' -- no end yet;
;
select 2
END
sqlite3 < script.sql; echo $?; sqlite3 -bail < script.sql; echo $?; sqlite3 :memory: '.read script.sql'; echo $?

### output goes to files
sqlite3 <<'END'
.once one.txt
select 1;
select 2;
.output rest.txt
select 3;
.print four
.output
.separator "\t" ;
select 5, 6;
.exit 3
select 7;
END
echo $?; head one.txt rest.txt

### open, save and vacuum
sqlite3 :memory: 'create table t(x); insert into t values (zeroblob(100000))' '.save a.db' '.open b.db' 'create table u(y)' '.open a.db' .tables
sqlite3 b.db .tables; sqlite3 a.db 'delete from t'; sqlite3 a.db vacuum; wc -c < a.db

### options and commands before the input
echo 'select 1, null;' | sqlite3 -cmd '.headers on' -separator ';' -nullvalue NULL -batch
printf 'create table t(x);\n.changes on\ninsert into t values (1), (2);\n' | sqlite3 -echo

### files that are not databases
echo 'some text that is no database' > text; sqlite3 text 'select * from t'; echo $?; cat text
sqlite3 no/such.db 'select 1'; echo $?; sqlite3 . 'select 1'; echo $?

### foreign keys are off until asked for
sqlite3 :memory: 'create table a(id primary key); create table b(id references a); insert into b values (1)' \
  'pragma foreign_keys = on' 'insert into b values (2)'

### instr, replace and trim
sqlite3 -quote :memory: "select instr('héllo', 'l'), instr(x'c3a96c', x'6c'), instr('a', ''), instr('a', 'b'), instr(null, 'a'), instr(1234, 3)" \
  "select replace('banana', 'an', 'AN'), replace('aaa', 'aa', ''), replace('a', '', 'x'), replace(1.5, '.', ','), replace('a', 'a', null)" \
  "select trim('é-a-é', '-é'), ltrim(100.50, '10'), rtrim(100.50, '05'), trim('a', ''), trim('a', null)"

### a report from a CSV file
{ echo day,region,amount; for i in {1..60}; do echo "2024-0$((i % 3 + 1))-1$((i % 9)),r$((i % 4)),$((i * 37 % 100)).$((i % 10))5"; done; } > sales.csv
sqlite3 sales.db -cmd '.mode csv' '.import sales.csv sales'
sqlite3 -header -column sales.db "select strftime('%Y-%m', day) month, count(*) n, round(avg(amount), 2) mean,
  printf('%.2f', sum(amount)) total, rank() over (order by sum(amount) desc) place from sales group by 1 order by 1;"
sqlite3 -json sales.db 'select region, count(*) n from sales group by 1' | jq -c 'map(.n)'
sqlite3 sales.db 'pragma table_info(sales)' 'pragma integrity_check' "select json_group_array(region) from (select distinct region from sales order by 1)"
sqlite3 sales.db "select 'mean ' || round(avg(amount), 2), group_concat(distinct region), cast(round(sum(amount), 1) as text) from sales"

### a migration, with an upsert and a rollback
sqlite3 app.db <<'END'
create table users(id integer primary key, email text unique check (email like '%@%'), visits default 0);
insert into users(email) values ('a@x'), ('b@x') returning id;
insert into users(email) values ('a@x') on conflict(email) do update set visits = visits + 1;
begin; alter table users add column name text default 'none'; commit;
begin; drop table users; rollback;
insert into users(email) values ('broken');
select "email", "no such column" from users where id = ?;
.mode line
select * from users;
END
echo $?; sqlite3 app.db .schema '.mode html' '.header on' 'select 1 a'

### an import in CSV mode changes how rows end
printf 'a,b\n1,2\n' > t.csv
sqlite3 :memory: '.mode csv' 'select 1, 2' '.import --csv t.csv s' 'select * from s' '.import t.csv t' 'select * from t'

### options and commands apply in their order
sqlite3 :memory: -cmd '.mode tabs' -csv 'select 1, 2'; sqlite3 :memory: -csv -cmd '.mode tabs' 'select 1, 2'
sqlite3 :memory: -cmd 'select 1 a' -header -cmd 'select 2 b' 'select 3 c'

### LIKE with wildcards, escapes and case
sqlite3 :memory: "select 'Abc' like 'a_C', 'É' like 'é', 'é' like '_', 'a*[b]\\' like 'a*[b]\\', 'ab' like 'a*', 12 like '1%', null like 'a', '' like '%'"
sqlite3 :memory: "select 'a%' like 'a!%' escape '!', 'ab' like 'a!%' escape '!', 'a' like 'a!' escape '!', 'a%' like 'a%%' escape '%', 'a' like 'a' escape null"
sqlite3 :memory: "pragma case_sensitive_like = on; select 'A' like 'a', 'a' like 'a'; pragma case_sensitive_like = 0; select 'A' like 'a'"
sqlite3 :memory: "select 'a' like 'a' escape 'ab'"

### GLOB with sets
sqlite3 :memory: "select 'Abc' glob 'a*', 'abc' glob 'a?[b-d]', 'a' glob '[^a]', '!' glob '[!a]', ']' glob '[]]', '-' glob '[a-]', '-' glob '[-a]', 'a' glob '[a', '\\' glob '\\', 'é' glob '[à-ü]', '.a/b' glob '*b'"

### json_patch gives JSON
sqlite3 :memory: "select json_array(json_patch('{\"a\":1,\"b\":2}', '{\"b\":null,\"c\":{\"d\":3}}')), json_patch(null, '{}') is null"
sqlite3 :memory: "select json_patch('{', '{}')"

### a statement with many instructions, after an empty one
sqlite3 :memory: "create table t(x); insert into t values ('abc'); ; /* ; */ ; select $(printf 'length(x) + %.0s' {1..300}) 0 from t"
