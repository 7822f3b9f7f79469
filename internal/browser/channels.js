// Runs before a page's or a worker's own scripts. The browser cannot hold these channels, so this reports that one
// is in use, and keeps back the first messages on each until guard has answered.
((report) => {
  if (!report) return;
  delete globalThis.guardChannel;
  const tell = (what) => report(JSON.stringify(what));

  for (const name of ["WebSocket", "WebSocketStream", "WebTransport", "RTCPeerConnection", "webkitRTCPeerConnection"]) {
    if (!globalThis[name]) continue;
    globalThis[name] = new Proxy(globalThis[name], {
      construct(...args) {
        tell({ kind: "channel" });
        return Reflect.construct(...args);
      },
    });
    globalThis[name].prototype.constructor = globalThis[name];
  }

  const cleared = new WeakSet(), queues = new WeakMap(), asked = [];
  for (const { prototype } of [globalThis.WebSocket, globalThis.RTCDataChannel].filter(Boolean)) {
    const { send, close } = prototype;
    prototype.send = function (data) {
      if (cleared.has(this) || this.readyState !== 1 && this.readyState !== "open") return send.call(this, data);
      if (!queues.has(this)) {
        queues.set(this, []);
        tell({ kind: "message", id: asked.push({ channel: this, close }) - 1, address: this.url ?? location.href });
      }
      // The caller may reuse its buffer.
      const copy = ArrayBuffer.isView(data) ? data.buffer.slice(data.byteOffset, data.byteOffset + data.byteLength)
        : data instanceof ArrayBuffer ? data.slice(0) : data;
      queues.get(this).push(() => send.call(this, copy));
    };
    prototype.close = function (...args) {
      if (!queues.has(this)) return close.apply(this, args);
      queues.get(this).push(() => close.apply(this, args));
    };
  }
  Object.defineProperty(globalThis, Symbol.for("guard"), {
    value(id, goes) {
      const { channel, close } = asked[id], queue = queues.get(channel);
      delete asked[id];
      queues.delete(channel);
      if (!goes) return close.call(channel);
      cleared.add(channel);
      queue.forEach((next) => next());
    },
  });
})(globalThis.guardChannel);
