// The socket. A caller sends the secret, and then one JSON request a line. Each gets one line in answer, and after it any pixels.

const SECRET_LENGTH = 64, CHUNK_LENGTH = 1 << 16;

/** In milliseconds. A stranger must not use up the Shell's descriptors by saying nothing. */
const SECRET_PATIENCE = 15000;

/** Each method runs in one turn of the Shell, up to its first wait. @type {Map<string, (args: any, caller: Caller) => unknown>} */
const methods = new Map(Object.entries({
  hello, glance, scene, clipboard, readClipboard, copy, isBound, show, draw, takeInput, hide, awaitHotkey,
  send, exclude, admit, keyboard, keysyms, borrow, giveBack, activate, end,
  capture, workspaces, arrange, control, listDevices, awaitMonitors,
}));

/** What is to be undone when something ends, last first. */
class Cleanup {
  /** @type {(() => void)[]} */
  steps = [];

  /** @param {() => void} step */
  add(step) { this.steps.push(step); }

  /** @param {Emitter} source @param {string} signal @param {(...args: any[]) => unknown} handler */
  listen(source, signal, handler) {
    const id = source.connect(signal, handler);
    this.add(() => source.disconnect(id));
  }

  run() {
    for (const step of this.steps.splice(0).reverse()) {
      try {
        step();
      } catch (error) {
        logError(error);
      }
    }
  }
}

/** A refusal that guard tells apart by its code. */
class Refusal extends Error {
  /** @param {'locked'|'prompt'|'changed'} code */
  constructor(code) {
    super(code);
    this.code = code;
  }
}

const whileEnabled = new Cleanup();

/** @type {Set<Caller>} */
const callers = new Set();

/** Makes a promise of one of Gio's calls. @template T @param {(done: Callback) => void} begin @param {(result: AsyncResult) => T} finish */
function later(begin, finish) {
  return /** @type {Promise<T>} */ (new Promise((resolve, reject) => begin((_, result) => {
    try {
      resolve(finish(result));
    } catch (error) {
      reject(error);
    }
  })));
}

class Caller {
  cleanup = new Cleanup();
  hands = new Hands();
  /** @type {Overlay|null} */
  overlay = null;
  ended = new Gio.Cancellable();
  /** The start of a request whose end is yet to come. @type {Uint8Array[]} */
  begun = [];
  /** @type {Promise<void>|null} */
  writing = null;

  /** @param {Connection} connection */
  constructor(connection) {
    this.connection = connection;
    this.socket = connection.get_socket();
    callers.add(this);
    this.cleanup.add(() => callers.delete(this));
    this.cleanup.add(() => this.socket.close());
    this.cleanup.add(() => this.ended.cancel());
    this.cleanup.add(() => this.overlay?.cleanup.run());
    this.cleanup.add(() => this.hands.abandon());
  }

  /** A caller that is killed breaks its connection, which is no fault. @param {unknown} [error] */
  drop(error) {
    if (error && !(error instanceof GLib.Error))
      logError(error);
    this.cleanup.run();
  }

  /** @param {string} digestFile */
  async serve(digestFile) {
    const raw = this.connection.get_input_stream();
    // A fixed length, so that a stranger cannot make the Shell hold a long line.
    const impatience = setTimeout(() => this.drop(), SECRET_PATIENCE);
    this.cleanup.add(() => clearTimeout(impatience));
    const secret = await later(done => raw.read_bytes_async(SECRET_LENGTH, 0, this.ended, done), r => raw.read_bytes_finish(r));
    clearTimeout(impatience);
    const wanted = new TextDecoder().decode(GLib.file_get_contents(digestFile)[1]).trim();
    if (GLib.compute_checksum_for_bytes(GLib.ChecksumType.SHA256, secret) !== wanted || this.ended.is_cancelled())
      return this.drop();
    const SOL_SOCKET = 1, SO_SNDBUF = 7;
    this.socket.set_option(SOL_SOCKET, SO_SNDBUF, 1 << 24); // as far as the kernel allows, so that a picture goes in few turns
    // Not by Gio's asynchronous calls, which cost more than most methods do.
    const source = Gio.PollableInputStream.prototype.create_source.call(raw, null);
    source.set_callback(() => {
      try {
        this.receive(raw.read_bytes(CHUNK_LENGTH, null).toArray());
      } catch (error) {
        this.drop(error);
      }
      return true;
    });
    source.attach(null);
    this.cleanup.add(() => source.destroy());
  }

