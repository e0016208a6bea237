# A window that shows what it receives, and adds each event to /tmp/events.
wm geometry . 600x400+0+0
. configure -background #2060c0
place [entry .field -font {Helvetica 14}] -x 20 -y 20 -width 560 -height 40
place [label .shown -font {Helvetica 14} -anchor nw -justify left] -x 20 -y 260 -width 560 -height 120

set log [open /tmp/events a]
fconfigure $log -buffering line -encoding utf-8
set events {}
proc report {event} {
  puts $::log $event
  lappend ::events $event
  .shown configure -text [join [lrange $::events end-4 end] \n]
}

bind . <ButtonPress> {report "press %b %X,%Y"}
bind . <ButtonRelease-1> {report "release %X,%Y"}
bind . <Double-ButtonPress-1> {report "double %X,%Y"}
bind . <Triple-ButtonPress-1> {report "triple %X,%Y"}
bind . <B1-Motion> {report "dragging"}
bind . <Control-KeyPress> {report "control %K"}
bind . <Help> {report "help"}
bind .field <Return> {report "entered [.field get]"; .field delete 0 end}
tkwait visibility .
update
report ready
