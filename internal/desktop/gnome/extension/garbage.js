// Garbage is collected here, and whole, before there is so much that the engine begins on it in slices.
// Between two such slices the GJS of GNOME 46 and older drops every callback and signal, the Shell's own too.

/** The engine begins at about 38 MB, and a byte of a message is copied several times. */
const MOST_GARBAGE = 4 << 20;

let garbage = 0;

/** Call it after the bytes have been used, and in the same turn: it also finishes a collection that they began. @param {number} bytes */
function litter(bytes) {
  garbage += bytes;
  if (garbage > MOST_GARBAGE) {
    garbage = 0;
    imports.system.gc();
  }
}