  /** It is empty at the connection's end. @param {Uint8Array} chunk */
  receive(chunk) {
    const NEWLINE = 10;
    if (chunk.length === 0)
      return this.drop();
    for (let end; (end = chunk.indexOf(NEWLINE)) >= 0 && !this.ended.is_cancelled(); chunk = chunk.subarray(end + 1)) {
      const pieces = [...this.begun.splice(0), chunk.subarray(0, end)];
      const line = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
      pieces.reduce((offset, piece) => (line.set(piece, offset), offset + piece.length), 0);
      const {id, method, args, until} = JSON.parse(new TextDecoder().decode(line));
      if (Date.now() > until)
        return this.drop();
      this.answer(id, method, args ?? {}).catch(error => this.drop(error));
      litter(line.length);
    }
    this.begun.push(chunk);
  }

  /** @param {number} id @param {string} name @param {object} args */
  async answer(id, name, args) {
    let result;
    try {
      const method = methods.get(name);
      if (!method)
        throw new Error('there is no such method');
      result = method(args, this);
      result = result instanceof Promise ? await result : result;
    } catch (error) {
      return this.reply({id, error: String(error.message), code: error instanceof Refusal ? error.code : ''});
    }
    if (result instanceof Picture)
      return this.reply({id, result: result.header, follows: result.length}, result);
    return this.reply({id, result});
  }

  /** Sends at once what there is room for, unless a reply is still going. @param {object} reply @param {Picture} [picture] */
  async reply(reply, picture) {
    let line = new TextEncoder().encode(`${JSON.stringify(reply)}\n`);
    litter(line.length);
    if (!this.writing && line.length < CHUNK_LENGTH && this.socket.condition_check(GLib.IOCondition.OUT) === GLib.IOCondition.OUT)
      line = line.subarray(this.socket.send_with_blocking(line, false, null));
    if (line.length === 0 && !picture)
      return;
    const mine = this.writing = (this.writing ?? Promise.resolve()).then(async () => {
      await this.write(line.length, offset => new GLib.Bytes(line.slice(offset, offset + CHUNK_LENGTH)));
      if (picture) {
        await this.write(picture.length, picture.from.bind(picture));
        picture.sent();
      }
    });
    await mine;
    if (this.writing === mine)
      this.writing = null;
  }

  /** @param {number} length @param {(offset: number) => Bytes} from */
  async write(length, from) {
    const out = this.connection.get_output_stream();
    for (let sent = 0; sent < length;) {
      const rest = from(sent);
      sent += await later(done => out.write_bytes_async(rest, 0, this.ended, done), r => out.write_bytes_finish(r));
    }
  }
}

function hello() {
  plugIn();
  const names = ['WAYLAND_DISPLAY', 'DISPLAY', 'XAUTHORITY', 'XDG_RUNTIME_DIR', 'DBUS_SESSION_BUS_ADDRESS'];
  return {revision: REVISION, environment: names.filter(name => GLib.getenv(name)).map(name => `${name}=${GLib.getenv(name)}`)};
}

/** @param {string} folder */
function start(folder) {
  if (!Meta.is_wayland_compositor())
    return;
  loadNative(folder);
  whileEnabled.add(() => { spare = null; });
  watchPerson();
  watchKeymap();
  watchClipboards();
  watchKeys();
  watchInputMethod();
  const path = `${GLib.get_user_runtime_dir()}/guard-${GLib.path_get_basename(GLib.getenv('WAYLAND_DISPLAY') ?? '')}`;
  GLib.unlink(path);
  const service = new Gio.SocketService();
  service.add_address(Gio.UnixSocketAddress.new(path), Gio.SocketType.STREAM, Gio.SocketProtocol.DEFAULT, null);
  whileEnabled.add(() => {
    service.stop();
    service.close();
    GLib.unlink(path);
  });
  whileEnabled.listen(service, 'incoming', (_, connection) => {
    const caller = new Caller(connection);
    caller.serve(`${folder}/caller.sha256`).catch(error => caller.drop(error));
    return true;
  });
}

function stop() {
  for (const caller of [...callers])
    caller.cleanup.run();
  whileEnabled.run();
}
