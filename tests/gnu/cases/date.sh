### named formats
for o in '' -R -I -Ihours -Iminutes -Iseconds -Ins --rfc-3339=date --rfc-3339=seconds --rfc-3339=ns -u -Is; do TZ=Asia/Kolkata date -d @1709622489.012345678 $o; done

### every conversion
for c in a A b B c C d D e F g G h H I j k l m M N p P q r R s S T u U V w W x X y Y z :z ::z :::z Z %; do date -d '2021-01-03 17:08:09.5' "+$c=%$c"; done

### flags and widths
date -d '2024-03-05 07:08:09.012345678' '+%^c|%#a|%#p|%#Z|%^P|%10D|%12F|%_12F|%+12F|%+6Y|%+4Y|%-F|%3N|%6N|%_N|%12N|%_12N|%-3N|%_z|%-z|%10z|%_10:z|%-:z'
date -d '2024-03-05 07:08:09' '+%Ey|%Od|%Ea|%Q|%5Q|%010a|%-10a|%-5d|%_5d|%1d|%5e|%0e|%:d|%012s|%-d/%-m %-I|%_H|%^B|%'

### zones
for z in UTC America/New_York :Asia/Tokyo Australia/Lord_Howe EST5EDT UTC+3 GMT-5:30 ABC5DEF '<+03>-3' 'CET-1CEST,M3.5.0,M10.5.0/3' Foo/Bar PST '' asia/tokyo; do TZ=$z date -d @1720000000 '+%F %T %Z %z'; done

### calendar dates
for d in 2024-02-29 24-2-9 20240105 '20240105 1230' 2024/3/4 3/4/24 3/4/2024 '5 Jan 24' 'Jan 5, 2024' 'January 5 2024' 17-JUN-1992 JUN-17-1992 '5jan2024' 'sept 9 1999' 'Dec. 1, 1970' 69-01-01 0068-01-01 '2024-01-01 (a (nested) comment) 3pm'; do date -d "$d" '+%F %T'; done

### times and zones in the text
for d in 2024-01-05T10:00 2024-01-05T10:00:30Z 2024-01-05t10:00:30.25+05:30 '2024-01-05 10:00:30,5 -0800' '2024-01-05 12am' '2024-01-05 12:30 p.m.' 'Mon Jan  1 10:00:00 PST 2024' 'Tue, 05 Mar 2024 07:08:09 +0100' 'Tue, 05 Mar 2024 07:08:09 GMT' '2024-01-01 UTC+2' '2024-01-01 10:00 IST' '2024-01-01 10:00 CET DST' 'TZ="Asia/Tokyo" 2024-01-01 09:00' '10 Oct 2000 13:55:36 -0700' '2024-01-01 10:00 A' '2024-01-05 10' @-1.5 '@ 5'; do date -d "$d" '+%F %T.%3N %s'; done

### relative items
for d in '+1 month' '1 month ago' '+ 1 day' '-1 week' 'next year' 'last month' yesterday tomorrow '2 days 3 hours ago' fortnight '12:00 +1 month' '12:00 UTC +2 days' '90 min' '1.5 sec' 'third day' '+1 month -1 day' 'next friday' '-13 months' '1000 days hence'; do date -d "2024-01-31 $d" '+%F %T'; done

### relative to now
[ $(( $(date -d tomorrow +%s) - $(date -d '2 days ago' +%s) )) -ge 259199 ] && echo apart
for d in monday 'next tuesday' 'last wed' 'this thu' 'Fri,' '2 saturday' ''; do date -d "$d" +%T; done
date -d 'next monday' +%A; date -d 'last friday 5pm' '+%A %R'; date -d 'yesterday 10:00' +%R

### summer time
export TZ=America/New_York
for d in '2024-03-10 02:30' '2024-03-09 02:30 1 day' '2024-11-03 01:30' '2024-11-03 01:30 EST' '2024-11-04 01:30 1 day ago' '2024-03-09 12:00 24 hours' '2024-03-09 12:00 +0000 1 day' '2024-07-01 12:00 EST' '2024-01-15 +6 months'; do date -d "$d"; done

### what is no date
for d in 2023-02-29 2024-13-01 2024-01 '2024-01-01 24:00' '2024-01-01 13pm' noon 'two days ago' '2024-01-01 2024-01-02' @x 2024-01-05T10 99999999999999999999 '9223372036854775807 years' 31/12/2024 '10/Oct/2000:13:55:36' 1700000000 'next' 'ago' '2024.01.05' é; do date -d "$d"; done

### dates from a file, and a file's date
printf '2024-01-01\nnever\n@86400\n' | date -f - +%F; echo $?
touch -d '2020-02-02 02:02:02' f; date -r f; date -r nope; date -f nope

### misuse
date a b; date a; date -d 1 a; date -d1 -r x; date -R -I; date -I +%F; date -Ix; date --rfc-3339=x; date -v-1d; date +

### the far future
for d in 9999-12-31 '9999-12-31 23:59:59 +1 day' @1700000000000 @253402300799 12345-06-07; do TZ=Europe/Paris date -d "$d" '+%F %a %T %Z %s %G %C %c'; done
