# A synthetic accelerometer: milli-g at 50 Hz, with `count` gestures of varied speed and strength.
# The last column is the state: rest, or a gesture and which of its six parts this is.
#
#   awk -v count=40 -v seed=1 -f wrist.awk

# Every awk has its own rand(), and this is the same in all.
function uniform() { seed = seed * 16807 % 2147483647; return seed / 2147483647 }
function noise() { return 120 * (uniform() + uniform() + uniform() - 1.5) }
function row(x, y, z, state) { printf "%d,%d,%d,%s\n", x + noise(), y + noise(), z + noise(), state }
function rest(frames) { for (frames = 20 + 60 * uniform(); frames > 0; frames--) row(0, 0, 1000, "rest") }

function gesture(name, frames, push, frame, turn, state) {
  frames = int(30 + 30 * uniform())
  push = 400 + 400 * uniform()
  for (frame = 0; frame < frames; frame++) {
    turn = 6.2832 * frame / frames
    state = name "-" (1 + int(6 * frame / frames))
    if (name == "swipe") row(push * sin(turn), 0, 1000, state)
    if (name == "lift") row(0, 0, 1000 + push * sin(turn), state)
    if (name == "circle") row(push * sin(turn), push * cos(turn), 1000, state)
    if (name == "roll") row(0, 1000 * sin(turn), 1000 * cos(turn), state)
  }
}

BEGIN {
  split("swipe lift circle roll", names, " ")
  print "x,y,z,state"
  for (rest(); count > 0; count--) {
    gesture(names[1 + int(4 * uniform())])
    rest()
  }
}
