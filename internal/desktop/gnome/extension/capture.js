// Pictures of the screen and of windows, as raw pixels, by the calls of native/GuardPixels-1.gir.
// Those write only into a GLib.Bytes of the size that they are told, and nothing here frees memory by hand.

/** @type {Native|null} */
let loaded = null;

/** At the start, since a later `guard setup` may put another version's declarations in the folder. @param {string} folder */
function loadNative(folder) {
  // A call that has gained an argument would take the Shell down, where the check of an extension's version is turned off.
  if (GLib.SIZEOF_VOID_P !== 8 || global.stage.paint_to_buffer.length !== 6 || loaded)
    return;
  imports.gi.versions.GIRepository = '2.0';
  imports.gi.GIRepository.Repository.prepend_search_path(folder);
  loaded = imports.gi.GuardPixels;
}

function native() {
  if (!loaded)
    throw new Error('this GNOME gives its pixels in another way');
  return loaded;
}

/** @param {number} address */
function exactly(address) {
  if (!Number.isSafeInteger(address) || address === 0)
    throw new Error('an address does not fit a number');
  return address;
}

/** The memory of the last picture, once that has been sent. @type {Bytes|null} */
let spare = null;

/** Premultiplied RGBA of a box. */
class Picture {
  /** @param {number[]} box @param {number} width @param {number} height @param {(address: number, stride: number) => unknown} fill */
  constructor(box, width, height, fill) {
    const MOST_BYTES = 1 << 30;
    this.header = {box, size: [width, height]};
    this.length = 4 * width * height;
    if (this.length > MOST_BYTES)
      throw new Error('the picture would be too large');
    this.memory = spare && spare.get_size() >= this.length ? spare : new GLib.Bytes(new Uint8Array(Math.max(this.length, 1)));
    litter(this.memory === spare ? 0 : this.length / 4); // it is copied only once
    spare = null;
    if (this.length > 0 && !fill(exactly(native().addressOf(this.memory, 0)), 4 * width))
      throw new Error('it could not be painted');
  }

  /** @param {number} offset */
  from(offset) { return native().sliceOf(this.memory, offset, this.length - offset); }

  sent() { spare = this.memory; }
}

/** In whole pixels, whatever it is given. @param {number[]} a @param {number[]} b */
function overlap(a, b) {
  const [x, y] = [0, 1].map(i => Math.max(a[i], b[i]) | 0);
  const [width, height] = [x, y].map((from, i) => Math.max(Math.min(a[i] + a[i + 2], b[i] + b[i + 2]) - from, 0) | 0);
  return width > 0 && height > 0 ? [x, y, width, height] : [0, 0, 0, 0];
}

/**
 * Paints as much of a box as is on the screen, or in one window. With a digest, it refuses unless the windows are still as they were.
 * @param {{box: number[], id?: number, digest?: string}} args
 */
function capture({box, id, digest}) {
  if (isLocked())
    throw new Refusal('locked');
  if (digest && digest !== digestOf(windows()))
    throw new Refusal('changed');
  const shown = overlap(box, [0, 0, ...global.display.get_size()]), format = Cogl.PixelFormat.RGBA_8888_PRE;
  if (id)
    return captureWindow(actorOf(id), shown, format);
  endClosings();
  const flags = Clutter.PaintFlag.NO_CURSORS | Clutter.PaintFlag.CLEAR;
  return new Picture(shown, shown[2], shown[3], (address, stride) =>
    withoutOverlays(() => native().paintStage(global.stage, shown, 1, address, stride, format, flags)));
}

/** A window that fades as it closes is in no list, and so nothing could hide it. */
function endClosings() {
  const closing = () => global.window_group.get_children().filter(actor => actor.mapped && actor.is_destroyed?.());
  closing().forEach(actor => actor.remove_all_transitions());
  if (closing().length > 0) // another extension has an effect of its own
    throw new Refusal('changed');
}

/** On a scaled monitor it may have more pixels than its box. @param {WindowActor} actor @param {number[]} box @param {number} format */
function captureWindow(actor, box, format) {
  const shown = overlap(box, boxOf(actor.meta_window.get_buffer_rect())), [x, y, width, height] = shown;
  if (width === 0)
    return new Picture(shown, 0, 0, () => false);
  // Mutter would cut the box down to the actor's, and say nothing.
  const content = `${overlap(shown, placeOf(actor))}` === `${shown}` ? actor.paint_to_content(new Rectangle({x, y, width, height})) : null;
  if (!content)
    throw new Refusal('changed');
  const texture = content.get_texture();
  // Only a collection frees it. It is not in the engine's heap, so it counts for a 32nd of its bytes.
  litter(texture.get_width() * texture.get_height() / 8);
  return new Picture(shown, texture.get_width(), texture.get_height(), (address, stride) =>
    native().readTexture(exactly(native().textureOf(content)), format, stride, address));
}
