BEGIN { FS = "," }
NR > 1 { total[$1] += $2 }
END { for (region in total) print region, total[region] }
