// A program's global variables may have the names of llas's local ones, without a warning. run.sh
// puts these before all else.
#pragma once

extern int width, height, depth, count, offset, stride, first, axis, shape, name, message, bytes;
