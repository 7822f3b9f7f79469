// Runs in a world of its own in every frame, which the page cannot reach. It reports input, and never what was typed.
((report) => {
  const tell = (what) => report(JSON.stringify(what));
  const pressables = "a[href], button, select, summary, label, [onclick], [role=button], [role=link], [role=switch], " +
    "[role=checkbox], [role^=menuitem], [role=option], [role=tab], " +
    "input:is([type=submit], [type=image], [type=button], [type=checkbox], [type=radio], [type=range], [type=file])";

  // A place outlasts a reload, which an element's identity does not.
  const placeOf = (element) => {
    let place = "";
    for (let e = element; e?.parentNode; e = e.parentNode.host ?? e.parentNode) {
      place += ` ${e.localName}${[...e.parentNode.children].indexOf(e)}`;
    }
    return location.pathname + place;
  };

  const onInput = (event) => {
    if (!event.isTrusted) return;
    const hit = event.composedPath().find((node) => node instanceof Element);
    const control = hit?.closest(pressables);
    const enters = event.key === "Enter";
    const presses = event.type === "keydown"
      ? enters || event.ctrlKey || !!control || !!hit?.matches(":read-write")
      : !!control || !!hit && getComputedStyle(hit).cursor === "pointer";
    const form = (enters || control?.type === "submit") && (control ?? hit)?.form;
    // The time is the input's own, however long a busy page kept it waiting.
    tell({ kind: "input", at: Date.now() - (performance.now() - event.timeStamp), place: placeOf(form || control || hit), presses });
    setTimeout(() => tell({ kind: "handled" }), 20);
  };
  addEventListener("pointerdown", onInput, true);
  addEventListener("keydown", onInput, true);
  addEventListener("change", () => setTimeout(() => tell({ kind: "handled" })), true);
  addEventListener("formdata", () => tell({ kind: "submits" }), true);

  const onShow = () => document.visibilityState === "visible" && tell({ kind: "shown" });
  if (window === top) {
    addEventListener("visibilitychange", onShow, true);
    addEventListener("focus", onShow);
    onShow();
  }
})(globalThis.guardInput);
