# shellcheck shell=bash
# What finetune_test.sh shares with fixtures/generate_unfinished.sh.

# draw_class FOLDER RED GREEN BLUE COUNT: small pictures of about that colour, the same every time.
draw_class() {
  local i pixel
  mkdir -p "$1"
  for ((i = 0; i < $5; ++i)); do
    {
      echo 'P3 3 2 255'
      for pixel in 1 2 3 4 5 6; do
        echo $(($2 + (i * 7 + pixel * 13) % 40)) $(($3 + i * pixel * 5 % 40)) $(($4 + (i * 17 + pixel) % 40))
      done
    } >"$1/$i.ppm"
  done
}

draw_colours() {
  draw_class "$1/red" 200 20 20 5
  draw_class "$1/green" 20 200 20 5
  draw_class "$1/blue" 20 20 200 5
}

# start_held FOLDER COMMAND...: starts a run into the folder, as `run`. Its output is a full pipe, so it
# waits at the end of its first epoch, once it has saved that.
start_held() {
  rm -f pipe
  mkfifo pipe
  exec 3<>pipe
  dd if=/dev/zero of=pipe bs=4096 oflag=nonblock 2>/dev/null || true
  "${@:2}" -o "$1" >pipe 2>held_err 3>&- &
  run=$!
  while [[ ! -e $1/unfinished/state.safetensors ]] && kill -0 $run 2>/dev/null; do sleep 0.02; done
}

# release: lets that run go on, and gives its status.
release() {
  exec 4<pipe 3>&-
  cat <&4 >/dev/null
  exec 4<&-
  wait "$run" 2>/dev/null
}
